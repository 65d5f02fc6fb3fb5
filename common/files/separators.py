"""Finding the separator of a text table.

General sniffers choose one character by regularity alone. Here it may be `::`, and
`|` and `,` are regular inside cells too (genres, decimal commas).
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from common.files.header import SAMPLE_ROWS, count_names
from common.files.names import Columns

# From the least likely to occur inside a cell to the most.
_SEPARATORS = ("::", "\t", ";", ",", "|")
# Stands for `::` in the csv module, and for the separator of a single column.
UNIT_SEPARATOR = "\x1f"
_DECIMAL_COMMA_ROW = re.compile(r"([^ |,]+[ |]+){2}-?\d+(,\d+)?([ |][^,]*)?")


def csv_reader(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == "::":
        lines = (line.replace("::", UNIT_SEPARATOR) for line in lines)
        separator = UNIT_SEPARATOR
    elif separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def find_separator(text: str, columns: Columns) -> str:
    """The first separator that splits the rows evenly, preferably under a header."""
    lines = [line for line in text[:100_000].split("\n") if line.strip()][:SAMPLE_ROWS]
    rows = {
        separator: list(csv_reader(lines, separator, strict=False))
        for separator in (*_SEPARATORS, " ")
    }
    evenness = {separator: _evenness(split) for separator, split in rows.items()}
    if all(map(_DECIMAL_COMMA_ROW.fullmatch, _below_titles(lines))):
        evenness[","] = 0
    headed = [
        separator
        for separator in _SEPARATORS
        if evenness[separator]
        and any(len(row) > 1 and count_names(row, columns) for row in rows[separator])
    ]
    candidates = headed or _SEPARATORS
    best = max(evenness[separator] for separator in candidates)
    if not headed and best < 0.5:
        if count_names(lines[:1], columns):
            return UNIT_SEPARATOR
        if evenness[" "] > best:
            return " "
    if not best:
        return UNIT_SEPARATOR
    return next(one for one in candidates if evenness[one] >= 0.8 * best)


def _below_titles(rows: list[Any]) -> list[Any]:
    return rows[min(len(rows) // 2, 10) :]


def _evenness(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of cells above one."""
    rows = _below_titles(rows)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values()) / len(rows) if widths else 0
