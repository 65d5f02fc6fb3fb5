"""A graph filter that is solved for, as EASE is, and added to `tuned`'s rankings."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Floats, Ints, Tensor
from common.memory import reserve_memory
from common.models import Recommender
from common.models.ridge import BYTES_PER_CELL, shrinkages, solved_by_users
from egci.tuned.filter import Filter

DAMPING = 0.25
"""The power of their counts by which the regression divides users and items."""

type Solution = tuple[Floats, Floats]
"""The values of a `SolvedFilter`'s `dense` and `sparse`."""


@nn.register
class SolvedFilter(Filter):
    """`[user, item]` → weight (R B)[user, item], (batch, 1).

    B predicts each item from the others. R B is stored as R less the product of a
    `dense` table of the smaller side and a `sparse` one of the other. The output is
    zero until `solve` has run.
    """

    def __init__(
        self,
        pairs: nn.SparseTable,
        sparse: nn.SparseTable,
        dense: nn.Table,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pairs, self.sparse, self.dense = pairs, sparse, dense
        self.by_users = solved_by_users(pairs.shape)
        self.weight = self.add_constant("weight", ())

    @classmethod
    def of(cls, pairs: sp.csr_array) -> Self:
        size = min(pairs.shape)
        reserve_memory(
            BYTES_PER_CELL * size**2,
            f"a solved filter over {size:,} IDs",
            "Set solved_filter=false.",
        )
        sparse = pairs.T if solved_by_users(pairs.shape) else pairs
        tables = *map(nn.SparseTable.of, (pairs, sparse)), nn.Table([size, size])
        return cls(*tables, name="solved_filter")

    def terms(self, inputs: list[Tensor]) -> Tensor:
        lines, rows = inputs if self.by_users else inputs[::-1]
        cells, values = self.sparse.select(rows)
        places = ops.take(lines, cells[:, 0]) * self.dense.shape[1] + cells[:, 1]
        terms = values * ops.take(ops.ravel(self.dense.values), places)
        less = ops.segment_sum(terms, cells[:, 0], ops.shape(lines)[0])
        return self.weight * (self.pairs.holds(*inputs) - less)

    def rows(self) -> Callable[[Ints], Floats | float]:
        if not (weight := float(self.weight.numpy())):
            return lambda block: 0.0
        pairs, sparse = weight * self.pairs.to_array(), -weight * self.sparse.to_array()
        dense = self.dense.to_array()
        if self.by_users:
            return lambda block: pairs[block] + (sparse @ dense[block].T).T
        dense = np.ascontiguousarray(dense.T)
        return lambda block: pairs[block] + sparse[block] @ dense

    def solutions(self, penalties: Sequence[float]) -> Iterator[Solution]:
        pairs = self.pairs.to_array()
        users, items = (_damping(pairs.sum(axis)) for axis in (1, 0))
        damped = sp.diags_array(users) @ pairs @ sp.diags_array(items)
        for left, right in shrinkages(damped.astype(np.float32), penalties):
            sides = sp.diags_array(1 / users) @ left, sp.diags_array(1 / items) @ right
            dense, sparse = sides if self.by_users else sides[::-1]
            yield dense.astype(np.float32), sparse.sorted_indices().data

    def assign(self, solution: Solution, weight: float) -> None:
        for table, values in zip((self.dense, self.sparse), solution, strict=True):
            table.values.assign(values.astype(np.float32, copy=False))
        self.weight.assign(weight)


def _damping(counts: Floats) -> Floats:
    """About 1 for the average row, so that a penalty means what it does in EASE."""
    factors = counts.clip(1) ** -DAMPING
    return factors / np.sqrt(np.average(factors**2, weights=counts))


def solve(model: Recommender, layer: SolvedFilter) -> None:
    """Validation chooses the penalty, at the middle weight, and then the weight."""
    penalties, weights = model.settings.solved_penalty, model.settings.solved_weight
    usual = weights[len(weights) // 2]
    if not model.data.validation:
        penalties, weights = [penalties[len(penalties) // 2]], [usual]

    def put(solved: tuple[float, Solution], weight: float) -> None:
        layer.assign(solved[1], weight)
        model.settle(solved_penalty=(solved[0],), solved_weight=(weight,))

    def error(solved: tuple[float, Solution], weight: float) -> float:
        put(solved, weight)
        return model.check().score()

    solutions = zip(penalties, layer.solutions(penalties), strict=True)
    if len(penalties) == len(weights) == 1:
        put(next(solutions), usual)
    else:
        best = min(solutions, key=partial(error, weight=usual))
        put(best, min(weights, key=partial(error, best)))
