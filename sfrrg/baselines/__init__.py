"""The baselines of the SFRRG paper."""

from pathlib import Path

from common.models.baselines import baseline_maker
from sfrrg.baselines.f_eae import FEAE
from sfrrg.baselines.gc_mc import GCMC
from sfrrg.baselines.ngcf import NGCF

baseline = baseline_maker(Path(__file__).with_name("chosen.json"))

BASELINES = (
    baseline("gc-mc", GCMC, ("rating",)),
    baseline("ngcf", NGCF, ("rating", "topn")),
    baseline("f-eae", FEAE, ("rating",)),
)
