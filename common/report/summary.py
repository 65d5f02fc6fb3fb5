"""What a report opens and ends with: counts of verdicts, and where runs ran."""

from collections import Counter, defaultdict

from common.experiments.lines import Line
from common.report.document import Entry, Table
from common.report.selection import grouped, pick, setup

VERDICTS = (
    "reproduced",
    "better",
    "worse",
    "truncated",
    "not comparable",
    "unattainable",
    "collapsed",
    "diverged",
)


def verdict_counts(lines: list[Line]) -> Table:
    """Of the published cells. A model's second mode is not counted again."""
    cells = [line for line in pick(lines, mode="observed") if line.published]
    rows = []
    for key, group in sorted(
        grouped(cells, lambda x: (x.paper, x.experiment, setup(x))).items()
    ):
        counts = Counter(line.verdict for line in group)
        tally = [
            Entry(str(counts[v]), (), v) if counts[v] else Entry() for v in VERDICTS
        ]
        rows.append([*map(Entry, key), Entry(str(len(group))), *tally])
    return Table(["Paper", "Table", "Preset", "Cells", *VERDICTS], rows)


def environments(lines: list[Line]) -> Table:
    """Each run counts once, however many tables show it."""
    outcomes = {run.key: run.outcome for line in lines for run in line.runs}
    seconds: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for outcome in outcomes.values():
        versions = ", ".join(f"{k} {v}" for k, v in outcome.versions.items())
        key = outcome.device, str(outcome.threads or "all"), versions
        seconds[key].append(outcome.seconds)
    rows = [
        [*map(Entry, key), Entry(str(len(runs))), Entry(f"{sum(runs) / 60:.1f}")]
        for key, runs in sorted(seconds.items())
    ]
    return Table(["Device", "Threads", "Versions", "Runs", "Minutes"], rows, prose=[2])
