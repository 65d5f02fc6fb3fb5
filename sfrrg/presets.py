"""SFRRG's presets. Batches and epochs follow the dataset's size."""

from common.config import Settings
from common.data.dataset import Dataset
from common.data.interactions import Task

SUBGRAPHS = {"scope": "subgraph", "batch_size": 50, "epochs": 6, "learning_rate": 0.001}


def whole_graph_schedule(dataset: Dataset, task: Task, steps: int) -> Settings:
    """About `steps` steps, each of which convolves the whole graph once.

    An epoch has 12 to 50 of them, so its time grows in proportion to the ratings.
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


def paper(dataset: Dataset, task: Task, given: Settings) -> Settings:
    if given.get("scope") == "subgraph" or given.get("readout") == "sortpool":
        return SUBGRAPHS
    return whole_graph_schedule(dataset, task, 1440)


def tuned(dataset: Dataset, task: Task, given: Settings) -> Settings:
    settings = paper(dataset, task, given)
    if settings is SUBGRAPHS:
        return settings
    return {
        **settings,
        "widths": (64,),
        "aggregation": "degree-sqrt",
        "id_width": 32,
        "id_dropout": 0.4,
        "l2": 8 / max(len(dataset.rows.usable(task)), 8000),
        "product": True,
        "shortcut": True,
        "hidden_width": 16,
        "dropout": 0.3,
        "schedule": "constant",
        "averaging": 0.95,
        "patience": 4,
        "learning_rate": 0.005,
    }


PRESETS = {"paper": paper, "tuned": tuned}
