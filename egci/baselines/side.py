"""Side information, compressed to a few dense columns."""

import numpy as np
import scipy.sparse as sp
from sklearn.utils.extmath import randomized_svd

from common.arrays import Floats
from common.data import TrainingData, descriptive
from common.data.attributes import multi_hot
from common.models.graphs import scale_rows


def components(matrix: sp.csr_array, count: int) -> tuple[Floats, Floats]:
    """The leading U S and V of a singular value decomposition."""
    left, values, right = randomized_svd(
        matrix, min(count, *matrix.shape), n_iter=3, random_state=0
    )
    return left * values, right.T


def unit_scale(features: Floats) -> Floats:
    """Centred, with rows of unit mean square length."""
    centred = features - features.mean(axis=0)
    length = np.sqrt(np.square(centred).sum(axis=1).mean())
    return (centred / max(length, 1e-6)).astype(np.float32)


def item_side(data: TrainingData, count: int) -> Floats:
    """Components of the items' attribute values."""
    values = multi_hot(descriptive(data.attributes), data.shape[1])
    return unit_scale(components(scale_rows(values, power=0.5), count)[0])


def user_side(data: TrainingData, items: Floats) -> Floats:
    """The mean of the user's training items: these datasets describe no users."""
    return unit_scale(scale_rows(data.train.matrix()) @ items)
