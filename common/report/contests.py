"""A paper's model against its best baseline, with intervals and paired tests."""

import numpy as np

from common.config import BASELINE
from common.experiments.lines import Line
from common.report.document import Entry, Table
from common.report.selection import grouped, headline, method, pick
from common.report.statistics import Comparison, against_the_best, compare, margin
from common.report.wording import figure, is_truncated, significance

HEADER = ["Dataset", "Model", "Mean", "Best baseline", "Mean", "Difference", "Test"]


def contests_table(lines: list[Line]) -> Table:
    """Every baseline is tested and corrected for, as the best is known only after."""
    usable = [
        x
        for x in pick(headline(lines), mode="observed")
        if x.repeats and not x.collapsed
    ]
    tests = compare(
        [
            (ours, rival)
            for table in grouped(usable, lambda x: (x.dataset, x.task)).values()
            for ours in table
            for rival in table
            if ours.preset != BASELINE and rival.preset == BASELINE
        ]
    )
    rows = [
        _row(against_the_best([test for test in tests if test.ours is ours]))
        for ours in dict.fromkeys(test.ours for test in tests)
    ]
    return Table(HEADER, rows)


def _row(test: Comparison) -> list[Entry]:
    ours, rival = test.ours, test.rival
    outcomes = {ours: "better", rival: "worse", None: "no clear difference"}
    outcome = outcomes[test.winner]
    return [
        Entry(ours.dataset, [ours.metric]),
        *(
            entry
            for line in (ours, rival)
            for entry in (
                Entry(method(line), ["truncated"] * is_truncated(line)),
                _mean(list(line.values.values())),
            )
        ),
        _mean(list(test.differences), "+"),
        Entry(outcome, [significance(test)], outcome),
    ]


def _mean(values: list[float], sign: str = "") -> Entry:
    if len(values) < 2:
        return Entry("".join(figure(value, sign) for value in values))
    mean, half = float(np.mean(values)), margin(values)
    interval = f"{figure(mean - half, sign)} to {figure(mean + half, sign)}"
    return Entry(figure(mean, sign), [interval])
