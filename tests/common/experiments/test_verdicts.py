import pytest

import egci
import sfrrg
from common.data.generated import generate
from common.experiments.facts import DatasetFacts, published_cells
from common.experiments.verdicts import broken_bounds, judge
from tests.common.report.records import records


def record(diverged="", truncated="", unattainable=(), incomparable="", collapsed=""):
    outcome = {"diverged": diverged, "truncated": truncated, "collapsed": collapsed}
    labels = {"unattainable": dict(unattainable), "incomparable": incomparable}
    return records("ncf", [1], outcome=outcome, **labels)[0]


def test_the_first_verdict_that_applies_stands():
    faults = {
        "diverged": "a",
        "collapsed": "e",
        "unattainable": {"P@5": "b"},
        "incomparable": "c",
        "truncated": "d",
    }
    for expected in (
        "diverged",
        "collapsed",
        "unattainable",
        "not comparable",
        "truncated",
        "reproduced",
    ):
        assert judge([record(**faults)], "P@5", 0.5, 0.5)[0] == expected
        faults = dict(list(faults.items())[1:])


@pytest.mark.parametrize(
    ("metric", "mean", "verdict"),
    [
        ("RMSE", 0.51, "reproduced"),
        ("RMSE", 0.489, "better"),
        ("RMSE", 0.511, "worse"),
        ("P@5", 0.485, "reproduced"),
        ("P@5", 0.516, "better"),
        ("P@5", 0.484, "worse"),
    ],
)
def test_tolerances(metric, mean, verdict):
    assert judge([record()], metric, mean, 0.5)[0] == verdict


def test_the_recall_bound_allows_for_rounding():
    assert broken_bounds({"P@10": 0.547, "R@10": 0.087}, 50).keys() == {"P@10", "R@10"}
    assert not broken_bounds({"P@5": 0.524, "R@5": 0.052}, 50)


def test_comparability_follows_the_counts():
    dataset = generate(users=100, items=100, rows=2000)
    rows = len(dataset.rows)
    assert not DatasetFacts(counts=(103, 100, rows)).incomparable(dataset, "topn", True)
    assert "100 items" in DatasetFacts(counts=(100, 104, rows)).incomparable(
        dataset, "topn", True
    )


@pytest.mark.parametrize(("paper", "cells"), [(egci.PAPER, 150), (sfrrg.PAPER, 11)])
def test_every_published_cell_has_a_declared_run(paper, cells):
    runs = {
        (experiment.name, dataset, model, variant.name)
        for experiment in paper.experiments
        for dataset in experiment.datasets
        for model in (*experiment.models, "mostpop")
        for variant in experiment.variants
    }
    places = [
        (r.experiment, r.dataset, r.model, r.variant)
        for r in published_cells(paper.name)
    ]
    assert len(places) == cells
    assert set(places) <= runs


def test_table_4_gives_the_papers_own_average_improvements():
    for dataset, printed in (
        ("delicious", 6.14),
        ("lastfm", 7.07),
        ("movielens-2k", 6.37),
    ):
        rows = (
            r
            for r in published_cells("egci")
            if (r.experiment, r.dataset) == ("table4", dataset)
        )
        *others, ours = (row.value for row in rows)
        gains = [100 * (other - ours) / other for other in others]
        assert sum(gains) / len(gains) == pytest.approx(printed, abs=0.01)
