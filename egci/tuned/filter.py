"""A graph filter on the scores, which `tuned` adds to its rankings."""

from collections.abc import Callable
from typing import Any, Self

import keras
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Floats, Ints, Tensor
from common.models.graphs import scale_rows, strongest
from egci.tuned.config import TunedConfig


@nn.register
class ScoreFilter(nn.Layer):
    """`[user, item]` → (A_u R + R A_iᵀ)[user, item], (batch, 1).

    These are the first convolutions of Eqs. 2 and 5, without weights. They keep
    the rare co-occurrences that an embedding is too narrow for. In training the
    output is zero, since the graphs were built from the very pairs being learned.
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

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        total = ops.zeros_like(inputs[0], "float32")
        for side, graph in enumerate(() if training else (self.users, self.items)):
            cells, weights = graph.select(inputs[side])
            nearby = [ops.take(index, cells[:, 0]) for index in inputs]
            nearby[side] = cells[:, 1]
            present = self.pairs.locate(*nearby) < self.pairs.entries
            terms = ops.where(present, weights, 0.0)
            total += ops.segment_sum(terms, cells[:, 0], ops.shape(total)[0])
        return total[:, None]

    def compute_output_spec(
        self, inputs: list[Tensor], training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((None, 1))

    def rows(self) -> Callable[[Ints], Floats]:
        """The same for some users and all items, as two sparse products."""
        users, pairs = self.users.to_array(), self.pairs.to_array()
        items = self.items.to_array().T.tocsr()
        return lambda block: (users[block] @ pairs + pairs[block] @ items).toarray()
