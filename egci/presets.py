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


def paper(dataset: Dataset, task: Task) -> Settings:
    """Table 3. Datasets that the paper did not use get its MovieLens row."""
    return TABLE_3.get(dataset.name.removesuffix("-urls"), TABLE_3["movielens-2k"])


def literal(dataset: Dataset, task: Task) -> Settings:
    return {**paper(dataset, task), "normalised": False, "encoding": "raw"}


def tuned(dataset: Dataset, task: Task) -> Settings:
    return {}


PRESETS = {"literal": literal, "paper": paper, "tuned": tuned}
