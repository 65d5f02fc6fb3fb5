"""Telling titles, the header and data apart at the top of a file or sheet."""

import re
from collections import Counter
from dataclasses import astuple

import numpy as np
import pandas as pd

from common.files.names import ID_NAMES, OTHER_NAMES, Columns, names_a_key, simplified
from common.files.table import Table, cell_text

Row = list[str]
SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30


def count_names(row: Row, columns: Columns) -> int:
    """How many different cells name an ID column, or a column that was asked for."""
    asked = {simplified(str(name)) for name in astuple(columns)[:5] if name}
    known = ID_NAMES | {name for name in asked if not name.isdigit()} - {"", "none"}
    return len({simplified(cell) for cell in row} & known)


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells; the later rows win a tie, as titles come first."""
    return Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]


def find_start(rows: list[Row], columns: Columns) -> tuple[int, bool]:
    """Where the table starts among the first non-empty rows, and if with a header."""
    filled = [[cell for cell in row if cell] for row in rows]
    width, fullest = usual_width(rows), usual_width(filled)
    candidates = []
    may_be_below_data = False
    for at, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = count_names(row, columns)
        is_wide = len(filled[at]) >= min(2, fullest)
        is_data = is_wide and len(row) == width and _resembles(row, rows[at + 1 :])
        leads = count_names(filled[at][:1], columns) > 0
        if is_wide and names:
            # One name alone may be a value, such as the category "Book".
            is_certain = names >= 2 or any(map(names_a_key, row))
            is_likely = not may_be_below_data and (leads or not is_data)
            if is_certain or is_likely or simplified(row[0]) == "item":
                candidates.append((len(row) == width, names, -at))
        if is_data:
            break
        may_be_below_data |= len(row) == width and len(filled[at]) >= fullest
        if may_be_below_data and candidates:
            break
    if candidates:
        return -max(candidates)[2], True
    start = 0
    while start + 1 < len(rows) and _is_title(rows[start], rows[start + 1 :], width):
        start += 1
    return start, _is_unusual_header(rows[start], rows[start + 1 :])


def under_header(
    name: str, header: Row | None, header_row: int, cells: pd.DataFrame, unit: str
) -> Table:
    """The table, less the repeats of its header that joining files leaves."""
    if header is None:
        return Table(name, None, cells, unit)
    repeats = np.ones(len(cells), dtype=bool)
    for title, (_, values) in zip(header, cells.items(), strict=True):
        repeats &= (values == title).to_numpy()
    if len(header) > 1 and repeats.any():
        cells = cells[~repeats]
    return Table(name, header, cells, unit, header_row)


def sample_rows(cells: pd.DataFrame) -> list[Row]:
    return [list(map(cell_text, row)) for row in cells[:SAMPLE_ROWS].to_numpy()]


def _column(rows: list[Row], at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and row[at]]


def _shape(cell: str) -> str:
    return re.sub(r"-?\d+([.,]\d+)?", "9", cell)


def _resembles(row: Row, below: list[Row]) -> bool:
    """Whether some cell recurs further down its column, but for its digits."""
    return any(
        _shape(cell) in map(_shape, _column(below, at)) for at, cell in enumerate(row)
    )


def _share_with_digits(cells: list[str]) -> float:
    return sum(bool(re.search(r"\d", cell)) for cell in cells) / max(len(cells), 1)


def _is_title(row: Row, below: list[Row], width: int) -> bool:
    """With no known header below, only a lone phrase unlike the IDs is a title."""
    if width == 1 or _resembles(row[:1], below):
        return False
    if row[0].startswith("#") and len(row) != width:
        return True
    is_phrase = re.search(r"[^\W\d]{2}:? ", row[0]) and not any(row[1:])
    ids = _column([other for other in below if any(other[1:])], 0)
    return bool(is_phrase) and (len(row) == 1 or _share_with_digits(ids) > 0.5)


def _is_unusual_header(row: Row, below: list[Row]) -> bool:
    """Whether a row without any known ID name is still unlike the rows below.

    Such a header is never dropped in silence: the columns must then be named.
    """
    if _resembles(row, below) or any(_shape(cell) == "9" for cell in row):
        return False
    for at, cell in enumerate(row):
        column = _column(below, at)
        if simplified(cell) in OTHER_NAMES or names_a_key(cell):
            return True
        if cell and set(map(_shape, column)) == {"9"}:
            return True
        if cell and _share_with_digits(column) == 1 and not re.search(r"\d", cell):
            return True
    return False
