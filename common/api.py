"""The Python interface, which each paper's package exports under its own name."""

import textwrap
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from common import quiet_keras
from common.data.sources import DataOptions
from common.errors import InputError
from common.experiments.papers import find_model
from common.files import Columns, Source
from common.formats import package_of
from common.models import Recommender
from common.models.recipes import prepare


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
        callbacks: Sequence[Any] = (),
        **settings: Any,
    ) -> Recommender:
        """Train on a data frame, a file or a named dataset.

        `model` defaults to the package's own. Further keywords are its settings.
        """
        entry = find_model(model or self.packages[0], self.packages)
        folder = Path(data_dir) if data_dir else None
        options = DataOptions(folder, items, columns or Columns())
        recipe = prepare(entry, ratings, options, task, preset, settings, seed)
        return recipe.learn_for_use(progress, None, callbacks)

    def load(self, path: str | Path) -> Recommender:
        """`keras.saving.load_model`, with a plain error for a file that is not ours."""
        package = package_of(Path(path))
        if package not in ("common", *self.packages):
            raise InputError(
                f"{path} holds a model of {package}. Load it with that package."
            )
        import_module(self.packages[0] if package == "common" else package)
        try:
            return quiet_keras.keras.saving.load_model(path)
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
