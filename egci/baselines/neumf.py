"""NeuMF (He et al., 2017). With a linear output on ratings it is Table 4's NCF."""

from typing import ClassVar

import keras
from pydantic import NonNegativeFloat

from common import nn
from common.config import Width, Widths
from common.data import TrainingData
from common.models import Recommender
from egci.baselines.gmf import GMFConfig, embeddings, ranking_unit


class NeuMFConfig(GMFConfig):
    task_defaults: ClassVar = GMFConfig.task_defaults | {
        "rating": {"prior": 8.0, "averaging": 0.9, "width": 32}
    }

    prior: NonNegativeFloat = 0.15
    mlp_embedding: Width = 32
    """The width of the tower's own embeddings."""
    mlp_widths: Widths = (32, 16, 8)
    """Of the tower's layers."""


@nn.register
class NeuMF(Recommender):
    """One output unit on GMF's product and a ReLU tower with its own embeddings."""

    config_class = NeuMFConfig
    version = 2

    @classmethod
    def wire(cls, config: NeuMFConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        l2, (first, *rest) = config.l2(data), config.mlp_widths
        vectors = embeddings("e", config.width, l2, data, pair)
        product = keras.layers.Multiply(name="product")(vectors)
        # A dense layer on a concatenation is a sum of two, each computed once per ID.
        halves = [
            keras.layers.Dense(first, use_bias=False, name=name)(x)
            for name, x in zip(
                ("W_u", "W_i"),
                embeddings("mlp", config.mlp_embedding, l2, data, pair),
                strict=True,
            )
        ]
        x = nn.Bias("relu", name="h_1")(keras.layers.Add(name="W")(halves))
        for depth, width in enumerate(rest, 2):
            x = keras.layers.Dense(width, "relu", name=f"h_{depth}")(x)
        both = keras.layers.Concatenate(name="both")([product, x])
        linear = keras.layers.Dense(
            1, kernel_initializer="lecun_uniform", name="output"
        )
        raw = (ranking_unit if data.task == "topn" else linear)(both)
        sides = (nn.Side(e, others=[w]) for e, w in zip(vectors, halves, strict=True))
        return nn.Network(pair, raw, nn.Link.of(data, True, sigmoid=True), *sides)
