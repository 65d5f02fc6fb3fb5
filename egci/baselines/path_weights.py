"""Fitting SemRec's weights: how much each user trusts each meta-path."""

import numpy as np
import scipy.optimize
import scipy.sparse as sp

from common.arrays import Floats, Ints, blocks, span
from common.data import Interactions
from common.models.graphs import scale_rows


def product_at(left: sp.csr_array, right: sp.csr_array, pairs: Interactions) -> Floats:
    """Entries of left · right, whose rows are formed a block at a time."""
    found = [np.zeros(0)]
    for block in blocks(np.unique(pairs.users), right.shape[1]):
        part = pairs[span(pairs.users, block)]
        product = right.T @ left[block].T.toarray()
        found.append(product[part.items, np.searchsorted(block, part.users)])
    return np.concatenate(found)


def user_weights(
    means: Floats,
    targets: Floats,
    users: Ints,
    similarities: list[sp.csr_array],
    penalty: float,
    iterations: int,
) -> Floats:
    """Non-negative weights, pulled toward similar users' and toward one shared set."""
    shape = (similarities[0].shape[0], len(similarities))
    ridge = np.eye(shape[1])
    shared = scipy.optimize.nnls(
        np.vstack([means, ridge]), np.append(targets, 0 * ridge[0])
    )[0]
    owners = sp.csr_array(
        (np.ones(len(users)), (users, np.arange(len(users)))), (shape[0], len(users))
    )
    averages = [scale_rows(similarity) for similarity in similarities]

    def cost(flat: Floats) -> tuple[float, Floats]:
        change = flat.reshape(shape) - shared
        errors = np.sum((change + shared)[users] * means, axis=1) - targets
        value = errors @ errors + 0.1 * penalty * np.square(change).sum()
        slope = owners @ (errors[:, None] * means) + 0.1 * penalty * change
        for path, average in enumerate(averages):
            gap = change[:, path] - average @ change[:, path]
            value += penalty * gap @ gap
            slope[:, path] += penalty * (gap - average.T @ gap)
        return value, 2 * slope.ravel()

    return scipy.optimize.minimize(
        cost,
        np.tile(shared, shape[0]),
        jac=True,
        method="L-BFGS-B",
        bounds=scipy.optimize.Bounds(0, np.inf),
        options={"maxiter": iterations},
    ).x.reshape(shape)
