"""A first convolution whose F⁰ has several blocks, of which a step may hide some."""

from typing import Any

import keras
from keras import ops

from common import nn
from common.arrays import Tensor
from common.nn.backend import read, row_sums
from common.nn.layers import Projection
from egci.layers import GraphConvolution


@nn.register
class ProjectedConvolution(GraphConvolution):
    """act(A X + b), for an X = F⁰ W⁰ that earlier layers have summed over blocks."""

    def add_kernel(self, fan_in: int) -> None:
        pass

    def before(self, x: Tensor, rows: Tensor | None = None) -> Tensor:
        return x

    def after(self, x: Tensor) -> Tensor:
        return self.activate(x)


@nn.register
class Features(Projection):
    """F W⁰ for a constant F: (nodes, units).

    The input, `[rows, columns]`, names the step's own cells of F. Only
    `RatingFeatures` reads it.
    """

    def call(self, cells: list[Tensor]) -> Tensor:
        return self.matrix.dot(ops.convert_to_tensor(self.kernel))


@nn.register
class RatingFeatures(Projection):
    """F W⁰ for rating vectors, of which a training step may see only a part.

    With `scaled`, each row is divided by the root of its number of visible entries.
    """

    matrix: nn.SparseTable

    def __init__(
        self,
        matrix: nn.SparseTable,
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
        indices, rows = read(matrix.indices), matrix.shape[0]
        product = self.project(indices, matrix.values * visible, rows)
        if not self.scaled:
            return product
        counts = row_sums(indices, visible, rows)
        return product * ops.rsqrt(ops.maximum(counts, 1))[:, None]
