import gc
import random
from unittest import mock

import keras
import numpy as np
import pytest
import tensorflow as tf

from common.errors import DivergedError
from common.evaluation.protocols import validation_score
from common.nn.backend import feed, release_models
from common.training.fitting import Trainer
from common.training.optimizer import PenalisedAdam
from common.training.selection import Selection
from common.training.session import Session
from tests.contract.cases import ROUNDS, all_scores, planted_split
from tests.helpers import slow, trained


def test_the_optimiser_is_stock_adam_on_the_penalised_loss():
    rng = np.random.default_rng(0)
    start, gradients = rng.normal(size=5), rng.normal(size=(4, 5)).astype(np.float32)
    ours, stock = (
        keras.Variable(start, dtype="float32"),
        keras.Variable(start, dtype="float32"),
    )
    ours.regularizer = keras.regularizers.L2(0.3)
    optimisers = PenalisedAdam(0.1), keras.optimizers.Adam(0.1)
    for gradient in map(tf.constant, gradients):
        optimisers[0].apply([gradient], [ours])
        optimisers[1].apply([gradient + 2 * 0.3 * stock], [stock])
    np.testing.assert_allclose(ours.numpy(), stock.numpy(), rtol=1e-4)


def test_batches_are_fed_whole_and_in_order():
    batches = [({"a": np.full((size, 2), size, np.int32)},) for size in (3, 3, 5, 1)]
    fed = list(feed(iter(batches)).as_numpy_iterator())
    np.testing.assert_equal(fed, batches)


def test_training_has_no_autotuner_to_wait_for():
    with mock.patch.object(Trainer, "fit", autospec=True) as fit:
        fit.side_effect = keras.Model.fit
        trained("gmf", planted_split("topn").data, epochs=1)
    assert fit.call_args.args[1].options().autotune.enabled is False


def test_training_stops_early_and_keeps_the_best_epoch():
    data = planted_split("rating").data
    model = trained("ngcf", data, patience=2, prior=0, learning_rate=0.05)
    course = model.course
    assert (course.epochs, course.truncated) == (course.best_epoch + 2, "")
    best = min(check["validation"] for check in course.curve)
    assert validation_score(model.scorer(), data) == pytest.approx(best)


@pytest.mark.parametrize(
    ("cap", "words"), [({"epochs": 2}, "2 epochs"), ({"max_minutes": 1e-5}, "minutes")]
)
def test_a_cap_that_stops_an_improving_run_is_recorded(cap, words):
    model = trained(
        "egci", planted_split("rating").data, "tuned", validate_every=1, **cap
    )
    assert words in model.course.truncated


@pytest.mark.parametrize(
    ("checks", "truncated"),
    [
        ([0.910, 0.903, 0.8995, 0.8991], True),
        ([0.910, 0.903, 0.8995, 0.9001], True),
        ([0.910, 0.8995, 0.8993, 0.8991], False),
        ([0.910, 0.903], True),
        ([0.910, 0.911], False),
    ],
)
def test_one_flat_last_check_does_not_hide_a_cap(checks, truncated, monkeypatch):
    scores = iter(checks)
    monkeypatch.setattr(
        "common.evaluation.checks.validation_score", lambda *_: next(scores)
    )
    data = planted_split("rating").data
    model = trained("i-cfn", data, epochs=len(checks), validate_every=1, patience=3)
    assert bool(model.course.truncated) == truncated


def test_the_equations_as_printed_diverge():
    with pytest.raises(DivergedError, match="not finite in epoch 1"):
        trained("egci", planted_split("rating").data, "literal", learning_rate=0.05)


@pytest.mark.parametrize(
    ("name", "preset", "more"),
    [
        slow("egci", "tuned", {}),
        ("egci", "paper", ROUNDS | {"widths": (8, 4)}),
        ("i-cfn", None, {}),
        slow("msda-cf", None, {}),
    ],
)
def test_an_interrupted_run_resumes_to_the_same_model(
    name, preset, more, tmp_path, monkeypatch
):
    monkeypatch.setattr("common.training.checkpoints.WORK_PER_SAVE", 0)
    data = planted_split("rating").data
    settings = more | {"epochs": 5, "validate_every": 1}
    session = Session(checkpoint=tmp_path / "state")
    epochs, stop_at = [], [3]

    def watch(self, epoch, logs=None):
        epochs.append(epoch)
        if epoch in stop_at:
            stop_at.clear()
            raise KeyboardInterrupt

    monkeypatch.setattr(Selection, "on_epoch_begin", watch)
    with pytest.raises(KeyboardInterrupt):
        trained(name, data, preset, session, **settings)
    resumed = trained(name, data, preset, session, **settings)
    assert epochs == [0, 1, 2, 3, 3, 4]
    whole = trained(name, data, preset, **settings)
    np.testing.assert_array_equal(all_scores(resumed), all_scores(whole))
    assert resumed.course.curve == whole.course.curve

    epochs.clear()
    trained(name, data, preset, session, **settings | {"epochs": 1})
    assert epochs == [0]  # Other settings do not take up the state.


def test_progress_shows_within_the_first_epoch(capsys, monkeypatch):
    shown = []
    monkeypatch.setattr(
        Selection, "on_epoch_begin", lambda *_: shown.append(capsys.readouterr())
    )
    trained(
        "ngcf", planted_split("rating").data, None, Session("label", True), epochs=1
    )
    assert "label" in shown[0].err
    assert not shown[0].out


def test_training_neither_reads_nor_seeds_the_global_generator():
    data, scores, after = planted_split("rating").data, [], []
    for state in (1, 2):
        random.seed(state)
        scores.append(all_scores(trained("ngcf", data, epochs=1)))
        after.append(random.random())
    np.testing.assert_array_equal(*scores)
    assert after[0] != after[1]


@pytest.mark.parametrize(
    ("name", "preset", "more"),
    [("i-cfn", None, {}), slow("egci", "paper", ROUNDS | {"widths": 4})],
)
def test_a_finished_run_leaves_no_graph_behind(name, preset, more):
    """A graph holds on to its model's weights, so memory would grow run by run."""
    data, graphs = planted_split("rating").data, []
    for _ in range(3):
        trained(name, data, preset, epochs=1, **more)
        release_models()
        graphs.append(sum(issubclass(type(x), tf.Graph) for x in gc.get_objects()))
    assert graphs[2] <= graphs[1]
