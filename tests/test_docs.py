import re
import shlex

import pytest

import egci
import sfrrg
from common.cli.main import cli as commands
from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.filterwarnings("error::common.errors.UnknownIdWarning")
@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, tables, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tables[0].to_csv("ratings.csv", index=False)
    tables[1].to_csv("items.csv", index=False)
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
        commands.commands[name].make_context(name, arguments)


def test_every_setting_of_the_two_models_is_documented():
    shared = (ROOT / "docs/commands.md").read_text("utf-8")
    for name, model in (("egci", egci.EGCI), ("sfrrg", sfrrg.SFRRG)):
        text = shared + (ROOT / f"docs/{name}.md").read_text("utf-8")
        assert [
            key for key in model.config_class.model_fields if f"`{key}" not in text
        ] == []


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
