"""Graph filters on the scores, which `tuned` adds to its rankings."""

from collections.abc import Callable
from typing import Any, Self

import keras
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Floats, Ints, Tensor
from common.models.graphs import scale_rows, strongest
from egci.tuned.config import TunedConfig


class Filter(nn.Layer):
    """`[user, item]` → a term of the score, (batch, 1), from the training rows.

    In training it is zero, since it was built from the very pairs being learned.
    """

    def terms(self, inputs: list[Tensor]) -> Tensor:
        raise NotImplementedError

    def rows(self) -> Callable[[Ints], Floats | float]:
        """The same for some users and all items."""
        raise NotImplementedError

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        terms = ops.zeros_like(inputs[0], "float32") if training else self.terms(inputs)
        return terms[:, None]

    def compute_output_spec(
        self, inputs: list[Tensor], training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((None, 1))


@nn.register
class ScoreFilter(Filter):
    """`[user, item]` → (A_u R + R A_iᵀ)[user, item], (batch, 1).

    These are the first convolutions of Eqs. 2 and 5, without weights. They keep
    the rare co-occurrences that an embedding is too narrow for.
    """

    def __init__(
        self,
        users: nn.SparseTable,
        items: nn.SparseTable,
        pairs: nn.SparseTable,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.users, self.items, self.pairs = users, items, pairs

    @classmethod
    def of(
        cls, pairs: sp.csr_array, similar: list[sp.csr_array], config: TunedConfig
    ) -> Self:
        weight, count = config.score_filter, config.filter_neighbours
        graphs = (weight * scale_rows(strongest(side, count)) for side in similar)
        return cls(*map(nn.SparseTable.of, (*graphs, pairs)), name="score_filter")

    def terms(self, inputs: list[Tensor]) -> Tensor:
        total = ops.zeros_like(inputs[0], "float32")
        for side, graph in enumerate((self.users, self.items)):
            cells, weights = graph.select(inputs[side])
            nearby = [ops.take(index, cells[:, 0]) for index in inputs]
            nearby[side] = cells[:, 1]
            terms = self.pairs.holds(*nearby) * weights
            total += ops.segment_sum(terms, cells[:, 0], ops.shape(total)[0])
        return total

    def rows(self) -> Callable[[Ints], Floats]:
        users, pairs = self.users.to_array(), self.pairs.to_array()
        items = self.items.to_array().T.tocsr()
        return lambda block: (users[block] @ pairs + pairs[block] @ items).toarray()
