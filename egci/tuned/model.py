"""EGCI with any of our extensions."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np

from common import nn
from common.config import Settings
from common.data import TrainingData
from common.data.biases import fit_biases
from common.models.correction import correct, corrected_head, with_correction
from common.training import Lesson, Objective
from egci.model import EGCI, interact, mlp, popularity_of
from egci.tuned.config import TunedConfig
from egci.tuned.filter import Filter, ScoreFilter
from egci.tuned.graphs import similarities
from egci.tuned.softmax import softmax_objective
from egci.tuned.solved import SolvedFilter, solve
from egci.tuned.towers import tower


@keras.saving.register_keras_serializable(nn.PACKAGE, "EGCI")
class TunedEGCI(EGCI):
    """Eqs. 2-9 with the same shapes, plus offsets and solved terms, each (batch, 1).

    Settings that extend nothing give a plain `EGCI`.
    """

    config_class = TunedConfig
    extends = EGCI

    @classmethod
    def inductive(cls, config: TunedConfig) -> bool:
        """A user is built from their ratings, unless they have a vector as well."""
        plain = config.encoding != "multi-hot" or not config.neighbours
        return not (plain or config.user_ids)

    @classmethod
    def wire(
        cls, config: TunedConfig, data: TrainingData, pair: nn.Pair, like: Any = None
    ) -> nn.Network:
        similar = similarities(config, data)
        e_u = tower("u", config, data, similar[0], pair.user, pair.item, like)
        e_i = tower("i", config, data, similar[1], pair.item, pair.user, like)
        p_i = popularity_of(pair.item, data, config)
        user, item = nn.Side(e_u), nn.Side(e_i, scale=p_i)
        h_0 = interact(e_u, e_i, p_i, config.interaction)
        if config.dropout:
            h_0 = keras.layers.Dropout(config.dropout, name="dropout")(h_0)
        plain_ratings = data.task == "rating" and not config.scaled_ratings
        y_hat = mlp(
            h_0,
            config.mlp_depth,
            config.mlp_width,
            config.l2 * config.mlp_penalty,
            float(data.train.ratings.mean()) if plain_ratings else 0,
            config.mlp_activation,
            config.mlp_initializer,
        )
        if config.biases:
            b_u, b_i = nn.bias_terms(pair, data.shape, config.l2)
            user, item = user._replace(bias=b_u), item._replace(bias=b_i)
            y_hat = keras.layers.Add(name="with_biases")([y_hat, b_u, b_i])
        if filters := _filters(config, data, similar):
            u = keras.layers.Identity(name="filter_u")(pair.user)
            i = keras.layers.Identity(name="filter_i")(pair.item)
            user, item = user._replace(others=[u]), item._replace(others=[i])
            terms = [layer([u, i]) for layer in filters]
            y_hat = keras.layers.Add(name="filtered")([y_hat, *terms])
        link = nn.Link.of(data, config.scaled_ratings, config.loss == "pointwise")
        return with_correction(nn.Network(pair, y_hat, link, user, item), config, data)

    def start(self) -> None:
        super().start()
        if self.settings.fitted_biases:
            self.welcome(replace(self.data, train=self.data.train[:0]))

    def welcome(self, earlier: TrainingData) -> None:
        """The offsets of IDs without earlier ratings take their ridge solution."""
        if not (self.settings.biases and self.data.task == "rating"):
            return
        _, *offsets = fit_biases(self.data.train)
        rows = replace(earlier.train, shape=self.data.shape)
        counts = rows.user_counts(), rows.item_counts()
        for name, fitted, count in zip(("b_u", "b_i"), offsets, counts, strict=True):
            table, scaled = self.get_layer(name).rows, fitted / self.network.link.scale
            table.assign(np.where(count > 0, table.numpy()[:, 0], scaled)[:, None])

    def complete(self) -> None:
        correct(self)
        if layer := self.layer_of(SolvedFilter):
            solve(self, layer)

    @classmethod
    def migrated(cls, settings: Settings, version: int) -> Settings:
        if version > 1:
            return settings
        then = {"own_term": False, "unit_rows": "attributes"}
        return {**then, **settings}

    def objective(self, lesson: Lesson) -> Objective:
        if lesson.task == "topn" and self.settings.loss == "softmax":
            return softmax_objective(self, lesson)
        return super().objective(lesson)

    def head(self, mode: str) -> nn.Head:
        """The paper's shortcut for grids knows nothing of the extensions."""
        filters = [x.rows() for x in self.layers if isinstance(x, Filter)]
        head = replace(super().head(mode), grid=None, filters=filters)
        return corrected_head(self, head)


def _filters(config: TunedConfig, data: TrainingData, similar: Any) -> list[Filter]:
    if data.task != "topn" or not (config.score_filter or config.solved_filter):
        return []
    pairs, filters = data.train.matrix(), list[Filter]()
    if config.score_filter:
        filters.append(ScoreFilter.of(pairs, similar, config))
    if config.solved_filter:
        filters.append(SolvedFilter.of(pairs))
    return filters
