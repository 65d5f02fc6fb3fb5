import json
import zipfile
from pathlib import Path

import keras
import pandas as pd
import pytest

import egci
from common.api import studying
from common.errors import UnknownIdWarning
from tests.processes import ROOT, finish, start_python

IDS = ["7", "007", "7.0", "NA", "1234567890123456789", "1234567890123456788"]


def read(path):
    return pd.read_csv(
        path, dtype={"user": "str", "item": "str"}, keep_default_na=False
    )


@pytest.fixture
def files(cli, tables):
    tables[0].to_csv("ratings.csv", index=False)
    tables[1].to_csv("items.csv", index=False)
    assert cli("train", "ratings.csv", "--model", "biases", "--out", "m.keras")[0] == 0


def test_ids_stay_distinct_and_come_back_unchanged(cli):
    rows = [
        (user, item, n) for n, user in enumerate(IDS) for item in IDS if item != user
    ]
    pd.DataFrame(rows, columns=["user", "item", "rating"]).to_csv("r.csv", index=False)
    cli(
        "train",
        "r.csv",
        "--model",
        "biases",
        "--set",
        "penalty=1e-6",
        "--out",
        "m.keras",
    )
    cli("recommend", "m.keras", "--out", "top.csv")
    top = read("top.csv").set_index("user").loc[IDS]
    assert top["item"].tolist() == IDS
    assert top["score"].tolist() == pytest.approx(range(6), abs=0.01)
    model = egci.load("m.keras")
    assert model.score([7, 1234567890123456788], 7) == pytest.approx([0, 5], abs=0.01)


def test_predict_keeps_the_input_order_and_flags_unknown_ids(cli, files):
    Path("pairs.csv").write_text("item;user\ni2;u9\ni1;=cmd()\ni2;u9\n")
    status, out, err = cli("predict", "m.keras", "pairs.csv", "--out", "p.csv")
    assert (status, out, err.count("Warning")) == (0, "", 1)
    assert "pairs.csv: 2 users, 2 items, 3 rows. Columns: item 'item', user" in err
    found = read("p.csv")
    assert list(found) == ["user", "item", "prediction", "known"]
    assert found["user"].tolist() == ["u9", "'=cmd()", "u9"]
    assert found["known"].tolist() == [True, False, True]
    cli("predict", "m.keras", "pairs.csv", "--out", "p.parquet")
    assert pd.read_parquet("p.parquet")["user"][1] == "=cmd()"


def test_evaluate_scores_unknown_ids_too(cli):
    Path("r.csv").write_text(
        "user,item,rating\na,x,1\na,y,3\nb,x,5\nc,x,3\nc,y,3\nc,z,3\n"
    )
    Path("t.csv").write_text("user,item,rating\nb,y,4\nnew,x,1\nb,new,3\nb,z,3\n")
    cli("train", "r.csv", "--model", "mean", "--out", "m.keras")
    # The fallback for b is (5 + 5 * 3) / 6.
    rmse = ((1 + 4 + 1 / 9 + 0) / 4) ** 0.5
    assert cli("evaluate", "m.keras", "t.csv")[1].split()[:2] == ["RMSE", f"{rmse:.4f}"]
    cli("train", "r.csv", "--model", "mostpop", "--out", "m.keras")
    with pytest.warns(UnknownIdWarning):
        found = egci.evaluate(egci.load("m.keras"), "t.csv")
    assert found["P@5"] == pytest.approx((3 / 5 + 1 / 5) / 2)


def test_rows_without_a_rating_are_not_recommended(cli):
    Path("r.csv").write_text("user,item,rating\na,x,1\na,y,\nb,y,5\nb,z,2\n")
    cli("train", "r.csv", "--model", "biases", "--out", "m.keras")
    assert egci.load("m.keras").recommend("a")["item"].tolist() == ["z"]


