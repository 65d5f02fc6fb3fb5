"""Scores for pairs whose user or item (index -1) the model has never met."""

import numpy as np

from common.arrays import Floats, Ints, blocks
from common.data import TrainingData
from common.evaluation.ranking import require_finite
from common.evaluation.scorer import Scorer

DAMPING = 5


def stranger_scores(data: TrainingData) -> Floats:
    """Per item: its damped mean rating, or the share of users who have it."""
    rows = data.rows
    if data.task == "topn":
        return rows.item_counts() / data.shape[0]
    return _damped_means(rows.items, rows.ratings, data.shape[1])


def predict_or_fall_back(
    data: TrainingData, scorer: Scorer, users: Ints, items: Ints
) -> Floats:
    scores, known = np.empty(len(users)), (users >= 0) & (items >= 0)
    scores[known] = require_finite(scorer.predict(users[known], items[known]))
    if not known.all():
        scores[~known] = fallback(data, scorer, users[~known], items[~known])
    return scores


def fallback(data: TrainingData, scorer: Scorer, users: Ints, items: Ints) -> Floats:
    rows = data.rows
    neither = rows.ratings.mean(dtype=np.float64) if data.task == "rating" else 0.0
    scores = np.where(items >= 0, stranger_scores(data)[items], neither)
    known = users >= 0
    if data.task == "rating":
        by_user = _damped_means(rows.users, rows.ratings, data.shape[0])
    else:
        # An unknown item must never outrank one that the model has scored.
        by_user = np.zeros(data.shape[0])
        for block in blocks(np.unique(users[known]), data.shape[1]):
            by_user[block] = scorer.linked(scorer.grid(block).min(axis=1))
    return np.where(known, by_user[users], scores)


def _damped_means(index: Ints, ratings: Floats, size: int) -> Floats:
    totals = np.bincount(index, ratings, size) + DAMPING * ratings.mean(
        dtype=np.float64
    )
    return totals / (np.bincount(index, minlength=size) + DAMPING)
