"""The popularity p_i of Eq. 8, and its distribution P(p) in Eq. 1."""

import numpy as np

from common.arrays import Floats, Ints


def popularity(counts: Ints, scale: str) -> Floats:
    """In (0, 1], from training counts. Adding one keeps unseen items from zero."""
    values = np.log(counts + 2.0) if scale == "log" else counts + 1.0
    return values / values.max()


def distribution(values: Floats, counts: Ints, bins: int) -> tuple[Floats, Floats]:
    """Levels of p and their probabilities, over the training rows.

    With more distinct values than `bins`, a level is the mean of one quantile bin.
    """
    levels, level_of = np.unique(values[counts > 0], return_inverse=True)
    mass = np.bincount(level_of, counts[counts > 0]) / counts.sum()
    if len(levels) <= bins:
        return levels, mass
    _, bin_of = np.unique(
        (bins * (np.cumsum(mass) - mass / 2)).astype(int), return_inverse=True
    )
    bin_mass = np.bincount(bin_of, mass).astype(float)
    return np.bincount(bin_of, mass * levels) / bin_mass, bin_mass
