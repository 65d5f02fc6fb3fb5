"""A model that learnt nothing is found out, and told from one that was cut short."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import egci
from common.errors import CollapsedError
from tests.contract.cases import planted_split
from tests.helpers import random_ratings, slow, trained, training_data

FROZEN = {"learning_rate": 1e-12, "validate_every": 1, "patience": 2, "averaging": 0}
ERASED = {"widths": 4, "l2": 1000, "learning_rate": 0.03, "batch_size": 16, "epochs": 3}


@pytest.mark.parametrize("task", ["rating", slow("topn")])
def test_without_its_own_term_egci_makes_all_users_equal(task):
    ratings = random_ratings(0, (40, 30), 0.3)
    ratings[:, 0] = 3  # So that all users are neighbours.
    data, settings = training_data(ratings, task), {"widths": (16, 16), "epochs": 60}
    course = trained("egci", data, "paper", own_term=False, **settings).course
    assert course.collapsed.startswith("equal embeddings")
    assert not course.truncated
    assert not trained("egci", data, "paper", **settings).course.collapsed


@pytest.mark.parametrize(
    ("name", "task"), [("ncf", "rating"), ("gmf", "topn"), ("sfrrg", "rating")]
)
def test_a_loss_that_stays_at_the_constants_is_collapse_unless_cut_short(name, task):
    data, preset = planted_split(task).data, "paper" if name == "sfrrg" else None
    course = trained(name, data, preset, epochs=8, **FROZEN).course
    assert course.collapsed
    assert not course.truncated
    course = trained(name, data, preset, epochs=2, **FROZEN).course
    assert (course.collapsed, course.truncated) == ("", "the cap of 2 epochs")


def test_dead_units_end_training_at_once():
    data = planted_split("topn").data
    course = trained("egci", data, "paper", **ERASED | {"epochs": 50}).course
    assert course.collapsed.startswith("dead units")
    assert course.epochs < 5


def test_ratings_that_are_all_equal_leave_nothing_to_learn():
    data = training_data(3 * np.tri(8))
    assert not trained("ncf", data, epochs=8, **FROZEN).course.collapsed


def test_train_names_the_cause_and_saves_nothing(cli, tables):
    with pytest.raises(CollapsedError, match="dead units"):
        egci.train(tables[0], preset="paper", task="topn", **ERASED)
    tables[0].to_csv("own.csv", index=False)
    command = "train own.csv --model egci --preset paper --task topn --out m.keras"
    status, _, err = cli(
        *command.split(), *(f"--set={k}={v}" for k, v in ERASED.items())
    )
    assert status == 1
    assert "learnt nothing (dead units" in err
    assert "Lower learning_rate" in err
    assert not list(Path().glob("m.keras*"))


def test_reproduce_gives_the_verdict_and_its_cause(cli):
    command = "reproduce egci --dataset generated --model egci --task topn --repeats 1"
    assert cli(*command.split(), *(f"--set={k}={v}" for k, v in ERASED.items()))[0] == 0
    rows = pd.read_csv("results/results.csv").query("model == 'egci'")
    assert set(rows["verdict"]) == {"collapsed"}
    assert rows["note"].str.contains("dead units").all()
