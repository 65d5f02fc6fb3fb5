"""A user's model joins the tables as a class or as files, with equal figures."""

import shlex
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import egci
from common.errors import InputError
from common.models.user_code import is_the_users
from tests.helpers import records_of
from tests.outsiders import ItemMeans

CLASS = "tests.outsiders:ItemMeans"
SOURCE = """
from helper import BASE

class Mine:
    tasks = "rating"

    def fit(self, train, validation):
        self.mean = train[{column!r}].mean()

    def score(self, users, items):
        return [BASE + self.mean] * len(users)
"""


@pytest.fixture
def own(cli, tables):
    # A spreadsheet would run these IDs, so `split` writes them with a quote.
    tables[0].assign(user="-" + tables[0]["user"]).to_csv("own.csv", index=False)


def figures(model, protocol="full"):
    results = pd.read_csv("results/results.csv")
    rows = results[(results["model"] == model) & (results["protocol"] == protocol)]
    return rows.set_index("metric")["mean"].to_dict()


def outside_file(cli, task, seed=0, n=10, options=()):
    """What another tool makes of the files of `split`."""
    command = ("split", "own.csv", "--out", "s", "--task", task, "--seed", seed)
    assert cli(*command, *options)[0] == 0
    parts = ("train", "validation", "test")
    train, validation, test = (pd.read_csv(f"s/{part}.csv") for part in parts)
    model = ItemMeans(task)
    model.fit(train, validation)
    if task == "rating":
        return test.assign(prediction=model.score(None, test["item"]).array), test
    pairs = test[["user"]].drop_duplicates().merge(model.values.reset_index(), "cross")
    seen = pd.concat([train, validation]).set_index(["user", "item"]).index
    pairs = pairs[~pairs.set_index(["user", "item"]).index.isin(seen)]
    lists = pairs.rename(columns={0: "score", "rating": "score"})
    return lists.sort_values("score", ascending=False).groupby("user").head(n), test


def add(cli, frame, task, *options):
    frame.to_csv("p.csv", index=False)
    command = f"add results p.csv --name theirs --dataset own.csv --task {task}"
    return cli(*command.split(), "--seed", 0, *options)


@pytest.mark.parametrize("task", ["rating", "topn"])
@pytest.mark.parametrize("options", ["", "--split leave-one-out --k-core 9"])
def test_both_routes_agree_with_a_calculation_in_pandas(cli, own, task, options):
    frame, test = outside_file(cli, task, options=options.split())
    assert add(cli, frame, task, *options.split())[0] == 0
    command = (
        f"reproduce egci --dataset own.csv --model {CLASS} --task {task} {options}"
    )
    assert cli(*command.split(), "--repeats", 1)[0] == 0
    protocol = "full; leave-one-out at random, 9-core" if options else "full"
    found = figures("theirs", protocol)
    assert found == figures(CLASS, protocol)
    if task == "rating":
        errors = frame["prediction"] - frame["rating"]
        assert found["RMSE"] == pytest.approx((errors**2).mean() ** 0.5)
    else:
        hits = frame.merge(test, on=["user", "item"])
        assert found["P@10"] == pytest.approx(len(hits) / 10 / test["user"].nunique())
    assert "theirs" in Path("results/report.html").read_text("utf-8")
    for record in (*records_of("theirs"), *records_of(CLASS)):
        assert cli(*shlex.split(record.command)[1:])[0] == 0
    assert figures("theirs", protocol) == figures(CLASS, protocol) == found


@pytest.mark.parametrize(
    ("task", "change", "cause"),
    [
        ("rating", lambda x: x[3:], "3 of the"),
        ("rating", lambda x: pd.concat([x, x[:2]]), "2 rows repeat a pair"),
        ("rating", lambda x: x.assign(prediction=x["rating"]), "ratings themselves"),
        ("rating", lambda x: x.assign(item=x["item"] + "?"), "that the dataset lacks"),
        (
            "rating",
            lambda x: x.assign(prediction=x["prediction"][1:]),
            "1 rows have no",
        ),
        ("topn", lambda x: x[x["user"] != x["user"].iloc[0]], "1 of the"),
        ("topn", lambda x: x[1:], "1 lists have under 10 items"),
        ("topn", lambda x: x.assign(rank=1), "repeat a user's rank"),
    ],
)
def test_add_refuses_with_counts(cli, own, task, change, cause):
    status, _, err = add(cli, change(outside_file(cli, task)[0]), task)
    assert (status, cause in err) == (1, True), err
    assert not records_of("theirs")


