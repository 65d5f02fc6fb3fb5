"""`split` and `add`: rows out to another tool, and its predictions back in."""

from pathlib import Path
from typing import Any

import click

from common.cli import options
from common.cli.experiments import show


@click.command()
@click.argument("ratings")
@click.option("--out", type=options.PATH, required=True, metavar="DIR")
@click.option(
    "--task", type=options.task, help="Default: rating, if there are ratings."
)
@click.option("--seed", type=int, default=0, show_default=True)
@options.protocol
@options.data
def split(ratings: str, out: Path, **given: Any) -> None:
    """Write the rows that `reproduce` uses: train.csv, validation.csv and test.csv."""
    from common.api import splitting
    from common.files import check_output, write_table

    paths = [out / f"{name}.csv" for name in splitting.Frames._fields]
    inputs = [ratings, *(given[key] for key in ("test", "items", "friends"))]
    frames = splitting.split(ratings, **given)
    for path in paths:
        check_output(path, [".csv"], inputs)
    for frame, path in zip(frames, paths, strict=True):
        write_table(frame, path)
        click.echo(f"Wrote {path}: {len(frame):,} rows")


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.argument("predictions", type=options.PATH)
@click.option("--name", required=True, help="Of the row.")
@click.option("--dataset", required=True, help="As given to `split`.")
@click.option("--task", type=options.task, required=True, help="As given to `split`.")
@click.option("--seed", type=int, required=True, help="As given to `split`.")
@options.protocol
@options.evaluation
@options.data
@click.pass_obj
def add(
    packages: tuple[str, ...], folder: Path, predictions: Path, **given: Any
) -> None:
    """Score another tool's predictions or lists, and add them to DIR as a row.

    PREDICTIONS is what `predict` writes for ratings, and `recommend` for top-N.
    """
    from common.api import studying

    show(studying.add(packages, folder, predictions, options.given_only(given)), given)
