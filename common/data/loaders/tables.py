"""Reading the delimited files that publishers ship."""

import csv
from pathlib import Path
from typing import Any

import pandas as pd

from common.errors import InputError


def read_table(path: Path, **options: Any) -> pd.DataFrame:
    """Every cell as text. Latin-1 maps all bytes, so no locale can refuse one."""
    defaults = {"sep": "\t", "encoding": "latin-1", "quoting": csv.QUOTE_NONE}
    try:
        return pd.read_csv(path, dtype="str", na_filter=False, **defaults | options)
    except (OSError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"{path} cannot be read ({reason}). Unpack the publisher's archive again."
        ) from None


def read_rows(path: Path, doubled: bool = False, **options: Any) -> pd.DataFrame:
    """A header-less file of user, item, rating and perhaps time.

    With `doubled`, two separators stand between the cells.
    """
    cells = read_table(path, header=None, **options).iloc[:, :: 1 + doubled]
    if cells.shape[1] < 3:
        raise InputError(f"{path} is damaged. Unpack the publisher's archive again.")
    names = ["user", "item", "rating", "time"][: cells.shape[1]]
    rows = cells.iloc[:, :4].set_axis(names, axis=1)
    return rows.assign(rating=to_numbers(rows["rating"], path))


def to_numbers(cells: pd.Series, path: Path) -> pd.Series:
    """Cells as floats; an empty one is NaN."""
    try:
        return cells.replace("", None).astype(float)
    except ValueError as error:
        raise InputError(
            f"{path} is damaged ({error}). Unpack the publisher's archive again."
        ) from None
