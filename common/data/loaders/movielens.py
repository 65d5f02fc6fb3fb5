"""MovieLens 100K and 1M, with genres."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from common.data.attributes import attributes_of_table
from common.data.dataset import Dataset
from common.data.loaders.tables import read_rows, read_table

FEWEST_RATINGS = 10


def load_100k(name: str, folder: Path) -> Dataset:
    return _described(name, _filtered(read_rows(folder / "u.data")), _genres(folder))


def load_100k_u1(name: str, folder: Path) -> Dataset:
    """The publisher's first fold, unfiltered, as the baselines' papers use it."""
    test = read_rows(folder / "u1.test")
    rows = pd.concat([read_rows(folder / "u1.base"), test])
    return _described(name, rows, _genres(folder)).with_test(test)


def load_1m(name: str, folder: Path) -> Dataset:
    # Single colons keep pandas on its fast parser; titles need the slow one.
    rows = read_rows(folder / "ratings.dat", doubled=True, sep=":")
    names = ["item", "title", "genre"]
    movies = read_table(folder / "movies.dat", sep="::", engine="python", names=names)
    return _described(name, _filtered(rows), movies[["item", "genre", "title"]])


def _filtered(rows: pd.DataFrame) -> pd.DataFrame:
    """The filter that gives SFRRG's Table 1."""
    return rows[rows.groupby("item")["item"].transform("size") >= FEWEST_RATINGS]


def _genres(folder: Path) -> pd.DataFrame:
    names = read_table(folder / "u.genre", sep="|", header=None)[0].to_numpy()
    movies = read_table(folder / "u.item", sep="|", header=None)
    flags = movies.iloc[:, -len(names) :].to_numpy() == "1"
    genres = ["|".join(names[row]) for row in flags]
    return pd.DataFrame({"item": movies[0], "genre": genres, "title": movies[1]})


def _described(name: str, rows: pd.DataFrame, movies: pd.DataFrame) -> Dataset:
    dataset = Dataset.of(name, rows)
    return replace(dataset, attributes=attributes_of_table(movies, dataset.item_ids))
