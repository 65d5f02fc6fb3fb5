"""The variant `searched`, and the experiment `readings`."""

from dataclasses import replace

import pandas as pd

import egci
from common.data.generated import generate
from common.experiments.placement import Placement
from common.experiments.plan import plan
from common.experiments.requests import Request
from egci.config import AS_PRINTED, paper
from egci.study.experiments import SEARCH
from tests.helpers import records_of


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
    assert paper.job.recipe.config.learning_rate == 0.05
    assert differences(paper.job.recipe.config, searched.job.recipe.config) == {
        "learning_rate",
        "l2",
    }
    assert not searched.job.space
    assert searched.labels.published == paper.labels.published == {"RMSE": 0.7483}
    assert searched.labels.row != paper.labels.row


def test_a_setting_that_the_user_gives_is_not_searched():
    options = {"variants": ["searched"], "settings": {"l2": 0.5}}
    assert placed("lastfm", **options)["searched"].job.recipe.config.l2 == 0.5
    assert list(placed(**options)["searched"].job.space) == ["learning_rate"]


def test_on_other_data_a_run_searches_for_itself(cli, monkeypatch):
    monkeypatch.setattr("common.models.tuning.EVEN_TRIALS", 3)
    command = (
        "reproduce egci --dataset generated --model egci --task rating --repeats 1"
    )
    options = "--variant searched --set widths=8 --set epochs=2"
    status, _, err = cli(*command.split(), *options.split())
    assert (status, err.count("Trial ")) == (0, 3)
    (config,) = (record.outcome.config for record in records_of("egci"))
    # Two epochs at Table 3's rate learn too little to win.
    assert 2e-4 < config["learning_rate"] <= SEARCH.space["learning_rate"].high
    rows = pd.read_csv("results/results.csv").query("model == 'egci'")
    assert set(rows["variant"]) == {"searched", "searched, do"}


def test_each_reading_changes_one_point():
    configs = {
        k: p.job.recipe.config for k, p in placed(experiments=["readings"]).items()
    }
    ours = configs.pop("our reading")
    assert ours == placed()[""].job.recipe.config
    assert differences(ours, configs.pop("A as printed")) == {"normalised", "own_term"}
    assert differences(ours, configs.pop("all as printed")) <= AS_PRINTED.keys()
    assert differences(ours, configs["no graph"]) == {"graph"}
    assert not differences(ours, configs.pop("no names"))  # These items have none.
    assert {len(differences(ours, config)) for config in configs.values()} == {1}


def test_a_name_fills_in_where_items_have_fewer_than_three_attributes():
    dataset = generate()
    genre, maker, tags = dataset.attributes
    title = replace(maker, name="title")
    for attributes, names in (
        ((title, genre), ("genre", "title")),
        ((genre, maker, tags, title), ()),
    ):
        settings = paper(replace(dataset, attributes=attributes), "topn", {})
        assert settings["attribute_names"] == names
