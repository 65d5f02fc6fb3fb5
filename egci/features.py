"""The feature matrices F_u and F_i (§4.3-4.4)."""

import numpy as np
import scipy.sparse as sp

from common.data.attributes import Attribute, multi_hot
from common.data.dataset import TrainingData
from common.data.interactions import Interactions, Task
from common.errors import require_names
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


def chosen_attributes(config: EGCIConfig, data: TrainingData) -> list[Attribute]:
    if not config.attribute_names:
        return list(data.attributes[: config.attributes])
    by_name = {attribute.name: attribute for attribute in data.attributes}
    require_names("attribute", config.attribute_names, by_name)
    return [by_name[name] for name in config.attribute_names]


def attribute_features(config: EGCIConfig, data: TrainingData) -> sp.csr_array | None:
    """Items × features, or None if the attributes tell nothing."""
    attributes, count = chosen_attributes(config, data), data.shape[1]
    if config.encoding == "multi-hot":
        features = scale_rows(multi_hot(attributes, count), power=0.5)
    else:
        codes = np.array([a.first_codes(count) for a in attributes], float)
        codes = codes.reshape(-1, count).T
        if config.encoding == "standardised":
            codes = (codes - codes.mean(axis=0)) / np.maximum(codes.std(axis=0), 1e-12)
        features = sp.csr_array(codes, dtype=np.float32)
    return features if features.nnz else None
