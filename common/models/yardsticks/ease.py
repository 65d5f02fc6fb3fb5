"""EASE: Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", WWW 2019."""

from collections.abc import Iterator
from functools import partial

import keras
import scipy.sparse as sp

from common import nn
from common.config import Penalties
from common.data import TrainingData
from common.memory import require_memory
from common.models import PenaltyConfig, SolvedRecommender, Wiring
from common.models.ridge import BYTES_PER_CELL, Shrinkage, shrinkages, solved_by_users


class EASEConfig(PenaltyConfig):
    penalty: Penalties = (3, 10, 30, 100, 300, 1000, 3000)


@nn.register
class EASE(SolvedRecommender):
    """scores = X B, with B = I − P / diag(P) and P = (XᵀX + λI)⁻¹.

    It is solved on the smaller of users and items, with the same scores.
    """

    config_class = EASEConfig
    sparse = True

    @classmethod
    def solve(cls, config: EASEConfig, data: TrainingData) -> Iterator[Wiring]:
        size = min(data.shape)
        require_memory(
            BYTES_PER_CELL * size**2,
            f"EASE on {size:,} {'users' if solved_by_users(data.shape) else 'items'}",
            "Use a model with embeddings, such as egci or bpr-mf.",
        )
        matrix = data.train.matrix()
        for shrinkage in shrinkages(matrix, config.penalty):
            yield partial(_wire, matrix, shrinkage)


def _wire(X: sp.csr_array, shrinkage: Shrinkage, pair: nn.Pair) -> nn.Network:
    rows, (users, items) = nn.SparseTable.of(X, "X")(pair.user), shrinkage
    if solved_by_users(X.shape):
        K = nn.Table.of(users, "K")(pair.user)
        less = nn.RowProduct(nn.matrix_of(items), name="KX")(K)
    else:
        less = nn.RowProduct(nn.Table.of(items), name="XP")(rows)
    scores = keras.layers.Subtract(name="scores")([rows, less])
    return nn.of_rows(pair, scores, nn.Link())