def test_items_known_only_by_their_attributes_are_scored(tables):
    new = pd.DataFrame({"item": ["a", "b"], "genre": ["genre0", "genre1"]})
    model = egci.train(
        tables[0], items=pd.concat([tables[1], new]), progress=False, epochs=15
    )
    assert model.knows("u0", ["a", "b"]).all()
    users, rated = model.data.user_ids, model.score
    preference = rated(users, "a") - rated(users, "b")
    of_old_items = rated(users, "i0") - rated(users, "i1")
    assert pd.Series(preference).corr(pd.Series(of_old_items)) > 0.5


def test_history_on_the_command_line(cli, files):
    cli(
        "train",
        "ratings.csv",
        "--model",
        "sfrrg",
        "--set",
        "epochs=3",
        "--out",
        "s.keras",
    )
    Path("new.csv").write_text("user,item,rating\nann,i0,5\nann,i1,4\n")
    assert (
        cli("predict", "s.keras", "new.csv", "--history", "new.csv")[1].count("true")
        == 2
    )
    status, out, err = cli(
        "recommend", "s.keras", "--history", "new.csv", "--user", "ann", "-n", 99
    )
    assert (status, len(out.splitlines()), err.count("\n")) == (0, 1 + 58, 1)


@pytest.mark.parametrize("suffix", ["json", "toml"])
def test_tune_resumes_and_writes_a_config_for_train_and_reproduce(cli, files, suffix):
    command = ("tune", "ratings.csv", "--model", "slim", "--set", "penalty=9", "--out")
    assert cli(*command, f"best.{suffix}", "--trials", 2)[2].count("Trial ") == 2
    assert cli(*command, f"best.{suffix}", "--trials", 3)[2].count("Trial ") == 1
    cli(*command, f"whole.{suffix}", "--trials", 3)
    assert Path(f"best.{suffix}").read_text() == Path(f"whole.{suffix}").read_text()
    use = ("--model", "slim", "--config", f"best.{suffix}")
    assert cli("train", "ratings.csv", *use, "--out", "s.keras")[0] == 0
    assert egci.load("s.keras").settings.penalty == (9,)
    assert (
        "penalty=[9.0]"
        in cli("reproduce", "egci", "--dataset", "ratings.csv", *use, "--repeats", 1)[1]
    )


@pytest.fixture
def damaged(files):
    Path("word.csv").write_text("user,item,rating\na,x,4\na,y,good\n")
    Path("empty.csv").touch()
    Path("plain.csv").write_text("user,item\na,x\n")
    Path("cut.keras").write_bytes(Path("m.keras").read_bytes()[:900])
    keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)]).save("foreign.keras")
    with zipfile.ZipFile("m.keras") as old, zipfile.ZipFile("new.keras", "w") as new:
        config = json.loads(old.read("config.json"))
        config["config"]["recommender"]["format_version"] = 99
        new.writestr("config.json", json.dumps(config))


