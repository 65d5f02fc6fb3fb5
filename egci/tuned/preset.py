"""The preset `tuned`: EGCI as good as we can make it."""

from common.config import Settings
from common.data import Dataset, Interactions, Task

MOST_ATTRIBUTES = 100
MOST_SCORES = 2**27
"""In one step of the softmax, which holds about four floats for each."""
FEWEST_DRAWN = 2048
"""Of the items, where a step cannot score them all."""
MOST_SOLVED = 7000
"""Users or items, whichever are fewer. The model holds a float for every two."""
MANY_ROWS = 900_000
SHORT_COURSE: Settings = {
    "epochs": 50,
    "schedule": "cosine",
    "learning_rate": 0.02,
    "averaging": 0.95,
    "validate_every": 10,
}
"""For more than `MANY_ROWS`, where later epochs cost minutes and gain little."""


def tuned(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """One recipe per task. Batches, epochs and the penalty follow the data's size."""
    rows = dataset.rows.usable(task)
    concatenates = given.get("interaction") == "concatenation"
    settings = {
        "widths": (128,),
        "activation": "linear",
        # A linear head on a concatenation would give every user the same list.
        "mlp_depth": 2 if concatenates else 1,
        "neighbours": 10,
        "friend_weight": 0.3,
        "attributes": MOST_ATTRIBUTES,
        "unit_rows": "attributes",
        "item_ids": True,
        "item_ratings": True,
        "scaled_ratings": True,
        "hide_targets": True,
        "biases": True,
        "fitted_biases": task == "rating",
        "correction": task == "rating",
        "popularity": "none",
        "dropout": 0.3,
        "averaging": 0.99,
        "learning_rate": 0.005,
        "batch_size": max(16, len(rows) // 32),
        "l2": _prior(rows, task) / max(len(rows), 1000),
        "patience": 3,
    }
    deepened = str(given.get("mlp_depth", 1)) != "1"
    if deepened:
        settings |= _deep_head(task)
    deep = concatenates or deepened
    if (
        task == "rating"
        or given.get("loss", "pointwise" if deep else "softmax") != "softmax"
    ):
        return settings
    users = max(16, min(rows.shape[0] // 8, MOST_SCORES // FEWEST_DRAWN))
    items = MOST_SCORES // users
    settings |= {
        "widths": (192,),
        "loss": "softmax",
        "target_share": 0.25,
        "mask_visible": True,
        "score_filter": 2,
        "solved_filter": min(rows.shape) <= MOST_SOLVED,
        "dropout": 0.5,
        "averaging": 0.98,
        "learning_rate": 0.01,
        "batch_size": users,
        "softmax_items": items if items < rows.shape[1] else 0,
        "epochs": 300,
        "validate_every": 5,
        "patience": 2,
    }
    return settings | dict(SHORT_COURSE if len(rows) > MANY_ROWS else {})


def _deep_head(task: Task) -> Settings:
    """Unless the head passes a strong gradient, λ erases all but the biases."""
    settings = {
        "mlp_penalty": 0,
        "mlp_activation": "leaky_relu",
        "mlp_initializer": "he_uniform",
    }
    if task == "topn":  # Ranking every item through an MLP takes longer than an epoch.
        settings |= {"validate_every": 4, "patience": 2}
    return settings


def _prior(rows: Interactions, task: Task) -> float:
    """λ times the rows. A ranking's must not erase items that have a row or two."""
    return 5 if task == "rating" else min((len(rows) / rows.shape[1] / 5) ** 2, 1)
