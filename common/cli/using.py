"""`evaluate`, `predict` and `recommend`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.cli import options
from common.formats import package_of

if TYPE_CHECKING:
    from common.models.recommender import Recommender

ROWS_AT_ONCE = 1_000_000

model_options = options.together(
    click.argument("model_file", metavar="FILE.keras", type=options.PATH),
    options.mode,
    click.option(
        "--history", type=options.PATH, help="Further ratings, for inductive models."
    ),
    click.option(
        "--items", type=options.PATH, help="Attributes of the history's new items."
    ),
    options.columns,
    click.pass_obj,
)
table_out = click.option(
    "--out",
    type=options.PATH,
    help="A .csv, .tsv, .parquet or .jsonl file. Default: standard output.",
)


@click.command()
@model_options
@click.argument("test")
@options.data_dir
def evaluate(packages: tuple[str, ...], test: str, **given: Any) -> None:
    """Measure a saved model on held-out rows."""
    model = _model(packages, given)

    from common.models import held_out

    metrics = held_out.evaluate(
        model,
        test,
        mode=given["mode"],
        columns=options.named_columns(given),
        data_dir=given["data_dir"],
    )
    for name, value in metrics.items():
        click.echo(f"{name:<16} {value:.4f}")


@click.command()
@model_options
@click.argument("pairs", type=options.PATH)
@table_out
def predict(
    packages: tuple[str, ...], pairs: Path, out: Path | None, **given: Any
) -> None:
    """Score user-item pairs: user,item,prediction,known."""
    from common.files import read_pairs, write_table

    _check(out, given, pairs)
    table = read_pairs(pairs, options.named_columns(given))
    model = _model(packages, given)
    table["prediction"] = model.score(table["user"], table["item"], given["mode"])
    table["known"] = model.knows(table["user"], table["item"])
    write_table(table, out)


@click.command()
@model_options
@click.option("--user", "users", multiple=True, help="Repeatable. Default: all users.")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True)
@table_out
def recommend(
    packages: tuple[str, ...],
    users: tuple[str, ...],
    n: int,
    out: Path | None,
    **given: Any,
) -> None:
    """List each user's best unseen items: user,rank,item,score."""
    from common.files import write_table

    _check(out, given)
    model = _model(packages, given)

    from common.training import Session

    ids = list(dict.fromkeys(users)) or model.data.user_ids
    size = max(1, min(4096, ROWS_AT_ONCE // min(n, model.data.shape[1])))
    groups = [ids[start : start + size] for start in range(0, len(ids), size)]
    bar = Session("recommend", len(groups) > 1).bar(groups, len(groups), "block")
    write_table((model.recommend(group, n, given["mode"]) for group in bar), out)


def _check(out: Path | None, given: dict[str, Any], *inputs: Path) -> None:
    from common.files import TABLE_SUFFIXES, check_output

    if out:
        others = [given[name] for name in ("history", "items") if given[name]]
        check_output(out, TABLE_SUFFIXES, [*inputs, *others])


def _model(packages: tuple[str, ...], given: dict[str, Any]) -> Recommender:
    if given["items"] and not given["history"]:
        raise click.UsageError("--items describes the items of --history. Give both.")
    package_of(given["model_file"])  # Before Keras is imported.

    from common.api import Library

    model = Library(packages).load(given["model_file"])
    if not given["history"]:
        return model
    columns = options.named_columns(given)
    return model.with_history(given["history"], given["items"], columns)
