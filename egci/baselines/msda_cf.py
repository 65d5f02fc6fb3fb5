"""mSDA-CF: Li, Kawale and Fu, "Deep Collaborative Filtering via Marginalized
Denoising Auto-encoder", CIKM 2015."""

from dataclasses import replace
from typing import Any, ClassVar

import keras
import numpy as np
from keras import ops
from pydantic import NonNegativeFloat, PositiveFloat

from common.arrays import Floats, Tensor
from common.baselines import FactorConfig
from common.config import Around, Depth, Share, Width
from common.data.dataset import TrainingData
from common.models.trained import TrainedRecommender
from common.nn.base import register
from common.nn.layers import InnerProduct, bias_terms
from common.training.objectives import Batch, Objective
from egci.baselines.gmf import embeddings
from egci.baselines.side import item_side, user_side

RIDGE = 1e-5


class MSDAConfig(FactorConfig):
    search: ClassVar = {"prior": Around(5), "coupling": Around(5)}

    prior: NonNegativeFloat = 12.0
    side_width: Width = 50
    layers: Depth = 3
    """Of the stack. Only the middle one is tied to the factors."""
    corruption: Share = 0.3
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


@register
class MSDACF(TrainedRecommender):
    """Matrix factorisation whose factors also predict denoised side features.

    Before each epoch the maps are solved for; the factors then take gradient steps.
    """

    config_class = MSDAConfig
    bilinear = True
    uses_attributes = needs_attributes = True

    @classmethod
    def wire(
        cls,
        config: MSDAConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        sides = embeddings("e", config.width, config.l2(data), data, user, item)
        biases = bias_terms(user, item, data.shape, 5 / len(data.train))
        return InnerProduct(name="score")([*sides, *biases])

    def objective(self) -> Objective:
        config, ratings = self.settings, super().objective()
        items = item_side(self.data, config.side_width)
        ties = []
        for name, features in (("e_u", user_side(self.data, items)), ("e_i", items)):
            for _ in range((config.layers - 1) // 2):
                mapping = np.linalg.solve(
                    *corrupted_moments(features, config.corruption)
                )
                features = np.tanh(features @ mapping).astype(np.float32)
            shapes = ((config.width, features.shape[1]), features.shape)
            state = [
                keras.Variable("zeros", shape, "float32", trainable=False)
                for shape in shapes
            ]
            ties.append((self.get_layer(name).rows, features, state))

        def solve_maps() -> None:
            for factors, features, state in ties:
                for variable, value in zip(
                    state, tie(features, factors.numpy(), config), strict=True
                ):
                    variable.assign(value.astype(np.float32))

        def loss(batch: Batch) -> Tensor:
            mismatch = sum(
                ops.sum(ops.square(ops.matmul(factors, projection) - mapped))
                for factors, _, (projection, mapped) in ties
            )
            return ratings.loss(batch) + config.coupling * mismatch / len(
                self.data.train
            )

        state = [variable for *_, variables in ties for variable in variables]
        return replace(ratings, loss=loss, refresh=solve_maps, state=state)
