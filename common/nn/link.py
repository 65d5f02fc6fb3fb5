"""The last layer of every model, from a raw score to a prediction."""

from typing import Any, Self

import numpy as np
from keras import ops
from scipy.special import expit

from common.arrays import Floats, Tensor
from common.data import TrainingData
from common.nn.base import Layer, register


@register
class Link(Layer):
    """raw × scale + offset, then a sigmoid or, outside training, a clip.

    It never reverses an order, so rankings use raw scores, which do not tie at
    the ends of the scale.
    """

    def __init__(
        self,
        scale: float = 1.0,
        offset: float = 0.0,
        low: float | None = None,
        high: float | None = None,
        sigmoid: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{"name": "prediction"} | kwargs)
        self.scale, self.offset, self.sigmoid = scale, offset, sigmoid
        self.low, self.high = low, high

    @classmethod
    def of(cls, data: TrainingData, standardised: bool, sigmoid: bool = False) -> Self:
        """Ratings may be `standardised`, and top-N may have a `sigmoid`.

        Standardised raw scores are in deviations from the mean.
        """
        if data.task == "topn":
            return cls(sigmoid=sigmoid)
        ratings = data.train.ratings
        low, high = float(ratings.min()), float(ratings.max())
        if not standardised:
            return cls(low=low, high=high)
        spread = float(ratings.std(dtype=np.float64)) or 1.0
        return cls(spread, float(ratings.mean(dtype=np.float64)), low, high)

    def call(self, raw: Tensor, training: bool = False) -> Tensor:
        if self.sigmoid:
            return ops.sigmoid(raw)
        scaled = raw * self.scale + self.offset
        if training or self.low is None:
            return scaled
        return ops.clip(scaled, self.low, self.high)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def predictions(self, raw: Floats) -> Floats:
        """`call` in float64, where the sigmoid saturates much later."""
        scaled = raw.astype(np.float64) * self.scale + self.offset
        if self.sigmoid:
            return expit(scaled)
        return scaled if self.low is None else scaled.clip(self.low, self.high)

    def raw(self, ratings: Floats) -> Floats:
        return ((ratings - self.offset) / self.scale).astype(np.float32)
