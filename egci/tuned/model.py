"""EGCI with any of our extensions."""

from typing import Any, Self

import keras

from common.arrays import Tensor
from common.config import Settings
from common.data.biases import fit_biases
from common.data.dataset import TrainingData
from common.models.provenance import Origin
from common.models.scorers import Cross, EmbeddingScorer, Scorer, every_pair
from common.nn.base import PACKAGE
from common.nn.layers import bias_terms
from common.nn.link import Link
from common.training.objectives import Objective
from egci.model import EGCI, interact, mlp, popularity_of
from egci.tuned.config import TunedConfig
from egci.tuned.filter import ScoreFilter
from egci.tuned.graphs import similarities
from egci.tuned.softmax import softmax_objective
from egci.tuned.towers import tower


@keras.saving.register_keras_serializable(PACKAGE, "EGCI")
class TunedEGCI(EGCI):
    """Eqs. 2-9 with the same shapes, plus offsets and a score filter, each (batch, 1).

    Settings that extend nothing give a plain `EGCI`.
    """

    config_class = TunedConfig
    user_outputs = (*EGCI.user_outputs, "b_u", "filter_u")
    item_outputs = (*EGCI.item_outputs, "b_i", "filter_i")

    @classmethod
    def wire(
        cls,
        config: TunedConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        similar = similarities(config, data)
        e_u = tower("u", config, data, similar[0], user, item)
        e_i = tower("i", config, data, similar[1], item, user)
        h_0 = interact(e_u, e_i, popularity_of(item, data, config), config.interaction)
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
            biases = bias_terms(user, item, data.shape, config.l2)
            y_hat = keras.layers.Add(name="with_biases")([y_hat, *biases])
        if not (config.score_filter and data.task == "topn"):
            return y_hat
        pair = [
            keras.layers.Identity(name=name)(index)
            for name, index in (("filter_u", user), ("filter_i", item))
        ]
        layer = ScoreFilter.of(
            data.train.matrix(), similar, config.filter_neighbours, config.score_filter
        )
        return keras.layers.Add(name="filtered")([y_hat, layer(pair)])

    @classmethod
    def create(
        cls, config: Any, data: TrainingData, origin: Origin, **given: Any
    ) -> Self:
        if not config.extended:
            return EGCI.create(config.of_the_paper(), data, origin, **given)
        model = super().create(config, data, origin, **given)
        if config.biases and config.fitted_biases and data.task == "rating":
            scale = model.get_layer("prediction").scale
            _, *offsets = fit_biases(data.train)
            for name, values in zip(("b_u", "b_i"), offsets, strict=True):
                model.get_layer(name).rows.assign(values[:, None] / scale)
        return model

    @classmethod
    def link(cls, config: TunedConfig, data: TrainingData) -> Link:
        if data.task == "rating":
            return Link.for_ratings(data.train.ratings, config.scaled_ratings)
        return Link(sigmoid=config.loss == "pointwise")

    @classmethod
    def migrated(cls, settings: Settings, version: int) -> Settings:
        if version > 1:
            return settings
        then = {"own_term": False, "unit_rows": "attributes"}
        return {**then, **settings}

    def objective(self) -> Objective:
        if self.data.task == "topn" and self.settings.loss == "softmax":
            return softmax_objective(self)
        return super().objective()

    def cross(self, mode: str) -> Cross:
        return every_pair(self.head(mode))

    def make_scorer(self, mode: str) -> Scorer:
        scorer = super().make_scorer(mode)
        if isinstance(scorer, EmbeddingScorer) and self.outputs_of("score_filter"):
            scorer.sparse_term = self.get_layer("score_filter").rows()
        return scorer
