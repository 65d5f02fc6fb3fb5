"""The named datasets, with the counts that the papers print for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from common.data.archives import Archive
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.loaders import coat, hetrec, movielens, yelp

COUNT_TOLERANCE = 0.03


class Counts(NamedTuple):
    users: int
    items: int
    rows: int


def count(dataset: Dataset, task: Task) -> Counts:
    """The catalogue's size, and the rows that the task can use."""
    rows = dataset.all_rows().usable(task)
    return Counts(*rows.shape, len(rows))


@dataclass(frozen=True)
class Named:
    """A dataset's editions, best first, and what a paper says about it."""

    editions: dict[Archive, Callable[[str, Path], Dataset]]
    published: Counts | None = None
    undefined: dict[str, str] = field(default_factory=dict)
    """What the paper leaves undefined: by task, and under `attributes`."""

    def incomparable(self, dataset: Dataset, task: Task, uses_attributes: bool) -> str:
        """Why figures on this copy cannot be set against the paper's, if so."""
        topics = [task, "attributes"] if uses_attributes else [task]
        reasons = [self.undefined[topic] for topic in topics if topic in self.undefined]
        pairs = zip(
            Counts._fields, count(dataset, task), self.published or (), strict=False
        )
        reasons += [
            f"{ours:,} {kind} here against the paper's {theirs:,}"
            for kind, ours, theirs in pairs
            if abs(ours - theirs) > COUNT_TOLERANCE * theirs
        ]
        return "; ".join(reasons)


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

_NO_RATINGS = {
    "rating": "the dataset has no ratings, and the paper defines no target",
    "attributes": "the paper does not define this dataset's item attributes",
}

# SFRRG's Table 1 gives ratings per user; the row counts are that times the users.
DATASETS = {
    "movielens-2k": Named(
        {_MOVIELENS_2K: hetrec.load_movielens}, Counts(2113, 10_197, 855_598)
    ),
    "lastfm": Named(
        {_LASTFM: hetrec.load_lastfm}, Counts(1892, 17_632, 92_834), _NO_RATINGS
    ),
    "delicious": Named(
        {_DELICIOUS: hetrec.load_delicious}, Counts(1867, 38_581, 104_799), _NO_RATINGS
    ),
    "delicious-urls": Named(
        {_DELICIOUS: partial(hetrec.load_delicious, principal_urls=True)}
    ),
    "ml-100k": Named({_ML_100K: movielens.load_100k}, Counts(943, 1152, 97_978)),
    "ml-100k-u1": Named({_ML_100K: movielens.load_100k_u1}),
    "ml-1m": Named({_ML_1M: movielens.load_1m}, Counts(6040, 3260, 998_412)),
    "yelp": Named(
        {_YELP: yelp.load_open, _YELP_HIN: yelp.load_hin},
        Counts(10_002, 10_373, 100_020),
        {"rating": "the paper does not say how it drew its subset"},
    ),
    "coat": Named({_COAT: coat.load_coat}),
}
