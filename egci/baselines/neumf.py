"""NeuMF (He et al., 2017). With a linear output on ratings it is Table 4's NCF."""

from typing import Any, ClassVar

import keras
from pydantic import NonNegativeFloat

from common.arrays import Tensor
from common.config import Width, Widths
from common.data.dataset import TrainingData
from common.nn.base import register
from common.nn.layers import Bias
from egci.baselines.gmf import GMFConfig, SigmoidRecommender, embeddings, output_unit


class NeuMFConfig(GMFConfig):
    task_defaults: ClassVar = GMFConfig.task_defaults | {
        "rating": {"prior": 8.0, "averaging": 0.9, "width": 32}
    }

    prior: NonNegativeFloat = 0.03
    mlp_embedding: Width = 32
    mlp_widths: Widths = (32, 16, 8)


@register
class NeuMF(SigmoidRecommender):
    """One output unit on GMF's product and a ReLU tower with its own embeddings."""

    config_class = NeuMFConfig
    user_outputs = ("e_u", "W_u")
    item_outputs = ("e_i", "W_i")

    @classmethod
    def wire(
        cls,
        config: NeuMFConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        l2, (first, *rest) = config.l2(data), config.mlp_widths
        sides = embeddings("e", config.width, l2, data, user, item)
        product = keras.layers.Multiply(name="product")(sides)
        # A dense layer on a concatenation is a sum of two, each computed once per ID.
        halves = [
            keras.layers.Dense(first, use_bias=False, name=name)(x)
            for name, x in zip(
                ("W_u", "W_i"),
                embeddings("mlp", config.mlp_embedding, l2, data, user, item),
                strict=True,
            )
        ]
        x = Bias("relu", name="h_1")(keras.layers.Add(name="W")(halves))
        for depth, width in enumerate(rest, 2):
            x = keras.layers.Dense(width, "relu", name=f"h_{depth}")(x)
        return output_unit(keras.layers.Concatenate(name="both")([product, x]))
