"""EGCI's presets: as printed, as published, and as good as we can make it."""

from common.config import Settings
from common.data.dataset import Dataset
from common.data.interactions import Task

TABLE_3: dict[str, Settings] = {
    "movielens-2k": {
        "widths": (300, 200, 150),
        "l2": 2e-5,
        "learning_rate": 2e-4,
        "batch_size": 256,
    },
    "lastfm": {
        "widths": (300, 200, 150),
        "l2": 1e-4,
        "learning_rate": 5e-2,
        "batch_size": 128,
    },
    "delicious": {
        "widths": (400, 300, 200),
        "l2": 1e-3,
        "learning_rate": 1e-3,
        "batch_size": 128,
    },
}


def paper(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """Table 3. Datasets that the paper did not use get its MovieLens row."""
    return TABLE_3.get(dataset.name.removesuffix("-urls"), TABLE_3["movielens-2k"])


def literal(dataset: Dataset, task: Task, given: Settings) -> Settings:
    return {**paper(dataset, task, given), "normalised": False, "encoding": "raw"}


def tuned(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """One recipe per task. Only batches and epochs follow the dataset's size."""
    rows = len(dataset.rows.usable(task))
    shared = {
        "widths": (128,),
        "activation": "linear",
        "mlp_depth": 1,
        "neighbours": 10,
        "self_weight": 0.5,
        "attributes": 1000,
        "encoding": "multi-hot",
        "item_ids": True,
        "item_ratings": True,
        "scaled_ratings": True,
        "hide_targets": True,
        "biases": True,
        "popularity": "none",
        "averaging": 0.95,
        "learning_rate": 0.005,
        "l2": 1 / rows,
        "patience": 5,
    }
    if task == "rating":
        return shared | {
            "batch_size": max(16, rows // 32),
            "l2": 5 / rows,
            "widths": (64,),
        }
    return shared | {
        "loss": "softmax",
        "batch_size": max(16, len(dataset.user_ids) // 8),
        "validate_every": 5,
        "epochs": 300,
    }


PRESETS = {"literal": literal, "paper": paper, "tuned": tuned}
