"""GMF: He, Liao, Zhang, Nie, Hu and Chua, "Neural Collaborative Filtering", 2017."""

from functools import partial
from typing import ClassVar

import keras
from pydantic import NonNegativeFloat, PositiveInt

from common import nn
from common.arrays import Tensor
from common.config import Share, Width
from common.data import TrainingData
from common.models import Recommender
from common.models.baselines import FactorConfig

TOPN = {"validate_every": 2, "patience": 3}
FIRST_LOGIT = -3.0
"""Most pairs are negatives, and Adam moves a bias too slowly to get there."""


class GMFConfig(FactorConfig):
    steps_per_epoch: ClassVar = 16
    task_defaults: ClassVar = {"topn": TOPN | {"learning_rate": 0.01}}

    width: Width = 64
    prior: NonNegativeFloat = 0.3
    averaging: Share = 0.99
    negatives: PositiveInt = 4
    """Drawn for each positive, in top-N."""


def embeddings(
    prefix: str, width: int, l2: float, data: TrainingData, pair: nn.Pair
) -> list[Tensor]:
    return [
        nn.Embedding(data.shape[0], width, l2=l2, name=f"{prefix}_u")(pair.user),
        nn.Embedding(data.shape[1], width, l2=l2, name=f"{prefix}_i")(pair.item),
    ]


def ranking_unit(x: Tensor) -> Tensor:
    """w starts as in a plain inner product, and may not grow.

    A free w would grow while the embeddings shrink, and so undo their penalty.
    """
    return keras.layers.Dense(
        1,
        kernel_initializer="ones",
        bias_initializer=keras.initializers.Constant(FIRST_LOGIT),
        kernel_constraint=keras.constraints.MaxNorm(x.shape[-1] ** 0.5),
        name="output",
    )(x)


@nn.register
class GMF(Recommender):
    """σ(w · (e_u ⊙ e_i) + b)."""

    config_class = GMFConfig
    version = 2

    @classmethod
    def wire(cls, config: GMFConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        vectors = embeddings("e", config.width, config.l2(data), data, pair)
        raw = ranking_unit(keras.layers.Multiply(name="product")(vectors))
        return nn.Network(pair, raw, nn.Link(sigmoid=True), *map(nn.Side, vectors))

    def head(self, mode: str) -> nn.Head:
        factors = partial(nn.weighted_product_factors, self.get_layer("output"))
        return nn.Head(self.network.head(), factors)
