"""The variant `searched`, and the experiment `readings`."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

import egci
from common.data.generated import generate
from common.experiments.placement import Placement
from common.experiments.plan import Request, plan
from egci.config import AS_PRINTED
from egci.study.experiments import SEARCH


def placed(name="generated", **filters):
    request = Request(datasets=[name], models=["egci"], tasks=["rating"], **filters)
    dataset = replace(generate(), name=name)
    cells = (c for c in plan([egci.PAPER], request) if c.entry.name == "egci")
    return {cell.variant.name: Placement.of(cell, dataset, 0) for cell in cells}


def differences(one, other):
    return {key for key, value in one if getattr(other, key) != value}


def test_searched_changes_only_the_rate_and_penalty_and_runs_only_when_asked():
    (paper,) = placed("lastfm").values()
    (searched,) = placed("lastfm", variants=["searched"]).values()
    assert paper.job.config.learning_rate == 0.05
    assert differences(paper.job.config, searched.job.config) == {"learning_rate", "l2"}
    assert not searched.job.space
    assert searched.labels["published"] == paper.labels["published"] == {"RMSE": 0.7483}
    assert searched.labels["row"] != paper.labels["row"]


def test_a_setting_that_the_user_gives_is_not_searched():
    options = {"variants": ["searched"], "settings": {"l2": 0.5}}
    assert placed("lastfm", **options)["searched"].job.config.l2 == 0.5
    assert list(placed(**options)["searched"].job.space) == ["learning_rate"]


def test_on_other_data_a_run_searches_for_itself(cli, monkeypatch):
    monkeypatch.setattr("common.tuning.MOST_TRIALS", 3)
    command = (
        "reproduce egci --dataset generated --model egci --task rating --repeats 1"
    )
    options = "--variant searched --set widths=8 --set epochs=2"
    status, _, err = cli(*command.split(), *options.split())
    assert (status, err.count("Trial ")) == (0, 3)
    (path,) = Path("results/records").rglob("*egci*")
    config = json.loads(path.read_text())["outcome"]["config"]
    # Two epochs at Table 3's rate learn too little to win.
    assert 2e-4 < config["learning_rate"] <= SEARCH.space["learning_rate"].high
    assert config["max_minutes"] == 0
    rows = pd.read_csv("results/results.csv").query("model == 'egci'")
    assert set(rows["variant"]) == {"searched", "searched, do"}


def test_each_reading_changes_one_point():
    configs = {k: p.job.config for k, p in placed(experiments=["readings"]).items()}
    ours = configs.pop("our reading")
    assert ours == placed()[""].job.config
    assert differences(ours, configs.pop("A as printed")) == {"normalised", "own_term"}
    assert differences(ours, configs.pop("all as printed")) <= AS_PRINTED.keys()
    assert differences(ours, configs["no graph"]) == {"graph"}
    assert {len(differences(ours, config)) for config in configs.values()} == {1}
