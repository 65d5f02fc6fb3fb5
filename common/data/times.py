"""When rows happened. Times stay as written until their order matters."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from common.arrays import Flags, Ints
from common.errors import InputError
from common.files.table import as_text

UNKNOWN = -1
_TWO_FIELDS = r"^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?\d\d"


@dataclass(frozen=True, eq=False)
class Times:
    source: str
    columns: pd.DataFrame
    """Every column that may hold them, with a row for each row of the source."""
    chosen: Ints | slice = slice(None)
    """The rows that are left."""
    groups: Ints | None = None
    """Of the source's rows. Each stands for the latest time in its group."""

    def __getitem__(self, rows: Flags | Ints) -> Self:
        return replace(self, chosen=np.arange(len(self.columns))[self.chosen][rows])

    def latest_of(self, groups: Ints) -> Self:
        columns = self.columns.iloc[self.chosen]
        return replace(self, columns=columns, chosen=slice(None), groups=groups)

    @cached_property
    def ranks(self) -> Ints:
        """Each row's place among the distinct times, or `UNKNOWN` for an empty cell."""
        if self.columns.shape[1] > 1:
            raise InputError(
                f"{self.source}: the columns {' and '.join(self.columns)} could each "
                "be the time. Pass --time-column."
            )
        codes, distinct = pd.factorize(self.columns.iloc[:, 0])
        moments = pd.Series(distinct)
        if moments.dtype.kind not in "iufM":
            moments = self._parsed(as_text(moments))
        ranks = np.append(pd.factorize(moments, sort=True)[0], UNKNOWN)[codes]
        if self.groups is not None:
            ranks = pd.Series(ranks).groupby(self.groups).transform("max").to_numpy()
        return ranks[self.chosen]

    def _parsed(self, texts: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
        if (numbers.notna() | (texts == "")).all():
            return numbers
        fields = texts.str.extract(_TWO_FIELDS).dropna()
        day_first, day_second = ((fields[n].astype(int) > 12).any() for n in (0, 2))
        dates = self._dates(texts, day_first or (fields[1] == ".").any())
        settled = day_first != day_second or (fields[1] == ".").all()
        if not settled and (
            day_first or not dates.rank().equals(self._dates(texts, True).rank())
        ):
            raise InputError(
                f"{self.source}: in dates such as {texts[fields.index[0]]}, the day or "
                "the month may come first. Write them as year-month-day."
            )
        return dates

    def _dates(self, texts: pd.Series, day_first: bool) -> pd.Series:
        dates = pd.to_datetime(texts, "coerce", utc=True, format="ISO8601")
        with warnings.catch_warnings(action="ignore"):
            rest = texts[dates.isna()]
            other = pd.to_datetime(rest, "coerce", day_first, utc=True, format="mixed")
        if (bad := other.isna() & (rest != "")).any():
            raise InputError(
                f"{self.source}: {rest[bad].iloc[0][:40]!r} in column "
                f"{self.columns.columns[0]} is not a time. Correct it, or pass "
                "--time-column none."
            )
        return dates.fillna(other)
