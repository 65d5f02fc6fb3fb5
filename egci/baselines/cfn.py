"""CFN: Strub, Gaudel and Mary, "Hybrid Recommender System based on Autoencoders"."""

from dataclasses import replace
from typing import ClassVar, Literal

import keras
import numpy as np
from keras import ops
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from common import nn
from common.arrays import Floats, Tensor
from common.config import Around, Settings, Share, TrainingConfig, Width
from common.data import TrainingData
from common.data.biases import fit_biases
from common.models import Recommender
from common.models.baselines import FactorConfig
from common.training import Batch, Lesson, Objective, over_examples
from egci.baselines.side import item_side, user_side

BIAS_PRIOR = 3


class CFNConfig(TrainingConfig):
    search: ClassVar = FactorConfig.search | {"damping": Around(10)}

    learning_rate: PositiveFloat = 0.002
    averaging: Share = 0.9
    rows: Literal["users", "items"] = "items"
    """Whose ratings are encoded."""
    batch_size: PositiveInt = 128
    """Rows per step, but never fewer than a 32nd of them."""
    width: Width = 256
    """Of the code."""
    side_width: Width = 50
    """The components of the attributes that are kept."""
    hidden_share: Share = 0.25
    """The share of a row's ratings that a step hides."""
    alpha: NonNegativeFloat = 1.11
    """The weight of the error on hidden ratings."""
    beta: NonNegativeFloat = 0.72
    """The weight of the error on visible ratings."""
    prior: NonNegativeFloat = 20.0
    """The L2 penalty against the loss summed over rows."""
    damping: PositiveFloat = 25.0
    """The ridge penalty on a row's centre, in ratings."""


@nn.register
class CFN(Recommender):
    """A denoising autoencoder of one user's ratings, or of one item's.

    code = tanh(W x + b) and output = tanh(V code + c), where x holds the row's
    ratings on [-1, 1], less its centre. Side vectors join both layers' inputs.
    """

    config_class = CFNConfig
    sparse = True
    version = 2

    @classmethod
    def migrated(cls, settings: Settings, version: int) -> Settings:
        return {"damping": 3, **settings}

    @classmethod
    def side_vectors(cls, config: CFNConfig, data: TrainingData) -> Floats | None:
        return None

    @classmethod
    def wire(cls, config: CFNConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        by_user, l2 = config.rows == "users", config.prior / len(data.train)
        rows = data.train if by_user else data.train.transposed()
        (own, a), (other, b) = ((pair.user, "u"), (pair.item, "i"))[
            :: 1 if by_user else -1
        ]
        low, high = float(rows.ratings.min()), float(rows.ratings.max())
        link = nn.Link((high - low) / 2 or 1.0, (high + low) / 2, low, high)
        ratings = link.raw(rows.ratings)
        # The plain mean of one or two ratings is mostly their raters' own offsets.
        biases = fit_biases(replace(rows, ratings=ratings), config.damping)
        means = biases.mean + biases.users
        inputs = nn.SparseTable.of(rows.matrix(ratings - means[rows.users]))
        x = nn.RowEncoder(inputs, config.width, l2, name="encoder")(own)
        if (vectors := cls.side_vectors(config, data)) is None:
            code = nn.Bias("tanh", name=f"e_{a}")(x)
        else:
            side = nn.Table.of(vectors, "side")(own)
            weights = keras.layers.Dense(
                config.width,
                use_bias=False,
                kernel_regularizer=nn.l2_penalty(l2),
                name="side_W",
            )
            hidden = nn.Bias("tanh", name="hidden")(
                keras.layers.Add()([x, weights(side)])
            )
            code = keras.layers.Concatenate(name=f"e_{a}")([hidden, side])
        count = rows.shape[1]
        V = nn.Embedding(count, code.shape[-1], l2=l2, name=f"e_{b}")(other)
        c = nn.Embedding(count, 1, 0, BIAS_PRIOR / len(rows), name=f"b_{b}")(other)
        output = nn.InnerProduct(name="decoder")([code, V, c])
        output = keras.layers.Activation("tanh", name="output")(output)
        mean = nn.Table.of(means[:, None], f"b_{a}")(own)
        raw = keras.layers.Add(name="rating")([output, mean])
        sides = (nn.Side(code, mean), nn.Side(V, c))[:: 1 if by_user else -1]
        return nn.Network(pair, raw, link, *sides)

    def objective(self, lesson: Lesson) -> Objective:
        """Further ratings are not among its inputs, so they are learnt one by one."""
        if lesson.rows is not self.data.train:
            return super().objective(lesson)
        config, network, encoder = (
            self.settings,
            self.network,
            self.get_layer("encoder"),
        )
        by_user = config.rows == "users"
        own, other = network.pair[:: 1 if by_user else -1]
        code = (network.user if by_user else network.item).vector
        encode = nn.between([encoder.output, own], code)
        decode = nn.between([code, other], self.get_layer("output").output)
        seeds = keras.random.SeedGenerator(self.origin.seed)
        counts = lesson.rows.user_counts() if by_user else lesson.rows.item_counts()
        rows = np.flatnonzero(counts).astype(np.int32)

        def loss(batch: Batch) -> Tensor:
            places, ratings = encoder.matrix.select(batch["row"])
            draws = keras.random.uniform(ops.shape(ratings), seed=seeds)
            hidden, size = draws < config.hidden_share, ops.shape(batch["row"])[0]
            x = encoder.project(places, ops.where(hidden, 0.0, ratings), size)
            codes = ops.take(encode(x, batch["row"]), places[:, 0], axis=0)
            errors = decode(codes, places[:, 1])[:, 0] - ratings
            weights = ops.where(hidden, config.alpha, config.beta)
            total = ops.sum(weights * ops.square(errors))
            return total / (ops.cast(size, "float32") * counts[rows].mean())

        size = max(config.batch_size, len(rows) // 32)
        objective = over_examples(len(rows), size, lambda _: {"row": rows}, loss)
        return replace(objective, state=(seeds.state,))


@nn.register
class CFNWithSide(CFN):
    """U-CFN++ and I-CFN++."""

    uses_attributes = needs_attributes = True

    @classmethod
    def side_vectors(cls, config: CFNConfig, data: TrainingData) -> Floats:
        items = item_side(data, config.side_width)
        return user_side(data, items) if config.rows == "users" else items
