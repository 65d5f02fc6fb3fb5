"""Rating levels: the relations of Eq. 8, and the classes of GC-MC and F-EAE."""

import numpy as np

from common.arrays import Floats, Ints


def rating_levels(ratings: Floats, most: int) -> list[float]:
    """The distinct ratings or, if there are over `most`, that many quantiles."""
    levels = np.unique(ratings)
    if len(levels) > most:
        levels = np.unique(np.quantile(ratings, np.linspace(0, 1, most)))
    return [float(level) for level in levels]


def nearest_level(ratings: Floats, levels: list[float]) -> Ints:
    midpoints = np.add(levels[:-1], levels[1:]) / 2
    return np.searchsorted(midpoints, ratings).astype(np.int32)


def level_shares(ratings: Floats, levels: list[float]) -> Floats:
    """Each rating spread over its two nearest levels, so that it is their mean."""
    shares = [np.interp(ratings, levels, one_hot) for one_hot in np.eye(len(levels))]
    return np.stack(shares, axis=1).astype(np.float32)
