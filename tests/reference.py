"""Writes docs/reference.md from the code: `python -m tests.reference`."""

import ast
import inspect
import itertools

import click

import egci
import sfrrg
from common.cli.main import cli
from common.config import Config, TrainingConfig
from common.models import Recommender
from tests.processes import ROOT

PATH = ROOT / "docs" / "reference.md"
OPENING = """# Reference

This page lists every command, Python name and setting. It is generated from the code by
`python -m tests.reference`. The [commands](commands.md) and [Python](python.md) pages
explain how they work together."""
METHODS = (
    "score knows recommend similar_items user_embeddings item_embeddings with_history "
    "encode predict fit evaluate save export"
)


def commands():
    yield "## Commands"
    for name, command in cli.commands.items():
        context = click.Context(
            command,
            None,
            f"run-experiments {name}",
            **cli.context_settings,
            terminal_width=100,
        )
        yield f"### {name}\n\n```text\n{command.get_help(context)}\n```"


def described(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = (x.replace(annotation=x.empty) for x in parameters if x.name != "self")
    return f"### `{name}{inspect.Signature(list(bare))}`\n\n{inspect.getdoc(function)}"


def python():
    yield "## Python\n\n`egci` and `sfrrg` export the same names, for their own models."
    for name in ("train", "load", "evaluate", "split", "reproduce", "Columns"):
        yield described(name, getattr(egci, name))
    for name in METHODS.split():
        yield described(f"model.{name}", getattr(Recommender, name))


def meanings(config):
    """The text under each field, from the nearest class that gives one."""
    found = {}
    for kind in reversed([x for x in config.__mro__ if issubclass(x, Config)]):
        for field, text in itertools.pairwise(
            ast.parse(inspect.getsource(kind)).body[0].body
        ):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                found[field.target.id] = " ".join(text.value.value.split())
    return found


def table(title, config, keys):
    texts, fields = meanings(config), config.model_fields
    rows = (
        f"| `{key}` | `{fields[key].default}` | {texts[key].replace('|', r'\|')} |"
        for key in keys
    )
    return "\n".join(
        [f"### {title}\n", "| Setting | Default | Meaning |", "|---|---|---|", *rows]
    )


def settings():
    yield "## Settings\n\nA preset replaces these defaults, and `--set` replaces both."
    shared = TrainingConfig.model_fields
    yield table("Every model trained by gradient descent", TrainingConfig, shared)
    entries = {e.name: e for paper in (egci.PAPER, sfrrg.PAPER) for e in paper.models}
    configs = {name: entry.model.config_class for name, entry in entries.items()}
    for config in dict.fromkeys(configs.values()):
        names = ", ".join(f"`{name}`" for name in configs if configs[name] is config)
        inherited = shared if issubclass(config, TrainingConfig) else {}
        if keys := [
            key
            for key, field in config.model_fields.items()
            if key not in inherited or field.default != inherited[key].default
        ]:
            yield table(names, config, keys)


def text():
    return "\n\n".join([OPENING, *commands(), *python(), *settings()]) + "\n"


if __name__ == "__main__":
    PATH.write_text(text(), "utf-8")