TRAIN = "train ratings.csv --out x.keras --model"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train word.csv --model mean --out x.keras", ["word.csv", "3", "good"]),
        ("train empty.csv --model mean --out x.keras", ["empty.csv"]),
        ("train plain.csv --model sfrrg --out x.keras", ["plain.csv", "no ratings"]),
        ("train lastfn --model mean --out x.keras", ["'lastfm'"]),
        (f"{TRAIN} egcy", ["Did you mean 'egci'"]),
        (f"{TRAIN} egci --set epoch=3", ["Did you mean 'epochs'"]),
        (f"{TRAIN} egci --set epochs=many", ["epochs", "integer"]),
        (f"{TRAIN} egci --set learning_rate=nan", ["learning_rate"]),
        (f"{TRAIN} egci --set widths=9999999", ["widths", "4096"]),
        (f"{TRAIN} egci --set epochs", ["KEY=VALUE"]),
        (f"{TRAIN} egci --preset papr", ["'paper'"]),
        (f"{TRAIN} egci --items items.csv --set attribute_names=genr", ["'genre'"]),
        (f"{TRAIN} slim --task rating", ["topn"]),
        (f"{TRAIN} adar", ["needs item attributes", "--items"]),
        (f"{TRAIN} egci --config word.csv", ["word.csv", "JSON"]),
        ("train ratings.csv --model egci --out x.h5", ["x.h5", ".keras"]),
        ("train ratings.csv --model egci --out ratings.csv/x.keras", ["ratings.csv"]),
        ("predict m.keras ratings.csv --out ratings.csv", ["ratings.csv"]),
        ("recommend cut.keras", ["cut.keras", "truncated"]),
        ("recommend foreign.keras", ["foreign.keras", "elsewhere"]),
        ("recommend new.keras", ["new.keras", "version 99", "Upgrade"]),
        ("recommend m.keras -n 0", ["-n"]),
        ("recommend m.keras --mode do", ["no prediction mode"]),
        ("recommend m.keras --history ratings.csv", ["not inductive"]),
        ("reproduce egci --experiment tabel4", ["'table4'"]),
        ("reproduce egci --dataset ratings.csv --set epoch=1", ["'epochs'"]),
        ("reproduce sfrrg --dataset yelp", ["yelp_academic_dataset_review.json"]),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(cli, damaged, command, words):
    before = set(Path().iterdir())
    status, out, err = cli(*command.split())
    *before_it, error = err.splitlines()
    assert (status > 0, out, error[:6]) == (True, "", "Error:"), err
    assert all(" rows; " in summary for summary in before_it), err
    assert all(word in error for word in words), err
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize("model", ["ease", "egci --preset paper", "bpr-mf", "sfrrg"])
def test_a_job_too_large_for_memory_is_refused_up_front(cli, files, monkeypatch, model):
    monkeypatch.setattr("common.memory.available_memory", lambda: 10_000)
    status, _, err = cli(*f"{TRAIN} {model}".split())
    assert status == 1
    assert "GB of memory" in err


def test_a_failed_save_leaves_the_earlier_model(files, monkeypatch):
    model, before = egci.load("m.keras"), Path("m.keras").read_bytes()
    monkeypatch.setattr("common.models.archive.save_data", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        model.save("m.keras")
    assert Path("m.keras").read_bytes() == before


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("--help", "pandas"),
        ("train --help", "pandas"),
        ("datasets", "tensorflow"),
        ("recommend m.keras", "spektral"),
    ],
)
def test_commands_are_quiet_and_import_only_what_they_need(
    files, tmp_path, command, absent
):
    code = (
        "import sys; from run_experiments import PAPERS, cli;"
        f"assert cli.run(PAPERS) == 0; assert {absent!r} not in sys.modules"
    )
    environment = {"XDG_CACHE_HOME": str(tmp_path)}
    out, err = finish(
        start_python("-c", code, *command.split(), cwd=tmp_path, **environment)
    )
    assert (bool(out), err) == (True, "")


def test_the_demo_labels_its_data_and_shows_both_models(cli, monkeypatch):
    whole, brief = studying.reproduce, {"set": {"epochs": 1, "widths": 4}}
    monkeypatch.setattr(studying, "reproduce", lambda p, given: whole(p, given | brief))
    status, out, _ = cli("demo")
    assert status == 0
    assert "data is generated" in out
    assert "Recommendations for user u0" in out
    assert {"egci", "sfrrg"} < set(pd.read_csv("results/demo/results.csv")["model"])


@pytest.mark.slow
def test_the_whole_demo_is_quiet_and_beats_the_biases(tmp_path):
    _, err = finish(start_python(ROOT / "run_experiments.py", "demo", cwd=tmp_path))
    assert "tensorflow" not in err.lower()
    errors = pd.read_csv(tmp_path / "results/demo/results.csv").query(
        "metric == 'RMSE'"
    )
    best = errors.groupby("model")["mean"].min()
    assert max(best["egci"], best["sfrrg"]) < best["biases"]
