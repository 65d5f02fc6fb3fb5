"""Adam with the L2 gradient and a weight average folded into its update."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import keras
import numpy as np
from keras import ops

from common.arrays import Tensor
from common.nn.backend import ON_TENSORFLOW, compiled

if ON_TENSORFLOW:
    import tensorflow as tf


class PenalisedAdam(keras.optimizers.Adam):
    """Keras' Adam on `loss + Σ λ‖W‖²`, given only the gradient of `loss`.

    Each λ is that of the weight's own regulariser. On a wide first layer the
    separate passes of the penalty and of stock Adam cost more than the network.
    """

    def __init__(self, learning_rate: Any, averaging: float = 0.0) -> None:
        super().__init__(learning_rate)
        self.averaging = averaging

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._l2 = [np.float32(getattr(v.regularizer, "l2", 0)) for v in variables]
        self._averages = [
            self.add_variable_from_reference(variable, "average")
            for variable in (variables if self.averaging else [])
        ]

    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Any) -> None:
        gradient = tf.convert_to_tensor(gradient) if ON_TENSORFLOW else gradient

        def update(gradient: Tensor) -> None:
            self._update(gradient, variable, learning_rate)

        # A λ per row is slow to broadcast, unless XLA fuses it into the update.
        per_row = self._l2[self._get_variable_index(variable)].ndim
        (compiled(update, xla=True) if per_row else update)(gradient)

    def _update(self, gradient: Tensor, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        if self._l2[index].any():
            gradient = gradient + ops.multiply(variable, 2 * self._l2[index])
        step = ops.cast(self.iterations + 1, "float32")
        if ON_TENSORFLOW:
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=self._momentums[index].value.handle,
                v=self._velocities[index].value.handle,
                beta1_power=self.beta_1**step,
                beta2_power=self.beta_2**step,
                lr=learning_rate,
                beta1=self.beta_1,
                beta2=self.beta_2,
                epsilon=self.epsilon,
                grad=gradient,
            )
        else:
            super().update_step(gradient, variable, learning_rate)
        if self.averaging:
            # A short memory at first, so that the initial weights fade quickly.
            decay = ops.minimum(self.averaging, (step - 1) / (step + 8))
            average = self._averages[index]
            self.assign_add(average, (1 - decay) * (variable - average))

    @contextmanager
    def averaged_weights(self) -> Iterator[None]:
        """Put the averages in the model for a while, if there are any."""
        self._swap()
        try:
            yield
        finally:
            self._swap()

    def _swap(self) -> None:
        for variable, average in zip(
            self._trainable_variables, self._averages, strict=False
        ):
            value = ops.convert_to_numpy(variable)
            variable.assign(average)
            average.assign(value)
