"""Training with `fit`: objectives, the optimiser, selection and resuming."""

from common import quiet_keras  # noqa: F401
from common.training.course import Course
from common.training.fitting import Trainer, fit
from common.training.objectives import (
    TARGET,
    Batch,
    Lesson,
    Objective,
    over_examples,
    pointwise,
)
from common.training.pairwise import pairwise
from common.training.session import Session

__all__ = [
    "TARGET",
    "Batch",
    "Course",
    "Lesson",
    "Objective",
    "Session",
    "Trainer",
    "fit",
    "over_examples",
    "pairwise",
    "pointwise",
]
