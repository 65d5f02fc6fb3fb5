"""An experiment in the paper's layout: one measured and one published figure a cell."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from common.config import BASELINE, OUTSIDE
from common.digests import digest
from common.experiments.facts import published_cells
from common.experiments.lines import Line
from common.report.document import Entry, Table
from common.report.outline import Layout, Outline
from common.report.selection import grouped, row_order, setup
from common.report.statistics import against_the_best, compare, direction
from common.report.wording import counted, figure, is_truncated

MARKS = {
    "*": "better than the best baseline (paired test, 5%)",
    "†": "worse than the best baseline",
    "s": "better than every other step (paired test, 5%)",
    "c": "collapsed, so it tests nothing",
    "t": "stopped by a cap while still improving",
    "u": "unattainable under any split",
    "n": "not comparable, as the data or target differs",
}
VERDICT_MARKS = {"unattainable": "u", "not comparable": "n"}


@dataclass(frozen=True, eq=False)
class Cell:
    dataset: str
    metric: str
    method: str
    line: Line | None = None
    published: float | None = None

    @property
    def sound(self) -> bool:
        return bool(self.line and self.line.repeats and not self.line.collapsed)

    @property
    def extends(self) -> bool:
        """Whether it is ours, and no part of the paper."""
        return bool(self.line and self.line.preset == "tuned")


def compact_table(
    outline: Outline, layout: Layout, lines: list[Line], caption: str
) -> Table:
    cells = _cells(outline, layout, lines)
    entries: dict[Cell, tuple[Entry, Entry]] = {}
    contests = _by(cells, lambda cell: (cell.dataset, cell.metric)).values()
    for contest in contests:
        entries |= _entries(contest, layout.main)

    def key(cell: Cell, facets: Sequence[str]) -> tuple[str, ...]:
        return tuple(outline.name(getattr(cell, facet)) for facet in facets)

    rows = _by(cells, lambda cell: key(cell, layout.rows))
    columns = _by(cells, lambda cell: key(cell, [layout.columns]))
    body = {names: [Entry(name) for name in names] for names in rows}
    header, groups = [x.capitalize() for x in layout.rows], [("", len(layout.rows))]
    lead = [Entry(f"{outline.title} less the best baseline")]
    for (title,), column in columns.items():
        width = 1 + any(cell.published for cell in column)
        header += ["Measured", "Paper"][:width]
        groups.append((title, width))
        found = {key(cell, layout.rows): entries[cell] for cell in column}
        for names, row in body.items():
            row += found.get(names, (Entry(), Entry()))[:width]
        lead += _leads(column, outline.title)[:width]
    if len(header) == len(layout.rows) + len(columns):
        header[len(layout.rows) :], groups = [title for (title,) in columns], []
    ours = [all(cell.extends for cell in row) for row in rows.values()]
    table = list(body.values())
    rules = [ours.index(True)] if layout.main and any(ours) and not ours[0] else []
    if layout.main and any(entry.text for entry in lead[1:]):
        table.insert(end := rules[0] if rules else len(table), lead)
        rules = [end, end + 1]
    used = "".join(entry.marks for row in table for entry in row)
    legend = ["Bold is best.", *(f"{m}: {t}." for m, t in MARKS.items() if m in used)]
    return Table(
        header,
        table,
        groups=groups,
        rules=rules,
        legend=" ".join([*legend, _seeds(outline, cells)]),
        name=_file_name(lines[0], layout),
        caption=caption,
    )


def _by[Key](cells: list[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    return {name: [c for c in cells if key(c) == name] for name in map(key, cells)}


def _cells(outline: Outline, layout: Layout, lines: list[Line]) -> list[Cell]:
    """The paper's rows first, run or not; then a user's, and then ours."""
    first, cells = lines[0], []
    for line in sorted(lines, key=row_order):
        own = line.preset == BASELINE or not layout.main or setup(line) == "paper"
        published = line.published if own and line.mode == "observed" else None
        cells.append(
            Cell(line.dataset, line.metric, outline.label(line), line, published)
        )
    order: dict[str, int] = {}
    if layout.main and first.protocol == "full" and not first.split:
        present = {(c.dataset, c.metric, c.method) for c in cells}
        for x in published_cells(first.paper):
            place = x.dataset, x.metric, outline.name(x.model)
            shown = any(place[:2] == other[:2] for other in present)
            if x.experiment == layout.experiment and shown:
                order[place[2]] = order.get(place[2], len(order))
                cells += [Cell(*place, published=x.value)] * (place not in present)

    def position(cell: Cell) -> tuple:
        preset = cell.line.preset if cell.line else BASELINE
        own = preset != BASELINE or cell.method == outline.title
        rank = 0 if own and cell.method != outline.title else order.get(cell.method, -1)
        return cell.extends, preset == OUTSIDE, own, own and not rank, rank

    cells.sort(key=lambda cell: (cell.dataset, _place_of(cell.metric, layout)))
    return sorted(cells, key=position) if layout.main else cells


def _place_of(metric: str, layout: Layout) -> int:
    return layout.metrics.index(metric) if metric in layout.metrics else 99


def _entries(contest: list[Cell], main: bool) -> dict[Cell, tuple[Entry, Entry]]:
    """For one dataset and metric. `tuned` is bold only if it beats the rest."""
    sign = direction(contest[0].metric)
    sound = [(c, sign * c.line.mean) for c in contest if c.line and c.sound]
    best = max(
        (merit for c, merit in sound if not (main and c.extends)), default=-np.inf
    )
    top = max((sign * c.published for c in contest if c.published), default=None)
    marks = _significance([c.line for c, _ in sound if c.line], main)
    entries = {}
    for cell in contest:
        measured, verdict = Entry(), cell.line.verdict if cell.line else ""
        if line := cell.line:
            signs = (
                marks.get(line, "") + "c" * line.collapsed + "t" * is_truncated(line)
            )
            strong = cell.sound and sign * line.mean >= best
            measured = Entry(figure(line.mean) or "diverged", (), "", strong, signs)
        published = Entry()
        if cell.published:
            strong, mark = sign * cell.published == top, VERDICT_MARKS.get(verdict, "")
            text = f"{cell.published:.4f}".removesuffix("0" * (sign > 0))
            published = Entry(text, (), "", strong, mark)
        entries[cell] = measured, published
    return entries


def _significance(lines: list[Line], main: bool) -> dict[Line, str]:
    rivals = [line for line in lines if line.preset == BASELINE]
    own = [line for line in lines if line.preset != BASELINE]
    marks = {}
    for group in grouped(own, id if main else setup).values():
        ours = max(group, key=lambda line: direction(line.metric) * line.mean)
        others = rivals if main else [line for line in group if line is not ours]
        if tests := compare([(ours, other) for other in others]):
            test = against_the_best(tests)
            if main:
                marks[ours] = {ours: "*", test.rival: "†", None: ""}[test.winner]
            elif all(test.winner is ours for test in tests):
                marks[ours] = "s"
    return marks


def _leads(column: list[Cell], title: str) -> list[Entry]:
    """Of the paper's model over the paper's best baseline: measured and published."""
    sign = direction(column[0].metric)
    own = next((cell for cell in column if cell.method == title), None)
    rivals = [c for c in column if c.published and not c.method.startswith(title)]

    def lead(value: Callable[[Cell], float | None]) -> Entry:
        ours, others = own and value(own), filter(None, map(value, rivals))
        best = max(others, key=lambda x: sign * x, default=None)
        return Entry(figure(ours - best, "+")) if ours and best else Entry()

    return [
        lead(lambda cell: cell.line.mean if cell.line and cell.sound else None),
        lead(lambda cell: cell.published),
    ]


def _seeds(outline: Outline, cells: list[Cell]) -> str:
    lines = [cell.line for cell in cells if cell.line]
    counts = {(outline.label(x), outline.name(x.dataset)): len(x.runs) for x in lines}
    usual = Counter(counts.values()).most_common(1)[0][0]
    odd = [(*place, count) for place, count in counts.items() if count != usual]
    if len(odd) > 4:
        return f"Means of {min(counts.values())} to {max(counts.values())} seeds."
    rest = "".join(f"; {label} on {data} has {count}" for label, data, count in odd)
    return f"Means of {counted(usual, 'seed')}{rest}."


def _file_name(line: Line, layout: Layout) -> str:
    apart = "dataset" not in (*layout.rows, layout.columns)
    words = [
        line.paper,
        layout.experiment,
        line.dataset * apart,
        line.task * (not layout.main),
    ]
    words += [line.protocol * (line.protocol != "full"), line.split]
    words += [line.preset * (layout.columns == "method")]
    name = "-".join(filter(None, words))
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
    # Names that differ only in what was dropped must not share a file.
    return (
        plain
        if re.fullmatch(r"[a-z0-9, .-]{1,80}", name)
        else f"{plain[:60]}-{digest(name)[:6]}"
    )
