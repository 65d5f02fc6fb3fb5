"""Readouts of a subgraph: its two targets (Eq. 9), or sorted nodes (§3.3.2)."""

from typing import Any

import keras
import spektral.layers
from keras import ops

from common import nn
from common.arrays import Tensor


@nn.register
class SortPool(spektral.layers.SortPool):
    """The k nodes with the largest last channel, in descending order.

    Input: x (batch, nodes, features), and which nodes are real, (batch, nodes).
    Output: (batch, k, features); a graph with fewer than k nodes ends in zeros.
    Spektral's own layer pads before it sorts, which drops nodes with negative keys.
    """

    def __init__(self, k: int, **kwargs: Any) -> None:
        super().__init__(k)
        if "name" in kwargs:  # Spektral's constructor takes none.
            self.name = kwargs["name"]

    def build(self, input_shape: Any) -> None:
        """Spektral's `build` only works out which of its own modes applies."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        x, real = inputs
        kept = min(self.k, x.shape[1])
        keys = ops.where(real > 0, ops.stop_gradient(x[..., -1]), float("-inf"))
        order = ops.top_k(keys, kept)[1]
        chosen = ops.take_along_axis(x * real[..., None], order[..., None], axis=1)
        return ops.pad(chosen, [[0, 0], [0, self.k - kept], [0, 0]])

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int, int]:
        return (None, self.k, input_shape[0][-1])

    def get_config(self) -> dict[str, Any]:
        return {"k": self.k, "name": self.name}


@nn.register
class Targets(nn.Layer):
    """The first user and the first item of each layer: `[h_u, h_v]`."""

    def call(self, states: list[Tensor]) -> list[Tensor]:
        return [
            ops.concatenate([x[:, side * x.shape[1] // 2] for x in states], axis=1)
            for side in (0, 1)
        ]


def sorted_readout(states: list[Tensor], real: Tensor, k: int) -> Tensor:
    """SortPool and 1-D convolutions, in the sizes of Zhang et al.'s DGCNN."""
    x = keras.layers.Concatenate(name="h")(states)
    x = SortPool(k, name="sort_pool")([x, real])
    x = keras.layers.Conv1D(16, 1, activation="relu", name="conv_1")(x)
    x = keras.layers.MaxPooling1D(2, name="max_pool")(x)
    x = keras.layers.Conv1D(32, 5, activation="relu", name="conv_2")(x)
    return keras.layers.Flatten(name="g")(x)
