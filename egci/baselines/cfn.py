"""CFN: Strub, Gaudel and Mary, "Hybrid Recommender System based on Autoencoders"."""

from dataclasses import replace
from typing import Any, ClassVar, Literal

import keras
import numpy as np
from keras import ops
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from common.arrays import Floats, Tensor
from common.config import Around, Share, TrainingConfig, Width
from common.data.dataset import TrainingData
from common.models.network import part_of_graph
from common.models.trained import TrainedRecommender
from common.nn.base import l2_penalty, register
from common.nn.layers import Bias, Embedding, InnerProduct, RowEncoder
from common.nn.link import Link
from common.nn.matrix import SparseTable, Table
from common.training.objectives import Batch, Objective, over_examples
from egci.baselines.side import item_side, user_side

DAMPING = 3


class CFNConfig(TrainingConfig):
    search: ClassVar = {"learning_rate": Around(3), "prior": Around(5)}

    learning_rate: PositiveFloat = 0.002
    averaging: Share = 0.9
    rows: Literal["users", "items"] = "items"
    batch_size: PositiveInt = 128
    """Rows per step, but never fewer than a 32nd of them."""
    width: Width = 256
    side_width: Width = 50
    hidden_share: Share = 0.25
    alpha: NonNegativeFloat = 1.11
    """The weight of the error on hidden ratings."""
    beta: NonNegativeFloat = 0.72
    """The weight of the error on visible ratings."""
    prior: NonNegativeFloat = 20.0


@register
class CFN(TrainedRecommender):
    """A denoising autoencoder of one user's ratings, or of one item's.

    code = tanh(W x + b) and output = tanh(V code + c), where x holds the row's
    ratings on [-1, 1], less their mean. Side vectors join both layers' inputs.
    """

    config_class = CFNConfig

    @classmethod
    def side_vectors(cls, config: CFNConfig, data: TrainingData) -> Floats | None:
        return None

    @classmethod
    def link(cls, config: CFNConfig, data: TrainingData) -> Link:
        low, high = float(data.train.ratings.min()), float(data.train.ratings.max())
        return Link((high - low) / 2 or 1.0, (high + low) / 2, low, high)

    @classmethod
    def wire(
        cls,
        config: CFNConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        by_user, l2 = config.rows == "users", config.prior / len(data.train)
        rows = data.train if by_user else data.train.transposed()
        (own, a), (other, b) = ((user, "u"), (item, "i"))[:: 1 if by_user else -1]
        ratings = cls.link(config, data).raw(rows.ratings)
        totals = (
            np.bincount(rows.users, ratings, rows.shape[0]) + DAMPING * ratings.mean()
        )
        means = totals / (rows.user_counts() + DAMPING)
        inputs = SparseTable.of(rows.matrix(ratings - means[rows.users]))
        x = RowEncoder(inputs, config.width, l2, name="encoder")(own)
        if (vectors := cls.side_vectors(config, data)) is None:
            code = Bias("tanh", name=f"e_{a}")(x)
        else:
            side = Table.of(vectors, "side")(own)
            weights = keras.layers.Dense(
                config.width,
                use_bias=False,
                kernel_regularizer=l2_penalty(l2),
                name="side_W",
            )
            hidden = Bias("tanh", name="hidden")(keras.layers.Add()([x, weights(side)]))
            code = keras.layers.Concatenate(name=f"e_{a}")([hidden, side])
        output = InnerProduct(name="decoder")(
            [
                code,
                Embedding(rows.shape[1], code.shape[-1], l2=l2, name=f"e_{b}")(other),
                Embedding(rows.shape[1], 1, 0, DAMPING / len(rows), name=f"b_{b}")(
                    other
                ),
            ]
        )
        output = keras.layers.Activation("tanh", name="output")(output)
        return keras.layers.Add(name="rating")(
            [output, Table.of(means[:, None], f"b_{a}")(own)]
        )

    def objective(self) -> Objective:
        config, encoder = self.settings, self.get_layer("encoder")
        by_user = config.rows == "users"
        own, other, code = ("u", "i", "e_u") if by_user else ("i", "u", "e_i")
        code = self.get_layer(code).output
        encode = part_of_graph(
            {"x": encoder.output, "own": self.get_layer(own).output}, code
        )
        decode = part_of_graph(
            {"code": code, "other": self.get_layer(other).output},
            self.get_layer("output").output,
        )
        seeds = keras.random.SeedGenerator(self.origin.seed)
        counts = (
            self.data.train.user_counts() if by_user else self.data.train.item_counts()
        )
        rows = {own: np.flatnonzero(counts).astype(np.int32)}

        def loss(batch: Batch) -> Tensor:
            places, ratings = encoder.matrix.select(batch[own])
            hidden = (
                keras.random.uniform(ops.shape(ratings), seed=seeds)
                < config.hidden_share
            )
            visible = ops.where(hidden, 0.0, ratings)
            x = encoder.project(places, visible, ops.shape(batch[own])[0])
            codes = ops.take(encode({"x": x, "own": batch[own]}), places[:, 0], axis=0)
            errors = decode({"code": codes, "other": places[:, 1]})[:, 0] - ratings
            total = ops.sum(
                ops.where(hidden, config.alpha, config.beta) * ops.square(errors)
            )
            return total / (
                ops.cast(ops.shape(x)[0], "float32") * counts[rows[own]].mean()
            )

        count = len(rows[own])
        objective = over_examples(
            count, max(config.batch_size, count // 32), lambda _: rows, loss
        )
        return replace(objective, state=(seeds.state,))


@register
class CFNWithSide(CFN):
    """U-CFN++ and I-CFN++."""

    uses_attributes = needs_attributes = True

    @classmethod
    def side_vectors(cls, config: CFNConfig, data: TrainingData) -> Floats:
        items = item_side(data, config.side_width)
        return user_side(data, items) if config.rows == "users" else items
