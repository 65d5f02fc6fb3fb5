"""Side information, compressed to a few dense columns."""

import numpy as np

from common.arrays import Floats
from common.data import TrainingData, descriptive
from common.data.attributes import multi_hot
from common.models.graphs import scale_rows
from common.models.svd import leading_svd


def unit_scale(features: Floats) -> Floats:
    """Centred, with rows of unit mean square length."""
    centred = features - features.mean(axis=0)
    length = np.sqrt(np.square(centred).sum(axis=1).mean())
    return (centred / max(length, 1e-6)).astype(np.float32)


def item_side(data: TrainingData, count: int) -> Floats:
    """Components of the items' attribute values."""
    values = multi_hot(descriptive(data.attributes), data.shape[1])
    left, sizes, _ = leading_svd(scale_rows(values, power=0.5), count)
    return unit_scale(left * sizes)


def user_side(data: TrainingData, items: Floats) -> Floats:
    """The mean of the user's training items: these datasets describe no users."""
    return unit_scale(scale_rows(data.train.matrix()) @ items)
