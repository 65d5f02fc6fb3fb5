"""The Keras model that every recommender is, and how one is named and trained."""

from common import quiet_keras  # noqa: F401
from common.models.archive import Origin
from common.models.entries import ModelEntry
from common.models.recommender import Recommender, Wiring
from common.models.solved import PenaltyConfig, SolvedRecommender

__all__ = [
    "ModelEntry",
    "Origin",
    "PenaltyConfig",
    "Recommender",
    "SolvedRecommender",
    "Wiring",
]
