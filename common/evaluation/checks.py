"""Checking a model while it trains: how well it validates, and whether it learnt.

Collapse is judged on the scores of training rows only, so it suits every loss.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import rankdata

from common.arrays import Floats
from common.data import Negatives, TrainingData
from common.evaluation.protocols import validation_score
from common.evaluation.scorer import Scorer

USERS, ITEMS, ROWS = 16, 64, 1000
"""The sizes of the samples."""
DEAD = 1e-5
"""Activations, and differences between scores, below this count as none."""
ONE_DIRECTION = 0.995
"""The mean cosine above which vectors, or the ranks in lists, count as equal."""
RATING_SPREAD = 0.02
"""The share of the ratings' deviation by which users' predictions must differ."""
LEAST_GAIN = 0.01
"""Of the constant predictor's squared error."""
LEAST_AUC = 0.55


@dataclass(frozen=True)
class Check:
    """Of a model's present weights."""

    scorer: Scorer
    data: TrainingData

    def score(self) -> float:
        return validation_score(self.scorer, self.data)

    def dead_units(self) -> str:
        """The cause, if the model no longer reads its inputs. No training mends it."""
        if self._nothing_to_learn():
            return ""
        dead = [side for side, x in self._embeddings().items() if abs(x).max() < DEAD]
        if dead and self._users_alike():
            return f"dead units: every {' and '.join(dead)} embedding is zero"
        constant = np.ptp(self._grid) < DEAD
        return "dead units: every pair gets one score" if constant else ""

    def no_progress(self, loss_fell: bool) -> str:
        """The cause, if the model is no better than one that ignores its users."""
        if self._nothing_to_learn():
            return ""
        alike, users = self._users_alike(), self._embeddings().get("user")
        if alike and users is not None and _one_direction(users):
            return "equal embeddings: all users have the same one"
        if loss_fell:
            return ""
        if not self._beats_a_constant():
            return "the loss never left the constant predictor's"
        return "all users get the same predictions" if alike else ""

    def _nothing_to_learn(self) -> bool:
        """With one user, one item or one rating value, a constant is right."""
        rows = self.data.train
        if np.ptp(rows.users) == 0 or np.ptp(rows.items) == 0:
            return True
        return self.data.task == "rating" and np.ptp(rows.ratings) == 0

    @cached_property
    def _grid(self) -> Floats:
        rng, rows = np.random.default_rng(0), self.data.train
        users = rng.permutation(np.flatnonzero(rows.user_counts()))[:USERS]
        items = rng.permutation(np.flatnonzero(rows.item_counts()))[:ITEMS]
        raw = self.scorer.raw(users.repeat(len(items)), np.tile(items, len(users)))
        return raw.reshape(len(users), -1).astype(np.float64)

    def _embeddings(self) -> dict[str, Floats]:
        """Those of the users and items that have training rows."""
        if self.scorer.vectors is None:
            return {}
        (users, items), rows = self.scorer.vectors, self.data.train
        return {
            "user": users[rows.user_counts() > 0],
            "item": items[rows.item_counts() > 0],
        }

    def _users_alike(self) -> bool:
        spread = self._grid.std(axis=0).mean() * self.scorer.scale
        if self.data.task == "rating":
            return bool(spread < RATING_SPREAD * self.data.train.ratings.std())
        ranks = rankdata(self._grid, axis=1)
        return bool(spread < DEAD) or _one_direction(ranks - ranks.mean())

    def _beats_a_constant(self) -> bool:
        rng, rows, scorer = np.random.default_rng(0), self.data.train, self.scorer
        if self.data.task == "rating":
            rows = rows[rng.permutation(len(rows)) < ROWS]
            errors = scorer.predict(rows.users, rows.items) - rows.ratings
            return bool(np.mean(errors**2) < (1 - LEAST_GAIN) * rows.ratings.var())
        sampler = Negatives(rows)
        drawn = rng.choice(np.flatnonzero(sampler.available[rows.users]), ROWS)
        users, items = rows.users[drawn], rows.items[drawn]
        gaps = scorer.raw(users, items) - scorer.raw(users, sampler.draw(users, rng))
        return bool(np.mean(np.sign(gaps) + 1) / 2 > LEAST_AUC)


def _one_direction(vectors: Floats) -> bool:
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    mean = np.mean(vectors / np.maximum(lengths, 1e-300), axis=0)
    return bool(np.linalg.norm(mean) > ONE_DIRECTION)
