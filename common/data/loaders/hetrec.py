"""The three HetRec 2011 datasets of the EGCI paper."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from common.arrays import Ints
from common.data.attributes import Attribute, ranked_tags
from common.data.dataset import Dataset
from common.data.loaders.tables import read_table, to_numbers
from common.errors import InputError

LISTENING_CUTS = (83, 188, 358, 764)
MOST_TAGS = 5
DATE_FIELDS = ["second", "minute", "hour", "day", "month", "year"]


def load_movielens(name: str, folder: Path) -> Dataset:
    """Attributes in Table 2's order; actors by billing where the copy ranks them."""
    path = folder / "user_ratedmovies.dat"
    rows = _dated(path, userID="user", movieID="item", rating="rating")
    rows["rating"] = to_numbers(rows["rating"], path)
    movies = _read(folder / "movies.dat", id="item", title="title", year="year")
    dataset = Dataset.of(name, rows, movies["item"])

    def listed(attribute: str, file: str, column: str) -> Attribute:
        table = read_table(folder / file)
        if "ranking" in table:
            table = table.sort_values("ranking", key=pd.to_numeric, kind="stable")
        items = dataset.item_ids.get_indexer(table["movieID"])
        return Attribute.of(attribute, items, table[column])

    items = dataset.item_ids.get_indexer(movies["item"])
    attributes = (
        listed("genre", "movie_genres.dat", "genre"),
        listed("director", "movie_directors.dat", "directorID"),
        listed("actor", "movie_actors.dat", "actorID"),
        listed("country", "movie_countries.dat", "country"),
        _weighted_tags(folder, "movie_tags.dat", "movieID", dataset)[-1],
        Attribute.of("year", items, movies["year"]),
        Attribute.of("title", items, movies["title"]),
    )
    return replace(dataset, attributes=attributes)


def load_lastfm(name: str, folder: Path) -> Dataset:
    """The rating is the listening count, cut into 1 to 5 at fixed points."""
    path = folder / "user_artists.dat"
    rows = _read(path, userID="user", artistID="item", weight="plays")
    rows["rating"] = 1 + np.digitize(to_numbers(rows["plays"], path), LISTENING_CUTS)
    dataset = Dataset.of(name, rows)
    artists = read_table(folder / "artists.dat", encoding="utf-8", usecols=[0, 1])
    items = dataset.item_ids.get_indexer(artists["id"])
    tags = _read(
        folder / "user_taggedartists.dat", userID="user", artistID="item", tagID="tag"
    )
    tagging = pd.DataFrame(
        {
            "user": dataset.user_ids.get_indexer(tags["user"]),
            "item": dataset.item_ids.get_indexer(tags["item"]),
            "tag": _tag_names(folder, tags["tag"]),
        }
    )
    return replace(
        dataset,
        attributes=(Attribute.of("title", items, artists["name"]),),
        friends=_friends(folder / "user_friends.dat", "friendID", dataset),
        tagging=tagging[(tagging["user"] >= 0) & (tagging["item"] >= 0)],
    )


def load_delicious(name: str, folder: Path, principal_urls: bool = False) -> Dataset:
    """The rating is the number of tags that the user gave the item, at most 5."""
    rows = _dated(folder / "user_taggedbookmarks.dat", userID="user", bookmarkID="item")
    item_of = None
    if principal_urls:
        urls = _read(folder / "bookmarks.dat", id="item", urlPrincipal="url")
        item_of = urls.set_index("item")["url"]
        rows["item"] = rows["item"].map(item_of)
    tags = rows.groupby(["user", "item"])["user"].transform("size")
    dataset = Dataset.of(name, rows.assign(rating=tags.clip(upper=MOST_TAGS)))
    return replace(
        dataset,
        attributes=_weighted_tags(
            folder, "bookmark_tags.dat", "bookmarkID", dataset, item_of
        ),
        friends=_friends(folder / "user_contacts.dat", "contactID", dataset),
    )


def _read(path: Path, **names: str) -> pd.DataFrame:
    return read_table(path, usecols=list(names)).rename(columns=names)


def _dated(path: Path, **names: str) -> pd.DataFrame:
    """As `_read`, with a `time` if the copy has its six fields."""
    rows = read_table(path).rename(columns=lambda name: name.removeprefix("date_"))
    if missing := names.keys() - set(rows):
        raise InputError(f"{path} lacks {min(missing)}. Unpack the archive again.")
    if set(DATE_FIELDS) <= set(rows):
        fields = rows[DATE_FIELDS].apply(to_numbers, path=path)
        rows["time"], names["time"] = fields @ 100.0 ** np.arange(6), "time"
    return rows[list(names)].rename(columns=names)


def _tag_names(folder: Path, tag_ids: pd.Series) -> pd.Series:
    # By position: the two headers differ between the archives.
    names = read_table(folder / "tags.dat", usecols=[0, 1])
    return tag_ids.map(names.set_index(names.columns[0]).iloc[:, 0]).fillna(tag_ids)


def _weighted_tags(
    folder: Path,
    file: str,
    item_column: str,
    dataset: Dataset,
    item_of: pd.Series | None = None,
) -> tuple[Attribute, ...]:
    """Tags by the publisher's weights, or in file order in a copy without them."""
    table = read_table(folder / file)
    ids = table[item_column] if item_of is None else table[item_column].map(item_of)
    weights = table["tagWeight"].astype(int) if "tagWeight" in table else 0
    return ranked_tags(
        dataset.item_ids.get_indexer(ids),
        _tag_names(folder, table["tagID"]),
        np.broadcast_to(weights, len(table)),
    )


def _friends(path: Path, column: str, dataset: Dataset) -> Ints:
    table = read_table(path, usecols=["userID", column])
    pairs = np.stack([dataset.user_ids.get_indexer(table[c]) for c in table], axis=1)
    return pairs[(pairs >= 0).all(axis=1)].astype(np.int32)
