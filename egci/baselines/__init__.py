"""The baselines of the EGCI paper's Tables 4-7."""

from pathlib import Path

from common.models.baselines import baseline_maker
from egci.baselines.adar import ADAR
from egci.baselines.bpr_mf import BPRMF
from egci.baselines.cfn import CFN, CFNWithSide
from egci.baselines.gmf import GMF
from egci.baselines.msda_cf import MSDACF
from egci.baselines.neumf import NeuMF
from egci.baselines.semre_dcf import SemReDCF
from egci.baselines.semrec import SemRec
from egci.baselines.slim import SLIM

baseline = baseline_maker(Path(__file__).with_name("chosen.json"))
RATING, TOPN = ("rating",), ("topn",)

BASELINES = (
    baseline("ncf", NeuMF, RATING),
    baseline("u-cfn", CFN, RATING, fixed={"rows": "users"}),
    baseline("u-cfn++", CFNWithSide, RATING, fixed={"rows": "users"}),
    baseline("i-cfn", CFN, RATING, fixed={"rows": "items"}),
    baseline("i-cfn++", CFNWithSide, RATING, fixed={"rows": "items"}),
    baseline("msda-cf", MSDACF, RATING),
    baseline("semre-dcf", SemReDCF, RATING, reconstruction=True),
    baseline("semrec", SemRec, RATING),
    baseline("adar", ADAR, (*RATING, *TOPN), reconstruction=True),
    baseline("bpr-mf", BPRMF, TOPN),
    baseline("gmf", GMF, TOPN),
    baseline("slim", SLIM, TOPN),
    baseline("neumf", NeuMF, TOPN),
)
