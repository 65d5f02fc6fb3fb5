import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest

import egci
from common.cli.main import cli as commands
from common.cli.main import run
from common.data.generated import generate
from run_experiments import PAPERS
from tests import reference
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.filterwarnings("error::common.errors.UnknownIdWarning")
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md"])
def test_the_python_examples_run(page, tables, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tables[0].to_csv("ratings.csv", index=False)
    tables[1].to_csv("items.csv", index=False)
    egci.train(tables[0], "mostpop").save("model.keras")
    exec("\n".join(blocks(ROOT / page, "python")), {})
    assert re.search(r"user +rank +item +score\n0 +u1 +1 ", capsys.readouterr().out)


def test_every_documented_command_parses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "best.json").write_text("{}")
    text = "\n".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = re.findall(
        r"(?:run_experiments\.py|run-experiments) (.*)", text.replace("\\\n", "")
    )
    assert len(lines) > 10
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        commands.commands[name].make_context(
            name, arguments, **commands.context_settings
        )


def test_the_reference_is_what_the_code_gives():
    assert reference.PATH.read_text("utf-8") == reference.text(), "Run tests.reference."


def test_a_newcomer_gets_from_a_class_to_a_latex_table(tmp_path, monkeypatch):
    """Generated rows stand in for the download."""
    monkeypatch.chdir(tmp_path)
    for module in ("experiments.gathering", "api.splitting"):
        monkeypatch.setattr(
            f"common.{module}.open_dataset", lambda name, _: small(name)
        )
    first, *others = blocks(ROOT / "docs/compare.md", "python")
    assert len([line for line in first.splitlines() if line]) < 15
    exec("\n".join([first, *others]), {})
    rows = Path("results/tables/sfrrg-rmse.tex").read_text("utf-8").splitlines()
    assert any(re.match(r"item means & .*\d\.\d{4}", row) for row in rows)
    assert any(row.startswith("SFRRG &  & ") and "0.916" in row for row in rows)
    command = blocks(ROOT / "docs/compare.md", "sh")[1].splitlines()[-1]
    assert run(PAPERS, shlex.split(command)[1:]) == 0


def small(name):
    return replace(generate(80, 60, 2400), name=name)


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        text = page.read_text("utf-8")
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                anchors = [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in titles]
                assert anchor in anchors, f"{page.name}: {file}#{anchor}"
