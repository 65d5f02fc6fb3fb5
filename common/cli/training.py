"""`train` and `tune`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.cli import options

if TYPE_CHECKING:
    from common.config import Space
    from common.models.recipes import Recipe

log = logging.getLogger(__name__)

recipe_options = options.together(
    click.argument("ratings"),
    click.option("--model", required=True, help="Such as egci, sfrrg or ease."),
    click.option(
        "--task",
        type=options.task,
        help="Default: rating, where there are ratings and the model predicts them.",
    ),
    click.option("--preset", help="literal, paper or tuned (the default)."),
    options.settings,
    click.option("--seed", type=int, default=0, show_default=True),
    options.data,
    click.pass_obj,
)


@click.command()
@recipe_options
@click.option("--out", type=options.PATH, required=True, help="The .keras file.")
def train(packages: tuple[str, ...], out: Path, **given: Any) -> None:
    """Train a model on a file or a named dataset.

    An interrupted run resumes from its last epoch when the command is repeated.
    """
    recipe, _ = _recipe(packages, out, (".keras",), given)
    checkpoint = out.with_name(f"{out.name}.resume")
    model = recipe.learn_for_use(progress=True, checkpoint=checkpoint)
    model.save(out)
    checkpoint.unlink(missing_ok=True)
    users, items = model.data.shape
    log.info(
        "Saved %s: %s, preset %s, task %s, %s users, %s items.",
        *(out, recipe.origin.model, recipe.origin.preset, recipe.task),
        *(f"{users:,}", f"{items:,}"),
    )
    if cap := model.course.truncated:
        log.info("Validation was still improving at %s.", cap)


@click.command()
@recipe_options
@click.option("--trials", type=click.IntRange(1), default=20, show_default=True)
@click.option("--out", type=options.PATH, required=True, help="The config file.")
def tune(packages: tuple[str, ...], trials: int, out: Path, **given: Any) -> None:
    """Search settings on validation rows, and write a file for --config.

    Finished trials are kept in OUT.trials, so the search resumes or extends.
    """
    recipe, fixed = _recipe(packages, out, (out.suffix.lower(),), given)

    from common.api.settings import write_settings
    from common.models import tuning

    space: Space = recipe.config.search | {key: [] for key in sorted(fixed)}
    journal = out.with_name(f"{out.name}.trials")
    best, figure = tuning.tune(recipe, space, trials, journal, progress=True)
    write_settings(out, {"model": recipe.origin.model} | best)
    metric = "RMSE" if recipe.task == "rating" else "NDCG@20"
    log.info("Saved %s: validation %s %.4f.", out, metric, figure)


def _recipe(
    packages: tuple[str, ...],
    out: Path,
    suffixes: tuple[str, ...],
    given: dict[str, Any],
) -> tuple[Recipe, set[str]]:
    """The checked recipe, and the keys that the user set."""
    from common.api.settings import settings_for
    from common.files import check_output

    check_output(out, suffixes, [given[key] for key in ("ratings", "items", "friends")])

    from common.api.keywords import data_of
    from common.experiments.papers import find_model
    from common.models.recipes import prepare

    entry = find_model(given["model"], packages)
    settings = settings_for(entry.name, given["config"]) | given["set"]
    recipe = prepare(
        entry,
        given["ratings"],
        data_of(given),
        given["task"],
        given["preset"],
        settings,
        given["seed"],
    )
    if entry.reconstruction:
        log.info("%s is a reconstruction from its abstract.", entry.name)
    return recipe, set(settings)
