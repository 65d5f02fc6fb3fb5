"""Independent figures on the real datasets, if EGCI_SFRRG_TEST_DATA names a folder."""

import os
from pathlib import Path

import numpy as np
import pytest

from common.data import Dataset
from common.data.registry import count
from common.data.sources import present
from common.data.splits import split
from common.evaluation.metrics import HEADLINE
from common.evaluation.protocols import measure
from common.experiments.papers import find_model
from common.models import Origin
from common.training.session import Session
from tests.helpers import trained, training_data

FOLDER = os.environ.get("EGCI_SFRRG_TEST_DATA")
pytestmark = pytest.mark.skipif(not FOLDER, reason="the real datasets are not at hand")


@pytest.mark.parametrize(
    ("name", "users", "items", "per_user"),
    [
        ("movielens-2k", 2113, 10_197, 855_598 / 2113),
        ("lastfm", 1892, 17_632, 92_834 / 1892),
        ("delicious", 1867, 69_223, 104_799 / 1867),
        ("ml-100k", 943, 1152, 103.9),
        ("ml-1m", 6040, 3260, 165.3),
    ],
)
def test_counts(name, users, items, per_user):
    found = count(present(name, Path(FOLDER)), "topn")
    assert found[:2] == (users, items)
    assert found.rows / users == pytest.approx(per_user, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "settings", "precision"),
    [("mostpop", {}, 0.4556), ("ease", {"penalty": 1890}, 0.6242)],
)
def test_movielens_2k_agrees_with_ferrari_dacrema_et_al(model, settings, precision):
    cut = split(present("movielens-2k", Path(FOLDER)), "topn", 0)
    found = measure(
        trained(model, cut.data, **settings).scorer(), cut.data, cut.test, 0
    )
    assert found["full"]["P@5"] == pytest.approx(precision, abs=0.01)


def figure_of(name, task, model, **settings):
    dataset = present(name, Path(FOLDER))
    cut, entry = split(dataset, task, 0), find_model(model, ["egci"])
    preset = "paper" if model == "egci" else "baseline"
    config = entry.configure(preset, dataset, task, settings)
    learnt = entry.model.learn(config, cut.data, Origin(model, preset, 0), Session())
    assert not learnt.course.collapsed
    return measure(learnt.scorer(), cut.data, cut.test, 0)["full"][HEADLINE[task]]


# The paper's three layers. Table 3's widths and batches would take many minutes.
HASTE = {"widths": (48, 32, 32), "batch_size": 2048, "learning_rate": 0.005}


def test_paper_ranks_a_part_of_ml_100k_above_popularity():
    """When it leaves popularity behind depends on rounding, so it gets many steps."""
    rows = present("ml-100k", Path(FOLDER)).rows
    common = np.sort(np.argsort(-rows.item_counts(), kind="stable")[:400])
    part = training_data(rows.matrix(rows.ratings)[:300].toarray()[:, common], "topn")
    cut = split(Dataset("part", part.user_ids, part.item_ids, part.train), "topn", 0)
    settings = {"widths": HASTE["widths"], "learning_rate": 0.002, "l2": 2e-6}
    ours, popular = (
        measure(model.scorer(), cut.data, cut.test, 0)["full"]["P@5"]
        for model in (
            trained(
                "egci", cut.data, "paper", epochs=30, validate_every=30, **settings
            ),
            trained("mostpop", cut.data),
        )
    )
    assert ours > 1.25 * popular


@pytest.mark.slow
def test_paper_predicts_lastfm_far_better_than_the_mean():
    ours = figure_of("lastfm", "rating", "egci", epochs=3, **HASTE)
    assert ours < 0.8 * figure_of("lastfm", "rating", "mean")
