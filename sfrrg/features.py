"""Item features, and the feature graph over them (Eqs. 6-7)."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from scipy.spatial import KDTree

from common.arrays import Floats
from common.data import Attribute, TrainingData, descriptive
from common.data.attributes import named
from common.models.graphs import jaccard, nearest
from sfrrg.config import SFRRGConfig


@dataclass(frozen=True)
class ItemFeatures:
    values: Floats
    """Items × features."""
    binary: bool


def item_features(
    config: SFRRGConfig, data: TrainingData, trained: int
) -> ItemFeatures:
    """Categories as indicators, and quantities standardised.

    Only the first `trained` items decide the columns, so later ones fit the weights.
    """
    attributes = named(data.attributes, config.attribute_names)
    count = data.shape[1]
    indicators, quantities = [sp.csr_array((count, 0), dtype=np.float32)], []
    for attribute in attributes or descriptive(data.attributes, trained):
        if (column := _quantity(attribute, count, trained)) is not None:
            quantities.append(column)
        else:
            cells = (
                np.ones(len(attribute.items), np.float32),
                (attribute.items, attribute.codes),
            )
            indicators.append(sp.csr_array(cells, (count, len(attribute.values))))
    matrix = sp.hstack(indicators, "csr")
    uses = matrix[:trained].sum(axis=0)
    commonest = np.argsort(-uses, kind="stable")[: config.categories]
    categories = matrix[:, np.sort(commonest[uses[commonest] > 1])].toarray()
    values = np.column_stack([categories, *quantities]).astype(np.float32)
    return ItemFeatures(values, binary=bool(np.isin(values[:trained], (0, 1)).all()))


def feature_graph(features: ItemFeatures, config: SFRRGConfig) -> sp.csr_array:
    """Items × items: 1 from each item to its most similar ones above the threshold.

    Binary features use Jaccard. Others use 1 / (1 + Minkowski distance).
    """
    count, size = config.feature_neighbours, len(features.values)
    if features.binary:
        rows = sp.csr_array(features.values)
        return nearest(rows, count, jaccard, config.threshold).sign()
    radius = 1 / config.threshold - 1 if config.threshold else np.inf
    distances, others = KDTree(features.values).query(
        features.values, count + 1, p=config.minkowski_p, distance_upper_bound=radius
    )
    linked = (distances < radius) & (others != np.arange(size)[:, None])
    linked &= np.cumsum(linked, axis=1) <= count
    cells = (np.ones(linked.sum(), np.float32), (np.nonzero(linked)[0], others[linked]))
    return sp.csr_array(cells, (size, size))


def _quantity(attribute: Attribute, count: int, trained: int) -> Floats | None:
    """The attribute as one column, if its trained items' values are numbers."""
    known = attribute.of_first_items(trained).numbers()
    if known is None:
        return None
    numbers = attribute.as_floats()[attribute.codes]
    if not np.isin(known, (0, 1)).all():
        reference = numbers[attribute.items < trained]
        numbers = (numbers - reference.mean()) / (reference.std() or 1)
    column = np.zeros(count)
    column[attribute.items] = np.nan_to_num(numbers, posinf=0, neginf=0)
    return column
