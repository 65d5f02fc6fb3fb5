"""The R-GCN layer of Eq. 8, as a Spektral convolution."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.polynomial.legendre import legvander
from scipy.linalg import block_diag
from spektral.layers.convolutional.conv import Conv

from common import nn
from common.arrays import Floats, Tensor
from common.nn.backend import sparse_dot
from sfrrg.graphs import relation_counts

if not issubclass(Conv, keras.layers.Layer):
    raise ImportError(
        "Spektral is running on legacy Keras, where saved models load with wrong "
        "weights. Unset TF_USE_LEGACY_KERAS."
    )


@nn.register
class RelationalConv(Conv):
    """x′_i = act(W_0 x_i + Σ_r Σ_{j ∈ N_r(i)} W_r x_j / |N_r(i)| + b).

    Input: `[x, weights, indices]`; x is (nodes, features), and the rest is a sparse
    (nodes · relations, nodes) matrix as `WholeGraph` gives. Output: (nodes, channels).
    """

    def __init__(
        self,
        channels: int,
        relations: int,
        aggregation: str = "mean",
        activation: str | None = "tanh",
        l2: float = 0.0,
        bases: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(activation=activation, **kwargs)
        self.bases = min(bases, relations - 1)
        self.l2, self.kernel_initializer = l2, keras.initializers.GlorotUniform()
        self.channels, self.relations = channels, relations
        self.aggregation = aggregation

    @property
    def config(self) -> dict[str, Any]:
        keys = ("channels", "relations", "aggregation", "l2", "bases")
        return {key: getattr(self, key) for key in keys}

    def build(self, input_shape: Any) -> None:
        matrices = self.bases + 1 if self.bases else self.relations
        self.self_kernel, self.kernel = (
            self.add_weight(
                name=name,
                shape=(count * input_shape[0][-1], self.channels),
                initializer=self.kernel_initializer,
                regularizer=nn.l2_penalty(self.l2),
            )
            for name, count in (("W_0", 1), ("W_r", matrices))
        )
        self.bias = self.add_weight(
            name="b", shape=(self.channels,), initializer="zeros"
        )

    def call(self, inputs: list[Tensor]) -> Tensor:
        own, sums, counts = self.gather(*inputs)
        sums = sums * _factors(counts, self.aggregation)[..., None]
        if self.bases:
            sums = ops.matmul(ordinal_mixture(self.relations - 1, self.bases), sums)
        stacked = ops.reshape(sums, (-1, self.kernel.shape[0]))
        flat = ops.reshape(own, (-1, own.shape[-1]))
        mixed = ops.matmul(flat, self.self_kernel) + ops.matmul(stacked, self.kernel)
        output = self.activation(mixed + self.bias)
        return ops.reshape(output, (-1, *own.shape[1:-1], self.channels))

    def gather(self, x: Tensor, *graph: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The nodes to update, and by relation their neighbours' sum and number."""
        weights, indices = graph
        nodes = ops.shape(x)[0]
        sums = sparse_dot(indices, weights, nodes * self.relations, x)
        sums = ops.reshape(sums, (-1, self.relations, x.shape[-1]))
        return x, sums, relation_counts(weights, indices, nodes, self.relations)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, ...]:
        return (*input_shape[0][:-1], self.channels)


def ordinal_mixture(levels: int, bases: int) -> Floats:
    """(bases + 1, levels + 1): each basis at each level. Features keep their own."""
    polynomials = legvander(np.linspace(-1, 1, levels), bases - 1).T
    return block_diag(polynomials, 1).astype(np.float32)


def _factors(counts: Tensor, aggregation: str) -> Tensor:
    """What each relation's sum is multiplied by. The last relation is the features'."""
    if aggregation == "sum":
        return ops.ones_like(counts)
    if aggregation.startswith("degree"):
        ratings = counts[..., :-1]
        degrees = ops.sum(ratings, axis=-1, keepdims=True) * ops.ones_like(ratings)
        counts = ops.concatenate([degrees, counts[..., -1:]], axis=-1)
    counts = ops.maximum(counts, 1)
    return ops.rsqrt(counts) if aggregation.endswith("sqrt") else 1 / counts
