"""Yelp: a subset of the Open Dataset, or the HIN subset of Shi et al."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.json

from common.data.attributes import Attribute
from common.data.dataset import Dataset
from common.data.loaders.tables import read_rows, read_table
from common.errors import InputError

REVIEWS = "yelp_academic_dataset_review.json"
BUSINESSES = "yelp_academic_dataset_business.json"
# The sizes in SFRRG's Table 1. The paper does not say how it chose them.
USERS, ITEMS, CATEGORIES = 10_002, 10_373, 58


def load_hin(name: str, folder: Path) -> Dataset:
    dataset = Dataset.of(name, read_rows(folder / "user_business.dat"))
    table = read_table(folder / "business_category.dat", header=None)
    category = Attribute.of(
        "category", dataset.item_ids.get_indexer(table[0]), table[1]
    )
    return replace(dataset, attributes=(category,))


def load_open(name: str, folder: Path) -> Dataset:
    """The most reviewed businesses, their most active users, their top categories."""
    try:
        reviews, categories = _reviews(folder / REVIEWS), _categories(folder)
    except (OSError, ValueError, KeyError) as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"{folder}: {REVIEWS} or {BUSINESSES} cannot be read ({reason}). "
            "Unpack the Open Dataset again."
        ) from None
    reviews = reviews[_among_commonest(reviews["item"], ITEMS)]
    reviews = reviews[_among_commonest(reviews["user"], USERS)]
    dataset = Dataset.of(name, reviews.sort_values("time", kind="stable"))
    categories = categories[categories.index.isin(dataset.item_ids)]
    categories = categories[_among_commonest(categories, CATEGORIES)]
    items = dataset.item_ids.get_indexer(categories.index)
    return replace(dataset, attributes=(Attribute.of("category", items, categories),))


def _reviews(path: Path) -> pd.DataFrame:
    """Four columns, read block by block, so that review texts are never held."""
    text = pa.string()
    schema = pa.schema(
        {"user_id": text, "business_id": text, "stars": pa.float64(), "date": text}
    )
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")
    table = pyarrow.json.open_json(path, parse_options=options).read_all()
    return table.rename_columns(["user", "item", "rating", "time"]).to_pandas()


def _categories(folder: Path) -> pd.Series:
    """One category per row, by business. Older releases list them in arrays."""
    path = folder / BUSINESSES
    with pd.read_json(path, lines=True, chunksize=20_000, dtype=False) as chunks:
        cells = pd.concat(c.set_index("business_id")["categories"] for c in chunks)
    lists = cells.map(lambda cell: cell.split(", ") if isinstance(cell, str) else cell)
    return lists.explode().dropna().astype("str")


def _among_commonest(values: pd.Series, count: int) -> pd.Series:
    """Equal counts are settled by the values' text order."""
    counts = values.value_counts().sort_index().nlargest(count)
    return values.isin(counts.index)
