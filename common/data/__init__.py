"""Datasets, splits and sampling. A model sees only `TrainingData`."""

from common.data.attributes import Attribute, descriptive
from common.data.dataset import Dataset
from common.data.interactions import TASKS, Interactions, Task
from common.data.sampling import Negatives
from common.data.training_data import TrainingData

__all__ = [
    "TASKS",
    "Attribute",
    "Dataset",
    "Interactions",
    "Negatives",
    "Task",
    "TrainingData",
    "descriptive",
]
