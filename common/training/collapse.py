"""Finding out whether a trained model learnt nothing, and why.

It looks at the scores of training rows only, so it suits every loss.
"""

import numpy as np
from scipy.stats import rankdata

from common.arrays import Floats
from common.data.dataset import TrainingData
from common.data.sampling import Negatives
from common.models.scorers import EmbeddingScorer, Scorer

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


def dead_units(scorer: Scorer, data: TrainingData) -> str:
    """The cause, if the model no longer reads its inputs. No training mends that."""
    if _nothing_to_learn(data):
        return ""
    tables, grid = _embeddings(scorer, data), _sampled_grid(scorer, data)
    dead = [side for side, table in tables.items() if abs(table).max() < DEAD]
    if dead and _users_alike(grid, scorer, data):
        return f"dead units: every {' and '.join(dead)} embedding is zero"
    return "dead units: every pair gets one score" if np.ptp(grid) < DEAD else ""


def no_progress(scorer: Scorer, data: TrainingData, loss_fell: bool) -> str:
    """The cause, if the model is no better than one that ignores its users."""
    if _nothing_to_learn(data):
        return ""
    alike = _users_alike(_sampled_grid(scorer, data), scorer, data)
    users = _embeddings(scorer, data).get("user")
    if alike and users is not None and _one_direction(users):
        return "equal embeddings: all users have the same one"
    if loss_fell:
        return ""
    if not _beats_a_constant(scorer, data):
        return "the loss never left the constant predictor's"
    return "all users get the same predictions" if alike else ""


def _nothing_to_learn(data: TrainingData) -> bool:
    """With one user, one item or one rating value, a constant is right."""
    rows = data.train
    if np.ptp(rows.users) == 0 or np.ptp(rows.items) == 0:
        return True
    return data.task == "rating" and np.ptp(rows.ratings) == 0


def _sampled_grid(scorer: Scorer, data: TrainingData) -> Floats:
    rng, rows = np.random.default_rng(0), data.train
    users = rng.permutation(np.flatnonzero(rows.user_counts()))[:USERS]
    items = rng.permutation(np.flatnonzero(rows.item_counts()))[:ITEMS]
    raw = scorer.raw(users.repeat(len(items)), np.tile(items, len(users)))
    return raw.reshape(len(users), -1).astype(np.float64)


def _embeddings(scorer: Scorer, data: TrainingData) -> dict[str, Floats]:
    """Those of the users and items that have training rows."""
    if not isinstance(scorer, EmbeddingScorer) or "e_u" not in scorer.users:
        return {}
    return {
        "user": scorer.users["e_u"][data.train.user_counts() > 0],
        "item": scorer.items["e_i"][data.train.item_counts() > 0],
    }


def _users_alike(grid: Floats, scorer: Scorer, data: TrainingData) -> bool:
    spread = grid.std(axis=0).mean() * scorer.link.scale
    if data.task == "rating":
        return bool(spread < RATING_SPREAD * data.train.ratings.std())
    ranks = rankdata(grid, axis=1)
    return bool(spread < DEAD) or _one_direction(ranks - ranks.mean())


def _one_direction(vectors: Floats) -> bool:
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    mean = np.mean(vectors / np.maximum(lengths, 1e-300), axis=0)
    return bool(np.linalg.norm(mean) > ONE_DIRECTION)


def _beats_a_constant(scorer: Scorer, data: TrainingData) -> bool:
    rng, rows = np.random.default_rng(0), data.train
    if data.task == "rating":
        rows = rows[rng.permutation(len(rows)) < ROWS]
        errors = scorer.predict(rows.users, rows.items) - rows.ratings
        return bool(np.mean(errors**2) < (1 - LEAST_GAIN) * rows.ratings.var())
    sampler = Negatives(rows)
    drawn = rng.choice(np.flatnonzero(sampler.available[rows.users]), ROWS)
    users, items = rows.users[drawn], rows.items[drawn]
    gaps = scorer.raw(users, items) - scorer.raw(users, sampler.draw(users, rng))
    return bool(np.mean(np.sign(gaps) + 1) / 2 > LEAST_AUC)
