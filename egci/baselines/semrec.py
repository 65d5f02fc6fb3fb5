"""SemRec: Shi et al., "Semantic Path based Personalized Recommendation on Weighted
Heterogeneous Information Networks", CIKM 2015."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from common.arrays import Floats, Tensor
from common.config import Around, Penalties
from common.data.biases import Biases, fit_biases
from common.data.dataset import TrainingData
from common.data.interactions import Interactions
from common.models.solved import PenaltyConfig, RowRecommender
from common.nn.base import Layer, register
from common.nn.layers import Pick
from common.nn.link import Link
from common.nn.matrix import SparseTable, Table
from egci.baselines.meta_paths import path_similarities
from egci.baselines.path_weights import product_at, user_weights

WEIGHT_ROWS = 5
"""Every fifth training row fits the path weights, on paths built without it."""


class SemRecConfig(PenaltyConfig):
    search: ClassVar = {"shrinkage": Around(5), "neighbours": [50, 200, 800]}

    penalty: Penalties = (10, 100, 1000)
    """The pull of a user's path weights toward those of similar users."""
    attributes: NonNegativeInt = 3
    neighbours: Annotated[int, Field(ge=1, le=5000)] = 200
    shrinkage: PositiveFloat = 3.0
    """Added to the summed similarity, whose mean per neighbour is 1."""
    epochs: PositiveInt = 100
    """The most iterations in fitting the weights."""


@dataclass(frozen=True)
class Solution:
    biases: Biases
    similarities: list[sp.csr_array]
    weights: Floats
    """Users × paths."""


@register
class PathMeans(Layer):
    """Σ_l w_ul · (similarity-weighted mean residual along path l), (batch, items).

    Input: the weights (batch, paths), then each path's similarities (batch, users).
    """

    def __init__(
        self,
        residuals: SparseTable,
        rated: SparseTable,
        offsets: Table,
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


@register
class SemRec(RowRecommender):
    """User-based prediction along several meta-paths, mixed by per-user weights."""

    config_class = SemRecConfig
    uses_attributes = True

    @classmethod
    def solve(cls, config: SemRecConfig, data: TrainingData) -> Iterator[Solution]:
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
        similarities, biases = similar(data.train), fit_biases(data.train)
        for penalty in config.penalty:
            weights = user_weights(*problem, similarities, penalty, config.epochs)
            yield Solution(biases, similarities, weights)

    @classmethod
    def link(cls, config: Any, data: TrainingData) -> Link:
        return Link.for_ratings(data.train.ratings, standardised=False)

    @classmethod
    def wire(
        cls,
        config: SemRecConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        solution, rows = given["solution"], data.train
        biases = solution.biases
        matrices = (rows.matrix(biases.residuals(rows)).T, rows.matrix().T)
        residuals, rated = map(SparseTable.of, matrices)
        tables = (residuals, rated, Table.of(biases.mean + biases.items))
        means = PathMeans(*tables, config.shrinkage, name="path_means")(
            [
                Table.of(solution.weights, "path_weights")(user),
                *(
                    SparseTable.of(s, f"path_{n}")(user)
                    for n, s in enumerate(solution.similarities)
                ),
            ]
        )
        offsets = Table.of(biases.users[:, None], "user_offsets")(user)
        return Pick(name="score")(
            [keras.layers.Add(name="scores")([means, offsets]), item]
        )
