"""GC-MC: van den Berg, Kipf and Welling, "Graph Convolutional Matrix Completion"."""

from typing import Any, ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops
from pydantic import PositiveFloat, PositiveInt

from common.arrays import Tensor
from common.config import Around, Share, TrainingConfig, Width
from common.data.dataset import TrainingData
from common.data.levels import nearest_level, rating_levels
from common.models.network import ITEM, USER
from common.models.trained import TrainedRecommender
from common.nn.base import Layer, register
from common.nn.layers import Embedding, Rows
from common.nn.link import Link
from common.nn.matrix import SparseTable
from common.training.objectives import Batch, Objective, indices
from sfrrg.baselines.classes import Expectation, cross_entropy
from sfrrg.config import Levels

DENSE_CELLS_PER_PAIR = 40
"""Up to this, multiplying all users by all items beats gathering a batch's pairs."""


class GCMCConfig(TrainingConfig):
    search: ClassVar = {
        "learning_rate": Around(3),
        "dropout": [0.3, 0.5, 0.7],
    }

    epochs: PositiveInt = 1000
    learning_rate: PositiveFloat = 0.01
    validate_every: PositiveInt = 25
    patience: PositiveInt = 6
    averaging: Share = 0.995
    batch_size: PositiveInt = 1_000_000
    hidden_width: Width = 500
    width: Width = 75
    bases: Width = 2
    dropout: Share = 0.7
    levels: Levels = 10


@register
class StackedConv(Layer):
    """One-hot nodes' weights, (nodes, levels · n), averaged level by level."""

    def __init__(self, edges: SparseTable, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.edges = edges

    def call(self, x: Tensor) -> Tensor:
        by_level = ops.reshape(x, (self.edges.shape[1], -1))
        return ops.relu(ops.reshape(self.edges.dot(by_level), (-1, x.shape[-1])))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape


@register
class BasisProducts(Layer):
    """u P_b (batch, bases · d) and v (batch, d) → u P_b vᵀ, (batch, bases)."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        users, items = inputs
        width = items.shape[-1]
        users = ops.reshape(users, (-1, users.shape[-1] // width, width))
        return ops.sum(users * items[:, None], axis=2)


@register
class GCMC(TrainedRecommender):
    """One graph convolution per rating level, a dense layer, a bilinear decoder."""

    config_class = GCMCConfig

    @classmethod
    def wire(
        cls,
        config: GCMCConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        levels = rating_levels(data.train.ratings, config.levels)
        nodes, width = (
            sum(data.shape),
            max(config.hidden_width // len(levels), 1) * len(levels),
        )
        x = Embedding(nodes, width, (2 / (nodes + width)) ** 0.5, whole=True, name="W")(
            user
        )
        x = keras.layers.Dropout(config.dropout, (None, 1), name="node_dropout")(x)
        x = StackedConv(SparseTable.of(_edges(data, levels)), name="conv")(x)
        x = keras.layers.Dropout(config.dropout, name="dropout")(x)
        z = keras.layers.Dense(config.width, use_bias=False, name="z")(x)
        bases = keras.layers.Dense(
            config.bases * config.width,
            use_bias=False,
            kernel_initializer="orthogonal",
            name="P",
        )
        products = BasisProducts(name="products")(
            [
                bases(Rows(name="e_u")([z, user])),
                Rows(data.shape[0], name="e_i")([z, item]),
            ]
        )
        logits = keras.layers.Dense(len(levels), use_bias=False, name="logits")(
            products
        )
        return Expectation(levels, name="expectation")(logits)

    @classmethod
    def link(cls, config: GCMCConfig, data: TrainingData) -> Link:
        return Link.for_ratings(data.train.ratings, standardised=False)

    def objective(self) -> Objective:
        config, rows = self.settings, self.data.train
        (users, items), batch_size = rows.shape, min(config.batch_size, len(rows))
        encoder = keras.Model(self.input, self.get_layer("z").output)

        def logits(batch: Batch) -> Tensor:
            z = encoder(indices(batch), training=True)
            left, right = self.get_layer("P")(z[:users]), z[users:]
            if users * items < min(DENSE_CELLS_PER_PAIR * batch_size, 2**28):
                every = ops.matmul(
                    ops.reshape(left, (-1, config.width)), ops.transpose(right)
                )
                lines = batch[USER][:, None] * config.bases + np.arange(config.bases)
                products = ops.take(
                    ops.ravel(every), lines * items + batch[ITEM][:, None]
                )
            else:
                pairs = [
                    ops.take(left, batch[USER], 0),
                    ops.take(right, batch[ITEM], 0),
                ]
                products = self.get_layer("products")(pairs)
            return self.get_layer("logits")(products)

        levels = self.get_layer("expectation").levels
        return cross_entropy(rows, levels, batch_size, logits, xla=False)


def _edges(data: TrainingData, levels: list[float]) -> sp.csr_array:
    """Between (node, level) pairs, divided by the receiver's whole degree."""
    rows, count = data.train, len(levels)
    ends = np.stack([rows.users, rows.items + data.shape[0]])
    lines = ends * count + nearest_level(rows.ratings, levels)
    weights = 1 / np.bincount(ends.ravel())[ends.ravel()]
    size = sum(data.shape) * count
    return sp.csr_array((weights, (lines.ravel(), lines[::-1].ravel())), (size, size))
