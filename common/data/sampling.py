"""Drawing items that a user has no row for."""

import numpy as np

from common.arrays import Ints
from common.data.interactions import Interactions


class Negatives:
    """Uniform draws from each user's missing items, without rejection loops."""

    def __init__(self, rows: Interactions) -> None:
        counts = rows.user_counts()
        self.available = rows.shape[1] - counts
        self._item_count = rows.shape[1]
        self._starts = np.cumsum(counts) - counts
        # A row's key, less its rank, counts the user's missing items before it.
        self._gaps = rows.keys() - (np.arange(len(rows)) - self._starts[rows.users])

    def draw(self, users: Ints, rng: np.random.Generator) -> Ints:
        """One item per entry of `users`, who must each have one `available`."""
        return self._nth(users, rng.integers(self.available[users]))

    def draw_distinct(
        self, counts: Ints, rng: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """Users and items: `counts[u]` different items for u, or all there are."""
        counts = np.minimum(counts, self.available)
        ranks = [
            rng.choice(self.available[user], counts[user], replace=False)
            for user in np.flatnonzero(counts)
        ]
        users = np.repeat(np.arange(len(counts)), counts)
        return users, self._nth(users, np.concatenate([users[:0], *ranks]))

    def _nth(self, users: Ints, ranks: Ints) -> Ints:
        keys = users.astype(np.int64) * self._item_count + ranks
        skipped = np.searchsorted(self._gaps, keys, "right") - self._starts[users]
        return (ranks + skipped).astype(np.int32)
