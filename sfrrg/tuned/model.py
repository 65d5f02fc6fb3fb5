"""SFRRG with any of our extensions."""

from typing import Any

import keras

from common import nn
from common.arrays import Tensor
from common.data import TrainingData
from common.models.correction import correct, corrected_head, with_correction
from sfrrg.model import SFRRG, dense
from sfrrg.tuned.config import TunedConfig
from sfrrg.tuned.start import start_ids

IDS = ("user_ids", "item_ids")


@keras.saving.register_keras_serializable(nn.PACKAGE, "SFRRG")
class TunedSFRRG(SFRRG):
    """Eqs. 8-10 with the same shapes, but that x and g may have further columns.

    Settings that extend nothing give a plain `SFRRG`.
    """

    config_class = TunedConfig
    extends = SFRRG

    @classmethod
    def wire(
        cls, config: Any, data: TrainingData, pair: nn.Pair, like: Any = None
    ) -> nn.Network:
        return with_correction(super().wire(config, data, pair, like), config, data)

    def start(self) -> None:
        if self.settings.fitted_ids and self.settings.id_width:
            start_ids([self.get_layer(name).rows for name in IDS], self.data.train)

    def complete(self) -> None:
        correct(self)

    def head(self, mode: str) -> nn.Head:
        return corrected_head(self, super().head(mode))

    @classmethod
    def first_input(
        cls, config: Any, x: Tensor, shape: list[int], pair: nn.Pair
    ) -> Tensor:
        """A trained vector per node, beside its features."""
        if not config.id_width:
            return x
        tables = (
            nn.Embedding(count, config.id_width, 0.1, config.l2, whole=True, name=name)
            for count, name in zip(shape, IDS, strict=True)
        )
        ids = keras.layers.Concatenate(0, name="ids")([t(pair.user) for t in tables])
        ids = keras.layers.Dropout(config.id_dropout, (None, 1), name="id_dropout")(ids)
        x = keras.layers.Rescaling(config.feature_scale, name="scaled_x")(x)
        return keras.layers.Concatenate(name="x_with_ids")([x, ids])

    @classmethod
    def concatenate(cls, config: Any, h_u: Tensor, h_v: Tensor) -> Tensor:
        if not config.product:
            return super().concatenate(config, h_u, h_v)
        product = keras.layers.Multiply(name="product")([h_u, h_v])
        return keras.layers.Concatenate(name="g")([h_u, h_v, product])

    @classmethod
    def predict_rating(cls, config: Any, g: Tensor) -> Tensor:
        if config.dropout:
            g = keras.layers.Dropout(config.dropout, name="dropout")(g)
        if not config.shortcut:
            return super().predict_rating(config, g)
        hidden = dense(config, config.hidden_width, "relu", "hidden")(g)
        both = keras.layers.Concatenate(name="shortcut")([hidden, g])
        return dense(config, 1, None, "r")(both)
