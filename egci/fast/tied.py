"""One row of W⁰ for all the columns of F⁰ that are equal.

Such columns give their rows of W⁰ equal gradients, so rows that start equal stay
equal. Most of Delicious's 69,223 bookmarks share their column with others.
"""

from typing import Any

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Tensor
from common.models.graphs import membership
from egci.fast.factors import equal_rows


def constant_features(features: sp.csr_array, tied: bool) -> dict[str, Any]:
    """F⁰ as the arguments of a first layer. If `tied`, equal columns are summed."""
    if not tied:
        return {"features": nn.matrix_of(features)}
    sets = equal_rows(features.T.tocsr())
    return {
        "features": nn.matrix_of(features @ membership(sets).T),
        "copies": nn.Table.of(np.bincount(sets).astype(np.float32)[:, None]),
    }


def start_tied(model: keras.Model) -> None:
    """Scale each tied row, so that it is spread as the mean of its copies would be."""
    for layer in model.layers:
        if (copies := getattr(layer, "copies", None)) is not None:
            counts = copies.to_array()
            layer.kernel.assign(layer.kernel * (counts.mean() * counts) ** -0.5)


class TiedL2(keras.regularizers.Regularizer):
    """λ‖W‖² of the whole matrix, from its distinct rows."""

    def __init__(self, factor: float, copies: nn.Table) -> None:
        self.factor, self.copies = factor, copies

    @property
    def l2(self) -> Tensor:
        return self.factor * self.copies.values

    def __call__(self, kernel: Tensor) -> Tensor:
        return ops.sum(self.l2 * ops.square(kernel))
