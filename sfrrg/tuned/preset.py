"""The preset `tuned`: SFRRG as good as we can make it."""

from common.config import Settings
from common.data import Dataset, Task
from sfrrg.config import SUBGRAPHS, paper, whole_graph_schedule

MANY_RATINGS = 400_000
"""Beyond this, the steps make too few passes to learn ID vectors from noise."""


def tuned(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """Dropout and the penalty fall as a node's ratings grow in number."""
    if paper(dataset, task, given) is SUBGRAPHS:
        return SUBGRAPHS
    rows = dataset.rows.usable(task)
    dropout = round(min(3.2 * (sum(rows.shape) / len(rows)) ** 0.5, 0.6), 2)
    return {
        **whole_graph_schedule(len(rows), 30_000, 32, steps=640),
        "widths": (64,),
        "aggregation": "degree-sqrt",
        "bases": 2,
        "id_width": 64,
        "fitted_ids": len(rows) > MANY_RATINGS,
        "id_dropout": max(dropout, 0.45),
        "feature_scale": 0.2,
        "threshold": 0.3,
        "feature_neighbours": 30,
        "l2": 20 / max(len(rows), 20_000),
        "product": True,
        "shortcut": True,
        "correction": True,
        "hidden_width": 16,
        "dropout": round(max(dropout - 0.15, 0), 2),
        "schedule": "constant",
        "averaging": 0.98,
        "patience": 3,
        "learning_rate": 0.01,
    }
