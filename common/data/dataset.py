"""A whole dataset, and the part of it that a model may see."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from common.arrays import Flags, Ints
from common.data.attributes import Attribute, descriptive, ranked_tags
from common.data.interactions import Interactions, Task, last_rows
from common.data.times import Times
from common.data.training_data import no_friends
from common.errors import InputError, require_names

type Values = Literal["ratings", "counts", "labels", "constant"]
type Splitting = Literal["random", "temporal", "leave-one-out"]


@dataclass(frozen=True)
class Dataset:
    """Everything known about a dataset. IDs are text, and index the rest."""

    name: str
    user_ids: pd.Index
    item_ids: pd.Index
    rows: Interactions
    attributes: tuple[Attribute, ...] = ()
    friends: Ints = field(default_factory=no_friends)
    """Pairs of user indices."""
    tagging: pd.DataFrame | None = None
    """Users' own (user, item, tag) rows, which become attributes after the split."""
    fixed_test: Interactions | None = None
    """The publisher's test rows. They are not among `rows`."""
    times: Times | None = None
    """Of `rows`."""
    splitting: Splitting = "random"
    values: Values = "ratings"
    """What the rows' `ratings` really are."""
    reading: str = ""
    """How a user's files were understood."""

    @classmethod
    def of(
        cls,
        name: str,
        rows: pd.DataFrame,
        items: pd.Series | None = None,
        times: Times | None = None,
    ) -> Self:
        """From user, item, rating and perhaps time. `items` widens the catalogue."""
        times = Times(name, rows[["time"]]) if "time" in rows else times
        users, user_ids = pd.factorize(rows["user"], sort=True)
        codes, item_ids = pd.factorize(pd.concat([rows["item"], items]), sort=True)
        codes, ratings = codes[: len(rows)], rows["rating"].to_numpy(float)
        kept = last_rows(users * len(item_ids) + codes, ratings)
        shape = (len(user_ids), len(item_ids))
        interactions = Interactions.of(users[kept], codes[kept], ratings[kept], shape)
        return cls(name, user_ids, item_ids, interactions, times=times and times[kept])

    def keeping(self, rows: Flags) -> Self:
        times = self.times and self.times[rows]
        return replace(self, rows=self.rows[rows], times=times)

    def with_test(self, pairs: pd.DataFrame) -> Self:
        """Set the rows of these pairs aside as the fixed test part."""
        users = self.user_ids.get_indexer(pairs["user"]).astype(np.int64)
        keys = users * len(self.item_ids) + self.item_ids.get_indexer(pairs["item"])
        held = np.isin(self.rows.keys(), keys)
        return replace(self.keeping(~held), fixed_test=self.rows[held])

    def all_rows(self) -> Interactions:
        return self.rows if self.fixed_test is None else self.rows + self.fixed_test

    def rows_for(self, user_ids: pd.Index, item_ids: pd.Index) -> Interactions:
        """All rows, indexed by other lists of IDs, which must hold theirs."""
        rows = self.all_rows()
        return Interactions.of(
            user_ids.get_indexer(self.user_ids)[rows.users],
            item_ids.get_indexer(self.item_ids)[rows.items],
            rows.ratings,
            (len(user_ids), len(item_ids)),
        )

    def require_rows(self, task: Task) -> Interactions:
        if rows := self.rows.usable(task):
            return rows
        raise InputError(
            f"{self.name} has no ratings, which the rating task needs. Name their "
            "column with --rating-column, or use a model for --task topn."
            if task == "rating"
            else f"{self.name} has no positives: all its values are 0 or less."
        )

    def why_not(self, task: Task, asked: bool) -> str:
        """What speaks against learning this task, even if it was `asked` for."""
        try:
            rows = self.require_rows(task)
        except InputError as error:
            return str(error)
        if task == "rating" and self.values == "constant":
            return (
                f"Every rating in {self.name} is {rows.ratings[0]:g}, so there is none "
                "to predict. Use a model for --task topn."
            )
        if task == "rating" and self.values != "ratings" and not asked:
            return (
                f"{self.name} holds {self.values}, which are no ratings. Use a model "
                "for --task topn, or pass --task rating to predict them all the same."
            )
        return ""

    def choose_task(self, tasks: Sequence[Task], wanted: str | None) -> Task:
        """`wanted`, or else the first of `tasks` that suits the data."""
        require_names("task", [wanted] if wanted else [], tasks)
        for task in (task for task in tasks if wanted in (None, task)):
            if not (obstacle := self.why_not(task, asked=wanted is not None)):
                return task
        raise InputError(obstacle)

    def summary(self, tasks: Sequence[str]) -> str:
        rows = self.all_rows()
        users, items = (
            np.count_nonzero(n) for n in (rows.user_counts(), rows.item_counts())
        )
        parts = [f"{users:,} users, {items:,} items, {len(rows):,} rows"]
        if rated := rows.usable("rating"):
            low, high = rated.ratings.min(), rated.ratings.max()
            kind = "values" if self.values == "constant" else self.values
            parts.append(f"{len(rated):,} {kind} from {low:g} to {high:g}")
        if "topn" in tasks and (negatives := np.count_nonzero(~rows.suit("topn"))):
            parts.append(f"{negatives:,} rows of 0 or less are no positives")
        parts.append(f"task {' and '.join(tasks)}")
        return f"{self.name}: {'; '.join(parts)}. {self.reading}".strip()

    @property
    def has_attributes(self) -> bool:
        """Whether any relates items to each other."""
        return self.tagging is not None or bool(descriptive(self.attributes))

    def attributes_without(self, held_out: Interactions) -> tuple[Attribute, ...]:
        """The attributes, less whatever users said about held-out pairs."""
        if self.tagging is None:
            return self.attributes
        keys = self.tagging["user"] * len(self.item_ids) + self.tagging["item"]
        kept = self.tagging[~np.isin(keys, held_out.keys())]
        counts = kept.groupby(["item", "tag"]).size().reset_index(name="count")
        tags = ranked_tags(
            counts["item"].to_numpy(), counts["tag"], counts["count"].to_numpy()
        )
        return (*tags, *self.attributes)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of everything that can change a result."""
        digest = hashlib.sha256()
        arrays = [self.friends]
        texts = [self.user_ids, self.item_ids]
        for part in (self.rows, self.fixed_test):
            if part is not None:
                arrays += [part.users, part.items, part.ratings.view(np.int32)]
        for attribute in self.attributes:
            arrays += [attribute.items, attribute.codes]
            texts.append((attribute.name, *attribute.values))
        if self.tagging is not None:
            arrays.append(self.tagging[["user", "item"]].to_numpy())
            texts.append(self.tagging["tag"])
        if self.splitting != "random":
            texts.append((self.splitting,))
            arrays += [self.times.ranks] if self.times else []
        for array in arrays:
            digest.update(array.astype("<i4").tobytes() + b"\n")
        for text in texts:
            digest.update("\0".join(text).encode() + b"\n")
        return digest.hexdigest()[:16]
