"""SemRec's user-to-user meta-paths, and PathSim along them."""

import numpy as np
import scipy.sparse as sp

from common.arrays import Floats
from common.data import Interactions, TrainingData, descriptive
from common.data.levels import nearest_level, rating_levels
from common.models.graphs import nearest, scale_rows

LEVELS = 10


def path_sim(overlap: Floats, left: Floats, right: Floats) -> Floats:
    return 2 * overlap / (left + right)


def path_similarities(
    rows: Interactions, data: TrainingData, attributes: int, neighbours: int
) -> list[sp.csr_array]:
    """Users × users for user-item-user, user-item-attribute-item-user, and friends.

    Both rating edges of a path have the same level. Each row's mean is 1.
    """
    level = nearest_level(rows.ratings, rating_levels(rows.ratings, LEVELS))
    by_level = [rows[level == number].matrix() for number in np.unique(level)]
    halves = [sp.hstack(by_level, "csr")]
    for attribute in descriptive(data.attributes)[:attributes]:
        if (values := attribute.indicators(rows.shape[1])).nnz:
            halves.append(sp.hstack([ratings @ values for ratings in by_level], "csr"))
    if len(data.friends):
        halves.append(sp.csr_array(data.friend_matrix() + sp.eye_array(rows.shape[0])))
    graphs = (nearest(half, neighbours, path_sim) for half in halves)
    return [
        sp.diags_array(np.diff(g.indptr).astype(float)) @ scale_rows(g) for g in graphs
    ]
