"""All that evaluation needs of a model."""

from abc import ABC, abstractmethod

import numpy as np

from common.arrays import Floats, Ints

PAIRS_AT_ONCE = 32_768


class Scorer(ABC):
    """Scores pairs by index. Only `pairs` must be written; the rest may be sped up."""

    scale: float = 1.0
    """Of a rating, per unit of raw score."""
    vectors: tuple[Floats, Floats] | None = None
    """The embeddings of all users and all items, if there are any."""

    def __init__(self, item_count: int) -> None:
        self.item_count = item_count

    @abstractmethod
    def pairs(self, users: Ints, items: Ints) -> Floats:
        """Raw scores of a bounded number of pairs. Items are ranked by these."""

    def linked(self, raw: Floats) -> Floats:
        """Predictions from raw scores. It never reverses an order."""
        return raw

    def raw(self, users: Ints, items: Ints) -> Floats:
        raw = np.empty(len(users), np.float32)
        for start in range(0, len(users), PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            raw[part] = self.pairs(users[part], items[part])
        return raw

    def predict(self, users: Ints, items: Ints) -> Floats:
        return self.linked(self.raw(users, items))

    def grid(self, users: Ints) -> Floats:
        """Raw scores, users × items, which the caller may overwrite."""
        items = np.tile(np.arange(self.item_count, dtype=np.int32), len(users))
        raw = self.raw(np.repeat(users, self.item_count), items)
        return raw.reshape(len(users), self.item_count)
