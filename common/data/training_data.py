"""The part of a dataset that a model may see."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Floats, Ints
from common.data.attributes import Attribute
from common.data.interactions import Interactions, Task


def no_friends() -> Ints:
    return np.zeros((0, 2), np.int32)


def appended(ids: pd.Index, more: pd.Index) -> pd.Index:
    """With any new IDs at the end, so that no index changes."""
    return ids.append(more.difference(ids))


@dataclass(frozen=True)
class TrainingData:
    """What a model may see. It has no test rows, so none can leak."""

    task: Task
    user_ids: pd.Index
    item_ids: pd.Index
    train: Interactions
    validation: Interactions
    attributes: tuple[Attribute, ...] = ()
    friends: Ints = field(default_factory=no_friends)
    unrated: Interactions | None = None
    """Pairs that the task cannot use, but must not recommend either."""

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

    def frame(self, rows: Interactions) -> pd.DataFrame:
        """These rows with raw IDs, and with ratings if the data has any."""
        ids = {"user": self.user_ids[rows.users], "item": self.item_ids[rows.items]}
        if np.isnan(self.train.ratings).all():
            return pd.DataFrame(ids)
        # By their shortest text, so that 0.1 does not come back as 0.10000000149.
        levels, level = np.unique(rows.ratings, return_inverse=True)
        return pd.DataFrame(ids).assign(rating=levels.astype(str).astype(float)[level])

    def on_the_scale(self, scores: Floats) -> Floats:
        """Predicted ratings are clipped to the range of the training ratings."""
        ratings, scores = self.train.ratings, scores.astype(np.float64)
        rated = self.task == "rating"
        return scores.clip(ratings.min(), ratings.max()) if rated else scores

    def widened(self, user_ids: pd.Index, item_ids: pd.Index) -> Self:
        """With any new IDs among these appended, so that no index changes."""
        users = appended(self.user_ids, user_ids)
        items = appended(self.item_ids, item_ids)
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
