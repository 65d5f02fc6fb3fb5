"""Item attributes, and their encodings as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Floats, Ints
from common.errors import require_names

NUMERIC_BINS = 10
NAMES = ("title", "name")


@dataclass(frozen=True)
class Attribute:
    """One attribute: item `items[n]` has the value `values[codes[n]]`.

    An item's values keep the order of their source, so it has a first one.
    """

    name: str
    items: Ints
    codes: Ints
    values: tuple[str, ...]

    @classmethod
    def of(cls, name: str, items: Ints, values: pd.Series) -> Self:
        """Drop empty and repeated values, and items outside the catalogue (-1)."""
        rows = pd.DataFrame({"item": items, "value": values.str.strip().array})
        rows = rows[(rows["item"] >= 0) & (rows["value"].fillna("") != "")]
        rows = rows.drop_duplicates().sort_values("item", kind="stable")
        codes, distinct = pd.factorize(rows["value"])
        return cls(
            name,
            rows["item"].to_numpy(np.int32),
            codes.astype(np.int32),
            tuple(distinct),
        )

    def texts(self) -> pd.Series:
        return pd.Series(self.values, dtype="str").iloc[self.codes]

    def first_codes(self, item_count: int) -> Ints:
        """Each item's first value as a number from 1; 0 where it has none."""
        items, first = np.unique(self.items, return_index=True)
        codes = np.zeros(item_count, np.int32)
        codes[items] = self.codes[first] + 1
        return codes

    def of_first_items(self, count: int) -> Self:
        if (kept := self.items < count).all():
            return self
        return self.of(self.name, self.items[kept], self.texts()[kept])

    def joined(self, later: Self) -> Self:
        """With the values of items that come after all of these."""
        items = np.concatenate([self.items, later.items])
        return self.of(self.name, items, pd.concat([self.texts(), later.texts()]))

    def as_floats(self) -> Floats:
        return pd.to_numeric(pd.Series(self.values), errors="coerce").to_numpy(float)

    def numbers(self) -> Floats | None:
        """`values` as quantities, unless they are labels, IDs or lists."""
        if self.name.endswith("id") or (np.diff(self.items) == 0).any():
            return None
        numbers = self.as_floats()
        return numbers if len(numbers) and np.isfinite(numbers).all() else None

    def is_quantity(self) -> bool:
        return len(self.values) > NUMERIC_BINS and self.numbers() is not None

    def indicators(
        self, item_count: int, rare: bool = False, trained: int | None = None
    ) -> sp.csr_array:
        """Items × values, binary. Quantities are binned.

        A value that only one item has relates it to nothing, and is left out unless
        `rare` asks for it. Names are always kept, since they have no other values.
        Only the first `trained` items decide the columns.
        """
        codes, known = self.codes, self.of_first_items(trained or item_count)
        if known.is_quantity():
            numbers, shares = (
                self.as_floats()[codes],
                np.linspace(0, 1, NUMERIC_BINS + 1),
            )
            edges = np.quantile(numbers[: len(known.codes)], shares)
            codes = np.digitize(numbers, edges[1:-1])
        matrix = sp.csr_array(
            (np.ones(len(codes), np.float32), (self.items, codes)),
            (item_count, codes.max(initial=0) + 1),
        )
        kept, uses = rare or self.name in NAMES, matrix[:trained].sum(axis=0)
        return matrix[:, np.flatnonzero(uses > (0 if kept else 1))]


def descriptive(
    attributes: Sequence[Attribute], trained: int | None = None
) -> list[Attribute]:
    """The attributes that group the `trained` items: no titles, no unshared values."""
    known = (a if trained is None else a.of_first_items(trained) for a in attributes)
    return [
        attribute
        for attribute, first in zip(attributes, known, strict=True)
        if first.name not in NAMES
        and (len(first.values) < len(first.codes) or first.is_quantity())
    ]


def named(attributes: Sequence[Attribute], names: Sequence[str]) -> list[Attribute]:
    by_name = {attribute.name: attribute for attribute in attributes}
    require_names("attribute", names, by_name)
    return [by_name[name] for name in names]


def multi_hot(
    attributes: Sequence[Attribute], item_count: int, *options: Any
) -> sp.csr_array:
    """The indicators of several attributes, side by side."""
    empty = sp.csr_array((item_count, 0), dtype=np.float32)
    return sp.hstack(
        [empty, *(a.indicators(item_count, *options) for a in attributes)], "csr"
    )


def attributes_of_table(table: pd.DataFrame, ids: pd.Index) -> tuple[Attribute, ...]:
    """Attributes from an `item` column and cells that may list several values."""
    table = table.set_index(ids.get_indexer(table["item"])).drop(columns="item")
    cells = {name: _parts(str(name), table[name]) for name in table}
    attributes = (
        Attribute.of(str(name), values.index.to_numpy(), values.astype("str"))
        for name, values in cells.items()
    )
    return tuple(attribute for attribute in attributes if attribute.values)


def _parts(name: str, cells: pd.Series) -> pd.Series:
    """A row per value. `|` always separates; other marks do where their parts recur."""
    lists = cells.str.fullmatch(r"\[.*\]")
    cells = cells.mask(
        lists, cells.str.replace(r"[\[\]'\"]", "", regex=True).str.replace(",", "|")
    )
    distinct = pd.Series(cells.unique(), dtype="str")
    for mark in () if name in NAMES else (";", ",", r"(?<=[^\d/])/(?=[^\d/])"):
        parts = distinct.str.split(f"{mark}|[|]", regex=True)
        several = distinct.str.contains(mark)
        values = parts.explode().str.strip()
        shared = values.duplicated(keep=False)[several[values.index].to_numpy()]
        if several.any() and shared.mean() > 0.5:
            return cells.str.split(f"{mark}|[|]", regex=True).explode()
    return cells.str.split("|").explode()


def ranked_tags(items: Ints, tags: pd.Series, weights: Ints) -> tuple[Attribute, ...]:
    """Each item's heaviest three tags as `tag1` to `tag3`, then all as `tags`."""
    order = np.argsort(-weights, kind="stable")
    every = Attribute.of("tags", items[order], tags.iloc[order])
    rank = np.arange(len(every.items)) - np.searchsorted(every.items, every.items)
    texts = every.texts()
    top = (
        Attribute.of(f"tag{n + 1}", every.items[rank == n], texts[rank == n])
        for n in range(3)
    )
    return (*top, every)
