"""Naming, ordering and picking the lines that a report shows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from common.config import BASELINE, OUTSIDE
from common.evaluation.metrics import HEADLINE
from common.experiments.lines import Line

CAP = "max_minutes"
PRESETS = [BASELINE, "literal", "paper", "tuned", OUTSIDE]


def shown_lines(lines: list[Line]) -> list[Line]:
    """In the tables' order. Of rows that differ only in their cap, the loosest."""
    alike = grouped(_with_distinct_datasets(lines), place)
    loosest = (max(group, key=_cap) for group in alike.values())
    return sorted(loosest, key=lambda line: (line.dataset, row_order(line)))


def setup(line: Line) -> str:
    """The preset, and the changes to it other than a cap on time."""
    changes = (f"{k}={v}" for k, v in line.runs[0].overrides.items() if k != CAP)
    return " ".join([line.preset, *["searched"] * line.searched, *changes])


def method(line: Line) -> str:
    """A row's label, such as `egci paper: do`."""
    name = f"{line.model} {setup(line).removeprefix(BASELINE).strip()}".strip()
    variant = line.mode if line.searched else line.variant
    return f"{name}: {variant}" if variant else name


def facet(line: Line, name: str) -> str:
    return method(line) if name == "method" else getattr(line, name)


def place(line: Line) -> tuple[str, ...]:
    return (
        line.paper,
        line.experiment,
        line.dataset,
        method(line),
        line.task,
        line.split,
        line.protocol,
        line.metric,
    )


def pick(lines: Iterable[Line], **wanted: str) -> list[Line]:
    """The lines with these attributes; by default, of the protocol `full`."""
    wanted = {"protocol": "full"} | wanted
    return [x for x in lines if all(getattr(x, k) == v for k, v in wanted.items())]


def headline(lines: Iterable[Line]) -> list[Line]:
    return [line for line in pick(lines) if line.metric == HEADLINE[line.task]]


def grouped[Key: Hashable](
    lines: Iterable[Line], key: Callable[[Line], Key]
) -> dict[Key, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        groups[key(line)].append(line)
    return dict(groups)


def _cap(line: Line) -> float:
    return line.runs[0].overrides.get(CAP) or float("inf")


def row_order(line: Line) -> tuple:
    first = line.runs[0]
    model, step = first.position
    preset = PRESETS.index(line.preset)
    return model, bool(preset), line.model, preset, setup(line), step


def _with_distinct_datasets(lines: list[Line]) -> list[Line]:
    """Different data under one name get their fingerprints added to it."""

    def fingerprint(line: Line) -> str:
        return line.runs[0].outcome.fingerprint

    def name(line: Line) -> tuple[str, ...]:
        return line.dataset, line.split, line.task if line.split else ""

    by_name = grouped(lines, name)
    shared = {n for n, group in by_name.items() if len(grouped(group, fingerprint)) > 1}
    return [
        replace(line, dataset=f"{line.dataset} ({fingerprint(line)[:6]})")
        if name(line) in shared
        else line
        for line in lines
    ]
