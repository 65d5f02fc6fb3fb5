from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from common.data.dataset import Dataset
from common.data.generated import generate
from common.data.sampling import Negatives
from common.data.splits import split, split_for_tuning, split_for_use, split_new_users
from common.errors import InputError
from tests.helpers import interactions, random_ratings, trained, training_data


def keys(*parts):
    return np.sort(np.concatenate([part.keys() for part in parts]))


@pytest.mark.parametrize("seed", range(3))
def test_a_split_partitions_the_rows_80_20_with_2_percent_validating(seed):
    dataset = generate()
    cut, count = split(dataset, "rating", seed), len(dataset.rows)
    assert np.array_equal(
        keys(cut.data.train, cut.data.validation, cut.test), dataset.rows.keys()
    )
    assert len(cut.test) == round(0.2 * count)
    assert len(cut.data.validation) == round(0.02 * (count - len(cut.test)))
    assert np.array_equal(cut.test.keys(), split(dataset, "rating", seed).test.keys())
    assert not np.array_equal(
        cut.test.keys(), split(dataset, "rating", seed + 1).test.keys()
    )
    assert np.array_equal(
        split_for_tuning(dataset, "rating", seed).seen.keys(), cut.data.seen.keys()
    )


def test_new_users_have_no_row_in_training():
    cut = split_new_users(generate(), "rating", 0)
    assert len(set(cut.history.users)) == 60
    assert not set(cut.data.seen.users) & {*cut.history.users, *cut.test.users}
    assert not np.isin(cut.test.keys(), cut.history.keys()).any()


def test_training_for_use_leaves_nobody_without_a_row():
    dataset = generate(users=500, items=500, rows=1500)
    data = split_for_use(dataset, "rating", 0)
    assert len(data.validation) > 50
    assert set(data.train.users) == set(dataset.rows.users)
    assert set(data.train.items) == set(dataset.rows.items)


def test_a_repeated_pair_keeps_its_last_rating():
    rows = pd.DataFrame({"user": "a", "item": [*"xyxx"], "rating": [2, 1, 3, np.nan]})
    assert Dataset.of("own", rows).rows.ratings.tolist() == [3, 1]


def test_row_order_changes_nothing(tables):
    shuffled = tables[0].sample(frac=1, random_state=0)
    assert (
        Dataset.of("a", shuffled).fingerprint == Dataset.of("b", tables[0]).fingerprint
    )
    changed = shuffled.assign(rating=shuffled["rating"].shift(1, fill_value=1))
    assert Dataset.of("a", changed).fingerprint != Dataset.of("a", shuffled).fingerprint


def test_tags_of_held_out_pairs_are_dropped():
    dataset = generate(users=30, items=20, rows=300)
    rows = dataset.rows
    tags = pd.Series(rows.keys()).astype("str")
    tagging = pd.DataFrame({"user": rows.users, "item": rows.items, "tag": tags})
    data = split(replace(dataset, tagging=tagging), "topn", 0).data
    (every,) = (
        a for a in data.attributes if a.name == "tags" and a.values[0].isdigit()
    )
    assert sorted(map(int, every.values)) == data.train.keys().tolist()


@pytest.mark.parametrize("seed", range(4))
def test_negatives_are_uniform_over_exactly_the_missing_items(seed):
    ratings = random_ratings(seed, (6, 12), 0.5)
    users = np.repeat(np.arange(6), 6000)
    items = Negatives(interactions(ratings)).draw(users, np.random.default_rng(seed))
    shares = np.bincount(users * 12 + items, minlength=72).reshape(6, 12) / 6000
    missing = ratings == 0
    assert not shares[~missing].any()
    np.testing.assert_allclose(
        shares, missing / missing.sum(1, keepdims=True), atol=0.02
    )


def test_a_user_with_every_item_is_skipped_and_a_full_matrix_refused():
    model = trained("bpr-mf", training_data([[1, 1, 1], [1, 0, 0]], "topn"), epochs=1)
    assert model.recommend()["user"].tolist() == ["1", "1"]
    with pytest.raises(InputError, match="Every user has every item"):
        trained("gmf", training_data(np.ones((2, 2)), "topn"))
