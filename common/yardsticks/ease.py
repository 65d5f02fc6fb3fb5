"""EASE: Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", WWW 2019."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import scipy.linalg
import scipy.sparse as sp

from common.arrays import Floats, Tensor
from common.config import Penalties
from common.data.dataset import TrainingData
from common.evaluation.ranking import blocks
from common.graphs import overlap_blocks
from common.memory import require_memory
from common.models.solved import PenaltyConfig, RowRecommender
from common.nn.base import register
from common.nn.layers import Pick, RowProduct
from common.nn.matrix import SparseTable, Table, matrix_of, to_dense


class EASEConfig(PenaltyConfig):
    penalty: Penalties = (3, 10, 30, 100, 300, 1000, 3000)


@register
class EASE(RowRecommender):
    """scores = X B, with B = I − P / diag(P) and P = (XᵀX + λI)⁻¹.

    With fewer users than items, the Woodbury identity gives the same scores as
    X − K X / diag(P), where K = (X Xᵀ + λI)⁻¹ is only users × users.
    """

    config_class = EASEConfig

    @classmethod
    def solve(
        cls, config: EASEConfig, data: TrainingData
    ) -> Iterator[tuple[Floats, Floats]]:
        """The inverse on the smaller side, and diag(P)."""
        by_user, size = _by_user(data), min(data.shape)
        require_memory(
            32 * size**2,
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
                yield inverse, (1 - _quadratic_forms(columns, inverse)) / penalty
            else:
                yield inverse, np.diag(inverse)

    @classmethod
    def wire(
        cls, config: Any, data: TrainingData, user: Tensor, item: Tensor, **given: Any
    ) -> Tensor:
        inverse, diagonal = given["solution"]
        matrix = data.train.matrix()
        rows = SparseTable.of(matrix, "X")(user)
        if _by_user(data):
            scaled = matrix_of(sp.diags_array(1 / diagonal) @ matrix.T)
            shrinkage = RowProduct(scaled, name="KX")(Table.of(inverse, "K")(user))
        else:
            scaled = Table.of(inverse / diagonal[:, None])
            shrinkage = RowProduct(scaled, name="XP")(rows)
        scores = keras.layers.Subtract(name="scores")([rows, shrinkage])
        return Pick(name="score")([scores, item])


def _by_user(data: TrainingData) -> bool:
    return data.shape[0] < data.shape[1]


def _quadratic_forms(rows: sp.csr_array, matrix: Floats) -> Floats:
    """x M xᵀ for each row x."""
    parts = (rows[block] for block in blocks(np.arange(rows.shape[0]), len(matrix)))
    matrix = np.ascontiguousarray(matrix)
    return np.concatenate([x.multiply(x @ matrix).sum(axis=1) for x in parts])
