"""Putting a report together, and writing its files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from common.experiments.lines import Line, lines_of
from common.experiments.records import Record
from common.experiments.results import tabulate
from common.files import atomic_path, write_table
from common.report import figures
from common.report.as_html import as_html
from common.report.as_latex import as_float, as_latex
from common.report.as_markdown import as_markdown
from common.report.audit import audit, contradictions
from common.report.claims import claims_table
from common.report.contests import contests_table
from common.report.document import (
    Block,
    FoldOut,
    Heading,
    Paragraph,
    Picture,
    Table,
    unfolded,
)
from common.report.opening import PAPERS_OWN, claim_lines
from common.report.outline import Outline, outline_of
from common.report.selection import grouped, place, shown_lines
from common.report.summary import environments, verdict_counts
from common.report.tables import Cells, tables

TITLE = "Reproduction report"
FORMATS = {"report.html": as_html, "report.md": as_markdown, "report.tex": as_latex}
OPENING = (
    "Each claim is judged on the paper's own model, by paired tests at the 5% level. "
    "Where its published settings learn nothing, the same model with a searched rate "
    "and penalty stands in. The figure is from the case that goes worst for the claim."
)
OURS = "The preset tuned is our own extension. It says nothing of the paper's method."
READING = (
    "In a fold-out, a cell gives the mean ± standard deviation over n seeds, each with "
    "its own split. Under it stand the published figure, ours less that, and the "
    "verdict: reproduced is within 0.01 of an RMSE or 3% of a ranking metric, and "
    "better or worse is beyond that. Impr. is the gain of the preset paper on a row, "
    "by the paper's own formula."
)
CLAIMS = (
    "A case holds if the claimed row beats every rival in a paired t-test at the 5% "
    "level, and fails if a rival beats it, with Holm's correction over the claim's "
    "tests. It is undecided otherwise. With too few seeds (under three), the test is "
    "over groups of users, and a small difference may be the luck of one training. "
    "The figures quoted are on the seeds that both rows have."
)
TESTS = (
    "Means have 95% intervals under them. A mean is over all of its row's seeds, and "
    "a difference over those that both have. Tests are paired t-tests over the shared "
    "seeds or, with fewer than three, over disjoint groups of test users, which leaves "
    "out the variance of training. Holm's correction covers all rows and baselines."
)


def write_report(
    folder: Path, records: Iterable[Record], beside: Iterable[Record] = ()
) -> list[Path]:
    """Returns the files, less the figures and the single tables."""
    lines = lines_of(records)
    write_table(tabulate(lines), folder / "results.csv")
    blocks = list(_blocks(shown_lines(lines), shown_lines(lines_of(beside))))
    files = {name: write(TITLE, blocks) for name, write in FORMATS.items()}
    pictures = {}
    for block in unfolded(blocks):
        if isinstance(block, Picture):
            pictures[f"figures/{block.name}.svg"] = block.svg
            pictures[f"figures/{block.name}.pdf"] = block.pdf
        elif isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.tex"] = as_float(block)
    texts = {name: text.encode(errors="replace") for name, text in files.items()}
    for name, content in (texts | pictures).items():
        (folder / name).parent.mkdir(exist_ok=True)
        with atomic_path(folder / name) as scratch:
            scratch.write_bytes(content)
    return [folder / name for name in (*FORMATS, "results.csv")]


def _blocks(lines: list[Line], others: list[Line]) -> Iterator[Block]:
    usual = [line for line in lines if not line.split]
    papers = sorted(grouped(usual, lambda line: line.paper).items())
    for title, text, setups in (
        ("The papers' claims", OPENING, PAPERS_OWN),
        ("What our tuned presets do", OURS, ["tuned"]),
    ):
        parts: list[Block] = []
        for paper, own in papers:
            if (table := claim_lines(outline_of(paper), own, setups)).rows:
                parts += [Heading(3, outline_of(paper).title), table]
        yield from _section(title, parts and [Paragraph(text), *parts])
    beside = {place(line): line for line in others}
    by_split = grouped(lines, lambda line: (line.split, line.paper))
    for (split, paper), own in sorted(by_split.items()):
        yield from _paper(outline_of(paper), split, own, beside)
    if (counts := verdict_counts(usual)).rows:
        scatter = figures.published_against_measured(usual)
        yield from _section(
            "All published cells", [*scatter, FoldOut("Verdicts by table", [counts])]
        )
    text = READING + " Beside is the other folder's figure, and ours less that." * bool(
        others
    )
    runs = FoldOut("Where the runs ran", [environments(lines)])
    yield from _section("Method", [Paragraph(text), runs])


def _section(title: str, blocks: list[Block]) -> list[Block]:
    return [Heading(2, title), *blocks] if blocks else []


def _paper(
    outline: Outline, split: str, lines: list[Line], beside: dict[tuple[str, ...], Line]
) -> Iterator[Block]:
    """One paper's part, under one protocol."""
    title = f"{outline.title} ({split})" if split else outline.title
    contradicted = contradictions(outline, lines)
    cells = Cells(contradicted, beside)
    shown = [
        x for layout in outline.tables for x in tables(outline, layout, lines, cells)
    ]
    compared = {table.experiment for table in outline.tables if table.main}
    main = [line for line in lines if line.experiment in compared]
    if (contests := contests_table(main)).rows:
        shown.append(
            FoldOut("Tests against the best baseline", [Paragraph(TESTS), contests])
        )
    claims = claims_table(outline.claims, [] if split else lines)
    if any(preset.text for _, preset, *_ in claims.rows):
        shown.append(FoldOut("All evidence on the claims", [Paragraph(CLAIMS), claims]))
    yield from _section(f"{title}: tables", [Paragraph(outline.source), *shown])
    pictures: list[Block] = [
        x for f in outline.figures for x in figures.declared(outline, f, lines)
    ]
    if further := [
        *figures.learning_curves(outline, main),
        *figures.by_popularity(outline, main),
    ]:
        pictures.append(FoldOut("Learning curves, and accuracy by popularity", further))
    yield from _section(f"{title}: figures", pictures)
    if findings := audit(lines, contradicted):
        text = "Some published cells cannot be right, whatever a rerun finds."
        yield from _section(
            f"{title}: audit", [Paragraph(text), FoldOut("The arithmetic", findings)]
        )
