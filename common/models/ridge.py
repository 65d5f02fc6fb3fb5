"""Ridge regressions in closed form, on a sparse matrix of users and items."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.linalg
import scipy.sparse as sp

from common.arrays import Floats, blocks
from common.models.graphs import overlap_blocks
from common.nn.matrix import to_dense

type Shrinkage = tuple[Floats, sp.csr_array] | tuple[sp.csr_array, Floats]
"""L and R, with a row per user and per item. The smaller side's is dense and square."""

BYTES_PER_CELL = 56
"""Of that square, while `shrinkages` runs."""


def solved_by_users(shape: Sequence[int]) -> bool:
    return shape[0] < shape[1]


def shrinkages(X: sp.csr_array, penalties: Sequence[float]) -> Iterator[Shrinkage]:
    """For each λ: X − L Rᵀ predicts every column of X from the others.

    L Rᵀ is X P / diag(P), with P = (XᵀX + λI)⁻¹. By the Woodbury identity it is also
    K X / diag(P), where K = (X Xᵀ + λI)⁻¹ is only users × users.
    """
    by_users, size, columns = solved_by_users(X.shape), min(X.shape), X.T.tocsr()
    gram = np.empty((size, size), np.float32)
    for block, overlap in overlap_blocks(X if by_users else columns):
        gram[block] = to_dense(overlap)
    for penalty in penalties:
        system = gram.astype(np.float64)
        system[np.diag_indices(size)] += penalty
        inverse = scipy.linalg.inv(system, overwrite_a=True, check_finite=False)
        if by_users:
            diagonal = (1 - _quadratic_forms(columns, inverse)) / penalty
            yield inverse, sp.diags_array(1 / diagonal) @ columns
        else:
            yield X, inverse / np.diag(inverse)[:, None]


def _quadratic_forms(rows: sp.csr_array, matrix: Floats) -> Floats:
    """x M xᵀ for each row x."""
    parts = (rows[block] for block in blocks(np.arange(rows.shape[0]), len(matrix)))
    matrix = np.ascontiguousarray(matrix)
    return np.concatenate([x.multiply(x @ matrix).sum(axis=1) for x in parts])


def fit_each_row(targets: sp.csr_array, features: Floats, penalty: float) -> Floats:
    """For each row, the w that minimises Σ (target − w · its column's features)² over
    the stored entries, plus penalty ‖w‖²: (rows, features).
    """
    counts, width = np.diff(targets.indptr), features.shape[1]
    weights = np.zeros((len(counts), width), np.float32)
    for count in np.unique(counts[counts > 0]):
        ridge = penalty * np.eye(min(count, width), dtype=np.float32)
        for rows in blocks(np.flatnonzero(counts == count), count * width):
            places = targets.indptr[rows, None] + np.arange(count)
            x, y = features[targets.indices[places]], targets.data[places, None]
            if count < width:
                weights[rows] = (x.mT @ np.linalg.solve(x @ x.mT + ridge, y))[..., 0]
            else:
                weights[rows] = np.linalg.solve(x.mT @ x + ridge, x.mT @ y)[..., 0]
    return weights
