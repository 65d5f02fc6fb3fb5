"""An experiment's tables, each with a fold-out of its seeds, verdicts and reasons."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from common.config import BASELINE
from common.evaluation.metrics import CUTOFFS
from common.experiments.lines import Line
from common.experiments.verdicts import BY_DISTANCE
from common.report.audit import published_cell
from common.report.compact import compact_table
from common.report.document import Block, Command, Entry, FoldOut, Heading, Table
from common.report.outline import Layout, Outline
from common.report.selection import facet, grouped, pick, place, row_order, setup
from common.report.statistics import direction
from common.report.wording import counted, figure, measured

TASK_NAMES = {"rating": "ratings", "topn": "top-N"}


@dataclass
class Cells:
    """Writes one table's cells, and numbers their notes."""

    flags: dict[tuple[str, ...], str]
    beside: dict[tuple[str, ...], Line]
    notes: list[str] = field(default_factory=list)

    def entry(self, line: Line) -> Entry:
        details, remarks = [], line.remarks
        if line.published is not None:
            details.append(f"published {line.published:g}{_gap(line, line.published)}")
            remarks += filter(None, [self.flags.get(published_cell(line))])
        if other := self.beside.get(place(line)):
            details.append(f"beside {measured(other)}{_gap(line, other.mean)}")
        remarks = remarks[line.verdict in BY_DISTANCE :]
        self.notes += [remark for remark in remarks if remark not in self.notes]
        marks = ", ".join(str(self.notes.index(remark) + 1) for remark in remarks)
        details += filter(None, [f"{line.verdict} {marks and f'[{marks}]'}".strip()])
        return Entry(measured(line), details, line.verdict)


def tables(
    outline: Outline, layout: Layout, lines: list[Line], cells: Cells
) -> Iterator[Block]:
    """A table per task and protocol, and per dataset unless it has room for several."""
    lines = [x for x in lines if x.experiment == layout.experiment]
    apart = "dataset" not in (*layout.rows, layout.columns)
    wide = layout.columns == "method"

    def part_of(line: Line) -> tuple[str, ...]:
        preset = line.preset if wide else ""
        return line.dataset if apart else "", line.task, preset, line.protocol

    wanted = [x for m in _metrics(layout, lines) for x in lines if x.metric == m]
    wanted = [x for x in wanted if not (wide and x.preset == BASELINE)]
    for (dataset, task, preset, protocol), part in sorted(
        grouped(wanted, part_of).items()
    ):
        if protocol != "full" and not layout.main:
            continue
        words = [outline.name(dataset), TASK_NAMES[task]]
        words += [part[0].metric] if layout.columns == "dataset" else []
        words += ["tuned (ours)" * (preset == "tuned"), part[0].split]
        title = f"{layout.title}: {', '.join(filter(None, words))}"
        if protocol != "full":
            count = protocol.partition("-")[2] or "1"
            title += f", with {counted(int(count), 'sampled negative')} per test item"
        compact = compact_table(outline, layout, part, title)
        detail = _table(layout, part, Cells(cells.flags, cells.beside))
        if protocol == "full":
            yield from (Heading(3, title), compact)
            commands = dict.fromkeys(line.runs[-1].command for line in part)
            rerun = FoldOut("The command of each row", [*map(Command, commands)])
            yield FoldOut("Seeds, differences, verdicts and reasons", [detail, rerun])
        else:
            yield FoldOut(title, [compact, detail])


def _metrics(layout: Layout, lines: list[Line]) -> list[str]:
    """The paper's, and what another protocol or other cutoffs were run for."""
    if not (layout.main and layout.columns == "metric"):
        return layout.metrics
    cutoffs = {int(x.metric.partition("@")[2] or 0) for x in lines} - {0, *CUTOFFS}
    more = [f"{kind}@{k}" for k in sorted(cutoffs) for kind in ("R", "NDCG")]
    if any("leave-one-out" in line.split for line in lines):
        return [
            f"{x}@{k}"
            for k in sorted(cutoffs or CUTOFFS)
            for x in ("HR", "NDCG", "MRR")
        ]
    return [*layout.metrics, *more]


def improvement(ours: float, other: float, metric: str) -> float:
    """As the papers compute it: of the baseline's error, or of the model's score."""
    base = ours if direction(metric) > 0 else other
    return direction(metric) * (ours - other) / base if base else np.nan


def _table(layout: Layout, part: list[Line], cells: Cells) -> Table:
    def row_of(line: Line) -> tuple[str, ...]:
        return tuple(facet(line, name) for name in layout.rows)

    shown = sorted(
        part, key=row_order if "method" in layout.rows else attrgetter("dataset")
    )
    rows = {key: [Entry(text) for text in key] for key in map(row_of, shown)}
    header, averages = [name.capitalize() for name in layout.rows], [Entry("Average")]
    improves = layout.main and any(x.published for x in pick(part, preset=BASELINE))
    for name, column in grouped(part, lambda x: facet(x, layout.columns)).items():
        by_row = {row_of(line): line for line in column}
        gains = _improvements(column) if improves else {}
        header += [name, "Impr."] if improves else [name]
        for key, row in rows.items():
            line = by_row.get(key)
            row.append(cells.entry(line) if line else Entry())
            if improves:
                row.append(_gain(*gains[line]) if line in gains else Entry())
        averages.append(Entry())
        averages.append(_gain(*np.mean([*gains.values()], 0)) if gains else Entry())
    return Table(header, [*rows.values(), *[averages] * improves], cells.notes)


def _improvements(column: list[Line]) -> dict[Line, tuple[float, float]]:
    """Of the preset `paper` on each published baseline: measured, and published."""
    own = pick(column, model=column[0].paper, mode="observed")
    published = next((line.published for line in own if line.published), np.nan)
    sound = (line for line in own if setup(line) == "paper" and not line.collapsed)
    mean = next((line.mean for line in sound), np.nan)
    return {
        line: (
            improvement(mean, line.mean, line.metric),
            improvement(published, line.published, line.metric),
        )
        for line in column
        if line.preset == BASELINE and line.published
    }


def _gain(ours: float, published: float) -> Entry:
    texts = [
        "" if np.isnan(x) else f"{x:.2%}".replace("-", "−") for x in (ours, published)
    ]
    return Entry(texts[0], [f"publ. {texts[1]}"] if texts[1] else [])


def _gap(line: Line, other: float) -> str:
    return (
        f" ({figure(line.mean - other, '+')})" if np.isfinite(line.mean - other) else ""
    )
