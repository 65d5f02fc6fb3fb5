"""The layers of EGCI's graph convolutions."""

from typing import Any, Self

import keras
from keras import ops

from common.arrays import Tensor
from common.nn.backend import row_sums
from common.nn.base import Layer, register
from common.nn.layers import Projection
from common.nn.matrix import Matrix, SparseTable, matrix_of
from egci.graphs import Graph


@register
class Adjacency(Layer):
    """A X, for X of shape (nodes, n).

    Given `[X, nodes]`, only those rows: (batch, n). That is the one-hot product of
    Eqs. 4 and 7, moved ahead of the last layer, whose other rows nothing reads.
    """

    def __init__(
        self,
        edges: Matrix,
        spread: Matrix | None = None,
        collect: Matrix | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.edges, self.spread, self.collect = edges, spread, collect

    @classmethod
    def of(cls, graph: Graph, name: str, floats: str) -> Self:
        factors = (matrix_of(f) for f in (graph.spread, graph.collect) if f is not None)
        return cls(matrix_of(graph.edges, floats), *factors, name=name)

    def call(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        product = self.edges.dot(x, nodes)
        if self.spread is None or self.collect is None:
            return product
        return product + self.spread.dot(self.collect.dot(x), nodes)

    def compute_output_spec(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        return keras.KerasTensor((None, x.shape[-1]))


@register
class Features(Projection):
    """F W⁰ for a constant F: (nodes, units).

    The input, `[rows, columns]`, names the step's own cells of F. Only
    `RatingFeatures` reads it.
    """

    def call(self, cells: list[Tensor]) -> Tensor:
        return self.matrix.dot(ops.convert_to_tensor(self.kernel))


@register
class RatingFeatures(Projection):
    """F W⁰ for rating vectors, of which a training step may see only a part.

    With `scaled`, each row is divided by the root of its number of visible entries.
    """

    matrix: SparseTable

    def __init__(
        self,
        matrix: SparseTable,
        units: int,
        l2: float,
        scaled: bool,
        hide_targets: bool,
        dropout: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(matrix, units, l2, **kwargs)
        self.scaled, self.hide_targets, self.dropout = scaled, hide_targets, dropout
        self.seeds = keras.random.SeedGenerator()

    def call(self, cells: list[Tensor], training: bool = False) -> Tensor:
        matrix = self.matrix
        visible = ops.ones((matrix.entries,))
        if training and self.hide_targets:
            visible = matrix.without(*cells)
        if training and self.dropout:
            visible *= keras.random.dropout(visible, self.dropout, seed=self.seeds)
        indices, rows = matrix.indices.value, matrix.shape[0]
        product = self.project(indices, matrix.values * visible, rows)
        if not self.scaled:
            return product
        counts = row_sums(indices, visible, rows)
        return product * ops.rsqrt(ops.maximum(counts, 1))[:, None]
