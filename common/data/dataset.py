"""A whole dataset, and the part of it that a model may see."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Ints
from common.data.attributes import Attribute, descriptive, ranked_tags
from common.data.interactions import Interactions, Task
from common.errors import InputError


def _no_friends() -> Ints:
    return np.zeros((0, 2), np.int32)


@dataclass(frozen=True)
class Dataset:
    """Everything known about a dataset. IDs are text, and index the rest."""

    name: str
    user_ids: pd.Index
    item_ids: pd.Index
    rows: Interactions
    attributes: tuple[Attribute, ...] = ()
    friends: Ints = field(default_factory=_no_friends)
    """Pairs of user indices."""
    tagging: pd.DataFrame | None = None
    """Users' own (user, item, tag) rows, which become attributes after the split."""
    fixed_test: Interactions | None = None
    """The publisher's test rows. They are not among `rows`."""

    @classmethod
    def of(cls, name: str, rows: pd.DataFrame, items: pd.Series | None = None) -> Self:
        """From columns user, item and rating. `items` widens the catalogue."""
        users, user_ids = pd.factorize(rows["user"], sort=True)
        listed = pd.concat([rows["item"], items])
        item_codes, item_ids = pd.factorize(listed, sort=True)
        interactions = Interactions.of(
            users,
            item_codes[: len(rows)],
            rows["rating"].to_numpy(float),
            (len(user_ids), len(item_ids)),
        )
        return cls(name, user_ids, item_ids, interactions)

    def with_test(self, pairs: pd.DataFrame) -> Self:
        """Set the rows of these pairs aside as the fixed test part."""
        users = self.user_ids.get_indexer(pairs["user"]).astype(np.int64)
        keys = users * len(self.item_ids) + self.item_ids.get_indexer(pairs["item"])
        held = np.isin(self.rows.keys(), keys)
        return replace(self, rows=self.rows[~held], fixed_test=self.rows[held])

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
        if not (rows := self.rows.usable(task)):
            raise InputError(
                f"{self.name} has no ratings, which the rating task needs. Name their "
                "column with --rating-column, or use a model for --task topn."
            )
        return rows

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
        for array in arrays:
            digest.update(array.astype("<i4").tobytes() + b"\n")
        for text in texts:
            digest.update("\0".join(text).encode() + b"\n")
        return digest.hexdigest()[:16]


@dataclass(frozen=True)
class TrainingData:
    """What a model may see. It has no test rows, so none can leak."""

    task: Task
    user_ids: pd.Index
    item_ids: pd.Index
    train: Interactions
    validation: Interactions
    attributes: tuple[Attribute, ...] = ()
    friends: Ints = field(default_factory=_no_friends)
    unrated: Interactions | None = None
    """Pairs that the rating task cannot use, but must not recommend either."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.train.shape

    @cached_property
    def rows(self) -> Interactions:
        """The training and validation rows together."""
        return self.train + self.validation

    @cached_property
    def seen(self) -> Interactions:
        """Every pair that is left out of recommendations."""
        return self.rows + self.unrated if self.unrated else self.rows

    @cached_property
    def seen_matrix(self) -> sp.csr_array:
        return self.seen.matrix()

    def widened(self, user_ids: pd.Index, item_ids: pd.Index) -> Self:
        """With any new IDs among these appended, so that no index changes."""
        users = self.user_ids.append(user_ids.difference(self.user_ids))
        items = self.item_ids.append(item_ids.difference(self.item_ids))
        shape = (len(users), len(items))
        return replace(
            self,
            user_ids=users,
            item_ids=items,
            train=replace(self.train, shape=shape),
            validation=replace(self.validation, shape=shape),
            unrated=replace(self.unrated, shape=shape) if self.unrated else None,
        )

    def described_by(self, attributes: Sequence[Attribute]) -> Self:
        """With the attributes of appended items. Names that are new are ignored."""
        later = {attribute.name: attribute for attribute in attributes}
        joined = (
            a.joined(later[a.name]) if a.name in later else a for a in self.attributes
        )
        return replace(self, attributes=tuple(joined))

    def friend_matrix(self) -> sp.csr_array:
        cells = (np.ones(len(self.friends), np.float32), tuple(self.friends.T))
        return sp.csr_array(cells, (self.shape[0],) * 2)

    def merged(self) -> Self:
        """The same data with the validation rows given to training."""
        return replace(self, train=self.rows, validation=self.rows[:0])