@pytest.mark.parametrize(
    ("task", "cause"),
    [("rating", "training or validation pairs"), ("topn", "recommend training items")],
)
def test_add_refuses_another_split(cli, own, task, cause):
    status, _, err = add(cli, outside_file(cli, task, seed=1)[0], task)
    assert (status, cause in err, "--seed" in err) == (1, True, True)


def test_add_takes_what_predict_and_recommend_write(cli, own):
    for task, model, use in (
        ("rating", "mean", ("predict", "m.keras", "s/test.csv")),
        ("topn", "mostpop", ("recommend", "m.keras")),
    ):
        cli("split", "own.csv", "--out", "s", "--task", task)
        rest = (pd.read_csv(f"s/{part}.csv") for part in ("train", "validation"))
        pd.concat(rest).to_csv("rest.csv", index=False)
        cli("train", "rest.csv", "--model", model, "--out", "m.keras")
        cli(*use, "--out", "mine.csv")
        assert add(cli, pd.read_csv("mine.csv"), task)[0] == 0
    assert {"RMSE", "P@5"} < figures("theirs").keys()


@pytest.mark.slow
def test_an_edit_reruns_its_cells_and_an_error_shows_its_line(cli, own, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(*more, base=0, column="rating"):
        Path("helper.py").write_text(f"BASE = {base}\n")
        Path("mine.py").write_text(SOURCE.format(column=column))
        for name in ("mine", "helper"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        command = "reproduce egci --dataset own.csv --model mine:Mine --repeats 2"
        return cli(*command.split(), *more)

    assert run("--jobs", 2)[0] == 0
    assert run("--dry-run")[1].startswith("0 of 4")
    assert "2 of 4 runs" in run("--dry-run", base=1)[1]
    status, _, err = run(column="stars")
    assert status == 1
    assert "mine.py, line 8, `self.mean = train['stars'].mean()`: KeyError" in err
    del sys.modules["mine"], sys.modules["helper"]


def test_a_class_sees_the_rows_of_split_and_no_others(tables, tmp_path):
    class Spy:
        def __init__(self, note, seed):
            self.file = tmp_path / f"{note}{seed}.parquet"

        def fit(self, train, validation):
            pd.concat([train, validation], ignore_index=True).to_parquet(self.file)

        def score(self, users, items):
            return np.full(len(users), 99)

    options = {"task": "rating", "repeats": 2, "out": tmp_path}
    found = egci.reproduce(tables[0], models={"spy": partial(Spy, "a")}, **options)
    train, validation, test = egci.split(tables[0], seed=1)
    seen = pd.read_parquet(tmp_path / "a1.parquet")
    pd.testing.assert_frame_equal(
        seen, pd.concat([train, validation], ignore_index=True)
    )
    assert len(seen) + len(test) == len(tables[0])
    assert seen.merge(test, on=["user", "item"]).empty
    assert set(found["model"]) == {"spy", "biases"}
    assert found.query("model == 'spy'")["mean"].between(1, 3).all()  # Clipped to 5.
    assert list(found) == list(pd.read_csv(tmp_path / "results.csv"))


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        (lambda self, users, items: [1], "gave the shape (1,)"),
        (lambda self, users, items: [np.nan] * len(users), "gave nan for the user"),
        (None, "has no method score"),
    ],
)
def test_bad_scores_are_named(tables, tmp_path, score, cause):
    model = type("Bad", (), {"fit": lambda *_: None, "score": score})
    with pytest.raises(InputError) as error:
        egci.reproduce(tables[0], models=[model], repeats=1, out=tmp_path)
    assert cause in str(error.value)


def test_mistyped_options_and_taken_names_are_refused(tables):
    with pytest.raises(InputError, match="Did you mean 'k_core'"):
        egci.reproduce(tables[0], kcore=5)
    with pytest.raises(InputError, match="'ease' is not free"):
        egci.reproduce(tables[0], models={"ease": ItemMeans})


def test_pythons_own_library_is_not_the_users_by_any_path(tmp_path):
    (tmp_path / "link").symlink_to(Path(shlex.__file__).parent)
    assert not is_the_users(str(tmp_path / "link" / "shlex.py"))
    assert not is_the_users(str(Path(shlex.__file__).resolve()))
    assert is_the_users(str(tmp_path / "mine.py"))
