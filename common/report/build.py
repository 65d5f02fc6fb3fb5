"""Putting a report together, and writing its files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from common.experiments.lines import Line, lines_of
from common.experiments.records import Record
from common.experiments.results import tabulate
from common.files import atomic_path, write_table
from common.report import figures
from common.report.as_html import as_html
from common.report.as_latex import as_latex
from common.report.as_markdown import as_markdown
from common.report.audit import audit, contradictions
from common.report.claims import claims_table
from common.report.contests import contests_table
from common.report.document import Block, Heading, Paragraph, Picture
from common.report.outline import outline_of
from common.report.selection import grouped, place, shown_lines
from common.report.summary import environments, verdict_counts
from common.report.tables import Cells, tables

TITLE = "Reproduction report"
FORMATS = {"report.html": as_html, "report.md": as_markdown, "report.tex": as_latex}
READING = (
    "A cell gives the mean ± standard deviation over n seeds, each with its own split. "
    "Under it stand the published figure, ours less that, and the verdict: reproduced "
    "is within 0.01 of an RMSE or 3% of a ranking metric; better or worse is beyond "
    "that. Notes give the other verdicts' reasons, and any cap on a run. The preset "
    "paper is the published method; tuned is our improved one, and never the paper's. "
    "Rows without a preset are baselines, whose settings we chose on validation rows. "
    "Impr. is the gain of paper on a row, by the paper's own formula. The command "
    "under a table runs its full protocol: five seeds, and no cap on time."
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
    """Returns the files, less the figures."""
    lines = lines_of(records)
    write_table(tabulate(lines), folder / "results.csv")
    blocks = list(_blocks(shown_lines(lines), shown_lines(lines_of(beside))))
    files = {
        f"figures/{block.name}.{suffix}": content
        for block in blocks
        if isinstance(block, Picture)
        for suffix, content in (("svg", block.svg), ("pdf", block.pdf))
    }
    for name, write in FORMATS.items():
        files[name] = write(TITLE, blocks).encode(errors="replace")
    (folder / "figures").mkdir(exist_ok=True)
    for name, content in files.items():
        with atomic_path(folder / name) as scratch:
            scratch.write_bytes(content)
    return [folder / name for name in (*FORMATS, "results.csv")]


def _blocks(lines: list[Line], others: list[Line]) -> Iterator[Block]:
    if (counts := verdict_counts(lines)).rows:
        yield Heading(2, "Summary")
        yield from figures.published_against_measured(lines)
        yield counts
    yield from (Heading(2, "How to read the tables"), Paragraph(READING))
    if others:
        yield Paragraph("Beside is the other folder's figure, and then ours less that.")
    beside = {place(line): line for line in others}
    for paper, own in sorted(grouped(lines, lambda line: line.paper).items()):
        yield from _paper(paper, own, beside)
    yield from (Heading(2, "Runs"), environments(lines))


def _paper(
    paper: str, lines: list[Line], beside: dict[tuple[str, ...], Line]
) -> Iterator[Block]:
    outline = outline_of(paper)

    def section(name: str, blocks: list[Block]) -> list[Block]:
        return [Heading(2, f"{outline.title}: {name}"), *blocks] if blocks else []

    claims = claims_table(outline.claims, lines)
    if any(preset.text for _, preset, *_ in claims.rows):
        yield from section("claims", [Paragraph(CLAIMS), claims])
    contradicted = contradictions(outline, lines)
    cells = Cells(contradicted, beside)
    shown = [block for table in outline.tables for block in tables(table, lines, cells)]
    yield from section("tables", [Paragraph(outline.source), *shown])
    compared = {table.experiment for table in outline.tables if table.main}
    main = [line for line in lines if line.experiment in compared]
    if (contests := contests_table(main)).rows:
        yield from section("against the best baseline", [Paragraph(TESTS), contests])
    pictures = [
        p for figure in outline.figures for p in figures.declared(figure, lines)
    ]
    pictures += figures.learning_curves(paper, main)
    yield from section("figures", [*pictures, *figures.by_popularity(paper, main)])
    yield from section("audit of the published figures", audit(lines, contradicted))
