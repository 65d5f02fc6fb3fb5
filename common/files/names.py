"""The column names that people use, and the options that override them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """Which columns to read: header names in any case, or 1-based positions in a
    file without a header. `rating="none"` says that there are no ratings."""

    user: str | None = None
    item: str | None = None
    rating: str | None = None

    def for_items(self) -> Columns:
        """For the items file beside a ratings file: a position there is no guide."""
        return Columns(item=None if str(self.item).isdigit() else self.item)


def _spell(stems: str, *endings: str) -> set[str]:
    return {stem + ending for stem in stems.split() for ending in endings or [""]}


_USERS = "user customer reviewer member visitor client person account rater reader"
_ITEMS = "item movie product business book song track film game anime article bookmark"
_ITEMS += " video recipe restaurant hotel place venue course app news joke"
_KEY = ("id", "ids", "idx", "index", "key", "no", "number", "code")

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
        _spell("weight plays playcount"),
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


def names_a_time(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]", " ", name).lower().split()
    times = "timestamp time datetime date ts day month year hour minute second"
    return not _spell(times).isdisjoint(words)


def names_the_index(name: str) -> bool:
    """Whether this is what pandas calls a column of row numbers."""
    return bool(re.fullmatch(r"|index|unnamed: \d+(\.\d+)?", name.lower()))
