"""NGCF: Wang, He, Wang, Feng and Chua, "Neural Graph Collaborative Filtering"."""

from typing import Any

import keras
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
from common.nn.layers import Embedding, InnerProduct, Product, Rows, bias_terms
from common.nn.matrix import SparseTable
from common.training.objectives import Objective, pairwise, pointwise


class NGCFConfig(FactorConfig):
    prior: NonNegativeFloat = 5.0
    width: Width = 64
    widths: Widths = (64, 64, 64)
    dropout: Share = 0.1


@register
class NGCF(TrainedRecommender):
    """Embeddings and three normalised propagation layers, concatenated.

    Each layer is leaky(W₁ a + b₁) + leaky(W₂ (a ⊙ x) + b₂), where a is the mean of
    a node and its neighbours. Ratings add biases to the inner product.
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
        edges = sp.block_array([[None, rows], [rows.T, None]]) + sp.eye_array(nodes)
        mean = Product(SparseTable.of(scale_rows(edges)), name="A")
        x = Embedding(nodes, config.width, 0.03, l2, whole=True, name="E")(user)
        states = [x]
        for depth, width in enumerate(config.widths, 1):
            around = mean(x)
            messages = [
                keras.layers.Dense(width, "leaky_relu", name=f"{name}_{depth}")(message)
                for name, message in (
                    ("W1", around),
                    ("W2", keras.layers.Multiply()([around, x])),
                )
            ]
            x = keras.layers.Dropout(config.dropout)(keras.layers.Add()(messages))
            states.append(keras.layers.UnitNormalization(name=f"E_{depth}")(x))
        final = keras.layers.Concatenate(name="E_all")(states)
        sides = [
            Rows(name="e_u")([final, user]),
            Rows(data.shape[0], name="e_i")([final, item]),
        ]
        biases = bias_terms(user, item, data.shape, l2) if data.task == "rating" else []
        return InnerProduct(name="score")([*sides, *biases])

    def objective(self) -> Objective:
        if self.data.task == "rating":
            return pointwise(self, self.settings.batch_size, 0)
        return pairwise(self, self.settings.batch_size)
