"""Error and ranking metrics (EGCI Eqs. 12-14; SFRRG Eq. 11)."""

import numpy as np

from common.arrays import Flags, Floats, Ints
from common.data import Interactions
from common.evaluation.ranking import Ranking

CUTOFFS = (5, 10)
HEADLINE = {"rating": "RMSE", "topn": "P@5"}


def rating_metrics(truth: Floats, predictions: Floats) -> dict[str, float]:
    errors = np.asarray(predictions, np.float64) - truth
    return {
        "RMSE": float(np.sqrt(np.mean(errors**2))),
        "MAE": float(np.mean(np.abs(errors))),
    }


def hits(ranking: Ranking, test: Interactions) -> Flags:
    """Which ranked entries are test pairs."""
    keys = ranking.rows.astype(np.int64) * test.shape[1] + ranking.columns
    wanted = np.append(test.keys(), -1)
    return wanted[np.searchsorted(wanted[:-1], keys)] == keys


def ranking_metrics(
    ranking: Ranking,
    test: Interactions,
    cutoffs: tuple[int, ...] = CUTOFFS,
    hit: Flags | None = None,
) -> dict[str, float]:
    """Precision, recall, NDCG, hit rate and MRR, over the users with test rows.

    `hit` spares finding the hits again.
    """
    relevant = test.user_counts()
    tested = relevant > 0
    hit = hits(ranking, test) if hit is None else hit
    discounts = 1 / np.log2(np.arange(min(max(cutoffs), test.shape[1])) + 2)
    metrics = {}
    for k in cutoffs:
        top = hit & (ranking.ranks < k)
        users = ranking.rows[top]
        found = np.bincount(users, minlength=len(relevant))[tested]
        gain = np.bincount(users, discounts[ranking.ranks[top]], len(relevant))[tested]
        ideal = np.cumsum(discounts)[np.minimum(relevant[tested], k) - 1]
        metrics[f"P@{k}"] = float(np.mean(found / k))
        metrics[f"R@{k}"] = float(np.mean(found / relevant[tested]))
        metrics[f"NDCG@{k}"] = float(np.mean(gain / ideal))
        first = np.zeros(len(relevant))
        np.maximum.at(first, users, 1 / (ranking.ranks[top] + 1))
        metrics[f"HR@{k}"] = float(np.mean(found > 0))
        metrics[f"MRR@{k}"] = float(np.mean(first[tested]))
    return metrics


def popularity_buckets(counts: Ints) -> dict[str, Flags]:
    """Items, most popular first, in three groups of a third of the training rows.

    Items of equal count stay together.
    """
    ascending = np.sort(counts)
    mass_above = counts.sum() - np.cumsum(ascending)
    share = mass_above[np.searchsorted(ascending, counts, "right") - 1] / counts.sum()
    third = np.digitize(share, [1 / 3, 2 / 3])
    return {"head": third == 0, "middle": third == 1, "tail": third == 2}


def popularity_metrics(
    ranking: Ranking, test: Interactions, counts: Ints, k: int = max(CUTOFFS)
) -> dict[str, float]:
    """How popular and varied the top k are, and the test rows found per bucket."""
    top = ranking.ranks < k
    shown, found = ranking.columns[top], ranking.columns[top & hits(ranking, test)]
    metrics = {
        f"popularity@{k}": float(counts[shown].sum() / max(len(shown), 1)),
        f"coverage@{k}": len(np.unique(shown)) / len(counts),
    }
    for name, bucket in popularity_buckets(counts).items():
        if wanted := bucket[test.items].sum():
            metrics[f"R@{k} {name}"] = float(bucket[found].sum() / wanted)
    return metrics
