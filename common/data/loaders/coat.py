"""Coat (Schnabel et al., ICML 2016), whose test items were drawn at random."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from common.data.attributes import Attribute
from common.data.dataset import Dataset
from common.data.loaders.tables import read_table


def load_coat(name: str, folder: Path) -> Dataset:
    """Test pairs that are also training pairs are dropped from the test part."""
    train, test = _matrix(folder / "train.ascii"), _matrix(folder / "test.ascii")
    test[train > 0] = 0
    dataset = Dataset.of(name, _rows(train + test)).with_test(_rows(test))
    features = folder / "user_item_features"
    labels = read_table(features / "item_features_map.txt", sep=":", header=None)
    items, columns = np.nonzero(_matrix(features / "item_features.ascii"))
    indices = dataset.item_ids.get_indexer(items.astype(str))
    attributes = (
        Attribute.of(str(attribute), indices[rows.index], rows[1])
        for attribute, rows in labels.iloc[columns]
        .reset_index(drop=True)
        .groupby(0, sort=False)
    )
    return replace(dataset, attributes=tuple(attributes))


def _matrix(path: Path) -> np.ndarray:
    return read_table(path, sep=r"\s+", header=None).to_numpy(float)


def _rows(matrix: np.ndarray) -> pd.DataFrame:
    users, items = np.nonzero(matrix)
    ids = pd.DataFrame({"user": users, "item": items}).astype("str")
    return ids.assign(rating=matrix[users, items])
