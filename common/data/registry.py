"""The named datasets, and where their publishers keep them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common.data.archives import Archive
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.loaders import coat, hetrec, movielens, yelp


class Counts(NamedTuple):
    users: int
    items: int
    rows: int


def count(dataset: Dataset, task: Task) -> Counts:
    """The catalogue's size, and the rows that the task can use."""
    rows = dataset.all_rows().usable(task)
    return Counts(*rows.shape, len(rows))


def _grouplens(group: str, folder: str, main_file: str, checksum: str) -> Archive:
    url = f"https://files.grouplens.org/datasets/{group}/{folder}.zip"
    return Archive(folder, main_file, url, checksum)


_MOVIELENS_2K = _grouplens(
    "hetrec2011",
    "hetrec2011-movielens-2k-v2",
    "user_ratedmovies.dat",
    "md5:3b714d797f1cd512a6676a6e59ab9efc",
)
_LASTFM = _grouplens(
    "hetrec2011",
    "hetrec2011-lastfm-2k",
    "user_artists.dat",
    "sha256:6738f48195667ff03caaab4d32ca9a3133d8cc026b7c3cdaf6ce1010e913c59c",
)
_DELICIOUS = _grouplens(
    "hetrec2011",
    "hetrec2011-delicious-2k",
    "user_taggedbookmarks.dat",
    "md5:a4b4a3b1629f1291fc5f414cb649999d",
)
_ML_100K = _grouplens(
    "movielens",
    "ml-100k",
    "u.data",
    "sha256:50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
)
_ML_1M = _grouplens(
    "movielens",
    "ml-1m",
    "ratings.dat",
    "sha256:a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
)
_COAT = Archive(
    "coat",
    "train.ascii",
    "https://www.cs.cornell.edu/~schnabts/mnar/coat.zip",
    "sha256:6073d0b515ed1f6e830e4fead66dc76ad7991a7553eaa58e228b234a9d19daed",
)
_YELP = Archive("yelp", yelp.REVIEWS, "https://www.yelp.com/dataset")
_YELP_HIN = Archive("yelp-hin", "user_business.dat", "the HERec authors' Yelp files")

DATASETS: dict[str, dict[Archive, Callable[[str, Path], Dataset]]] = {
    "movielens-2k": {_MOVIELENS_2K: hetrec.load_movielens},
    "lastfm": {_LASTFM: hetrec.load_lastfm},
    "delicious": {_DELICIOUS: hetrec.load_delicious},
    "delicious-urls": {_DELICIOUS: partial(hetrec.load_delicious, principal_urls=True)},
    "ml-100k": {_ML_100K: movielens.load_100k},
    "ml-100k-u1": {_ML_100K: movielens.load_100k_u1},
    "ml-1m": {_ML_1M: movielens.load_1m},
    "yelp": {_YELP: yelp.load_open, _YELP_HIN: yelp.load_hin},
    "coat": {_COAT: coat.load_coat},
}
"""Each dataset's editions, best first."""
