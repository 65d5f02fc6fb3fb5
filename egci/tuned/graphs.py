"""Graphs of nearest neighbours, in place of the paper's binary ones."""

import numpy as np
import scipy.sparse as sp

from common.data import TrainingData
from common.models.graphs import cosine, nearest, scale_rows, strongest
from egci.tuned.config import TunedConfig


def similarities(config: TunedConfig, data: TrainingData) -> list[sp.csr_array]:
    """Cosines to the nearest users and items: one search for the towers and filter."""
    count = max(
        config.neighbours if config.self_weight < 1 else 0,
        config.filter_neighbours if config.score_filter else 0,
    )
    if not count:
        return [sp.csr_array((size, size), dtype=np.float32) for size in data.shape]
    pairs = data.train.matrix()
    return [nearest(rows, count, cosine) for rows in (pairs, pairs.T.tocsr())]


def neighbour_graph(
    similar: sp.csr_array,
    count: int,
    self_weight: float,
    friends: sp.csr_array | None = None,
    friend_weight: float = 0.0,
) -> sp.csr_array:
    """Each node averages itself and its `count` nearest, weighted by cosine."""
    size = similar.shape[0]
    others = sp.csr_array((size, size))
    if self_weight < 1:
        others = scale_rows(strongest(similar, count))
        if friends is not None and friend_weight:
            others = (1 - friend_weight) * others + friend_weight * scale_rows(friends)
        others = (1 - self_weight) * scale_rows(others)
    edges = others + sp.diags_array(1 - others.sum(axis=1))
    return sp.csr_array(edges, dtype=np.float32)
