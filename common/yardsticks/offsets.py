"""Models that add one number for the user to one for the item."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
from keras import ops
from pydantic import PositiveInt

from common.arrays import Floats, Tensor
from common.config import Config, Penalties
from common.data.biases import fit_biases
from common.data.dataset import TrainingData
from common.models.network import with_biases
from common.models.scorers import Parts
from common.models.solved import PenaltyConfig, SolvedRecommender
from common.nn.base import register
from common.nn.link import Link
from common.nn.matrix import Table

Offsets = tuple[Floats, Floats]


class OffsetModel(SolvedRecommender):
    """score = b_u + b_i."""

    bilinear = True

    @classmethod
    def wire(
        cls, config: Any, data: TrainingData, user: Tensor, item: Tensor, **given: Any
    ) -> Tensor:
        users, items = given["solution"]
        return keras.layers.Add(name="score")(
            [
                Table.of(users[:, None], "b_u")(user),
                Table.of(items[:, None], "b_i")(item),
            ]
        )

    @classmethod
    def link(cls, config: Any, data: TrainingData) -> Link:
        if data.task == "topn":
            return Link()
        return Link.for_ratings(data.train.ratings, standardised=False)

    def factors(self, parts: Parts, mode: str) -> tuple[Tensor, Tensor]:
        users, items = ops.zeros_like(parts["b_u"]), ops.zeros_like(parts["b_i"])
        return with_biases(users, items, parts)


@register
class Mean(OffsetModel):
    """The mean training rating."""

    @classmethod
    def solve(cls, config: Config, data: TrainingData) -> Iterator[Offsets]:
        mean = data.train.ratings.mean(dtype=np.float64)
        yield np.zeros(data.shape[0]), np.full(data.shape[1], mean)


@register
class MostPopular(OffsetModel):
    """An item's number of training rows."""

    @classmethod
    def solve(cls, config: Config, data: TrainingData) -> Iterator[Offsets]:
        yield np.zeros(data.shape[0]), data.train.item_counts().astype(float)


class BiasesConfig(PenaltyConfig):
    penalty: Penalties = (1, 2, 5, 10, 25)
    epochs: PositiveInt = 15
    """Sweeps of alternating least squares."""


@register
class Biases(OffsetModel):
    """The mean rating, plus a damped offset for the user and one for the item."""

    config_class = BiasesConfig

    @classmethod
    def solve(cls, config: BiasesConfig, data: TrainingData) -> Iterator[Offsets]:
        for penalty in config.penalty:
            biases = fit_biases(data.train, penalty, config.epochs)
            yield biases.users, biases.mean + biases.items
