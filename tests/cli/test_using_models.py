"""Candidates, debias, histories, threads and further training."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest

import egci
from common.errors import InputError

PAPER = {"preset": "paper", "widths": (16, 8), "learning_rate": 0.002, "epochs": 4}


@pytest.fixture(scope="module")
def ranker(tables):
    return egci.train(tables[0], task="topn", items=tables[1], progress=False)


@pytest.fixture(scope="module")
def rater(tables):
    return egci.train(tables[0], items=tables[1], progress=False)


@pytest.mark.parametrize("size", [1, 30])
def test_candidates_keep_the_order_and_scores_of_the_whole_list(ranker, size):
    whole, items = ranker.recommend(n=60), [f"i{59 - n}" for n in range(size)]
    own = whole.sample(frac=size / 60, random_state=0)[["user", "item"]]
    for given, rows in (
        (items, whole[whole["item"].isin(items)]),
        (own, whole.merge(own)),
    ):
        found = ranker.recommend(n=3, candidates=given).sort_values(["user", "rank"])
        expected = rows.groupby("user").head(3)
        assert found["item"].tolist() == expected["item"].tolist()
        np.testing.assert_allclose(found["score"], expected["score"], atol=1e-4)


def test_candidates_on_the_command_line(cli, ranker):
    ranker.save("m.keras")
    best, second, third = ranker.recommend("u1", 3)["item"]
    Path("shared.txt").write_text(f"{third}\n{second}\nnovel\n")
    status, out, err = cli(
        "recommend", "m.keras", "--user=u1", "--candidates=shared.txt"
    )
    assert [line.split(",")[2] for line in out.split()] == ["item", second, third]
    assert (status, "1 of 3 candidates are unknown" in err) == (0, True)
    Path("own.csv").write_text(f"item,user\n{best},u1\ni59,zed\ni0,zed\n")
    out = cli("recommend", "m.keras", "--candidates=own.csv", "-n", 1)[1]
    assert [line.split(",")[2] for line in out.split()] == ["item", best, "i0"]
    assert cli("recommend", "m.keras", "--candidates=own.csv", "--user=u2")[0] == 1


@pytest.mark.parametrize("task", ["rating", "topn"])
@pytest.mark.parametrize("depth", [1, 2])
def test_debias_moves_each_popularity_towards_eq_1(tables, task, depth):
    model = egci.train(tables[0], task=task, mlp_depth=depth, progress=False, **PAPER)
    for share, mode in ((0, "observed"), (1, "do")):
        lists = model.recommend("u1", debias=share)
        pd.testing.assert_frame_equal(lists, model.recommend("u1", mode=mode))
    lists = model.recommend("u1", 5, debias=0.25)
    items = model.data.item_ids.get_indexer(lists["item"])
    p_i = model.get_layer("p_i").to_array()[items]
    h = (
        model.user_embeddings("u1").to_numpy()
        * model.item_embeddings().to_numpy()[items]
    )
    expected = 0
    for level, chance in zip(*model.popularity_distribution(), strict=True):
        x = (h * (0.75 * p_i + 0.25 * level)).astype("f")
        for name in ["h_1", "y_hat"][2 - depth :]:
            x = model.get_layer(name)(x)
        expected += chance * np.array(keras.ops.sigmoid(x) if task == "topn" else x)
    expected = expected.clip(1, 5) if task == "rating" else expected
    np.testing.assert_allclose(lists["score"], expected[:, 0], rtol=1e-4)


def test_debias_needs_a_popularity_branch(ranker):
    with pytest.raises(InputError, match="popularity=log"):
        ranker.recommend("u1", debias=0.5)


def test_tuned_builds_a_new_user_from_a_history(ranker, rater, tables, tmp_path):
    genre = tables[1].query("genre == 'genre2'")["item"].tolist()
    history = pd.DataFrame({"user": "ann", "item": genre[:6], "rating": 5})
    ranker.save(tmp_path / "m.keras")
    wider = egci.load(tmp_path / "m.keras").with_history(history)
    assert wider.recommend("ann", 4)["item"].isin(genre[6:]).sum() >= 3
    users = ranker.data.user_ids
    assert np.corrcoef(wider.score(users, "i7"), ranker.score(users, "i7"))[0, 1] > 0.98

    grumpy = history.assign(user="bob", rating=1)
    new = pd.DataFrame({"item": ["novel"], "genre": ["genre2"], "maker": ["other"]})
    wider = rater.with_history(pd.concat([history, grumpy]), new)
    ann, bob = (wider.score(user, [*genre[6:], "novel"]) for user in ("ann", "bob"))
    assert (ann - bob > 1).all()


def test_friends_reach_the_model(cli, tables):
    tables[0].to_csv("r.csv", index=False)
    Path("f.csv").write_text("user,friend\nu0,u1\nu2,u3\n")
    command = "train r.csv --model egci --set epochs=1 --out m.keras --friends f.csv"
    assert "f.csv has 2 friendships" in cli(*command.split())[2]
    assert len(egci.load("m.keras").data.friends) == 4


def test_evaluate_takes_cutoffs_and_refuses_another_datasets_file(ranker, tables):
    test = ranker.recommend(n=20).query("rank == 20")[["user", "item"]]
    found = egci.evaluate(ranker, test, k=[19, 20], negatives=5)
    assert (found["HR@19"], found["R@20"], found["MRR@20"]) == pytest.approx(
        (0, 1, 0.05)
    )
    with pytest.raises(InputError, match="Only 0 of the 80 rows"):
        egci.evaluate(ranker, test.rename(columns={"user": "item", "item": "user"}))


def test_a_loaded_model_is_safe_from_threads(ranker, tmp_path):
    ranker.save(tmp_path / "m.keras")
    expected = ranker.recommend()
    for _ in range(3):
        model = egci.load(tmp_path / "m.keras")
        with ThreadPoolExecutor(8) as pool:
            for found in pool.map(model.recommend, [None] * 8):
                pd.testing.assert_frame_equal(found, expected)


def test_a_missing_rating_is_refused_before_any_weight_changes(rater, tables):
    before, rows = rater.get_weights(), tables[0].copy()
    rows.loc[700, "rating"] = np.nan
    with pytest.raises(InputError, match="position 700"):
        rater.fit(rows, verbose=0)
    assert all(map(np.array_equal, before, rater.get_weights(), strict=True))


def test_further_training_continues_the_models_own_objective(tables):
    train, _, test = egci.split(tables[0], "topn")
    model = egci.train(train, task="topn", progress=False)
    before = egci.evaluate(model, test)["NDCG@10"]
    loss = model.fit(train, epochs=3, verbose=0).history["loss"]
    assert loss[0] == pytest.approx(model.course.curve[-1]["loss"], rel=0.25)
    assert egci.evaluate(model, test)["NDCG@10"] > 0.98 * before


def test_keras_other_routes_work_or_say_what_does(rater, tables, tmp_path):
    frame = tables[0].rename(columns={"user": "userId", "item": "movieId"})
    assert rater.predict(frame, 4096, verbose=0).shape == (len(frame), 1)
    with pytest.raises(InputError, match="columns user and item"):
        rater.predict([frame["userId"], frame["movieId"]])
    rater.save_weights(tmp_path / "w.weights.h5")
    clone = keras.models.model_from_json(rater.to_json())
    clone.load_weights(tmp_path / "w.weights.h5")
    inputs = rater.encode(["u1"], ["i1"])
    assert clone.predict(inputs, verbose=0)[0] == pytest.approx(rater.score("u1", "i1"))
    with pytest.raises(InputError, match="`save`"):
        clone.score("u1", "i1")


def test_train_takes_keras_callbacks(tables, tmp_path):
    def stop(epoch, logs):
        stopper.model.stop_training = epoch == 1

    stopper = keras.callbacks.LambdaCallback(on_epoch_end=stop)
    callbacks = [
        stopper,
        keras.callbacks.CSVLogger(tmp_path / "log.csv"),
        keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True),
    ]
    model = egci.train(tables[0], "ncf", callbacks=callbacks, progress=False)
    assert model.course.epochs == 2
    logged = pd.read_csv(tmp_path / "log.csv")["val_loss"]
    assert logged.tolist() == pytest.approx(
        [c["validation"] for c in model.course.curve]
    )
    assert egci.load(tmp_path / "best.keras").knows("u1", "i1").all()
