"""Adam with the L2 gradient and a weight average folded into its update."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from common.arrays import Tensor
from common.nn import ON_TENSORFLOW, compiled

if ON_TENSORFLOW:
    import tensorflow as tf

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-7  # Keras' defaults.


@dataclass(frozen=True)
class Slot:
    """What the optimiser keeps for one weight."""

    weight: keras.Variable
    l2: np.ndarray
    momentum: keras.Variable
    velocity: keras.Variable
    average: keras.Variable | None


class PenalisedAdam(keras.optimizers.Optimizer):
    """Keras' Adam on `loss + Σ λ‖W‖²`, given only the gradient of `loss`.

    Each λ is that of the weight's own regulariser. On a wide first layer the
    separate passes of the penalty and of stock Adam cost more than the network.
    """

    def __init__(self, learning_rate: Any, averaging: float = 0.0) -> None:
        super().__init__(learning_rate)
        self.averaging, self.slots = averaging, dict[int, Slot]()

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        for weight in variables:
            zeros = partial(self.add_variable_from_reference, weight)
            l2 = np.asarray(getattr(weight.regularizer, "l2", 0), np.float32)
            moments = zeros("momentum"), zeros("velocity")
            slot = Slot(weight, l2, *moments, zeros() if self.averaging else None)
            # On TensorFlow, `update_step` is given the backend's own variable.
            self.slots[id(weight.value if ON_TENSORFLOW else weight)] = slot

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Any) -> None:
        slot = self.slots[id(variable)]
        update: Any = partial(self._update, slot, learning_rate)
        # A λ per row is slow to broadcast, unless XLA fuses it into the update.
        update = compiled(update, xla=True) if slot.l2.ndim else update
        update(tf.convert_to_tensor(gradient) if ON_TENSORFLOW else gradient)

    def _update(self, slot: Slot, rate: Tensor, gradient: Tensor) -> None:
        weight, m, v = slot.weight, slot.momentum, slot.velocity
        if slot.l2.any():
            gradient = gradient + ops.multiply(weight, 2 * slot.l2)
        step = ops.cast(self.iterations + 1, "float32")
        if ON_TENSORFLOW:
            tf.raw_ops.ResourceApplyAdam(
                var=weight.value.handle,
                m=m.value.handle,
                v=v.value.handle,
                beta1_power=BETA_1**step,
                beta2_power=BETA_2**step,
                lr=rate,
                beta1=BETA_1,
                beta2=BETA_2,
                epsilon=EPSILON,
                grad=gradient,
            )
        else:
            m.assign_add((gradient - m) * (1 - BETA_1))
            v.assign_add((ops.square(gradient) - v) * (1 - BETA_2))
            rate = rate * ops.sqrt(1 - BETA_2**step) / (1 - BETA_1**step)
            weight.assign_sub(m * rate / (ops.sqrt(v) + EPSILON))
        if slot.average is not None:
            # A short memory at first, so that the initial weights fade quickly.
            decay = ops.minimum(self.averaging, (step - 1) / (step + 8))
            slot.average.assign_add((1 - decay) * (weight - slot.average))

    @contextmanager
    def averaged_weights(self) -> Iterator[None]:
        """Put the averages in the model for a while, if there are any."""
        self.swap_in_averages()
        try:
            yield
        finally:
            self.swap_in_averages()

    def swap_in_averages(self) -> None:
        for slot in self.slots.values():
            if slot.average is not None:
                value = slot.weight.numpy()
                slot.weight.assign(slot.average)
                slot.average.assign(value)
