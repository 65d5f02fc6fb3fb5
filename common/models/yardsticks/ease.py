"""EASE: Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", WWW 2019."""

from collections.abc import Iterator
from functools import partial

import keras
import numpy as np
import scipy.linalg
import scipy.sparse as sp

from common import nn
from common.arrays import Floats, Tensor, blocks
from common.config import Penalties
from common.data import TrainingData
from common.memory import require_memory
from common.models import PenaltyConfig, SolvedRecommender, Wiring
from common.models.graphs import overlap_blocks
from common.nn.matrix import to_dense


class EASEConfig(PenaltyConfig):
    penalty: Penalties = (3, 10, 30, 100, 300, 1000, 3000)


@nn.register
class EASE(SolvedRecommender):
    """scores = X B, with B = I − P / diag(P) and P = (XᵀX + λI)⁻¹.

    With fewer users than items, the Woodbury identity gives the same scores as
    X − K X / diag(P), where K = (X Xᵀ + λI)⁻¹ is only users × users.
    """

    config_class = EASEConfig
    sparse = True

    @classmethod
    def solve(cls, config: EASEConfig, data: TrainingData) -> Iterator[Wiring]:
        by_user, size = data.shape[0] < data.shape[1], min(data.shape)
        require_memory(
            56 * size**2,
            f"EASE on {size:,} {'users' if by_user else 'items'}",
            "Use a model with embeddings, such as egci or bpr-mf.",
        )
        matrix = data.train.matrix()
        columns = matrix.T.tocsr()
        gram = np.empty((size, size), np.float32)
        for block, overlap in overlap_blocks(matrix if by_user else columns):
            gram[block] = to_dense(overlap)
        for penalty in config.penalty:
            system = gram.astype(np.float64)
            system[np.diag_indices(size)] += penalty
            inverse = scipy.linalg.inv(system, overwrite_a=True, check_finite=False)
            if by_user:
                diagonal = (1 - _quadratic_forms(columns, inverse)) / penalty
                yield partial(_by_users, matrix, inverse, diagonal)
            else:
                yield partial(_by_items, matrix, inverse)


def _by_users(
    X: sp.csr_array, K: Floats, diagonal: Floats, pair: nn.Pair
) -> nn.Network:
    scaled = nn.matrix_of(sp.diags_array(1 / diagonal) @ X.T)
    shrinkage = nn.RowProduct(scaled, name="KX")(nn.Table.of(K, "K")(pair.user))
    return _less(nn.SparseTable.of(X, "X")(pair.user), shrinkage, pair)


def _by_items(X: sp.csr_array, P: Floats, pair: nn.Pair) -> nn.Network:
    rows, scaled = nn.SparseTable.of(X, "X")(pair.user), P / np.diag(P)[:, None]
    return _less(rows, nn.RowProduct(nn.Table.of(scaled), name="XP")(rows), pair)


def _less(rows: Tensor, shrinkage: Tensor, pair: nn.Pair) -> nn.Network:
    scores = keras.layers.Subtract(name="scores")([rows, shrinkage])
    return nn.of_rows(pair, scores, nn.Link())


def _quadratic_forms(rows: sp.csr_array, matrix: Floats) -> Floats:
    """x M xᵀ for each row x."""
    parts = (rows[block] for block in blocks(np.arange(rows.shape[0]), len(matrix)))
    matrix = np.ascontiguousarray(matrix)
    return np.concatenate([x.multiply(x @ matrix).sum(axis=1) for x in parts])
