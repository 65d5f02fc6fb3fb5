"""GMF: He, Liao, Zhang, Nie, Hu and Chua, "Neural Collaborative Filtering", 2017."""

from typing import Any, ClassVar

import keras
from keras import ops
from pydantic import NonNegativeFloat, PositiveInt

from common.arrays import Tensor
from common.baselines import FactorConfig
from common.config import Share, Width
from common.data.dataset import TrainingData
from common.models.network import with_biases
from common.models.scorers import Parts
from common.models.trained import TrainedRecommender
from common.nn.base import register
from common.nn.layers import Embedding
from common.nn.link import Link


class GMFConfig(FactorConfig):
    steps_per_epoch: ClassVar = 16
    task_defaults: ClassVar = {"topn": {"validate_every": 2, "patience": 3}}

    width: Width = 64
    prior: NonNegativeFloat = 0.1
    averaging: Share = 0.99
    negatives: PositiveInt = 4


def embeddings(
    prefix: str, width: int, l2: float, data: TrainingData, user: Tensor, item: Tensor
) -> list[Tensor]:
    return [
        Embedding(data.shape[0], width, l2=l2, name=f"{prefix}_u")(user),
        Embedding(data.shape[1], width, l2=l2, name=f"{prefix}_i")(item),
    ]


def output_unit(x: Tensor) -> Tensor:
    return keras.layers.Dense(1, kernel_initializer="lecun_uniform", name="output")(x)


class SigmoidRecommender(TrainedRecommender):
    """For top-N it predicts a probability; for ratings, a number."""

    @classmethod
    def link(cls, config: Any, data: TrainingData) -> Link:
        return Link(sigmoid=True) if data.task == "topn" else super().link(config, data)


@register
class GMF(SigmoidRecommender):
    """σ(w · (e_u ⊙ e_i) + b)."""

    config_class = GMFConfig
    bilinear = True

    @classmethod
    def wire(
        cls,
        config: GMFConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        l2 = config.l2(data)
        sides = embeddings("e", config.width, l2, data, user, item)
        return output_unit(keras.layers.Multiply(name="product")(sides))

    def factors(self, parts: Parts, mode: str) -> tuple[Tensor, Tensor]:
        output = self.get_layer("output")
        offsets = ops.ones_like(parts["e_u"][:, :1]) * output.bias
        return with_biases(
            parts["e_u"] * output.kernel[:, 0], parts["e_i"], {"b_u": offsets}
        )
