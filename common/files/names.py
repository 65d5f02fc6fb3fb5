"""The column names that people use, and the options that override them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """How to read a table. A column is a header name in any case, or a position from
    1 in a file without a header. `none` says that there is no rating, time or marker.
    """

    user: str | None = None
    item: str | None = None
    rating: str | None = None
    time: str | None = None
    items_key: str | None = None
    """The column of the items file that holds the ratings' item IDs."""
    format: str = "table"
    unrated: str | float | None = None
    """The value that marks a row as having no rating."""


def _spell(stems: str, *endings: str) -> set[str]:
    return {stem + ending for stem in stems.split() for ending in endings or [""]}


_USERS = "user customer reviewer member visitor client person account rater reader"
_ITEMS = "item movie product business book song track film game anime article bookmark"
_ITEMS += " video recipe restaurant hotel place venue course app news joke"
_KEY = ("id", "ids", "idx", "index", "key", "no", "number", "code")

_COUNTED = "play listen view click visit purchase checkin"
COUNT_NAMES = _spell(_COUNTED, "s", "count") | _spell("weight count quantity playtime")

# For each role, groups of names from the most telling to the least.
USUAL_NAMES = {
    "user": [
        _spell("user", *_KEY),
        {"user", "users", "uid"},
        _spell(_USERS, *_KEY),
        _spell(_USERS),
        _spell(_USERS, "name"),
    ],
    "item": [
        _spell("item", *_KEY),
        {"item", "items", "iid"},
        _spell(f"{_ITEMS} artist album", *_KEY) | _spell("asin isbn sku"),
        _spell(_ITEMS),
        _spell(f"{_ITEMS} artist album", "name", "title")
        | _spell("title artist album"),
    ],
    "rating": [
        {"rating", "ratings"},
        _spell("user book movie product star review overall", "rating", "score")
        | _spell("score stars star overall rate grade ratingvalue"),
        _spell("label liked clicked") | COUNT_NAMES,
    ],
}
# In a table of items, a plain "id" is the item's; among ratings it numbers the rows.
CATALOGUE_NAMES = [
    group | {"id"} if "movieid" in group else group for group in USUAL_NAMES["item"]
]
ID_NAMES = set().union(*USUAL_NAMES["user"], *CATALOGUE_NAMES)
OTHER_NAMES = set().union(
    *USUAL_NAMES["rating"],
    _spell("timestamp date year name genre genres category categories tag tags brand"),
)


def simplified(name: str) -> str:
    """`User ID`, `user_id` and RecBole's `user_id:token` all become `userid`."""
    return re.sub(r":(token|float)(_seq)?$|[\W_]", "", name.casefold())


def names_a_key(name: str) -> bool:
    return bool(re.search(r"(^|[ _-])(?i:id)$|[a-z]I[dD]$", name))


def _words(name: str) -> set[str]:
    return set(re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split())


def names_a_time(name: str) -> bool:
    """Of the interaction: not a release date, and not a duration."""
    others = _spell("release released publication published birth watch play run")
    words = _words(name)
    own = words & _spell("timestamp time datetime date ts at")
    return bool(own) and not words & others


def names_a_time_or_place(name: str) -> bool:
    parts = "day month year hour minute second lat lon lng latitude longitude"
    return names_a_time(name) or bool(_words(name) & _spell(parts))


def names_a_rating(name: str) -> bool:
    """Of one user, as opposed to a summary of many, or a model's guess."""
    others = _spell("avg average mean count num total helpful predicted id")
    words = _words(name)
    own = words & _spell("rating score star grade", "", "s")
    return bool(own) and not (words & others or names_a_time(name))


def stem(name: str) -> str:
    """What a column identifies: `movie` for both `movieId` and `movie_title`."""
    return re.sub(f"({'|'.join(_KEY)}|name|title|s)$", "", simplified(name))


def names_the_index(name: str) -> bool:
    """Whether this is what pandas calls a column of row numbers."""
    return bool(re.fullmatch(r"|index|unnamed: \d+(\.\d+)?", name.lower()))
