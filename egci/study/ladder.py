"""From `literal` through `paper` to `tuned`, one change a row."""

from typing import Any

from common.config import Settings
from common.data import Task
from common.experiments.declarations import Configure, Variant
from egci.tuned.config import UNSOLVED

# The optimiser comes first: at Table 3's batch sizes every later row would take hours.
STEPS = {
    "optimiser": ("learning_rate", "batch_size", "l2", "patience"),
    "nearest neighbours": ("neighbours",),
    "all attributes, multi-hot": ("attributes", "attribute_names", "unit_rows"),
    "scaled ratings": ("scaled_ratings",),
    "one linear layer": ("widths", "activation"),
    "hidden targets": ("hide_targets",),
    "item IDs": ("item_ids",),
    "item ratings": ("item_ratings",),
    "linear head": ("mlp_depth",),
    "biases": ("biases", "fitted_biases"),
    "dropout": ("dropout",),
    "weight averaging": ("averaging",),
    "friends": ("friend_weight",),
    "no popularity": ("popularity",),
}


def _up_to(step: str) -> Variant:
    names = list(STEPS)
    keys = {key for name in names[: names.index(step) + 1] for key in STEPS[name]}

    def settings(configure: Configure) -> Settings:
        tuned = configure("tuned", loss="pointwise").model_dump(include=keys)
        return configure("paper").model_dump() | tuned

    return Variant(f"+ {step}", settings, "tuned")


def ladder(task: Task) -> tuple[Variant, ...]:
    """The last step is `tuned`. Two more rows try the paper's ideas on its network."""

    def network(name: str, **settings: Any) -> Variant:
        return Variant(name, {**UNSOLVED, **settings}, "tuned")

    last = [
        network("+ softmax", score_filter=0),
        network("+ score filter"),
        Variant("+ solved filter", {}, "tuned"),
    ]
    return (
        Variant("literal", {}, "literal"),
        Variant("+ normalised graphs", {"normalised": True}, "literal"),
        Variant("paper", {}, "paper"),
        *map(_up_to, STEPS),
        *(last if task == "topn" else [Variant("+ correction", {}, "tuned")]),
        network("tuned without graphs", self_weight=1, score_filter=0),
        network("tuned with popularity", popularity="log"),
    )
