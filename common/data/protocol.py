"""Which rows an experiment uses, and how it splits them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, get_args

import numpy as np
import pandas as pd

from common.arrays import Flags
from common.data.attributes import Attribute
from common.data.dataset import Dataset, Splitting
from common.data.interactions import Interactions, Task
from common.data.own import read_dataset
from common.data.training_data import appended
from common.errors import InputError, require_names
from common.files import Columns, Source

LEAST_KNOWN = 0.1
"""The share of test rows whose IDs must be known, or else the file is another's."""


@dataclass(frozen=True, eq=False)
class Protocol:
    """At its defaults, the papers' own."""

    split: Splitting = "random"
    test: Source | None = None
    k_core: int = 0
    min_rating: float | None = None

    def __post_init__(self) -> None:
        require_names("split", [self.split], get_args(Splitting.__value__))
        if self.test is not None and self.split != "random":
            raise InputError("--test gives the test rows, so it takes no --split.")

    def of_task(self, task: Task) -> Self:
        """Only rankings have positives."""
        return self if task == "topn" else replace(self, min_rating=None)

    def label(self, dataset: Dataset) -> str:
        """For a dataset that it was applied to. The papers' has none."""
        parts: list[str] = [] if self.split == "random" else [self.split]
        if self.split == "leave-one-out":
            parts[0] += " by time" if dataset.times else " at random"
        if self.test is not None:
            named = not isinstance(self.test, pd.DataFrame)
            parts.append(f"tested on {Path(self.test).name if named else 'a frame'}")
        if self.min_rating is not None:
            parts.append(f"ratings from {self.min_rating:g}")
        return ", ".join([*parts, f"{self.k_core}-core"] if self.k_core else parts)

    def apply(self, dataset: Dataset, task: Task, columns: Columns) -> Dataset:
        if self.split != "random" and dataset.fixed_test is not None:
            raise InputError(f"{dataset.name} has its own test rows. Drop --split.")
        if self.split == "temporal" and not dataset.times:
            raise InputError(
                f"{dataset.name} has no times, which a temporal split needs. Name "
                "their column with --time-column, or choose another --split."
            )
        if self.test is not None:
            dataset = _tested_on(dataset, read_dataset(self.test, columns), task)
        if (least := self.min_rating) is not None:
            if not dataset.rows.usable("rating"):
                raise InputError(f"{dataset.name} has no ratings for --min-rating.")
            test = dataset.fixed_test
            dataset = replace(
                dataset.keeping(dataset.rows.ratings >= np.float32(least)),
                fixed_test=test and test[test.ratings >= np.float32(least)],
            )
        if self.k_core:
            dataset = _core(dataset.keeping(dataset.rows.suit(task)), self.k_core)
        if not dataset.rows:
            raise InputError(
                f"No row of {dataset.name} is left: {self.label(dataset)}."
            )
        return (
            dataset
            if self.split == "random"
            else replace(dataset, splitting=self.split)
        )


def require_known_rows(known: Flags, test: str, other: str) -> None:
    if known.mean() < LEAST_KNOWN:
        raise InputError(
            f"Only {known.sum():,} of the {len(known):,} rows of {test} have a user "
            f"and an item of {other}. Check the file, its IDs and its columns' order."
        )


def _tested_on(dataset: Dataset, given: Dataset, task: Task) -> Dataset:
    """Its pairs leave the other rows, and its new IDs join the catalogue."""
    given.require_rows(task)
    users = appended(dataset.user_ids, given.user_ids)
    items = appended(dataset.item_ids, given.item_ids)
    test, (user_count, item_count) = given.rows_for(users, items), dataset.rows.shape
    known = (test.users < user_count) & (test.items < item_count)
    require_known_rows(known, given.name, dataset.name)
    rows = replace(dataset.rows, shape=test.shape)
    shared = np.isin(rows.keys(), test.keys())
    note = f"The test rows are {given.summary([task])}"
    note += f" {shared.sum():,} of them are left out of training." * bool(shared.any())
    return replace(
        dataset,
        user_ids=users,
        item_ids=items,
        rows=rows,
        fixed_test=test,
        reading=f"{dataset.reading} {note}".strip(),
    ).keeping(~shared)


def _core(dataset: Dataset, k: int) -> Dataset:
    """The most users and items that each have `k` rows among themselves."""
    while True:
        rows = dataset.rows
        users, items = rows.user_counts() >= k, rows.item_counts() >= k
        if (kept := users[rows.users] & items[rows.items]).all():
            return _restricted(dataset, users, items)
        dataset = dataset.keeping(kept)


def _restricted(dataset: Dataset, users: Flags, items: Flags) -> Dataset:
    user, item = (np.where(x, np.cumsum(x) - 1, -1) for x in (users, items))

    def renumbered(rows: Interactions) -> Interactions:
        rows = rows[users[rows.users] & items[rows.items]]
        shape = int(users.sum()), int(items.sum())
        return Interactions.of(user[rows.users], item[rows.items], rows.ratings, shape)

    if (tagging := dataset.tagging) is not None:
        tagging = tagging[users[tagging["user"]] & items[tagging["item"]]]
        tagging = tagging.assign(user=user[tagging["user"]], item=item[tagging["item"]])
    attributes = (
        Attribute.of(a.name, item[a.items], a.texts()) for a in dataset.attributes
    )
    return replace(
        dataset,
        user_ids=dataset.user_ids[users],
        item_ids=dataset.item_ids[items],
        rows=renumbered(dataset.rows),
        fixed_test=dataset.fixed_test and renumbered(dataset.fixed_test),
        attributes=tuple(attributes),
        friends=user[dataset.friends[users[dataset.friends].all(1)]].astype(np.int32),
        tagging=tagging,
    )
