"""Ratings, pairs and items, by the same rules from a file or a data frame."""

import numpy as np
import pandas as pd

from common.files.names import Columns, names_the_index
from common.files.numeric import read_attribute_column, read_rating_column
from common.files.roles import find_catalogue_item, find_roles
from common.files.sources import Source, open_table
from common.files.table import Table

_USUAL = Columns()
_TOTALS = ("total", "totals", "grand total", "sum")


def read_ratings(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """Text `user` and `item`, and a float `rating` that is NaN where there is none.

    Rows keep their order, and repeated pairs are kept.
    """
    table = open_table(source, columns)
    roles = find_roles(table, columns, with_rating=True)
    pairs = _pairs(table, roles)
    if "rating" not in roles:
        return pairs.assign(rating=np.nan)
    return pairs.assign(rating=read_rating_column(table, roles["rating"]))


def read_pairs(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """Text `user` and `item`, one row for each non-empty row of the input."""
    table = open_table(source, columns)
    return _pairs(table, find_roles(table, columns, with_rating=False))


def read_items(source: Source, columns: Columns = _USUAL) -> pd.DataFrame:
    """Text `item`, then every attribute as text, with "" for an empty cell."""
    table = open_table(source, columns)
    item = find_catalogue_item(table, columns)
    ids = table.ids(item, "item")
    if ids.iloc[-1].lower() in _TOTALS and ids.iloc[:-1].str.contains(r"\d").all():
        raise table.error(
            f"{ids.iloc[-1]!r} looks like a row of totals, not an item. Delete it.",
            ids.index[-1],
        )
    result = {"item": ids.array}
    others = [column for column in range(table.width) if column != item]
    for number, column in enumerate(others, start=1):
        name = table.header[column].lower() if table.header else ""
        if table.header and column < item and names_the_index(name):
            continue
        values = read_attribute_column(table, column)
        is_trailing = table.header is not None or column == table.width - 1
        if not name and is_trailing and (values == "").all():
            continue
        name = name or f"attribute{number}"
        while name in result:
            name += "_"
        result[name] = values.array
    return pd.DataFrame(result)


def _pairs(table: Table, roles: dict[str, int]) -> pd.DataFrame:
    ids = {role: table.ids(roles[role], role).array for role in ("user", "item")}
    return pd.DataFrame(ids)
