"""What every model promises. A model joins with one line in `cases.py`."""

import warnings

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import egci
import sfrrg
from common.errors import InputError, UnknownIdWarning
from common.evaluation.protocols import measure
from tests.contract import golden
from tests.contract.cases import CASES, all_scores, planted_split, train_case
from tests.helpers import slow
from tests.processes import finish, start_python

SECOND_FORMS = (
    *("egci-con-paper-topn", "ncf", "u-cfn++", "i-cfn", "semre-dcf", "adar-topn"),
    *("sfrrg-paper", "sfrrg-subgraph", "sfrrg-sortpool", "ngcf-topn"),
)
"""Another case has the same class of model, or one that it extends."""
every_model = pytest.mark.parametrize(
    "case", [slow(case) if case in SECOND_FORMS else case for case in CASES]
)
SLOW_TO_COMPILE = ("f-eae", "neumf")
RETRAINED_IN_CI = ("egci-rounds-topn", "egci-tuned-topn", "i-cfn++")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("contract")


@pytest.fixture(scope="module")
def models(request, folder):
    """Trained here; retrained and reloaded in processes with another hash seed."""
    tests = [t for t in request.session.items if t.module is request.module]
    tests = [test for test in tests if "case" in test.fixturenames]
    cases = {test.callspec.params["case"]: None for test in tests}
    again = [t.callspec.params["case"] for t in tests if "the_seed_decides" in t.name]

    def elsewhere(action, cases):
        arguments = ("-m", "tests.contract.elsewhere", action, folder, *cases)
        return start_python(*arguments, PYTHONHASHSEED="1234")

    with elsewhere("retrain", again) as retraining:
        trained = {case: train_case(case) for case in cases}
        for case, model in trained.items():
            model.save(folder / f"{case}.keras")
        finish(elsewhere("reload", cases))
        finish(retraining)
    return trained


def test_every_model_is_under_contract():
    entries = (*egci.PAPER.models, *sfrrg.PAPER.models)
    assert {entry.name for entry in entries} == {case[0] for case in CASES.values()}


@every_model
def test_a_fresh_process_loads_it_with_equal_predictions(models, folder, case):
    reloaded = np.load(folder / f"{case}.reload.npy")
    np.testing.assert_allclose(reloaded, all_scores(models[case]), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    "case", [case if case in RETRAINED_IN_CI else slow(case) for case in CASES]
)
def test_the_seed_decides_it_and_test_rows_do_not(models, folder, case):
    retrained = np.load(folder / f"{case}.retrain.npy")
    np.testing.assert_array_equal(retrained, all_scores(models[case]))


@every_model
def test_its_numbers_are_those_of_its_behaviour_version(case):
    golden.check(case, golden.of_case(case))


@every_model
def test_it_learns_planted_data_and_stays_on_the_scale(models, case):
    model = models[case]
    assert not model.course.collapsed
    split = planted_split(model.data.task)
    found = measure(model.scorer(), split.data, split.test, seed=0)
    if model.data.task == "topn":
        assert found["full"]["R@10"] > 0.3  # Chance is 0.22.
        return
    scores, constant = all_scores(model), split.data.train.ratings.mean()
    assert 1 <= scores.min() <= scores.max() <= 5
    spread = np.sqrt(np.mean((split.test.ratings - constant) ** 2))
    assert found["full"]["RMSE"] < spread * (1.0001 if case == "mean" else 0.99)


@every_model
def test_unknown_ids_are_flagged_and_fall_back(models, case):
    model = models[case]
    users, items = ["u1", "u1", "who", "who"], ["i1", "what", "i1", "what"]
    with pytest.warns(UnknownIdWarning, match="3 of 4"):
        scores = model.score(users, items)
    assert model.knows(users, items).tolist() == [True, False, False, False]
    rows = model.data.seen
    of_item = rows.ratings[model.data.item_ids[rows.items] == "i1"]
    if model.data.task == "rating":
        mean = rows.ratings.mean()
        damped = (of_item.sum() + 5 * mean) / (len(of_item) + 5)
        assert scores[2:] == pytest.approx([damped, mean], rel=1e-5)
        assert 1 <= scores[1] <= 5
    else:
        lowest = model.score("u1", model.data.item_ids).min()
        assert scores[1:] == pytest.approx([lowest, len(of_item) / 80, 0], abs=1e-5)
    with pytest.warns(UnknownIdWarning):
        assert model.recommend("who", 3)["rank"].tolist() == [1, 2, 3]


