"""NGCF: Wang, He, Wang, Feng and Chua, "Neural Graph Collaborative Filtering"."""

from typing import ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from pydantic import NonNegativeFloat

from common import nn
from common.arrays import Tensor
from common.config import Share, Width, Widths
from common.data import TrainingData
from common.memory import require_activations
from common.models import Recommender
from common.models.baselines import FactorConfig
from common.models.graphs import scale_rows
from common.nn.layers import Product
from common.training import Lesson, Objective, pairwise


class NGCFConfig(FactorConfig):
    # The layers' outputs are normalised, so no penalty can shrink them.
    search: ClassVar = FactorConfig.search | {"dropout": [0.1, 0.3, 0.5, 0.7]}
    task_defaults: ClassVar = {
        "topn": {
            "symmetric": True,
            "prior": 0.01,
            "steps_per_epoch": 12,
            "validate_every": 5,
            "patience": 3,
        }
    }

    prior: NonNegativeFloat = 5.0
    width: Width = 64
    widths: Widths = (64, 64, 64)
    """Of the propagation layers."""
    dropout: Share = 0.1
    """The share of units that a step drops."""
    symmetric: bool = False
    """Whether layers take RecBole's form, in place of that of the authors' code."""


@nn.register
class NGCF(Recommender):
    """Embeddings and three normalised propagation layers, concatenated.

    Each layer is leaky(W₁ a + b₁) + leaky(W₂ (a ⊙ x) + b₂), where a is the mean of
    a node and its neighbours. With `symmetric` it is leaky(W₁ (a + x) + W₂ (a ⊙ x)
    + b), normalised, where a = D^-½ A D^-½ x. Ratings add biases to the product.
    """

    config_class = NGCFConfig
    version = 2
    bilinear = sparse = True

    @classmethod
    def wire(cls, config: NGCFConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        rows, nodes, l2 = data.train.matrix(), sum(data.shape), config.l2(data)
        require_activations(nodes, 4 * sum(config.widths), "nodes")
        edges = sp.block_array([[None, rows], [rows.T, None]])
        if config.symmetric:
            roots = sp.diags_array(np.maximum(edges.sum(axis=1), 1) ** -0.5)
            edges = roots @ edges @ roots
        else:
            edges = scale_rows(edges + sp.eye_array(nodes))
        aggregate = Product(nn.SparseTable.of(edges), name="A")
        x = nn.Embedding(nodes, config.width, 0.03, l2, whole=True, name="E")(pair.user)
        states = [x]
        for depth, width in enumerate(config.widths, 1):
            x = keras.layers.Dropout(config.dropout)(
                _layer(config, x, aggregate(x), width, depth)
            )
            states.append(keras.layers.UnitNormalization(name=f"E_{depth}")(x))
            x = states[-1] if config.symmetric else x
        final = keras.layers.Concatenate(name="E_all")(states)
        e_u = nn.SparseRows(name="e_u")([final, pair.user])
        e_i = nn.SparseRows(data.shape[0], name="e_i")([final, pair.item])
        rated = data.task == "rating"
        b_u, b_i = nn.bias_terms(pair, data.shape, l2) if rated else (None, None)
        link = nn.Link.of(data, standardised=True)
        return nn.of_inner_product(pair, nn.Side(e_u, b_u), nn.Side(e_i, b_i), link)

    def objective(self, lesson: Lesson) -> Objective:
        if lesson.task == "rating":
            return super().objective(lesson)
        return pairwise(self.network, lesson)


def _layer(
    config: NGCFConfig, x: Tensor, around: Tensor, width: int, depth: int
) -> Tensor:
    inner, outer = (None, "leaky_relu") if config.symmetric else ("leaky_relu", None)
    first = keras.layers.add([around, x]) if config.symmetric else around
    messages = [
        keras.layers.Dense(width, inner, name=f"{name}_{depth}")(message)
        for name, message in (("W1", first), ("W2", keras.layers.multiply([around, x])))
    ]
    return keras.layers.Activation(outer)(keras.layers.add(messages))
