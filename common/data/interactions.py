"""Rows of (user, item, rating), by index."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import scipy.sparse as sp

from common.arrays import Flags, Floats, Ints

type Task = Literal["rating", "topn"]
TASKS: tuple[Task, ...] = ("rating", "topn")


def last_rows(keys: Ints, ratings: Floats) -> Ints:
    """For each key in ascending order, its last row that has a rating."""
    order = np.argsort(2 * keys + ~np.isnan(ratings), kind="stable")
    return order[np.diff(keys[order], append=-1) != 0]


@dataclass(frozen=True)
class Interactions:
    """Distinct pairs, sorted by user and then item. A missing rating is NaN."""

    users: Ints
    items: Ints
    ratings: Floats
    shape: tuple[int, int]

    @classmethod
    def of(
        cls, users: Ints, items: Ints, ratings: Floats, shape: tuple[int, int]
    ) -> Self:
        """Sort rows. Of a repeated pair, keep the last row that has a rating."""
        last = last_rows(users.astype(np.int64) * shape[1] + items, ratings)
        return cls(
            users[last].astype(np.int32),
            items[last].astype(np.int32),
            ratings[last].astype(np.float32),
            shape,
        )

    def __len__(self) -> int:
        return len(self.users)

    def __getitem__(self, keep: Flags | slice) -> Self:
        return replace(
            self,
            users=self.users[keep],
            items=self.items[keep],
            ratings=self.ratings[keep],
        )

    def __add__(self, later: Self) -> Self:
        return self.of(
            np.concatenate([self.users, later.users]),
            np.concatenate([self.items, later.items]),
            np.concatenate([self.ratings, later.ratings]),
            later.shape,
        )

    def keys(self) -> Ints:
        """One ascending number per pair."""
        return self.users.astype(np.int64) * self.shape[1] + self.items

    def suit(self, task: Task) -> Flags:
        """The rating task needs a rating. A value of 0 or less is never a positive."""
        return ~np.isnan(self.ratings) if task == "rating" else ~(self.ratings <= 0)

    def usable(self, task: Task) -> Self:
        return self if (suited := self.suit(task)).all() else self[suited]

    def user_counts(self) -> Ints:
        return np.bincount(self.users, minlength=self.shape[0])

    def item_counts(self) -> Ints:
        return np.bincount(self.items, minlength=self.shape[1])

    def matrix(self, values: Floats | Ints | None = None) -> sp.csr_array:
        """Users × items, holding `values` or ones. Zeros stay as entries."""
        data = np.ones(len(self)) if values is None else values
        starts = np.concatenate([[0], np.cumsum(self.user_counts())]).astype(np.int32)
        return sp.csr_array((data.astype(np.float32), self.items, starts), self.shape)

    def transposed(self) -> Self:
        """The same rows with users and items exchanged."""
        return self.of(self.items, self.users, self.ratings, self.shape[::-1])
