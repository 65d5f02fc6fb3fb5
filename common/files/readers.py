"""Ratings, pairs and items, by the same rules from a file or a data frame."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from common.files.names import Columns, names_the_index
from common.files.numeric import read_attribute_column, read_rating_column
from common.files.roles import find_key, find_roles, find_times
from common.files.sources import Source, open_table
from common.files.table import Table

_USUAL = Columns()


@dataclass(frozen=True)
class Rows:
    """A table whose columns have been given their roles."""

    table: Table
    roles: dict[str, int]
    frame: pd.DataFrame
    """Text `user` and `item`, and a float `rating` that is NaN where there is none."""
    times: list[int]
    """The columns that may hold the rows' times."""


def rows_of(table: Table, columns: Columns, with_rating: bool = True) -> Rows:
    roles = find_roles(table, columns, ["user", "item", "rating"][: 2 + with_rating])
    ids = {role: table.ids(roles[role], role).array for role in ("user", "item")}
    frame = pd.DataFrame(ids).assign(rating=np.nan)
    if "rating" in roles:
        frame["rating"] = read_rating_column(
            table, roles["rating"], str(columns.unrated or "")
        )
    return Rows(table, roles, frame, find_times(table, columns, roles))


def read_ratings(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """`user`, `item` and `rating`. Rows keep their order, and repeats are kept."""
    return rows_of(open_table(source, columns), columns).frame


def read_pairs(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """Text `user` and `item`, one row for each non-empty row of the input."""
    return rows_of(open_table(source, columns), columns, False).frame[["user", "item"]]


def read_items(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """Text `item`, then every attribute as text, with "" for an empty cell."""
    columns = Columns(item=columns.item, items_key=columns.items_key)
    table = open_table(source, columns)
    ids = table.ids(key := find_key(table, columns), "item")
    result = {"item": ids.array}
    others = [column for column in range(table.width) if column != key]
    for number, column in enumerate(others, start=1):
        title = table.header[column].lower() if table.header else ""
        values = read_attribute_column(table, column)
        is_index = table.header and column < key and names_the_index(title)
        is_trailing = not title and (table.header or column == table.width - 1)
        if is_index or (is_trailing and (values == "").all()):
            continue
        if re.search(":(token|float)_seq$", title):  # RecBole's lists.
            values = table.text(column).str.replace(" ", "|")
        name = re.sub(":(token|float)(_seq)?$", "", title) or f"attribute{number}"
        while name in result:
            name += "_"
        result[name] = values.array
    return pd.DataFrame(result)
