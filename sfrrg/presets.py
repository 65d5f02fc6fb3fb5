"""SFRRG's presets. Batches and epochs follow the dataset's size."""

from common.config import Settings
from common.data.dataset import Dataset
from common.data.interactions import Task


def whole_graph_schedule(dataset: Dataset, task: Task, steps: int) -> Settings:
    """About `steps` steps, each of which convolves the whole graph once.

    An epoch has 10 to 50 of them, so its time grows in proportion to the ratings.
    """
    rows = len(dataset.rows.usable(task))
    per_epoch = min(max(rows // 16384, 12), 50)
    epochs = steps // per_epoch
    return {
        "batch_size": -(-rows // per_epoch),
        "epochs": epochs,
        "validate_every": max(1, epochs // 20),
        "patience": 10,
    }


def paper(dataset: Dataset, task: Task) -> Settings:
    return whole_graph_schedule(dataset, task, 1440)


def tuned(dataset: Dataset, task: Task) -> Settings:
    return whole_graph_schedule(dataset, task, 1440)


PRESETS = {"paper": paper, "tuned": tuned}
