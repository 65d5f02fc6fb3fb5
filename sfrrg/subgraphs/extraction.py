"""Enclosing subgraphs (Zhang and Chen's IGMC), extracted inside the network."""

from typing import Any, Self

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Ints, Tensor
from common.data import Interactions
from common.data.levels import nearest_level
from common.errors import InputError
from common.evaluation.ranking import draws
from common.memory import require_memory

LABELS = 4
"""Target user, target item, other user, other item."""


@nn.register
class Sample(nn.Layer):
    """`[node, target]` → the target and then neighbours of the node, (batch, size).

    Neighbours are stored shuffled. Training reads them from a random place and
    prediction from the first, so a prediction never depends on its batch.
    Empty places hold -1.
    """

    def __init__(
        self, starts: nn.Table, neighbours: nn.Table, size: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.starts, self.neighbours, self.size = starts, neighbours, size
        self.seeds = keras.random.SeedGenerator()

    @classmethod
    def of(cls, rows: Interactions, size: int) -> Self:
        # Ordered by a hash of the pair, so new rows leave others' samples alone.
        order = np.lexsort((draws(rows.users, rows.items, seed=0), rows.users))
        starts = np.concatenate([[0], np.cumsum(rows.user_counts())])
        return cls(
            nn.Table.of(starts), nn.Table.of(np.append(rows.items[order], -1)), size
        )

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        node, target = inputs[0], inputs[1][:, None]
        first = self.starts(node)[:, None]
        count = self.starts(node + 1)[:, None] - first
        steps = ops.arange(self.size - 1, dtype="int32")[None]
        start = 0
        if training:
            start = keras.random.randint(ops.shape(count), 0, 2**30, seed=self.seeds)
        others = self.neighbours(first + (start + steps) % ops.maximum(count, 1))
        real = ops.logical_and(steps < count, ops.not_equal(others, target))
        return ops.concatenate([target, ops.where(real, others, -1)], axis=1)

    def compute_output_spec(
        self, inputs: list[Tensor], training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((None, self.size), "int32")


@nn.register
class Subgraphs(nn.Layer):
    """`[user, item]` → node inputs, real nodes, and `BlockRelationalConv`'s blocks.

    A subgraph holds the pair, the user's items, the item's users, and every
    training edge among them but the pair's own.
    """

    def __init__(
        self,
        cells: nn.Table,
        users: Sample,
        items: Sample,
        features: nn.Table,
        similar: nn.Table,
        levels: list[float],
        **kwargs: Any,
    ) -> None:
        """`cells` is users × items: 0, or a rating's level from 1."""
        super().__init__(**kwargs)
        self.cells, self.users, self.items = cells, users, items
        self.features, self.similar, self.levels = features, similar, list(levels)

    @classmethod
    def of(
        cls,
        rows: Interactions,
        features: np.ndarray,
        similar: sp.csr_array,
        levels: list[float],
        size: int,
    ) -> Self:
        count = rows.shape[0] * rows.shape[1]
        remedy = "Set scope=global, whose memory grows with the ratings alone."
        if count >= 2**31:
            raise InputError(f"scope=subgraph takes under 2^31 users × items. {remedy}")
        require_memory(4 * count, "Looking up subgraphs' ratings", remedy)
        cells = np.zeros(rows.shape, np.uint8)
        cells[rows.users, rows.items] = nearest_level(rows.ratings, levels) + 1
        samples = Sample.of(rows.transposed(), size), Sample.of(rows, size)
        tables = nn.Table.of(features), nn.Table.of(_padded(similar))
        return cls(nn.Table.of(cells), *samples, *tables, levels, name="graph")

    def call(self, inputs: list[Tensor], training: bool = False) -> list[Tensor]:
        user, item = inputs
        users = self.users([item, user], training=training)
        items = self.items([user, item], training=training)
        real = ops.cast(ops.concatenate([users, items], axis=1) >= 0, "float32")
        others = np.arange(self.users.size) > 0
        edges = (
            (users >= 0)[:, :, None]
            & (items >= 0)[:, None]
            & (others[:, None] | others)
        )
        rows, columns = ops.maximum(users, 0), ops.maximum(items, 0)
        places = rows[:, :, None] * self.cells.shape[1] + columns[:, None]
        cells = ops.cast(ops.take(ops.ravel(self.cells.values), places), "int32")
        cells = ops.where(edges, cells, 0)
        numbers = np.arange(1, len(self.levels) + 1, dtype=np.int32)[:, None]
        blocks = [
            ops.equal(side[:, :, None], numbers)
            for side in (cells, ops.swapaxes(cells, 1, 2))
        ]
        alike = ops.equal(self.similar(columns)[..., None], items[:, None, None])
        blocks.append(
            ops.any(alike, axis=2, keepdims=True) & (items >= 0)[:, :, None, None]
        )

        labels = np.eye(LABELS, dtype=np.float32)[
            np.concatenate([2 * others, 2 * others + 1])
        ]
        features = ops.pad(self.features(columns), [[0, 0], [len(others), 0], [0, 0]])
        x = ops.concatenate([labels * real[..., None], features], axis=2)
        return [x, real, *(ops.cast(block, "float32") for block in blocks)]

    def compute_output_shape(self, input_shape: Any) -> list[tuple[int | None, ...]]:
        n, levels = self.users.size, len(self.levels)
        x = (None, 2 * n, LABELS + self.features.shape[1])
        return [x, (None, 2 * n), *((None, n, r, n) for r in (levels, levels, 1))]


def _padded(graph: sp.csr_array) -> Ints:
    """Each row's columns, filled up with -2, which matches no place."""
    counts = np.diff(graph.indptr)
    table = np.full((len(counts), max(1, counts.max())), -2, np.int32)
    table[np.arange(table.shape[1]) < counts[:, None]] = graph.indices
    return table
