"""The feature matrices F_u⁰ and F_i⁰ (§4.3-4.4)."""

import numpy as np
import scipy.sparse as sp

from common.data import Interactions, Task, TrainingData, descriptive
from common.data.attributes import multi_hot, named
from common.models.graphs import scale_rows
from egci.config import EGCIConfig


def rating_features(config: EGCIConfig, rows: Interactions, task: Task) -> sp.csr_array:
    """The rating matrix; for top-N its entries are 1 (§5.2.2)."""
    features = rows.matrix(rows.ratings if task == "rating" else None)
    if config.unit_rows != "all":
        return features
    lengths = np.sqrt(features.power(2).sum(axis=1))
    return sp.csr_array(features / np.maximum(lengths, 1e-12)[:, None])


def attribute_features(
    config: EGCIConfig, data: TrainingData, trained: int | None = None
) -> sp.csr_array | None:
    """Items × features, or None if the attributes tell nothing."""
    attributes, count = named(data.attributes, config.attribute_names), data.shape[1]
    attributes = (
        attributes or descriptive(data.attributes, trained)[: config.attributes]
    )
    if config.encoding == "multi-hot":
        features = multi_hot(attributes, count, config.rare_values, trained)
        if config.unit_rows != "none":
            features = scale_rows(features, power=0.5)
    else:
        codes = np.array([a.first_codes(count) for a in attributes], float)
        codes = codes.reshape(-1, count).T
        if config.encoding == "standardised":
            codes = (codes - codes.mean(axis=0)) / np.maximum(codes.std(axis=0), 1e-12)
        features = sp.csr_array(codes, dtype=np.float32)
    return features if features.nnz else None


def item_features(config: EGCIConfig, data: TrainingData) -> sp.csr_array:
    """The attributes or, where there are none, the items' ratings."""
    if (attributes := attribute_features(config, data)) is not None:
        return attributes
    return rating_features(config, data.train.transposed(), data.task)
