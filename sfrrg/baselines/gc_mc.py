"""GC-MC: van den Berg, Kipf and Welling, "Graph Convolutional Matrix Completion"."""

from typing import Any, ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops
from pydantic import PositiveFloat, PositiveInt

from common import nn
from common.arrays import Tensor
from common.config import Around, Share, TrainingConfig, Width
from common.data import TrainingData
from common.data.biases import fit_biases
from common.data.levels import nearest_level, rating_levels
from common.memory import require_activations
from common.models import Recommender
from common.training import Lesson, Objective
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
    """Examples in a step."""
    hidden_width: Width = 500
    """Of the convolution, over all levels."""
    width: Width = 75
    """Of the embeddings."""
    bases: Width = 2
    """The matrices that the decoder mixes."""
    dropout: Share = 0.7
    """The share of units that a step drops."""
    levels: Levels = 10
    """The most classes of rating."""


@nn.register
class StackedConv(nn.Layer):
    """One-hot nodes' weights, (nodes, levels · n), averaged level by level."""

    def __init__(self, edges: nn.SparseTable, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.edges = edges

    def call(self, x: Tensor) -> Tensor:
        by_level = ops.reshape(x, (self.edges.shape[1], -1))
        return ops.relu(ops.reshape(self.edges.dot(by_level), (-1, x.shape[-1])))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape


@nn.register
class BasisProducts(nn.Layer):
    """u P_b (batch, bases · d) and v (batch, d) → u P_b vᵀ, (batch, bases)."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        users, items = inputs
        width = items.shape[-1]
        users = ops.reshape(users, (-1, users.shape[-1] // width, width))
        return ops.sum(users * items[:, None], axis=2)


@nn.register
class UnlessCold(nn.Layer):
    """A rating, or the sum of two offsets where either node has no ratings.

    Such a node's embedding is zero, which would predict the middle of the scale.
    Each side is (batch, 2): its offset, and its number of ratings.
    """

    def call(self, inputs: list[Tensor]) -> Tensor:
        rating, user, item = inputs
        warm = user[:, 1:] * item[:, 1:] > 0
        return ops.where(warm, rating, user[:, :1] + item[:, :1])


@nn.register
class GCMC(Recommender):
    """One graph convolution per rating level, a dense layer, a bilinear decoder."""

    config_class = GCMCConfig
    sparse = True
    version = 2

    @classmethod
    def wire(cls, config: GCMCConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        levels = rating_levels(data.train.ratings, config.levels)
        nodes, width = (
            sum(data.shape),
            max(config.hidden_width // len(levels), 1) * len(levels),
        )
        x = nn.Embedding(
            nodes, width, (2 / (nodes + width)) ** 0.5, whole=True, name="W"
        )(pair.user)
        x = keras.layers.Dropout(config.dropout, (None, 1), name="node_dropout")(x)
        x = StackedConv(nn.SparseTable.of(_edges(data, levels)), name="conv")(x)
        x = keras.layers.Dropout(config.dropout, name="dropout")(x)
        z = keras.layers.Dense(config.width, use_bias=False, name="z")(x)
        bases = keras.layers.Dense(
            config.bases * config.width,
            use_bias=False,
            kernel_initializer="orthogonal",
            name="P",
        )
        e_u = nn.Rows(name="e_u")([z, pair.user])
        e_i = nn.Rows(data.shape[0], name="e_i")([z, pair.item])
        products = BasisProducts(name="products")([bases(e_u), e_i])
        logits = keras.layers.Dense(len(levels), use_bias=False, name="logits")
        rating = Expectation(levels, name="expectation")(logits(products))
        rows, biases = data.train, fit_biases(data.train)
        of_users = np.stack([biases.mean + biases.users, rows.user_counts()], axis=1)
        of_items = np.stack([biases.items, rows.item_counts()], axis=1)
        user = nn.Side(e_u, others=[nn.Table.of(of_users, "cold_u")(pair.user)])
        item = nn.Side(e_i, others=[nn.Table.of(of_items, "cold_i")(pair.item)])
        raw = UnlessCold(name="rating")([rating, *user.others, *item.others])
        link = nn.Link.of(data, standardised=False)
        return nn.Network(pair, raw, link, user, item)

    def objective(self, lesson: Lesson) -> Objective:
        config, (users, items) = self.settings, self.data.shape
        pairs = min(lesson.batch_size, len(lesson.rows))
        encoder = self.network.up_to(self.get_layer("z").output)

        dense = users * items < min(DENSE_CELLS_PER_PAIR * pairs, 2**28)
        require_activations(users + items, config.hidden_width, "nodes")
        if dense:
            require_activations(users, items * config.bases // 2, "users")
        else:
            require_activations(pairs, config.bases * config.width, "pairs")

        def logits(user: Tensor, item: Tensor, training: bool) -> Tensor:
            z = encoder(user, item, training=training)
            left, right = self.get_layer("P")(z[:users]), z[users:]
            if dense:
                every = ops.reshape(left, (-1, config.width)) @ ops.transpose(right)
                lines = user[:, None] * config.bases + np.arange(config.bases)
                products = ops.take(ops.ravel(every), lines * items + item[:, None])
            else:
                sides = [ops.take(left, user, 0), ops.take(right, item, 0)]
                products = self.get_layer("products")(sides)
            return self.get_layer("logits")(products)

        return cross_entropy(lesson, self.get_layer("expectation").levels, logits)


def _edges(data: TrainingData, levels: list[float]) -> sp.csr_array:
    """Between (node, level) pairs, divided by the receiver's whole degree."""
    rows, count = data.train, len(levels)
    ends = np.stack([rows.users, rows.items + data.shape[0]])
    lines = ends * count + nearest_level(rows.ratings, levels)
    weights = 1 / np.bincount(ends.ravel())[ends.ravel()]
    size = sum(data.shape) * count
    return sp.csr_array((weights, (lines.ravel(), lines[::-1].ravel())), (size, size))
