"""The graph convolution of Eqs. 2-3 and 5-6."""

from typing import Any

import keras
from keras import ops

from common import nn
from common.arrays import Tensor
from common.nn.layers import require_parameters
from egci.fast.adjacency import Adjacency
from egci.fast.tied import TiedL2


@nn.register
class GraphConvolution(nn.Layer):
    """act(A F W + b): (nodes, units).

    It is called on the batch's nodes and F. A first layer holds its constant F⁰ as
    `features` instead, whose columns may each stand for several `copies`. With
    `one_hot`, only the batch's rows are computed, which is the product with one-hot
    vectors in Eqs. 4 and 7: (batch, units).
    """

    def __init__(
        self,
        adjacency: Adjacency,
        units: int,
        l2: float,
        activation: str = "relu",
        one_hot: bool = False,
        features: nn.Matrix | None = None,
        copies: nn.Table | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.adjacency, self.units, self.l2 = adjacency, units, l2
        self.activation, self.one_hot = activation, one_hot
        self.features, self.copies = features, copies

    def build(self, nodes_shape: Any, f_shape: Any = None) -> None:
        self.add_kernel((f_shape if self.features is None else self.features.shape)[1])
        self.bias = self.add_weight(
            name="bias", shape=(self.units,), initializer="zeros"
        )

    def add_kernel(self, fan_in: int) -> None:
        require_parameters(fan_in, self.units)
        copies, l2 = self.copies, self.l2
        self.kernel_initializer = keras.initializers.LecunUniform()
        self.kernel = self.add_weight(
            name="kernel",
            shape=(fan_in, self.units),
            initializer=self.kernel_initializer,
            regularizer=nn.l2_penalty(l2) if copies is None else TiedL2(l2, copies),
        )
        # A (F W) or (A F) W, whichever gives A the narrower or the shorter work.
        self._weights_first = self.units < fan_in and not (
            self.one_hot and self.features is None
        )
        self.width_at_a = self.units if self._weights_first else fan_in

    def call(self, nodes: Tensor, f: Tensor | None = None) -> Tensor:
        rows = nodes if self.one_hot else None
        return self.after(self.adjacency(self.before(f), rows))

    def before(self, f: Tensor | None, rows: Tensor | None = None) -> Tensor:
        """What A multiplies: F W or F. Of a constant F⁰, `rows` selects some."""
        if self.features is None:
            return ops.matmul(f, self.kernel) if self._weights_first else f
        if not self._weights_first:
            return self.features(
                ops.arange(self.adjacency.size) if rows is None else rows
            )
        return self.features.dot(ops.convert_to_tensor(self.kernel), rows)

    def after(self, x: Tensor) -> Tensor:
        """The output, from A times the result of `before`."""
        return self.activate(x if self._weights_first else ops.matmul(x, self.kernel))

    def activate(self, x: Tensor) -> Tensor:
        return keras.activations.get(self.activation)(x + self.bias)

    def compute_output_spec(self, nodes: Tensor, f: Tensor | None = None) -> Tensor:
        return keras.KerasTensor((None, self.units))
