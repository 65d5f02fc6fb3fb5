import shutil
import subprocess
from html.parser import HTMLParser

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import egci
import sfrrg
from common.experiments.plan import plan
from common.experiments.requests import Request
from common.experiments.store import read_records
from common.report.build import write_report
from common.report.outline import outline_of
from tests.common.report.records import folder, records
from tests.processes import ROOT, finish, start_python

HOSTILE = r"=<img src=x> | *a* [b](c) `d` $e^2$ \input{f} 5% & é_表#~.csv"


class Page(HTMLParser):
    """The tags of a page, and the text of its tables' rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self.inside = [], [], False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.inside = True
            self.rows[-1].append([])

    def handle_endtag(self, tag):
        self.inside &= tag not in ("td", "th")

    def handle_data(self, text):
        if self.inside:
            self.rows[-1][-1].append(text)

    def row(self, label):
        return next(row[1:] for row in self.rows if row[0] == [label])


def pages(path):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return [
        Page((path / "report.html").read_text("utf-8")),
        Page(markdown.render((path / "report.md").read_text("utf-8"))),
    ]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    top = {"task": "topn", "dataset": "movielens-2k"}
    capped = {"truncated": "the cap of 5 minutes"}
    path = folder(
        tmp_path_factory.mktemp("report"),
        records("ncf", [0.7, 0.9], 0.8794),
        records("adar", [0.5], 0.7615),
        records("egci", [1.0], 0.7483, outcome=capped, overrides={"max_minutes": 5}),
        records("egci", [3.0], 0.7483, overrides={"max_minutes": 1}),
        records("egci", [0.1], 0.7483, preset="tuned"),
        records("egci", [0.6], 0.583, experiment="table7", **top),
        records("gmf", [0.3], 0.537, experiment="table7", **top),
        records("egci", [0.5], 0.584, experiment="table8", variant="a3", **top),
        records("egci", [0.5, 0.6], experiment="depth", variant="depth=2"),
        records("egci", [0], experiment="ladder", outcome={"diverged": "overflow"}),
        records("sfrrg", [0.4], paper="sfrrg", experiment="rmse", dataset=HOSTILE),
    )
    other = folder(tmp_path_factory.mktemp("other"), records("ncf", [0.75]))
    write_report(path, read_records(path), read_records(other))
    return path


def test_a_table_has_one_measured_and_one_published_figure_a_cell(written):
    for page in pages(written):
        assert page.row("NCF") == [["0.8000"], ["0.8794"]]
        assert page.row("U-CFN") == [[], ["0.8709"]]  # Published, and not run.
        assert page.row("EGCI") == [["1.0000", "t"], ["0.7483"]]
        assert page.row("EGCI less the best baseline") == [["+0.5000"], ["−0.0132"]]
        assert page.row("EGCI, tuned (ours)") == [["0.1000"], []]
    text = (written / "tables" / "egci-table4.tex").read_text("utf-8")
    assert r"ADAR & \textbf{0.5000} & 0.7615 \\" in text


def test_the_report_opens_with_a_line_for_each_claim(written):
    verdict, figure = pages(written)[0].rows[1][1:]
    assert verdict == ["undecided"]
    assert figure[0].startswith("Last.fm RMSE: 1.0000 against 0.5000 for ADAR (1 seed")


def test_a_fold_out_has_the_seeds_verdicts_and_improvements(written):
    for page in pages(written):
        assert page.row("ncf") == [
            [
                "0.8000 ± 0.1414, n=2",
                "published 0.8794 (−0.0794)",
                "beside 0.7500, n=1 (+0.0500)",
                "better",
            ],
            ["−25.00%", "publ. 14.91%"],
        ]
        assert page.row("Average")[1] == ["−62.50%", "publ. 8.32%"]
        assert page.row("gmf")[1] == ["50.00%", "publ. 7.89%"]
        assert page.row("egci paper")[0][::2] == ["1.0000, n=1", "truncated [1, 2]"]
    assert "1. the cap of 5 minutes" in (written / "report.md").read_text("utf-8")


def test_the_audit_shows_a_contradiction_and_marks_both_cells(written):
    text = (written / "report.md").read_text("utf-8")
    assert text.count("0.584 in table8 and 0.583 in table7, 0.001 apart") == 3


def test_a_files_name_stays_text_and_the_page_loads_nothing(written):
    html, markdown = pages(written)
    for page in (html, markdown):
        assert [["Method"], [HOSTILE]] in page.rows
    sources = [x.get("src") or x.get("href") for _, x in html.tags]
    assert all(source.startswith(("data:", "#")) for source in filter(None, sources))
    for _, attributes in markdown.tags:
        assert "href" not in attributes
        assert (written / attributes.get("src", "")).exists()
    assert f"'{HOSTILE}" in set(pd.read_csv(written / "results.csv")["dataset"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["report", "paper"])
def test_the_latex_compiles(written, name):
    tables = "".join(
        rf"\input{{tables/{x.name}}}\clearpage" for x in written.glob("tables/*")
    )
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (written / "paper.tex").write_text(rf"{start}{tables}\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", f"{name}.tex"]
    result = subprocess.run(
        command, cwd=written, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert result.returncode == 0, result.stdout[-1000:]
    assert b"Missing character" not in (written / f"{name}.log").read_bytes()


def test_two_files_of_one_name_get_a_column_each(tmp_path):
    rows = (
        records("biases", [value], dataset="own.csv", outcome={"fingerprint": name})
        for value, name in ((1, "aaaaaaaa"), (2, "bbbbbbbb"))
    )
    write_report(tmp_path, [record for row in rows for record in row])
    assert pages(tmp_path)[0].row("biases") == [["1.0000, n=1"], ["2.0000, n=1"]]


def test_a_folder_without_records_is_refused_and_left_alone(cli, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    status, _, err = cli("report", ".")
    assert (status, "has no records" in err) == (1, True)
    assert (tmp_path / "results.csv").read_text() == "mine"


@pytest.mark.parametrize("content", ["", "[]", '{"format_version": 1}'])
def test_a_damaged_record_is_named(cli, tmp_path, content):
    (tmp_path / "records" / "table").mkdir(parents=True)
    (tmp_path / "records" / "table" / "bad.json").write_text(content)
    status, _, err = cli("report", ".")
    assert (status, "bad.json cannot be read" in err) == (1, True)


@pytest.mark.parametrize("paper", [egci.PAPER, sfrrg.PAPER], ids=lambda p: p.name)
def test_an_outline_names_every_experiment_and_only_rows_that_exist(paper):
    outline, names = outline_of(paper.name), {e.name for e in paper.experiments}
    assert {table.experiment for table in outline.tables} == names
    rows = {
        (cell.experiment.name, cell.source, cell.entry.name, cell.variant.name)
        for cell in plan([paper], Request(list(names)))
    }
    for claim in outline.claims:
        for case in ({"step": ""} | claim.favourite | case for case in claim.cases):
            ((key, rivals),) = claim.rivals.items()
            for row in (case | {key: name} for name in [case[key], *rivals]):
                keys = ("experiment", "dataset", "model", "step")
                assert tuple(row[key] for key in keys) in rows


def test_the_study_is_what_its_records_give_without_tensorflow(tmp_path):
    study = ROOT / "docs" / "results"
    shutil.copytree(study / "records", tmp_path / "records")
    command = ("-X", "importtime", ROOT / "run_experiments.py", "report", tmp_path)
    _, imports = finish(start_python(*command))
    assert "matplotlib" in imports
    assert "keras" not in imports
    assert "tensorflow" not in imports
    assert (tmp_path / "report.md").read_bytes() == (study / "report.md").read_bytes()
    pd.testing.assert_frame_equal(
        *(pd.read_csv(path / "results.csv") for path in (tmp_path, study))
    )
