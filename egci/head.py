"""From two embeddings to a score: the interaction (Eq. 8) and the MLP (Eq. 9)."""

import keras

from common.arrays import Tensor
from common.nn.base import l2_penalty

NARROWEST = 8


def interact(e_u: Tensor, e_i: Tensor, p_i: Tensor | None, interaction: str) -> Tensor:
    """h_0 = (e_u ⊙ e_i) p_i, (batch, d), or (e_u ⊕ e_i) p_i, (batch, 2d)."""
    join = (
        keras.layers.Multiply if interaction == "product" else keras.layers.Concatenate
    )
    if p_i is None:
        return join(name="h_0")([e_u, e_i])
    return keras.layers.Multiply(name="h_0")([join(name=interaction)([e_u, e_i]), p_i])


def mlp(
    h: Tensor,
    depth: int,
    width: int,
    l2: float,
    start: float = 0,
    activation: str = "relu",
    initializer: str = "lecun_uniform",
) -> Tensor:
    """ŷ, (batch, 1), after `depth` − 1 hidden layers that halve from `width`.

    The output's bias begins at `start`.
    """
    for layer in range(1, depth + 1):
        last = layer == depth
        h = keras.layers.Dense(
            1 if last else max(width >> (layer - 1), min(width, NARROWEST)),
            activation=None if last else activation,
            kernel_initializer=initializer,
            bias_initializer=keras.initializers.Constant(start if last else 0),
            kernel_regularizer=l2_penalty(l2),
            name="y_hat" if last else f"h_{layer}",
        )(h)
    return h
