"""EGCI: Wang, Ji, Yin, Wang, Lu and Sun, Mathematics 10(11):1881, 2022."""

from collections.abc import Callable
from typing import Any, Self

import keras
import numpy as np
from keras import ops

from common.arrays import Floats, Tensor
from common.data.biases import fit_biases
from common.data.dataset import TrainingData
from common.models.network import with_biases
from common.models.provenance import Origin
from common.models.scorers import EmbeddingScorer, Parts, Scorer
from common.models.trained import TrainedRecommender
from common.nn.base import register
from common.nn.layers import bias_terms
from common.nn.link import Link
from common.nn.matrix import Table
from common.training.objectives import Objective, pointwise
from egci.config import EGCIConfig
from egci.filter import ScoreFilter
from egci.graphs import similarities
from egci.head import interact, mlp
from egci.popularity import distribution, popularity
from egci.softmax import softmax_objective
from egci.towers import tower


@register
class EGCI(TrainedRecommender):
    """Two graph-convolution towers and a popularity branch, joined by an MLP.

    | Layer        | Equations | Shape               |
    |--------------|-----------|---------------------|
    | `e_u`        | 2-4       | (batch, d)          |
    | `e_i`        | 5-7       | (batch, d)          |
    | `p_i`        | 8         | (batch, 1)          |
    | `h_0`        | 8         | (batch, d or 2d)    |
    | `y_hat`      | 9         | (batch, 1)          |
    | `prediction` | 15        | (batch, 1)          |

    It trains on Eq. 10 or 11, and predicts by Eq. 8 (`observed`) or Eq. 1 (`do`).
    """

    config_class = EGCIConfig
    user_outputs = ("e_u", "b_u", "filter_u")
    item_outputs = ("e_i", "b_i", "p_i", "filter_i")
    uses_attributes = True

    @classmethod
    def wire(
        cls,
        config: EGCIConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        similar = similarities(config, data)
        e_u = tower("u", config, data, similar[0], user, item)
        e_i = tower("i", config, data, similar[1], item, user)
        p_i = None
        if config.popularity != "none":
            values = popularity(data.train.item_counts(), config.popularity)
            p_i = Table.of(values[:, None], "p_i")(item)
        h_0 = interact(e_u, e_i, p_i, config.interaction)
        if config.dropout:
            h_0 = keras.layers.Dropout(config.dropout, name="dropout")(h_0)
        plain_ratings = data.task == "rating" and not config.scaled_ratings
        start = float(data.train.ratings.mean()) if plain_ratings else 0
        y_hat = mlp(
            h_0,
            config.mlp_depth,
            config.mlp_width,
            config.l2 * config.mlp_penalty,
            start,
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
        model = super().create(config, data, origin, **given)
        if config.biases and config.fitted_biases and data.task == "rating":
            scale = model.get_layer("prediction").scale
            _, *offsets = fit_biases(data.train)
            for name, values in zip(("b_u", "b_i"), offsets, strict=True):
                model.get_layer(name).rows.assign(values[:, None] / scale)
        return model

    @classmethod
    def link(cls, config: EGCIConfig, data: TrainingData) -> Link:
        if data.task == "rating":
            return Link.for_ratings(data.train.ratings, config.scaled_ratings)
        return Link(sigmoid=config.loss == "pointwise")

    @classmethod
    def modes(cls, config: EGCIConfig) -> tuple[str, ...]:
        return ("observed",) if config.popularity == "none" else ("observed", "do")

    def objective(self) -> Objective:
        config = self.settings
        if self.data.task == "topn" and config.loss == "softmax":
            return softmax_objective(self)
        return pointwise(self, config.batch_size, config.negatives)

    def popularity_distribution(self) -> tuple[Floats, Floats]:
        """The levels of p in Eq. 1, and P(p)."""
        values = self.get_layer("p_i").values.numpy()[:, 0].astype(np.float64)
        counts = self.data.train.item_counts()
        return distribution(values, counts, self.settings.popularity_bins)

    def head(self, mode: str) -> Callable[[Parts], Tensor]:
        observed = super().head(mode)
        if mode == "observed":
            return observed
        levels, chances = (x.astype(np.float32) for x in self.popularity_distribution())
        sigmoid = self.get_layer("prediction").sigmoid

        def intervened(parts: Parts) -> Tensor:
            """Eq. 1: Σ_p P(y | u, i, p) P(p), on the raw scale."""
            ones = ops.ones_like(parts["p_i"])
            raw = ops.concatenate(
                [observed(parts | {"p_i": ones * level}) for level in levels], axis=1
            )
            if not sigmoid:
                return ops.sum(raw * chances, axis=1, keepdims=True)
            yes, no = (
                ops.logsumexp(np.log(chances) - ops.softplus(x), axis=1, keepdims=True)
                for x in (-raw, raw)
            )
            return yes - no

        return intervened

    def make_scorer(self, mode: str) -> Scorer:
        scorer = super().make_scorer(mode)
        if isinstance(scorer, EmbeddingScorer) and self.outputs_of("score_filter"):
            scorer.sparse_term = self.get_layer("score_filter").rows()
        return scorer

    def is_bilinear(self, mode: str) -> bool:
        sigmoid = self.get_layer("prediction").sigmoid
        return self.settings.linear_head and not (mode == "do" and sigmoid)

    def factors(self, parts: Parts, mode: str) -> tuple[Tensor, Tensor]:
        output, items = self.get_layer("y_hat"), parts["e_i"]
        if mode == "do":  # A linear head turns the sum over p into the mean of p.
            items = items * float(np.dot(*self.popularity_distribution()))
        elif "p_i" in parts:
            items = items * parts["p_i"]
        offsets = parts.get("b_u", ops.zeros_like(parts["e_u"][:, :1])) + output.bias
        users = parts["e_u"] * output.kernel[:, 0]
        return with_biases(users, items, parts | {"b_u": offsets})
