import json
import os
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import egci
import sfrrg
from common.data.generated import generate
from common.data.splits import split_new_users
from common.evaluation.protocols import measure
from common.experiments.jobs import Job
from common.experiments.placement import Placement
from common.experiments.plan import plan
from common.experiments.requests import Request
from tests.helpers import records_of, trained

QUICK = ("reproduce", "egci", "--dataset", "own.csv", "--repeats", 2)
COLUMNS = (
    "paper experiment dataset task model variant preset "
    "protocol metric mean std repeats published verdict note"
)


@pytest.fixture
def own(cli, tables):
    tables[0].to_csv("own.csv", index=False)


def test_results_hold_the_mean_over_seeds_and_a_model_per_run(cli, own):
    status, out, _ = cli(*QUICK, "--model", "ease", "--set", "penalty=50")
    results = pd.read_csv("results/results.csv")
    assert (status, list(results)) == (0, COLUMNS.split())
    assert set(results["model"]) == {"mostpop", "ease"}
    records = records_of("ease")
    values = [r.outcome.measures["observed"]["full"]["P@5"] for r in records]
    row = results.query(
        "model == 'ease' and protocol == 'full' and metric == 'P@5'"
    ).iloc[0]
    assert (row["mean"], row["std"]) == pytest.approx(
        (np.mean(values), np.std(values, ddof=1))
    )
    assert row["std"] > 0
    assert "--set penalty" in row["note"]
    assert f"{row['mean']:.4f}" in out
    outcome = records[0].outcome
    assert {"tensorflow", "keras", "spektral"} < outcome.versions.keys()
    assert egci.load(Path("results", outcome.model_file)).settings.penalty == (50,)


def test_finished_runs_are_kept_and_stale_ones_redone(cli, own, tables):
    def remaining(*more):
        return cli(*QUICK, "--model", "mean", "--dry-run", *more)[1].splitlines()[-1]

    assert remaining() == "4 of 4 runs remain."
    assert not Path("results").exists()
    cli(*QUICK, "--model", "mean")
    written = {
        path: path.stat().st_mtime_ns for path in Path("results").glob("[mr]*/*")
    }
    assert (remaining(), remaining("--repeats", 3)) == (
        "0 of 4 runs remain.",
        "2 of 6 runs remain.",
    )
    cli(*QUICK, "--model", "mean")
    assert written == {path: path.stat().st_mtime_ns for path in written}

    tables[0].assign(rating=tables[0]["rating"] / 100).to_csv("own.csv", index=False)
    assert remaining() == "4 of 4 runs remain."
    cli(*QUICK, "--model", "mean", "--repeats", 1)
    results = pd.read_csv("results/results.csv")
    assert (results["repeats"].tolist(), results["mean"].max() < 0.02) == (
        [1] * 4,
        True,
    )


def test_divergence_is_a_verdict_and_the_other_runs_go_on(cli):
    command = "reproduce egci --dataset generated --experiment table4 --model egci"
    presets = ("--preset", "literal", "--preset", "paper")
    assert cli(*command.split(), *presets, "--repeats", 1, "--set", "epochs=1")[0] == 0
    results = (
        pd.read_csv("results/results.csv").query("model == 'egci'").set_index("preset")
    )
    assert set(results.loc["literal", "verdict"]) == {"diverged"}
    assert results.loc["literal", "mean"].isna().all()
    assert set(results.loc["paper", "variant"]) == {"observed", "do"}
    assert results.loc["paper", "mean"].between(0.5, 1.5).all()


def test_a_failed_run_does_not_stop_the_rest(cli, own, monkeypatch):
    run = Job.run

    def failing(job, *rest):
        return 1 / 0 if job.recipe.origin.model == "biases" else run(job, *rest)

    monkeypatch.setattr(Job, "run", failing)
    status, _, err = cli(*QUICK, "--model", "mean")
    assert status == 1
    assert "biases baseline seed 1: ZeroDivisionError" in err
    assert set(pd.read_csv("results/results.csv")["model"]) == {"mean"}


def test_models_that_need_attributes_are_skipped_without_them(cli, own):
    status, out, err = cli("reproduce", "all", "--dataset", "own.csv", "--dry-run")
    assert status == 0
    assert all(
        f" {name} " in out for name in ("egci", "sfrrg", "slim", "semrec", "gc-mc")
    )
    assert "adar" in err
    assert "adar" not in out


def test_a_name_that_a_spreadsheet_would_run_stays_text(cli, tables):
    tables[0].to_csv("=sum.csv", index=False)
    cli(
        "reproduce",
        "egci",
        "--dataset",
        "=sum.csv",
        "--model",
        "biases",
        "--repeats",
        1,
    )
    assert set(pd.read_csv("results/results.csv")["dataset"]) == {"'=sum.csv"}


