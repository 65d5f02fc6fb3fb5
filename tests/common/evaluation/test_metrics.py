from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.metrics import ndcg_score

from common.errors import DivergedError
from common.evaluation.metrics import popularity_buckets, rating_metrics
from common.evaluation.protocols import measure, sampled_candidates
from common.evaluation.ranking import best_cells, best_entries, draws
from tests.helpers import interactions, random_ratings, training_data


class Fixed:
    def __init__(self, scores):
        self.scores = np.asarray(scores, np.float32)

    def grid(self, users):
        return self.scores[users]


def test_rating_errors_by_hand():
    found = rating_metrics(np.array([1.0, 4.0]), np.array([4.0, 5.0]))
    assert found == {"RMSE": pytest.approx(5**0.5), "MAE": 2}


def test_ranking_metrics_by_hand():
    train, validation, test = np.zeros((3, 3, 14))
    train[:, 0] = validation[0, 1] = 1
    test[0, [2, 4, 13]] = test[1, 7] = 1  # The third user has no test row.
    data = replace(training_data(train, "topn"), validation=interactions(validation))
    found = measure(Fixed([-np.arange(14)] * 3), data, interactions(test), 0)["full"]
    # The first user is shown items 2 to 11, the second 1 to 10.
    assert found["P@5"] == pytest.approx((2 / 5 + 0) / 2)
    assert found["R@10"] == pytest.approx((2 / 3 + 1) / 2)
    assert found["NDCG@5"] == pytest.approx(
        (1 + 1 / 2) / (1 + 1 / np.log2(3) + 1 / 2) / 2
    )
    assert (found["HR@5"], found["HR@10"]) == (1 / 2, 1)
    assert found["MRR@10"] == pytest.approx((1 + 1 / 7) / 2)
    assert found["coverage@10"] == 11 / 14


@pytest.mark.parametrize("seed", range(3))
def test_ndcg_agrees_with_scikit_learn_under_both_protocols(seed):
    rng = np.random.default_rng(seed)
    kind, scores = rng.integers(4, size=(20, 60)), rng.normal(size=(20, 60))
    data, test = training_data(kind == 0, "topn"), interactions(kind == 1)
    found = measure(Fixed(scores), data, test, seed)
    sampled = sampled_candidates(data.seen, test, seed).matrix().toarray() > 0
    for protocol, allowed in (("full", kind != 0), ("sampled", sampled)):
        expected = ndcg_score(kind == 1, np.where(allowed, scores, -99), k=10)
        assert found[protocol]["NDCG@10"] == pytest.approx(expected)


def test_sampled_candidates_are_distinct_unseen_and_as_many_as_the_positives():
    ratings = random_ratings(0, (30, 40), 0.5)
    seen, test = interactions(ratings > 1), interactions(ratings == 1)
    candidates = sampled_candidates(seen, test, 0)
    assert candidates.user_counts().tolist() == (2 * test.user_counts()).tolist()
    assert not np.isin(candidates.keys(), seen.keys()).any()


def test_a_constant_scorer_performs_at_chance():
    test = np.zeros((2000, 400))
    test[:, 1:41] = 1  # Favouring low indices would score 1.
    data = training_data(np.eye(400)[[0] * 2000], "topn")
    found = measure(Fixed(np.ones((2000, 400))), data, interactions(test), 0)
    assert found["full"]["P@5"] == pytest.approx(40 / 399, abs=0.01)
    assert found["sampled"]["P@5"] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("width", "count", "levels"), [(7, 10, 3), (900, 5, 2), (3000, 20, 9999)]
)
def test_the_shortcuts_rank_like_a_full_sort(width, count, levels):
    rng = np.random.default_rng(0)
    scores = rng.integers(levels, size=(9, width)).astype(np.float32)
    seen = rng.random(scores.shape) < 0.3
    expected = best_entries(*np.nonzero(~seen), scores[~seen], count, seed=4)
    found = best_cells(scores.copy(), np.arange(9), count, 4, sp.csr_array(seen))
    np.testing.assert_array_equal(found, expected)


def test_scores_that_are_not_finite_fail_the_run():
    with pytest.raises(DivergedError):
        measure(
            Fixed([[np.nan, 1]]),
            training_data([[0, 1]], "topn"),
            interactions([[1, 0]]),
            0,
        )


def test_buckets_hold_a_third_of_the_rows_each():
    buckets = popularity_buckets(np.array([1, 6, 3, 0, 3, 1, 1, 1, 1, 1]))
    found = {name: np.flatnonzero(items).tolist() for name, items in buckets.items()}
    assert found == {"head": [1], "middle": [2, 4], "tail": [0, 3, 5, 6, 7, 8, 9]}


@pytest.mark.parametrize("seed", range(20))
def test_selecting_entries_gives_what_sorting_all_of_them_does(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([5, 6, 9], 3000, p=[0.7, 0.29, 0.01])
    columns, count = np.arange(3000), int(rng.integers(1, 40))
    scores = rng.integers(rng.choice([2, 50, 10**6]), size=3000).astype(np.float32)
    order = np.lexsort((draws(rows, columns, seed), -scores, rows))
    expected = [order[rows[order] == row][:count] for row in (5, 6, 9)]
    found = best_entries(rows, columns, scores, count, seed)
    assert found.columns.tolist() == np.concatenate(expected).tolist()