@every_model
def test_empty_input_gives_empty_output(models, case):
    assert models[case].score([], []).shape == (0,)
    nothing = models[case].recommend([])
    assert (nothing.empty, list(nothing)) == (True, ["user", "rank", "item", "score"])


@every_model
def test_lists_hold_the_best_unseen_items_once(models, case):
    model = models[case]
    scores, data = all_scores(model), model.data
    lists = model.recommend(n=5)
    users = data.user_ids.get_indexer(lists["user"])
    items = data.item_ids.get_indexer(lists["item"])
    assert not lists.duplicated(["user", "item"]).any()
    assert not data.seen_matrix[users, items].any()
    np.testing.assert_allclose(lists["score"], scores[users, items], atol=1e-4)
    scores[data.seen.users, data.seen.items] = -np.inf
    best = -np.sort(-scores, axis=1)[:, :5]
    np.testing.assert_allclose(lists["score"], best.ravel(), atol=1e-4)


@every_model
def test_a_prediction_does_not_depend_on_its_batch(models, case):
    model = models[case]
    pairs = pd.DataFrame({"user": ["u1", "u2", "u1"], "item": ["i3", "i3", "i7"]})
    alone = [model.score(user, item)[0] for user, item in pairs.to_numpy()]
    together = model.predict(pairs, verbose=0)[:, 0]
    np.testing.assert_allclose(together, alone, rtol=1e-4, atol=1e-4)


@every_model
def test_a_loaded_model_is_an_ordinary_keras_model(models, folder, case, capsys):
    model = keras.saving.load_model(folder / f"{case}.keras")
    model.summary()
    assert "prediction" in capsys.readouterr().out
    assert (model.settings, model.origin) == (
        models[case].settings,
        models[case].origin,
    )
    if not model.trainable_weights:
        return
    rows = pd.DataFrame({"user": "u1", "item": ["i3", "i7"], "rating": 9.0})

    def standing():
        """A ranking may lift these items by lowering the others."""
        others = model.score("u1", model.data.item_ids).mean()
        own = model.score(rows["user"], rows["item"]).mean()
        return own - others if model.data.task == "topn" else own

    before = standing()
    model.fit(rows, epochs=5, verbose=0)
    assert standing() > before


@pytest.mark.parametrize(
    "case", [slow(c) if c in (*SECOND_FORMS, *SLOW_TO_COMPILE) else c for c in CASES]
)
def test_it_predicts_fits_and_reloads_with_xla_asked_for(
    models, folder, case, tmp_path
):
    """Keras asks for XLA by itself wherever there is a GPU."""
    model = keras.saving.load_model(folder / f"{case}.keras")
    with warnings.catch_warnings(action="ignore"):  # Sparse models decline it.
        model.compile(loss="mse", jit_compile=True)
    rows = pd.DataFrame({"user": "u1", "item": ["i3", "i7"], "rating": 1.0})
    expected = models[case].score(rows["user"], rows["item"])
    found = model.predict(rows, verbose=0)[:, 0]
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)
    if model.trainable_weights:
        assert np.isfinite(model.fit(rows, verbose=0).history["loss"]).all()
    model.save(tmp_path / "m.keras")
    with warnings.catch_warnings(action="ignore"):
        again = keras.saving.load_model(tmp_path / "m.keras")
    assert again.jit_compile == model.jit_compile == model.supports_jit
    assert all(
        map(np.array_equal, again.get_weights(), model.get_weights(), strict=True)
    )


@every_model
def test_similar_items_leave_out_the_item_itself(models, case):
    similar = models[case].similar_items("i1", 59)
    assert set(similar["item"]) == set(models[case].data.item_ids) - {"i1"}
    assert similar["similarity"].is_monotonic_decreasing
    with pytest.raises(InputError, match="no item 'what'"):
        models[case].similar_items("what")


@every_model
def test_the_exported_saved_model_scores_raw_ids(models, case, tmp_path):
    users, items = ["u1", "u1", "who", "who"], ["i1", "what", "i1", "what"]
    models[case].export(tmp_path / "served")
    loaded = tf.saved_model.load(str(tmp_path / "served"))
    served = loaded.serve(users, items)
    with pytest.warns(UnknownIdWarning):
        expected = models[case].score(users, items)
    np.testing.assert_allclose(served["prediction"], expected, rtol=1e-4, atol=1e-4)
    assert served["known"].numpy().tolist() == [True, False, False, False]
