"""Published cells that cannot be right, whatever a rerun finds."""

from collections.abc import Iterator

from common.experiments.lines import Line
from common.report.document import Block, Entry, Paragraph, Table
from common.report.outline import Outline
from common.report.selection import pick


def published_cell(line: Line) -> tuple[str, ...]:
    return line.experiment, line.dataset, line.model, line.step, line.metric


def contradictions(outline: Outline, lines: list[Line]) -> dict[tuple[str, ...], str]:
    """For both cells of each pair that should be equal and is not, the arithmetic."""
    found = {}
    for one, other in _pairs(outline, lines):
        if one.published and other.published and one.published != other.published:
            found[published_cell(one)] = found[published_cell(other)] = (
                f"the paper gives one model two figures for {one.metric}: "
                f"{one.published:.3f} in {one.experiment} and {other.published:.3f} in "
                f"{other.experiment}, {abs(one.published - other.published):.3f} apart"
            )
    return found


def audit(lines: list[Line], contradicted: dict[tuple[str, ...], str]) -> list[Block]:
    bounds = {
        (line.experiment, line.dataset, f"{line.model} {line.step}".strip(), reason)
        for line in pick(lines)
        if (reason := line.runs[0].unattainable.get(line.metric))
    }
    clashes = {(cell[1], text) for cell, text in contradicted.items()}
    blocks: list[Block] = []
    if bounds:
        text = (
            "By the definitions of precision and recall, R@k >= P@k × k / max|T(u)| "
            "under any split, where T(u) is a user's test set. These pairs of cells "
            "break that bound by more than rounding."
        )
        header = ["Table", "Dataset", "Row", "Arithmetic"]
        blocks += [Paragraph(text), _table(header, sorted(bounds))]
    if clashes:
        blocks += [
            Paragraph("These cells contradict another table."),
            _table(["Dataset", "Arithmetic"], sorted(clashes)),
        ]
    return blocks


def _pairs(outline: Outline, lines: list[Line]) -> Iterator[tuple[Line, Line]]:
    for left, right in outline.same:
        others = {(x.dataset, x.metric): x for x in pick(lines, **right) if x.published}
        for line in pick(lines, **left):
            if other := others.get((line.dataset, line.metric)):
                yield line, other


def _table(header: list[str], rows: list) -> Table:
    entries = [[Entry(text) for text in row] for row in rows]
    return Table(header, entries, prose=[len(header) - 1])
