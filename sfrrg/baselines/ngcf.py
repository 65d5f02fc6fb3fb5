"""NGCF: Wang, He, Wang, Feng and Chua, "Neural Graph Collaborative Filtering"."""

from typing import Any, ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from pydantic import NonNegativeFloat

from common.arrays import Tensor
from common.baselines import FactorConfig
from common.config import Share, Width, Widths
from common.data.dataset import TrainingData
from common.graphs import scale_rows
from common.memory import require_activations
from common.models.trained import TrainedRecommender
from common.nn.base import register
from common.nn.layers import Embedding, InnerProduct, Product, SparseRows, bias_terms
from common.nn.matrix import SparseTable
from common.training.objectives import Objective, pairwise, pointwise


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
    dropout: Share = 0.1
    symmetric: bool = False
    """Whether layers take RecBole's form, in place of that of the authors' code."""


@register
class NGCF(TrainedRecommender):
    """Embeddings and three normalised propagation layers, concatenated.

    Each layer is leaky(W₁ a + b₁) + leaky(W₂ (a ⊙ x) + b₂), where a is the mean of
    a node and its neighbours. With `symmetric` it is leaky(W₁ (a + x) + W₂ (a ⊙ x)
    + b), normalised, where a = D^-½ A D^-½ x. Ratings add biases to the product.
    """

    config_class = NGCFConfig
    bilinear = True

    @classmethod
    def wire(
        cls,
        config: NGCFConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        rows, nodes, l2 = data.train.matrix(), sum(data.shape), config.l2(data)
        require_activations(nodes, 4 * sum(config.widths), "nodes")
        edges = sp.block_array([[None, rows], [rows.T, None]])
        if config.symmetric:
            roots = sp.diags_array(np.maximum(edges.sum(axis=1), 1) ** -0.5)
            edges = roots @ edges @ roots
        else:
            edges = scale_rows(edges + sp.eye_array(nodes))
        aggregate = Product(SparseTable.of(edges), name="A")
        x = Embedding(nodes, config.width, 0.03, l2, whole=True, name="E")(user)
        states = [x]
        for depth, width in enumerate(config.widths, 1):
            x = keras.layers.Dropout(config.dropout)(
                _layer(config, x, aggregate(x), width, depth)
            )
            states.append(keras.layers.UnitNormalization(name=f"E_{depth}")(x))
            x = states[-1] if config.symmetric else x
        final = keras.layers.Concatenate(name="E_all")(states)
        sides = [
            SparseRows(name="e_u")([final, user]),
            SparseRows(data.shape[0], name="e_i")([final, item]),
        ]
        biases = bias_terms(user, item, data.shape, l2) if data.task == "rating" else []
        return InnerProduct(name="score")([*sides, *biases])

    def objective(self) -> Objective:
        if self.data.task == "rating":
            return pointwise(self, self.settings.batch_size, 0)
        return pairwise(self, self.settings.batch_size)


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