def test_a_newer_record_is_refused(cli, own):
    cli(*QUICK, "--model", "biases")
    path = next(Path("results/records").rglob("*.jsonl"))
    path.write_text(json.dumps({"format_version": 99}))
    status, _, err = cli(*QUICK, "--model", "biases")
    assert status == 1
    assert "format version 99" in err


@pytest.mark.parametrize(
    "paper", [egci.PAPER, sfrrg.PAPER], ids=lambda paper: paper.name
)
def test_every_declared_row_has_valid_and_distinct_settings(paper):
    dataset, presets = generate(), list(paper.models[0].presets)
    for experiment in paper.experiments:
        for preset in presets:
            cells = plan(
                [paper], Request([experiment.name], ["generated"], presets=[preset])
            )
            # The ladder meets the first again, and this data has no names to drop.
            twins = ("tuned with popularity", "no names")
            cells = [c for c in cells if c.variant.name not in twins]
            keys = [Placement.of(cell, dataset, 0).job.key for cell in cells]
            assert len(set(keys)) == len(keys) > 1


def test_in_the_inductive_experiment_every_rival_gets_the_history(cli):
    command = "reproduce sfrrg --experiment inductive --dataset generated --model sfrrg"
    assert cli(*command.split(), "--repeats", 1, "--set", "epochs=15")[0] == 0
    errors = (
        pd.read_csv("results/results.csv").query("metric == 'RMSE'").set_index("model")
    )
    cut = split_new_users(generate(), "rating", 0)
    blind = trained("biases", cut.data).scorer()
    without = measure(blind, cut.data, cut.test, 0)["full"]["RMSE"]
    assert errors.loc[["sfrrg", "biases"], "mean"].max() < 0.95 * without


@pytest.mark.slow
def test_the_causal_experiment_reports_popularity_bias(cli):
    command = "reproduce egci --experiment causal --dataset generated --repeats 1"
    assert cli(*command.split(), "--set", "epochs=1", "--set", "widths=8")[0] == 0
    results = pd.read_csv("results/results.csv").query("model == 'egci'")
    steps = (f"debias={share}" for share in (0.25, 0.5, 0.75))
    assert set(results["variant"]) == {"no popularity", "observed", "do", *steps}
    assert {"RMSE tail", "R@10 head", "popularity@10", "coverage@10"} < set(
        results["metric"]
    )


@pytest.mark.parametrize("task", ["rating", "topn"])
def test_the_ladder_climbs_to_tuned(task):
    dataset = generate()
    cells = plan([egci.PAPER], Request(["ladder"], ["generated"]))
    *_, top, _, _ = (cell for cell in cells if cell.task == task)
    expected = top.entry.configure("tuned", dataset, task, {})
    assert Placement.of(top, dataset, 0).job.recipe.config == expected


def test_a_records_command_reruns_that_cell_alone(cli, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    command = "reproduce egci --experiment depth --dataset generated --task rating"
    options = "--variant depth=3 --repeats 1 --set epochs=1 --set widths=8 --threads 1"
    assert cli(*command.split(), *options.split())[0] == 0
    (recorded,) = (record.command for record in records_of("egci"))
    assert recorded.endswith("--threads 1")
    assert cli(*shlex.split(recorded)[1:], "--out", "again")[0] == 0
    first, again = (pd.read_csv(f"{out}/results.csv") for out in ("results", "again"))
    pd.testing.assert_frame_equal(first, again)
    assert "depth=3" in Path("again/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--experiment depth --variant depth=2 --set mlp_depth=4", "has mlp_depth=2"),
        ("--experiment readings --set graph=true", "has graph=False"),
        ("--model egci-con --set interaction=product", "has interaction=concatenation"),
        ("--model i-cfn --set rows=users", "has rows=items"),
    ],
)
def test_a_setting_that_contradicts_a_rows_label_is_refused(cli, options, words):
    status, _, err = cli("reproduce", "egci", "--dataset=generated", *options.split())
    assert (status, words in err) == (1, True)


def test_a_records_command_reads_the_files_as_the_run_did(cli, tables):
    ratings, items = tables
    ratings.rename(columns={"user": "who"}).assign(stars=6 - ratings["rating"]).to_csv(
        "own.csv", index=False
    )
    items.to_csv("items.csv", index=False)
    options = "--model mean --user-column who --rating-column stars --items items.csv"
    assert cli(*QUICK, *options.split())[0] == 0
    command = shlex.split(records_of("mean")[0].command)[1:]
    assert cli(*command, "--dry-run")[1].startswith("0 of ")
