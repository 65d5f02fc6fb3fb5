"""A protocol is part of a run's key and of its results."""

from pathlib import Path

import pandas as pd
import pytest

from common.models.solved import SolvedRecommender
from tests.helpers import records_of

RUN = ("reproduce", "egci", "--dataset", "generated", "--model", "ease", "--repeats", 1)


def test_rows_under_two_protocols_stay_apart(cli):
    cli(*RUN)
    status, out, _ = cli(*RUN, "--split", "leave-one-out", "--min-rating", 3)
    label = "leave-one-out at random, ratings from 3"
    assert (status, label in out, "HR@10" in out) == (0, True, True)
    results = pd.read_csv("results/results.csv").query("model == 'ease'")
    assert results.query("metric == 'P@5'")["protocol"].tolist() == [
        *("full", "sampled", f"full; {label}", f"sampled; {label}")
    ]
    assert len({record.key for record in records_of("ease")}) == 2
    assert label in Path("results/report.md").read_text("utf-8")


def test_other_cutoffs_and_negatives_measure_the_saved_model(cli, monkeypatch):
    cli(*RUN)
    before = pd.read_csv("results/results.csv")
    monkeypatch.delattr(SolvedRecommender, "learn")
    assert cli(*RUN, "-k", 20, "--negatives", 7)[0] == 0
    after = pd.read_csv("results/results.csv")
    assert len(before.merge(after)) == len(before)
    hits = after.query("model == 'ease' and metric == 'HR@20'").set_index("protocol")
    assert hits["mean"]["full"] < hits["mean"]["sampled-7"] <= hits["mean"]["sampled"]
    assert records_of("ease")[-1].command.endswith("-k 20 --negatives 7 --threads 1")


@pytest.mark.parametrize(
    ("options", "published"), [("", True), ("-k 3", True), ("--k-core 2", False)]
)
def test_only_the_papers_protocol_gets_a_verdict(cli, monkeypatch, options, published):
    from common.data.generated import generate

    monkeypatch.setattr(
        "common.experiments.gathering.open_dataset", lambda *_: generate()
    )
    command = "reproduce egci --experiment table6 --model mostpop --repeats 1"
    assert cli(*command.split(), *options.split())[0] == 0
    results = pd.read_csv("results/results.csv")
    assert results[["published", "verdict"]].notna().any().tolist() == [published] * 2
