"""Measuring a scorer on held-out rows."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from common.arrays import Floats, Ints, blocks, span
from common.data import Interactions, Negatives, TrainingData
from common.evaluation import metrics
from common.evaluation.ranking import (
    Ranking,
    best_cells,
    best_entries,
    join,
    require_finite,
)
from common.evaluation.scorer import Scorer

MEASURES_VERSION = 1
"""Raise it when the same scores would give other figures. Runs are keyed by it."""
VALIDATION_CUTOFF = 20
VALIDATION_USERS = 5000
USER_GROUPS = 20

type Measures = dict[str, dict[str, float]]
"""Protocol → metric → value. The rating task's one protocol is `full`."""


def rank(
    scores: Scorer, users: Ints, seen: sp.csr_array, count: int, seed: int
) -> Ranking:
    """Each user's best unseen items."""
    return join(
        [
            best_cells(require_finite(scores.grid(block)), block, count, seed, seen)
            for block in blocks(users, seen.shape[1])
        ]
    )


def validation_score(scores: Scorer, data: TrainingData) -> float:
    """What models are selected on; lower is better. RMSE, or minus NDCG@20."""
    rows = data.validation
    if data.task == "rating":
        predictions = require_finite(scores.predict(rows.users, rows.items))
        return metrics.rating_metrics(rows.ratings, predictions)["RMSE"]
    users = np.unique(rows.users)
    users = users[:: -(-len(users) // VALIDATION_USERS)]
    ranking = rank(scores, users, data.train.matrix(), VALIDATION_CUTOFF, seed=0)
    rows = rows[np.isin(rows.users, users)]
    found = metrics.ranking_metrics(ranking, rows, (VALIDATION_CUTOFF,))
    return -found[f"NDCG@{VALIDATION_CUTOFF}"]


def measure(
    scores: Scorer, data: TrainingData, test: Interactions, seed: int
) -> Measures:
    return measure_with_groups(scores, data, test, seed)[0]


def measure_with_groups(
    scores: Scorer, data: TrainingData, test: Interactions, seed: int
) -> tuple[Measures, Iterator[dict[str, float]]]:
    """Also, on demand, the `full` figures of groups of users, for paired tests."""
    groups = _user_groups(test)
    if data.task == "rating":
        predictions = require_finite(scores.predict(test.users, test.items))
        return _measure_ratings(predictions, data, test), (
            metrics.rating_metrics(test.ratings[rows], predictions[rows])
            for rows in groups
        )
    full, sampled = _rank_both_ways(scores, data, test, seed)
    hit = metrics.hits(full, test)
    measures = {
        "full": metrics.ranking_metrics(full, test, hit=hit)
        | metrics.popularity_metrics(full, test, data.train.item_counts()),
        "sampled": metrics.ranking_metrics(sampled, test),
    }
    return measures, (
        metrics.ranking_metrics(full, test[rows], hit=hit) for rows in groups
    )


def _user_groups(test: Interactions) -> Iterator[np.ndarray]:
    """Masks of the rows, for disjoint groups of users."""
    group_of = test.users % USER_GROUPS
    for group in np.unique(group_of):
        yield group_of == group


def _measure_ratings(
    predictions: Floats, data: TrainingData, test: Interactions
) -> Measures:
    found = metrics.rating_metrics(test.ratings, predictions)
    for name, bucket in metrics.popularity_buckets(data.train.item_counts()).items():
        if (rows := bucket[test.items]).any():
            errors = metrics.rating_metrics(test.ratings[rows], predictions[rows])
            found[f"RMSE {name}"] = errors["RMSE"]
    return {"full": found}


def _rank_both_ways(
    scores: Scorer, data: TrainingData, test: Interactions, seed: int
) -> tuple[Ranking, Ranking]:
    """Both protocols from one pass over the scores."""
    count = max(metrics.CUTOFFS)
    candidates, excluded = sampled_candidates(data.seen, test, seed), data.seen_matrix
    full, sampled = [], []
    for block in blocks(np.unique(test.users), test.shape[1]):
        grid = require_finite(scores.grid(block))
        part = span(candidates.users, block)
        users, items = candidates.users[part], candidates.items[part]
        values = grid[np.searchsorted(block, users), items]
        sampled.append(best_entries(users, items, values, count, seed))
        full.append(best_cells(grid, block, count, seed, excluded))
    return join(full), join(sampled)


def sampled_candidates(
    seen: Interactions, test: Interactions, seed: int
) -> Interactions:
    """Each user's test items, and as many others that the user has no row for."""
    rng = np.random.default_rng([seed, 2])
    users, items = Negatives(seen + test).draw_distinct(test.user_counts(), rng)
    return test + Interactions.of(users, items, np.zeros(len(users)), test.shape)
