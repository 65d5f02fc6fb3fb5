"""A generated dataset with planted tastes, for the demo, tests and benchmarks."""

from dataclasses import replace

import numpy as np
import pandas as pd

from common.data.attributes import attributes_of_table
from common.data.dataset import Dataset

GENRES = 6


def generate_tables(
    users: int = 300, items: int = 200, rows: int = 9000, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ratings and item attributes. Repeats make the count fall short of `rows`.

    Popularity is long-tailed, and popular items are rated higher. Each user mostly
    picks, and rates higher, one genre.
    """
    rng = np.random.default_rng(seed)
    genre = np.arange(items) % GENRES
    favourite = rng.integers(GENRES, size=users)
    activity = rng.lognormal(0, 0.6, users)
    user = rng.choice(users, rows, p=activity / activity.sum())
    item = (items * rng.random(rows) ** 2).astype(int)
    in_favourite = np.minimum(item - genre[item] + favourite[user], items - 1)
    item = np.where(rng.random(rows) < 0.6, in_favourite, item)
    rating = (
        3.1
        - 1.2 * item / items
        + 1.2 * (genre[item] == favourite[user])
        + rng.normal(0, 0.4, users)[user]
        + rng.normal(0, 0.4, items)[item]
        + rng.normal(0, 0.4, rows)
    )
    user_ids = "u" + pd.Index(np.arange(users)).astype("str")
    item_ids = "i" + pd.Index(np.arange(items)).astype("str")
    ratings = pd.DataFrame(
        {"user": user_ids[user], "item": item_ids[item], "rating": rating.round()}
    )
    ratings["rating"] = ratings["rating"].clip(1, 5)
    attributes = pd.DataFrame(
        {
            "item": item_ids,
            "genre": [f"genre{code}" for code in genre],
            "maker": [f"maker{code}" for code in rng.integers(20, size=items)],
            "tags": [f"tag{a}|tag{b}" for a, b in rng.integers(12, size=(items, 2))],
        }
    )
    return ratings.drop_duplicates(["user", "item"], ignore_index=True), attributes


def generate(
    users: int = 300, items: int = 200, rows: int = 9000, seed: int = 0
) -> Dataset:
    ratings, table = generate_tables(users, items, rows, seed)
    dataset = Dataset.of("generated", ratings, table["item"])
    return replace(dataset, attributes=attributes_of_table(table, dataset.item_ids))
