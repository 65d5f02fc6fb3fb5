"""Where `tuned`'s ID vectors start, so that training needs fewer steps."""

import keras
import scipy.sparse as sp

from common.data import Interactions
from common.data.biases import fit_biases
from common.models.svd import leading_svd

DAMPING = 20
"""Added to a node's count of ratings, so that rare nodes start near zero."""
SPREAD = 0.3
"""The standard deviation of the fitted columns, and the share of the noise kept."""


def start_ids(tables: list[keras.Variable], rows: Interactions) -> None:
    """The users' and the items' tables get their offsets as the first column.

    Up to half of the others are singular vectors of what the offsets leave.
    """
    _, *offsets = biases = fit_biases(rows)
    counts = rows.user_counts(), rows.item_counts()
    users, items = (sp.diags_array((count + DAMPING) ** -0.5) for count in counts)
    left, values, right = leading_svd(
        users @ rows.matrix(biases.residuals(rows)) @ items,
        max(tables[0].shape[1] // 2, 1),
        iterations="auto",
    )
    factors = users @ left * values, items @ right * values
    for table, offset, factor in zip(tables, offsets, factors, strict=True):
        start, columns = SPREAD * table.numpy(), factor.shape[1]
        start[:, -columns:] = SPREAD * factor / (factor.std() or 1)
        start[:, 0] = offset / (rows.ratings.std() or 1)
        table.assign(start)
