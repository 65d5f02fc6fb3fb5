"""Other splits and filters than the papers', against pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import egci
from common.data.generated import generate
from common.data.protocol import Protocol
from common.errors import InputError
from common.files import Columns


@pytest.fixture
def dated(tables):
    order = np.random.default_rng(0).permutation(len(tables[0]))
    return tables[0].assign(date=pd.Timestamp("2020") + pd.to_timedelta(order, "h"))


def pairs(*frames):
    return sorted(map(tuple, pd.concat(frames)[["user", "item"]].to_numpy()))


def test_a_temporal_split_cuts_at_two_moments(dated):
    parts = egci.split(dated.astype({"date": str}), split="temporal")
    train, validation, test = (part.merge(dated)["date"] for part in parts)
    assert train.max() < validation.min() <= validation.max() < test.min()
    assert len(test) == round(0.2 * len(dated))
    assert pairs(*parts) == pairs(dated)


def test_a_temporal_split_needs_every_time(dated):
    with pytest.raises(InputError, match="has no times"):
        egci.split(dated.drop(columns="date"), split="temporal")
    with pytest.raises(InputError, match=r"1 rows of .* have no time"):
        egci.split(dated.assign(date=dated["date"][1:]), split="temporal")


def test_leave_one_out_takes_each_users_last_rows(dated):
    few = pd.DataFrame(
        {"user": ["a", "b", "b"], "item": ["i1", "i1", "i2"], "rating": 3}
    )
    rows = pd.concat([dated, few.assign(date=dated["date"][:3].sort_values().array)])
    train, validation, test = egci.split(rows, split="leave-one-out")
    by_user = dated.sort_values("date").groupby("user")
    assert pairs(test) == pairs(by_user.nth(-1), few[2:])
    assert pairs(validation) == pairs(by_user.nth(-2))
    assert pairs(train[train["user"].isin(["a", "b"])]) == pairs(few[:2])


def test_without_times_the_seed_chooses_the_row(tables):
    first, second = (
        egci.split(tables[0], None, n, split="leave-one-out") for n in (0, 1)
    )
    assert first.test["user"].tolist() == sorted(set(tables[0]["user"]))
    assert pairs(first.test) != pairs(second.test)


def test_times_follow_their_rows_through_repeats_and_filters(dated):
    again = dated[:50].assign(date=dated["date"][:50] + pd.Timedelta(days=999))
    options = {"split": "temporal", "min_rating": 3, "k_core": 2}
    test = egci.split(pd.concat([again, dated]), "topn", **options).test
    assert set(pairs(again[again["rating"] >= 3])) <= set(pairs(test))


@pytest.mark.parametrize("k", [4, 6])
def test_the_core_is_what_repeated_filtering_leaves(tables, k):
    left, size = tables[0].query("rating >= 3"), 0
    while size != (size := len(left)):
        for key in ("user", "item"):
            left = left[left.groupby(key)[key].transform("size") >= k]
    assert 0 < size < (tables[0]["rating"] >= 3).sum()
    assert pairs(*egci.split(tables[0], "topn", k_core=k, min_rating=3)) == pairs(left)


def test_the_core_keeps_attributes_and_friends_with_their_ids():
    whole = replace(
        generate(80, 60, 2400), friends=np.int32([[n, 79] for n in range(79)])
    )
    core = Protocol(k_core=9).apply(whole, "topn", Columns())

    def facts(dataset):
        genre = dataset.attributes[0]
        friends = (dataset.user_ids[side] for side in dataset.friends.T)
        genres = zip(dataset.item_ids[genre.items], genre.texts(), strict=True)
        return {*genres, *zip(*friends, strict=True)}

    gone = {*whole.user_ids, *whole.item_ids} - {*core.user_ids, *core.item_ids}
    assert gone
    assert facts(core) == {fact for fact in facts(whole) if not gone & set(fact)}


def test_a_given_test_file_is_the_test_and_leaves_training(tables):
    new = pd.DataFrame({"user": ["ann"], "item": ["novel"], "rating": [2.0]})
    given = pd.concat([tables[0][:100], new])
    train, validation, test = egci.split(tables[0][50:], test=given)
    assert pairs(test) == pairs(given)
    assert pairs(train, validation) == pairs(tables[0][100:])
    with pytest.raises(InputError, match="Only 0 of the 1 rows"):
        egci.split(tables[0], test=new)
