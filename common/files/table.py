"""A table from any source, before its columns are given a meaning."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from common.errors import InputError
from common.files.ids import exact_integers, id_text, rounded_ids

_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class Table:
    """`cells` holds the non-empty data rows, indexed as the user sees them.

    Cells keep their type until asked for, so that an unused column costs nothing
    and cannot fail.
    """

    name: str
    header: list[str] | None
    cells: pd.DataFrame
    unit: str = "row"
    header_row: int | None = None
    exact_below: float = np.inf

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def label(self, column: int) -> str:
        return repr(self.header[column][:40]) if self.header else str(column + 1)

    def error(self, problem: str, row: Any = None) -> InputError:
        place = self.name if row is None else f"{self.name}, {self.unit} {row}"
        return InputError(f"{place}: {problem}")

    def text(self, column: int) -> pd.Series:
        return as_text(self.cells.iloc[:, column])

    def ids(self, column: int, role: str) -> pd.Series:
        values = self.cells.iloc[:, column]
        if isinstance(values.dtype, pd.CategoricalDtype):
            values = pd.Series(values.to_numpy(), index=values.index)
        if pd.api.types.is_numeric_dtype(values):
            array = values.to_numpy()
            if (numbers := exact_integers(array)) is not None:
                return pd.Series(numbers.cast(pa.string()), values.index, dtype="str")
            self._check_ids(values.dropna(), role)
        elif not _is_text(values):
            self._check_ids(values.dropna(), role)
        ids = as_text(values)
        if (empty := ids == "").any():
            raise self.error(
                f"the {role} ID is empty. Fill it in or delete the {self.unit}.",
                empty.idxmax(),
            )
        if len(rounded := rounded_ids(ids)):
            raise self.error(
                f"the {role} ID {rounded.iloc[0]} was rounded, as spreadsheets do, so "
                "different IDs have become one. Export the column again as text.",
                rounded.index[0],
            )
        last = ids.iloc[-1] if len(ids) else ""
        if last.lower() in _TOTALS and (
            role == "user" or ids[ids != last].str.contains(r"\d").all()
        ):
            raise self.error(
                f"{last!r} looks like the label of totals. Delete them or, if it is "
                f"a real {role}, put another row last.",
                ids.index[-1],
            )
        return ids

    def _check_ids(self, values: pd.Series, role: str) -> None:
        for row, value in zip(values.index, values.to_numpy(), strict=True):
            try:
                id_text(value, self.exact_below)
            except InputError as error:
                raise self.error(f"bad {role} ID. {error}", row) from None


def as_text(values: pd.Series) -> pd.Series:
    """A column as stripped text, with "" for what is missing."""
    if not _is_text(values):
        texts = [cell_text(value) for value in values.astype(object)]
        return pd.Series(texts, index=values.index, dtype="str")
    return values.astype("str").fillna("").str.strip()


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | np.ndarray | set | frozenset):
        parts = [text for part in value if (text := cell_text(part))]
        return "|".join(sorted(parts) if isinstance(value, set | frozenset) else parts)
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return str(value)


def without_empty_rows(cells: pd.DataFrame) -> pd.DataFrame:
    # Each column is looked at only in the rows that are empty so far.
    empty = np.ones(len(cells), dtype=bool)
    for _, values in cells.items():
        if pd.api.types.is_numeric_dtype(values):
            empty &= values.isna().to_numpy()
        else:
            empty[empty] = as_text(values if empty.all() else values[empty]) == ""
    return cells[~empty] if empty.any() else cells


def _is_text(values: pd.Series) -> bool:
    return pd.api.types.infer_dtype(values) == "string"
