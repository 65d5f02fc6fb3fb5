"""The feature matrices F_u and F_i (§4.3-4.4)."""

import numpy as np
import scipy.sparse as sp

from common.data.attributes import descriptive, multi_hot, named
from common.data.dataset import TrainingData
from common.data.interactions import Interactions, Task
from common.graphs import scale_rows
from egci.config import EGCIConfig


def rating_vectors(
    rows: Interactions, task: Task, scaled: bool
) -> dict[str, sp.csr_array]:
    """The rating matrix; for top-N its entries are 1 (§5.2.2).

    Scaled ratings come as two matrices: what was rated, and how far from the mean.
    """
    if task == "topn":
        return {"ratings": rows.matrix()}
    if not scaled:
        return {"ratings": rows.matrix(rows.ratings)}
    deviations = (rows.ratings - rows.ratings.mean()) / (rows.ratings.std() or 1)
    return {"rated": rows.matrix(), "ratings": rows.matrix(deviations)}


def attribute_features(config: EGCIConfig, data: TrainingData) -> sp.csr_array | None:
    """Items × features, or None if the attributes tell nothing."""
    attributes, count = named(data.attributes, config.attribute_names), data.shape[1]
    attributes = attributes or descriptive(data.attributes)[: config.attributes]
    if config.encoding == "multi-hot":
        features = scale_rows(multi_hot(attributes, count), power=0.5)
    else:
        codes = np.array([a.first_codes(count) for a in attributes], float)
        codes = codes.reshape(-1, count).T
        if config.encoding == "standardised":
            codes = (codes - codes.mean(axis=0)) / np.maximum(codes.std(axis=0), 1e-12)
        features = sp.csr_array(codes, dtype=np.float32)
    return features if features.nnz else None
