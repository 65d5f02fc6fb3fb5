"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from common.data.sources import DataOptions
    from common.files import Columns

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
    from common.cli.settings import read_settings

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
columns = together(
    click.option("--user-column", help="Its name, or its position from 1."),
    click.option("--item-column", help="Its name, or its position from 1."),
    click.option("--rating-column", help="Its name, its position from 1, or `none`."),
)
settings = together(
    click.option(
        "--set",
        "settings",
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


def named_columns(options: dict[str, Any]) -> Columns:
    from common.files import Columns

    return Columns(*(options[f"{role}_column"] for role in ("user", "item", "rating")))


def data_options(options: dict[str, Any]) -> DataOptions:
    from common.data.sources import DataOptions

    return DataOptions(options["data_dir"], options["items"], named_columns(options))
