"""mSDA-CF: Li, Kawale and Fu, "Deep Collaborative Filtering via Marginalized
Denoising Auto-encoder", CIKM 2015."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from keras import ops
from pydantic import NonNegativeFloat, PositiveFloat

from common import nn
from common.arrays import Floats, Tensor
from common.config import Around, Depth, Share, Width
from common.data import TrainingData
from common.models import Recommender
from common.models.baselines import FactorConfig
from common.training import Lesson, Objective
from egci.baselines.side import item_side, user_side

RIDGE = 1e-5


class MSDAConfig(FactorConfig):
    search: ClassVar = {"prior": Around(20), "coupling": Around(20)}

    prior: NonNegativeFloat = 12.0
    side_width: Width = 50
    """The components of the attributes that are kept."""
    layers: Depth = 3
    """Of the stack. Only the middle one is tied to the factors."""
    corruption: Share = 0.3
    """The chance that a feature is zeroed."""
    reconstruction: PositiveFloat = 0.3
    """The weight of denoising against the mismatch, in solving for W."""
    coupling: NonNegativeFloat = 3.0
    """The weight of the mismatch against the summed rating error."""


def corrupted_moments(features: Floats, corruption: float) -> tuple[Floats, Floats]:
    """E[X̃ᵀX̃] and E[X̃ᵀX], when each entry is zeroed with that probability."""
    keep, scatter = 1 - corruption, features.T.astype(np.float64) @ features
    second = keep**2 * scatter
    np.fill_diagonal(second, keep * np.diag(scatter) + RIDGE)
    return second, keep * scatter


def tie(features: Floats, factors: Floats, config: MSDAConfig) -> tuple[Floats, Floats]:
    """P and X W that minimise λ E‖X − X̃ W‖² + ‖U P − X W‖², by turns."""
    second, cross = corrupted_moments(features, config.corruption)
    scatter, mixed = features.T @ features, factors.T @ features
    # The ridge stops P from growing to make up for factors that are still tiny.
    gram = factors.T @ factors + np.eye(factors.shape[1])
    weight = config.reconstruction
    mapping: Floats = np.linalg.solve(second, cross)
    for _ in range(3):
        projection = np.linalg.solve(gram, mixed @ mapping)
        mapping = np.linalg.solve(
            weight * second + scatter, weight * cross + mixed.T @ projection
        )
    return projection, features @ mapping.astype(np.float32)


@nn.register
class Mismatch(nn.Layer):
    """Passes the factors U on, and adds `weight` ‖U P − X W‖² to the loss."""

    def __init__(self, features: nn.Table, weight: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.features, self.weight = features, weight

    def build(self, input_shape: Any) -> None:
        count, width = self.features.shape
        self.projection = self.add_constant("P", (input_shape[-1], width))
        self.mapped = self.add_constant("XW", (count, width))

    def call(self, factors: Tensor) -> Tensor:
        errors = ops.matmul(factors, self.projection) - self.mapped
        self.add_loss(self.weight * ops.sum(ops.square(errors)))
        return factors

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def solve(self, factors: Floats, config: MSDAConfig) -> None:
        projection, mapped = tie(self.features.to_array(), factors, config)
        self.projection.assign(projection.astype(np.float32))
        self.mapped.assign(mapped)


@nn.register
class MSDACF(Recommender):
    """Matrix factorisation whose factors also predict denoised side features.

    Before each epoch the maps are solved for; the factors then take gradient steps.
    """

    config_class = MSDAConfig
    bilinear = True
    uses_attributes = needs_attributes = True

    @classmethod
    def wire(cls, config: MSDAConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        items, sides = item_side(data, config.side_width), []
        biases = nn.bias_terms(pair, data.shape, 5 / len(data.train))
        for x, index, features, bias in zip(
            "ui", pair, (user_side(data, items), items), biases, strict=True
        ):
            for _ in range((config.layers - 1) // 2):
                moments = corrupted_moments(features, config.corruption)
                features = np.tanh(features @ np.linalg.solve(*moments)).astype("f")
            shape, weight = (
                (len(features), config.width),
                config.coupling / len(data.train),
            )
            table = nn.Embedding(
                *shape, l2=config.l2(data), whole=True, name=f"all_{x}"
            )
            mismatch = Mismatch(nn.Table.of(features), weight, name=f"mismatch_{x}")
            rows = nn.Rows(name=f"e_{x}")([mismatch(table(index)), index])
            sides.append(nn.Side(rows, bias))
        return nn.of_inner_product(pair, sides[0], sides[1], nn.Link.of(data, True))

    def objective(self, lesson: Lesson) -> Objective:
        def solve_maps() -> None:
            for layer in (x for x in self.layers if isinstance(x, Mismatch)):
                table = self.get_layer(f"all_{layer.name[-1]}")
                layer.solve(table.rows.numpy(), self.settings)

        return replace(super().objective(lesson), refresh=solve_maps)
