"""The whole graph of users and items: one relation per rating, one for features."""

from typing import Any, Self

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Tensor
from common.data import Interactions, TrainingData
from common.data.levels import nearest_level, rating_levels
from common.nn.backend import read, row_sums


def levels_for(most: int, data: TrainingData, like: Any) -> list[float]:
    """The rating levels of the data or, if there is one, of a trained model."""
    if like is None:
        return rating_levels(data.train.ratings, most)
    return list(like.get_layer("graph").levels)


@nn.register
class WholeGraph(nn.Layer):
    """`[user, item]` → `[weights, indices]` of a sparse (nodes · relations, nodes).

    Users come first among the nodes. Row `n · relations + r` holds the neighbours
    of node n under relation r. In training, the batch's own ratings get weight 0.
    """

    def __init__(
        self,
        pairs: nn.SparseTable,
        edges: nn.Table,
        origins: nn.Table,
        levels: list[float],
        dropout: float,
        **kwargs: Any,
    ) -> None:
        """`origins` gives each edge's place in `pairs`; feature edges lie past it."""
        super().__init__(**kwargs)
        self.pairs, self.edges, self.origins = pairs, edges, origins
        self.levels, self.dropout = list(levels), dropout
        self.seeds = keras.random.SeedGenerator()

    @classmethod
    def of(
        cls,
        rows: Interactions,
        similar: sp.csr_array,
        levels: list[float],
        dropout: float,
    ) -> Self:
        pairs, offset = nn.SparseTable.of(rows.matrix()), rows.shape[0]
        items, level = rows.items + offset, nearest_level(rows.ratings, levels)
        alike, places = similar.tocoo(), np.arange(len(rows), dtype=np.int32)
        targets = np.concatenate([rows.users, items, alike.row + offset])
        sources = np.concatenate([items, rows.users, alike.col + offset])
        relations = np.concatenate([level, level, np.full(alike.nnz, len(levels))])
        origins = np.concatenate([places, places, np.full(alike.nnz, pairs.entries)])
        lines = targets * (len(levels) + 1) + relations
        order = np.argsort(lines, kind="stable")
        edges = np.stack([lines[order], sources[order]], axis=1)
        tables = (pairs, nn.Table.of(edges), nn.Table.of(origins[order]))
        return cls(*tables, levels, dropout, name="graph")

    def call(self, inputs: list[Tensor], training: bool = False) -> list[Tensor]:
        edges = read(self.edges.values)
        if not training:
            return [ops.ones(self.origins.shape), edges]
        visible = self.pairs.without(*inputs)
        if self.dropout:
            visible = ops.sign(
                keras.random.dropout(visible, self.dropout, seed=self.seeds)
            )
        visible = ops.pad(visible, [[0, 1]], constant_values=1)
        return [ops.take(visible, self.origins.values), edges]

    def compute_output_spec(
        self, inputs: list[Tensor], training: bool = False
    ) -> list[Tensor]:
        return [keras.KerasTensor((None,)), keras.KerasTensor((None, 2), "int32")]


@nn.register
class NodeFeatures(nn.Layer):
    """Every node's input, (nodes, 2 + features): its type, and an item's features."""

    def __init__(self, items: nn.Table, users: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.items, self.users = items, users

    def call(self, user: Tensor) -> Tensor:
        features = ops.pad(self.items.values, [[self.users, 0], [0, 0]])
        is_item = ops.arange(self.users + self.items.shape[0]) >= self.users
        return ops.concatenate(
            [ops.one_hot(ops.cast(is_item, "int32"), 2), features], 1
        )

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, 2 + self.items.shape[1])


@nn.register
class Degrees(nn.Layer):
    """`[x, weights, indices]` → x with degrees, (nodes, features + relations).

    The new columns are the node's share of ratings at each level, and the log of
    their number. Eq. 8 divides those counts away.
    """

    def __init__(self, relations: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.relations = relations

    def call(self, inputs: list[Tensor]) -> Tensor:
        x, weights, indices = inputs
        nodes = ops.shape(x)[0]
        counts = relation_counts(weights, indices, nodes, self.relations)[:, :-1]
        total = ops.sum(counts, axis=1, keepdims=True)
        levels = self.relations - 1
        # Smoothed toward even shares, and scaled to vary by about one.
        shares = (counts + 1) / (total + levels) * levels - 1
        return ops.concatenate([x, shares, ops.log1p(total) / 2 - 1.5], axis=1)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, input_shape[0][-1] + self.relations)


def relation_counts(
    weights: Tensor, indices: Tensor, nodes: Tensor, relations: int
) -> Tensor:
    """|N_r(i)|, (nodes, relations)."""
    return ops.reshape(row_sums(indices, weights, nodes * relations), (-1, relations))
