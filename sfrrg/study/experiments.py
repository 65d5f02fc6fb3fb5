"""The SFRRG paper's comparison, and our tests of its two claims."""

from common.data.splits import split_new_users
from common.experiments.declarations import Experiment, Variant

MODELS = ("sfrrg", "gc-mc", "ngcf", "f-eae")
ABLATIONS = (
    Variant("structure only", {"graphs": "structure"}),
    Variant("features only", {"graphs": "features"}),
    Variant("both", {"graphs": "both"}),
    Variant("no degree inputs", {"degree_inputs": False}),
    Variant("subgraph", {"scope": "subgraph"}),
    Variant("subgraph, sortpool", {"scope": "subgraph", "readout": "sortpool"}),
)

EXPERIMENTS = (
    Experiment("rmse", ("rating",), ("ml-100k", "ml-1m", "yelp"), MODELS, main=True),
    Experiment("ablation", ("rating",), ("ml-100k",), ("sfrrg",), ABLATIONS),
    Experiment(
        "inductive",
        ("rating",),
        ("ml-100k", "ml-1m"),
        ("sfrrg", "f-eae"),
        splitter=split_new_users,
    ),
)
