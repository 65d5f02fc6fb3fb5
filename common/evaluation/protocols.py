"""Measuring a scorer on held-out rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from common.arrays import Flags, Floats, Ints, blocks, span
from common.data import Interactions, Negatives, TrainingData
from common.errors import InputError
from common.evaluation import metrics
from common.evaluation.ranking import (
    Ranking,
    best_cells,
    best_entries,
    join,
    require_finite,
)
from common.evaluation.scorer import Scorer
from common.memory import require_memory

MEASURES_VERSION = 1
"""Raise it when the same scores would give other figures. Runs are keyed by it."""
VALIDATION_CUTOFF = 20
VALIDATION_USERS = 5000
USER_GROUPS = 20
LONGEST = 1_000_000

type Measures = dict[str, dict[str, float]]
"""Protocol → metric → value. The rating task's one protocol is `full`."""


type Measured = tuple[Measures, Iterator[dict[str, float]]]
"""Also, on demand, the `full` figures of groups of users, for paired tests."""


@dataclass(frozen=True)
class Evaluation:
    """What a ranking is measured by. The defaults are the papers'."""

    cutoffs: tuple[int, ...] = metrics.CUTOFFS
    negatives: tuple[int, ...] = (1,)
    """Per test item, for each sampled protocol."""

    def __post_init__(self) -> None:
        for number in (*self.cutoffs, *self.negatives):
            if not isinstance(number, int | np.integer) or not 0 < number <= LONGEST:
                raise InputError(
                    f"A cutoff or a number of negatives is {number!r}. Give a whole "
                    f"number from 1 to {LONGEST:,}."
                )

    def beside_the_papers(self) -> Evaluation:
        """A study keeps the figures that the published tables need."""
        cutoffs = sorted({*map(int, self.cutoffs), *metrics.CUTOFFS})
        return Evaluation(tuple(cutoffs), tuple(sorted({*map(int, self.negatives), 1})))


USUAL = Evaluation()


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
    return measure_with_groups(scores, data, test, seed, USUAL)[0]


def measure_with_groups(
    scores: Scorer,
    data: TrainingData,
    test: Interactions,
    seed: int,
    evaluation: Evaluation,
) -> Measured:
    if data.task == "rating":
        return measure_ratings(scores.predict(test.users, test.items), data, test)
    full, sampled = _rank_every_way(scores, data, test, seed, evaluation)
    measures, groups = measure_lists(full, data, test, evaluation)
    for negatives, ranking in sampled.items():
        name = "sampled" if negatives == 1 else f"sampled-{negatives}"
        measures[name] = metrics.ranking_metrics(ranking, test, evaluation.cutoffs)
    return measures, groups


def measure_ratings(
    predictions: Floats, data: TrainingData, test: Interactions
) -> Measured:
    def errors(rows: Flags) -> dict[str, float]:
        return metrics.rating_metrics(test.ratings[rows], predictions[rows])

    found = metrics.rating_metrics(test.ratings, require_finite(predictions))
    for name, bucket in metrics.popularity_buckets(data.train.item_counts()).items():
        if (rows := bucket[test.items]).any():
            found[f"RMSE {name}"] = errors(rows)["RMSE"]
    return {"full": found}, map(errors, _user_groups(test))


def measure_lists(
    lists: Ranking, data: TrainingData, test: Interactions, evaluation: Evaluation
) -> Measured:
    hit = metrics.hits(lists, test)
    found = metrics.ranking_metrics(lists, test, evaluation.cutoffs, hit)
    found |= metrics.popularity_metrics(lists, test, data.train.item_counts())
    groups = _user_groups(test)
    return {"full": found}, (
        metrics.ranking_metrics(lists, test[rows], hit=hit) for rows in groups
    )


def _user_groups(test: Interactions) -> Iterator[Flags]:
    """Masks of the rows, for disjoint groups of users."""
    group_of = test.users % USER_GROUPS
    for group in np.unique(group_of):
        yield group_of == group


def _rank_every_way(
    scores: Scorer,
    data: TrainingData,
    test: Interactions,
    seed: int,
    evaluation: Evaluation,
) -> tuple[Ranking, dict[int, Ranking]]:
    """Among all items, and among each number of negatives, from one pass."""
    count = max(*evaluation.cutoffs, *metrics.CUTOFFS)
    drawn = {
        n: sampled_candidates(data.seen, test, seed, n) for n in evaluation.negatives
    }
    full, sampled = [], {n: list[Ranking]() for n in drawn}
    for block in blocks(np.unique(test.users), test.shape[1]):
        grid = require_finite(scores.grid(block))
        for negatives, candidates in drawn.items():
            part = candidates[span(candidates.users, block)]
            values = grid[np.searchsorted(block, part.users), part.items]
            best = best_entries(part.users, part.items, values, count, seed)
            sampled[negatives].append(best)
        full.append(best_cells(grid, block, count, seed, data.seen_matrix))
    return join(full), {n: join(parts) for n, parts in sampled.items()}


def sampled_candidates(
    seen: Interactions, test: Interactions, seed: int, negatives: int = 1
) -> Interactions:
    """Each user's test items and, for each, that many that the user has no row for."""
    rng, counts = np.random.default_rng([seed, 2]), negatives * test.user_counts()
    require_memory(
        80 * np.minimum(counts, test.shape[1]).sum(),
        f"Drawing {negatives:,} negatives for each test row",
        "Give fewer --negatives.",
    )
    users, items = Negatives(seen + test).draw_distinct(counts, rng)
    return test + Interactions.of(users, items, np.zeros(len(users)), test.shape)
