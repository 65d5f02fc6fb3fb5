"""Models that add one number for the user to one for the item."""

from collections.abc import Iterator
from functools import partial

import keras
import numpy as np
from pydantic import PositiveInt

from common import nn
from common.arrays import Floats
from common.config import Config, Penalties
from common.data import TrainingData
from common.data.biases import fit_biases
from common.models import PenaltyConfig, SolvedRecommender, Wiring


def offsets(
    data: TrainingData, users: Floats, items: Floats, pair: nn.Pair
) -> nn.Network:
    """score = b_u + b_i."""
    b_u = nn.Table.of(users[:, None], "b_u")(pair.user)
    b_i = nn.Table.of(items[:, None], "b_i")(pair.item)
    raw = keras.layers.Add(name="score")([b_u, b_i])
    link = nn.Link.of(data, standardised=False)
    return nn.Network(pair, raw, link, nn.Side(bias=b_u), nn.Side(bias=b_i))


@nn.register
class Mean(SolvedRecommender):
    """The mean training rating."""

    bilinear = True

    @classmethod
    def solve(cls, config: Config, data: TrainingData) -> Iterator[Wiring]:
        mean = np.full(data.shape[1], data.train.ratings.mean(dtype=np.float64))
        yield partial(offsets, data, np.zeros(data.shape[0]), mean)


@nn.register
class MostPopular(SolvedRecommender):
    """An item's number of training rows."""

    bilinear = True

    @classmethod
    def solve(cls, config: Config, data: TrainingData) -> Iterator[Wiring]:
        counts = data.train.item_counts().astype(float)
        yield partial(offsets, data, np.zeros(data.shape[0]), counts)


class BiasesConfig(PenaltyConfig):
    penalty: Penalties = (1, 2, 5, 10, 25)
    epochs: PositiveInt = 15
    """Sweeps of alternating least squares."""


@nn.register
class Biases(SolvedRecommender):
    """The mean rating, plus a damped offset for the user and one for the item."""

    config_class = BiasesConfig
    bilinear = True

    @classmethod
    def solve(cls, config: BiasesConfig, data: TrainingData) -> Iterator[Wiring]:
        for penalty in config.penalty:
            biases = fit_biases(data.train, penalty, config.epochs)
            yield partial(offsets, data, biases.users, biases.mean + biases.items)
