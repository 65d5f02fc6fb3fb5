"""The Python interface, which each paper's package exports under its own name."""

import json
import textwrap
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from common.config import Config, Settings
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.sources import DataOptions, open_dataset
from common.data.splits import split_for_use
from common.errors import CollapsedError, InputError
from common.files import Columns, Source
from common.models.archive import check_version
from common.models.provenance import Origin
from common.papers import ModelEntry, find_model
from common.training.session import Session

if TYPE_CHECKING:
    from common.models.recommender import Recommender

MOST_SEEDS = 2**31


@dataclass(frozen=True)
class Recipe:
    """A model, its task and its settings on one dataset, all validated."""

    entry: ModelEntry
    dataset: Dataset
    task: Task
    config: Config
    origin: Origin


def prepare(
    entry: ModelEntry,
    ratings: Source,
    options: DataOptions,
    task: str | None,
    preset: str | None,
    settings: Settings,
    seed: int,
) -> Recipe:
    if not 0 <= seed < MOST_SEEDS:
        raise InputError(f"The seed is {seed}. Give one from 0 to {MOST_SEEDS - 1}.")
    preset = entry.choose_preset(preset)
    entry.model.config_class.require_keys(settings)
    dataset = open_dataset(ratings, options)
    chosen = entry.choose_task(task, bool(dataset.rows.usable("rating")))
    if options.items is not None and not entry.model.uses_attributes:
        # It could say nothing about items that have attributes and no rows.
        dataset = open_dataset(ratings, replace(options, items=None))
    dataset.require_rows(chosen)
    config = entry.configure(preset, dataset, chosen, settings)
    return Recipe(entry, dataset, chosen, config, Origin(entry.name, preset, seed))


def learn(recipe: Recipe, progress: bool, checkpoint: Path | None) -> Recommender:
    dataset, origin = recipe.dataset, recipe.origin
    fingerprint = dataset.fingerprint if checkpoint else ""
    session = Session(recipe.entry.title, progress, checkpoint, fingerprint, True)
    data = split_for_use(dataset, recipe.task, origin.seed)
    model = recipe.entry.model.learn(recipe.config, data, origin, session)
    if model.course.collapsed:
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        raise CollapsedError(model.course.collapsed)
    return model


@dataclass(frozen=True)
class Library:
    """`train` and `load` for the models of some packages."""

    packages: Sequence[str]

    def train(
        self,
        ratings: Source,
        model: str | None = None,
        *,
        task: str | None = None,
        items: Source | None = None,
        preset: str | None = None,
        seed: int = 0,
        columns: Columns | None = None,
        data_dir: str | Path | None = None,
        progress: bool = True,
        **settings: Any,
    ) -> Recommender:
        """Train on a data frame, a file or a named dataset.

        `model` defaults to the package's own. Further keywords are its settings.
        """
        entry = find_model(model or self.packages[0], self.packages)
        folder = Path(data_dir) if data_dir else None
        options = DataOptions(folder, items, columns or Columns())
        recipe = prepare(entry, ratings, options, task, preset, settings, seed)
        return learn(recipe, progress, checkpoint=None)

    def load(self, path: str | Path) -> Recommender:
        """`keras.saving.load_model`, with a plain error for a file that is not ours."""
        package = _package_of(Path(path))
        if package not in ("common", *self.packages):
            raise InputError(
                f"{path} holds a model of {package}. Load it with that package."
            )
        import_module(self.packages[0] if package == "common" else package)
        try:
            return import_module("keras").saving.load_model(path)
        except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            raise InputError(_why_it_failed(Path(path), error)) from error


def _why_it_failed(path: Path, error: BaseException) -> str:
    with zipfile.ZipFile(path) as archive:
        if "model.weights.h5" not in archive.namelist() or archive.testzip():
            return f"{path} is damaged. Copy or train it again."
    while error.__context__:  # Keras wraps the cause in the config of the whole model.
        error = error.__context__
    cause = textwrap.shorten(str(error).split(". ")[0], 200)
    return (
        f"{path} is whole, but this release cannot build its model: {cause}. "
        "If a newer release saved it, upgrade egci-sfrrg."
    )


def _package_of(path: Path) -> str:
    """Read before Keras is imported, so that a wrong file is refused at once."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give a file that `train` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
    except OSError, ValueError, KeyError, zipfile.BadZipFile:
        raise InputError(
            f"{path} is truncated or not a .keras file. Copy or train it again."
        ) from None
    try:
        version = config["config"]["recommender"]["format_version"]
    except KeyError, TypeError:
        raise InputError(
            f"{path} is a Keras model from elsewhere. Give a file that `train` wrote."
        ) from None
    check_version(version, str(path))
    if path.suffix != ".keras":
        raise InputError(f"{path}: Keras needs the suffix .keras. Rename the file.")
    return config["module"].split(".")[0]
