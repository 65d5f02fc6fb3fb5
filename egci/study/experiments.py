"""The experiments of the EGCI paper, and our test of its causal claim."""

from functools import partial
from pathlib import Path

from common.config import Between, Settings, Winners
from common.data import TASKS
from common.experiments.declarations import Configure, Experiment, Search, Variant
from egci.study.ladder import ladder
from egci.study.readings import READINGS
from egci.tuned.config import UNSOLVED

HETREC = ("lastfm", "delicious", "movielens-2k")
RATING_MODELS = (
    "egci",
    "ncf",
    "u-cfn",
    "u-cfn++",
    "i-cfn",
    "msda-cf",
    "i-cfn++",
    "semre-dcf",
    "semrec",
    "adar",
)
TOPN_MODELS = ("egci", "bpr-mf", "gmf", "slim", "neumf", "adar", "ease")


def _attributes(count: int) -> Variant:
    # IDs, ratings or the filters on the item side would hide what attributes do.
    alone = {**UNSOLVED, "item_ids": False, "item_ratings": False, "score_filter": 0}
    return Variant(f"a{count}", alone | {"attribute_names": (), "attributes": count})


def _depth(layers: int) -> Variant:
    # The softmax loss needs a linear head, so every depth uses the paper's losses.
    settings = {**UNSOLVED, "mlp_depth": layers, "loss": "pointwise"}
    return Variant(f"depth={layers}", settings)


def _with_popularity(configure: Configure) -> Settings:
    return {"popularity": "log"} if configure().popularity == "none" else {}


def _width(size: int) -> Variant:
    def settings(configure: Configure) -> Settings:
        return {**UNSOLVED, "widths": (size,) * len(configure().widths)}

    return Variant(f"width={size}", settings)


CAUSAL = (
    Variant("no popularity", {"popularity": "none"}),
    Variant("", _with_popularity),
)

SEARCH = Search(
    {"learning_rate": Between(1e-4, 5e-3), "l2": Between(1e-6, 1e-3)},
    Winners(Path(__file__).with_name("searched.json")),
)
_main = partial(
    Experiment, main=True, on_request=(Variant("searched", {}, "paper", SEARCH),)
)

EXPERIMENTS = (
    _main("table4", ("rating",), HETREC, RATING_MODELS),
    _main("table5", ("topn",), ("delicious",), TOPN_MODELS),
    _main("table6", ("topn",), ("lastfm",), TOPN_MODELS),
    _main("table7", ("topn",), ("movielens-2k",), TOPN_MODELS),
    Experiment(
        "table8", ("topn",), HETREC, ("egci",), tuple(map(_attributes, (1, 2, 3)))
    ),
    Experiment(
        "depth", ("rating", "topn"), HETREC, ("egci",), tuple(map(_depth, range(1, 7)))
    ),
    Experiment(
        "width", ("topn",), HETREC, ("egci",), tuple(map(_width, range(50, 301, 50)))
    ),
    Experiment("readings", TASKS, ("ml-100k",), ("egci",), READINGS),
    *(Experiment("ladder", (t,), HETREC, ("egci",), ladder(t)) for t in TASKS),
    # Coat's test items were drawn at random, so only their ratings can be predicted.
    Experiment(
        "causal", ("rating",), ("coat", *HETREC), ("egci",), CAUSAL, by_popularity=True
    ),
    Experiment("causal", ("topn",), HETREC, ("egci",), CAUSAL, by_popularity=True),
)
