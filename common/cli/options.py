"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(
        lambda f, wrap: wrap(f), reversed(decorators), command
    )


def _pairs(_: Any, __: Any, values: tuple[str, ...]) -> dict[str, str]:
    for value in values:
        if "=" not in value:
            raise click.BadParameter(f"{value!r} is not KEY=VALUE.")
    pairs = (value.split("=", 1) for value in values)
    return {key.strip(): value.strip() for key, value in pairs}


def _config_file(_: Any, __: Any, path: Path | None) -> dict[str, Any]:
    from common.api.settings import read_settings

    return read_settings(path) if path else {}


def _threads(_: Any, __: Any, count: int | None) -> None:
    from common.experiments.environment import limit_threads

    if count:
        limit_threads(count)


threads = click.option(
    "--threads",
    type=click.IntRange(1, 1024),
    is_eager=True,  # Before another option imports NumPy.
    callback=_threads,
    help="Per local process. Default: all cores.",
)
data_dir = click.option(
    "--data-dir", type=PATH, help="Copies of the named datasets [$EGCI_SFRRG_DATA]."
)
items = click.option("--items", type=PATH, help="A file of item attributes.")
friends = click.option(
    "--friends", type=PATH, help="A file of friendships, with two users a row."
)
columns = together(
    click.option("--user-column", help="Its name, or its position from 1."),
    click.option("--item-column", help="Its name, or its position from 1."),
    click.option("--rating-column", help="Its name, its position from 1, or `none`."),
    click.option("--time-column", help="Its name, its position from 1, or `none`."),
    click.option("--items-key", help="The column of --items that holds the item IDs."),
    click.option(
        "--format",
        type=click.Choice(["table", "adjacency", "matrix"]),
        help="A row per pair (default), a list of items per user, or users × items.",
    ),
    click.option(
        "--unrated", metavar="VALUE", help="What marks a missing rating, or `none`."
    ),
)
data = together(items, friends, columns, data_dir)
task = click.Choice(["rating", "topn"])
protocol = together(
    click.option(
        "--split",
        type=click.Choice(["random", "temporal", "leave-one-out"]),
        help="How test rows are chosen. Default: a fifth at random, as in the papers.",
    ),
    click.option("--test", type=PATH, help="A file of test rows, in place of --split."),
    click.option(
        "--k-core",
        type=click.IntRange(1),
        metavar="N",
        help="Keep only the users and items that have N rows among themselves.",
    ),
    click.option(
        "--min-rating", type=float, metavar="X", help="The lowest positive in top-N."
    ),
)
evaluation = together(
    click.option("-k", type=int, multiple=True, help="A cutoff. Repeatable."),
    click.option(
        "--negatives", type=int, metavar="N", help="Sampled for each test item [1]."
    ),
)
settings = together(
    click.option(
        "--set",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_pairs,
        help="Change one setting. Repeatable.",
    ),
    click.option(
        "--config",
        type=PATH,
        callback=_config_file,
        help="A JSON or TOML file of settings, as `tune` writes.",
    ),
)
mode = click.option(
    "--mode",
    type=click.Choice(["observed", "do"]),
    default="observed",
    help="EGCI predicts by Eq. 8 (observed, the default) or by Eq. 1 (do).",
)


def given_only(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None}
