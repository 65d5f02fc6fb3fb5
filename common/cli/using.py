"""`evaluate`, `predict` and `recommend`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.cli import options
from common.formats import package_of

if TYPE_CHECKING:
    from common.files import Columns
    from common.models.recommender import Recommender

ROWS_AT_ONCE = 1_000_000

log = logging.getLogger(__name__)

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
@options.evaluation
@options.data_dir
def evaluate(packages: tuple[str, ...], test: str, **given: Any) -> None:
    """Measure a saved model on held-out rows."""
    model = _model(packages, given)

    from common.models import held_out

    metrics = held_out.evaluate(
        model,
        test,
        mode=given["mode"],
        k=given["k"],
        negatives=1 if given["negatives"] is None else given["negatives"],
        columns=_columns(given),
        data_dir=given["data_dir"],
    )
    for name, value in metrics.items():
        click.echo(f"{name:<18} {value:.4f}")


@click.command()
@model_options
@click.argument("pairs", type=options.PATH)
@table_out
def predict(
    packages: tuple[str, ...], pairs: Path, out: Path | None, **given: Any
) -> None:
    """Score user-item pairs: user,item,prediction,known."""
    from common.data.own import pairs_summary
    from common.files import write_table
    from common.files.readers import rows_of
    from common.files.sources import open_table

    _check(out, given, pairs)
    rows = rows_of(open_table(pairs, _columns(given)), _columns(given), False)
    model, table = _model(packages, given), rows.frame[["user", "item"]]
    log.info("%s", pairs_summary(rows))
    table["prediction"] = model.score(table["user"], table["item"], given["mode"])
    table["known"] = model.knows(table["user"], table["item"])
    write_table(table, out)


@click.command()
@model_options
@click.option("--user", "users", multiple=True, help="Repeatable. Default: all users.")
@click.option("-n", type=click.IntRange(1), default=10, show_default=True)
@click.option(
    "--candidates",
    type=options.PATH,
    help="Rank only these: a file of items, or of user-item pairs.",
)
@click.option(
    "--debias",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="From EGCI's popularity as observed (0) to its Eq. 1 (1).",
)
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

    from common.models.answers import everyone
    from common.models.candidates import Candidates
    from common.training import Session

    within = given["candidates"]
    within = within and Candidates.of(within, model.data, _columns(given))
    ids = list(dict.fromkeys(users)) or everyone(model.data, within)
    how = {"mode": given["mode"], "candidates": within, "debias": given["debias"]}
    size = max(1, min(4096, ROWS_AT_ONCE // min(n, model.data.shape[1])))
    groups = [ids[start : start + size] for start in range(0, len(ids), size)]
    bar = Session("recommend", len(groups) > 1).bar(groups, len(groups), "block")
    write_table((model.recommend(group, n, **how) for group in bar), out)


def _check(out: Path | None, given: dict[str, Any], *inputs: Path) -> None:
    from common.files import TABLE_SUFFIXES, check_output

    if out:
        others = [given.get(name) for name in ("history", "items", "candidates")]
        check_output(out, TABLE_SUFFIXES, [*inputs, *others])


def _model(packages: tuple[str, ...], given: dict[str, Any]) -> Recommender:
    if given["items"] and not given["history"]:
        raise click.UsageError("--items describes the items of --history. Give both.")
    package_of(given["model_file"])  # Before Keras is imported.

    from common.api.library import Library

    model = Library(packages).load(given["model_file"])
    if not given["history"]:
        return model
    return model.with_history(given["history"], given["items"], _columns(given))


def _columns(given: dict[str, Any]) -> Columns:
    from common.api.keywords import columns_of

    return columns_of(given)
