"""SemRec: Shi et al., "Semantic Path based Personalized Recommendation on Weighted
Heterogeneous Information Networks", CIKM 2015."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from common import nn
from common.arrays import Floats, Tensor
from common.config import Around, Penalties
from common.data import Interactions, TrainingData
from common.data.biases import fit_biases
from common.models import PenaltyConfig, SolvedRecommender, Wiring
from egci.baselines.meta_paths import path_similarities
from egci.baselines.path_weights import product_at, user_weights

WEIGHT_ROWS = 5
"""Every fifth training row fits the path weights, on paths built without it."""


class SemRecConfig(PenaltyConfig):
    search: ClassVar = {"shrinkage": Around(20), "neighbours": [12, 50, 200, 800]}

    penalty: Penalties = (10, 100, 1000)
    """The pull of a user's path weights toward those of similar users."""
    attributes: NonNegativeInt = 3
    """How many attributes it uses, from the first."""
    neighbours: Annotated[int, Field(ge=1, le=5000)] = 200
    """The most similar users that each path keeps."""
    shrinkage: PositiveFloat = 3.0
    """Added to the summed similarity, whose mean per neighbour is 1."""
    epochs: PositiveInt = 100
    """The most iterations in fitting the weights."""


@nn.register
class PathMeans(nn.Layer):
    """Σ_l w_ul · (similarity-weighted mean residual along path l), (batch, items).

    Input: the weights (batch, paths), then each path's similarities (batch, users).
    """

    def __init__(
        self,
        residuals: nn.SparseTable,
        rated: nn.SparseTable,
        offsets: nn.Table,
        shrinkage: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.residuals, self.rated = residuals, rated
        self.offsets, self.shrinkage = offsets, shrinkage

    def call(self, inputs: list[Tensor]) -> Tensor:
        weights, *paths = inputs
        total = self.offsets.values[:, None]
        for number, path in enumerate(map(ops.transpose, paths)):
            means = self.residuals.dot(path) / (self.rated.dot(path) + self.shrinkage)
            total = total + weights[:, number] * means
        return ops.transpose(total)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, self.offsets.shape[0])


@nn.register
class SemRec(SolvedRecommender):
    """User-based prediction along several meta-paths, mixed by per-user weights."""

    config_class = SemRecConfig
    uses_attributes = sparse = True

    @classmethod
    def solve(cls, config: SemRecConfig, data: TrainingData) -> Iterator[Wiring]:
        def similar(rows: Interactions) -> list[sp.csr_array]:
            return path_similarities(rows, data, config.attributes, config.neighbours)

        held = np.arange(len(data.train)) % WEIGHT_ROWS == WEIGHT_ROWS - 1
        known, targets = data.train[~held], data.train[held]
        biases, spread = fit_biases(known), float(data.train.ratings.std()) or 1.0
        residuals, rated = known.matrix(biases.residuals(known)), known.matrix()
        means = np.stack(
            [
                product_at(path, residuals, targets)
                / (product_at(path, rated, targets) + config.shrinkage)
                for path in similar(known)
            ],
            axis=1,
        )
        problem = (means / spread, biases.residuals(targets) / spread, targets.users)
        similarities = similar(data.train)
        for penalty in config.penalty:
            weights = user_weights(*problem, similarities, penalty, config.epochs)
            yield partial(_wire, config, data, similarities, weights)


def _wire(
    config: SemRecConfig,
    data: TrainingData,
    similarities: list[sp.csr_array],
    weights: Floats,
    pair: nn.Pair,
) -> nn.Network:
    rows, biases = data.train, fit_biases(data.train)
    matrices = (rows.matrix(biases.residuals(rows)).T, rows.matrix().T)
    residuals, rated = map(nn.SparseTable.of, matrices)
    tables = (residuals, rated, nn.Table.of(biases.mean + biases.items))
    paths = (nn.SparseTable.of(s, f"path_{n}") for n, s in enumerate(similarities))
    means = PathMeans(*tables, config.shrinkage, name="path_means")(
        [table(pair.user) for table in (nn.Table.of(weights, "path_weights"), *paths)]
    )
    offsets = nn.Table.of(biases.users[:, None], "user_offsets")(pair.user)
    scores = keras.layers.Add(name="scores")([means, offsets])
    return nn.of_rows(pair, scores, nn.Link.of(data, standardised=False))
