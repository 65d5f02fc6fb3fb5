"""The leading singular vectors of a sparse matrix."""

import scipy.sparse as sp

from common.arrays import Floats


def leading_svd(
    matrix: sp.sparray, count: int, iterations: int | str = 3
) -> tuple[Floats, Floats, Floats]:
    """U, S and V, with up to `count` columns. The same matrix gives the same ones."""
    from sklearn.utils.extmath import randomized_svd  # It is slow to import.

    left, values, right = randomized_svd(
        matrix, min(count, *matrix.shape), n_iter=iterations, random_state=0
    )
    return left, values, right.T
