"""SFRRG's presets. Batches and epochs follow the dataset's size."""

from common.config import Settings
from common.data.dataset import Dataset
from common.data.interactions import Task

STEPS = 1440
SUBGRAPHS = {"scope": "subgraph", "batch_size": 50, "epochs": 6, "learning_rate": 0.001}


def whole_graph_schedule(rows: int, batch_size: int, most_per_epoch: int) -> Settings:
    """About `STEPS` steps, each of which convolves the whole graph once.

    An epoch has a bounded number, so its time grows in proportion to the ratings.
    """
    per_epoch = min(max(rows // batch_size, 12), most_per_epoch)
    epochs = STEPS // per_epoch
    return {
        "batch_size": -(-rows // per_epoch),
        "epochs": epochs,
        "validate_every": max(1, epochs // 20),
        "patience": 10,
    }


def paper(dataset: Dataset, task: Task, given: Settings) -> Settings:
    if given.get("scope") == "subgraph" or given.get("readout") == "sortpool":
        return SUBGRAPHS
    return whole_graph_schedule(len(dataset.rows.usable(task)), 16_384, 50)


def tuned(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """Dropout and the penalty fall as a node's ratings grow in number."""
    if paper(dataset, task, given) is SUBGRAPHS:
        return SUBGRAPHS
    rows = dataset.rows.usable(task)
    dropout = round(min(3.2 * (sum(rows.shape) / len(rows)) ** 0.5, 0.6), 2)
    return {
        **whole_graph_schedule(len(rows), 30_000, 32),
        "widths": (128,),
        "aggregation": "degree-sqrt",
        "bases": 2,
        "id_width": 128,
        "id_dropout": dropout,
        "feature_scale": 0.2,
        "threshold": 0.3,
        "feature_neighbours": 30,
        "l2": 8 / max(len(rows), 8000),
        "product": True,
        "shortcut": True,
        "hidden_width": 16,
        "dropout": round(max(dropout - 0.15, 0), 2),
        "schedule": "constant",
        "averaging": 0.98,
        "patience": 3,
        "learning_rate": 0.01,
    }


PRESETS = {"paper": paper, "tuned": tuned}
