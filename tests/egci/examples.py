"""Rating matrices that give each layout of the graph, and models on them."""

import numpy as np
import pandas as pd

from common.data.attributes import Attribute
from tests.egci.reference import Reference
from tests.helpers import random_ratings, training_data, untrained


def cliques():
    """Each user has items of their own, and a few share one."""
    ratings = np.kron(np.eye(40), np.arange(12) % 5 + 1)
    ratings[np.arange(0, 40, 3), np.arange(14) * 7] = 4
    return np.hstack([ratings, np.zeros((40, 3))])


def overlapping_cliques():
    """Items in many cliques, so that few can be merged."""
    ratings = np.zeros((300, 3000))
    raters = np.random.default_rng(0).integers(300, size=(2, 3000))
    ratings[raters, np.arange(3000)] = 3
    return ratings


GRAPHS = {
    "dense": random_ratings(0, (30, 40), 0.1),
    "nearly complete": random_ratings(1, (30, 40), 0.5),
    "merged": cliques(),
    "sparse": random_ratings(2, (150, 200), 0.005),
}


def model_and_reference(ratings, task, with_attributes=True, **settings):
    count, attributes, features = ratings.shape[1], (), None
    if with_attributes:
        codes = np.stack([np.arange(count) % 4, np.arange(count) // 3], axis=1)
        attributes = tuple(
            Attribute.of(name, np.arange(count), "v" + pd.Series(column).astype("str"))
            for name, column in zip("ab", codes.T, strict=True)
        )
        indicators = np.hstack([np.eye(c.max() + 1)[c] for c in codes.T])
        features = {
            "raw": codes + 1,
            "standardised": (codes - codes.mean(axis=0)) / codes.std(axis=0),
            "multi-hot": indicators[:, indicators.sum(axis=0) > 1],
        }[settings.get("encoding", "multi-hot")]
    data = training_data(ratings, task, attributes)
    settings = {"widths": (7, 6, 5), "mlp_depth": 3, "l2": 0.01} | settings
    model = untrained("egci", data, "paper", **settings)
    rng = np.random.default_rng(0)
    for weight in model.trainable_weights:
        if weight.path.endswith("bias"):  # Away from zero, so that ReLUs are alive.
            weight.assign(rng.uniform(0.1, 0.5, weight.shape))
    return model, Reference(model, ratings, features)
