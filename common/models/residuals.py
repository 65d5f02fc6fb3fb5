"""What the offsets leave of the ratings, fitted for one user or item at a time."""

import numpy as np
import scipy.sparse as sp

from common.arrays import Floats, Ints
from common.data import Interactions
from common.models.graphs import scale_rows
from common.models.ridge import fit_each_row
from common.models.svd import leading_svd

LANDMARKS, RANK = 128, 64
KERNEL_PENALTY, PATTERN_PENALTY = 1.0, 4.0

type Term = tuple[Floats, Floats]
"""A row per user and a row per item, whose inner product predicts a residual."""


def total_width(shape: tuple[int, int]) -> int:
    """Of the three terms."""
    return min(LANDMARKS, shape[1]) + 2 * (min(RANK, *shape) - 1)


def fit_residuals(rows: Interactions, residuals: Floats, items: Floats) -> list[Term]:
    """Each user's on the embeddings `items` and on who rated the items, and each
    item's on what its raters rated.
    """
    by_user = rows.matrix(residuals.astype(np.float32))
    near = _kernel_features(items, rows.item_counts())
    user_patterns, item_patterns = _patterns(rows.matrix())
    return [
        (fit_each_row(by_user, near, KERNEL_PENALTY), near),
        (fit_each_row(by_user, item_patterns, PATTERN_PENALTY), item_patterns),
        (
            user_patterns,
            fit_each_row(by_user.T.tocsr(), user_patterns, PATTERN_PENALTY),
        ),
    ]


def _kernel_features(embeddings: Floats, counts: Ints) -> Floats:
    """Nyström's, for the kernel exp(cosine − 1), on the most rated items."""
    unit = _unit(embeddings - embeddings[counts > 0].mean(axis=0))
    landmarks = np.argsort(-counts, kind="stable")[:LANDMARKS]
    kernel = np.exp(unit @ unit[landmarks].T - 1)
    values, vectors = np.linalg.eigh(kernel[landmarks].astype(np.float64))
    return kernel @ (vectors / np.sqrt(values.clip(1e-3))).astype(np.float32)


def _patterns(rated: sp.csr_array) -> Term:
    """Singular vectors of D^-½ R D^-½, but the first, which holds only the counts."""
    per_item = sp.diags_array(rated.sum(axis=0).clip(1) ** -0.5)
    left, values, right = leading_svd(scale_rows(rated, 0.5) @ per_item, RANK)
    return _unit((left * values)[:, 1:]), _unit((right * values)[:, 1:])


def _unit(vectors: Floats) -> Floats:
    """Rows that are only rounding errors stay near zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / lengths.clip(1e-4)).astype(np.float32)
