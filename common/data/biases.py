"""The global mean with damped user and item offsets."""

from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from common.data.interactions import Interactions


class Biases(NamedTuple):
    mean: float
    users: Floats
    items: Floats

    def residuals(self, rows: Interactions) -> Floats:
        offsets = self.users[rows.users] + self.items[rows.items]
        return rows.ratings - self.mean - offsets


def fit_biases(rows: Interactions, penalty: float = 5.0, sweeps: int = 15) -> Biases:
    """Minimise Σ (r − mean − b_u − b_i)² + penalty (‖b_u‖² + ‖b_i‖²) by turns."""
    mean = float(rows.ratings.mean(dtype=np.float64))
    centred = rows.ratings.astype(np.float64) - mean
    user_mass, item_mass = rows.user_counts() + penalty, rows.item_counts() + penalty
    users, items = np.zeros(rows.shape[0]), np.zeros(rows.shape[1])
    for _ in range(sweeps):
        left = centred - users[rows.users]
        items = np.bincount(rows.items, left, len(items)) / item_mass
        left = centred - items[rows.items]
        users = np.bincount(rows.users, left, len(users)) / user_mass
    return Biases(mean, users, items)
