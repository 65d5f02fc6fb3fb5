"""The Python interface, which each paper's package exports under its own name."""

import textwrap
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from common import quiet_keras
from common.api import keywords
from common.api.keywords import several
from common.api.settings import read_settings
from common.errors import InputError
from common.experiments.environment import threads_limited
from common.experiments.lines import LABELS, lines_of
from common.experiments.papers import find_model
from common.experiments.results import tabulate
from common.experiments.runner import remaining
from common.experiments.store import read_records
from common.files import Source
from common.formats import package_of
from common.models import Recommender
from common.models.recipes import prepare

REPEATABLE = ("dataset", "experiment", "preset", "variant", "task")
REPRODUCE_KEYS = (
    *REPEATABLE,
    *("repeats", "set", "config", "out", "jobs", "threads", "cluster", "dry_run"),
    *(
        "progress",
        *keywords.DATA_KEYS,
        *keywords.PROTOCOL_KEYS,
        *keywords.EVALUATION_KEYS,
    ),
)


@dataclass(frozen=True)
class Library:
    """`train`, `load` and `reproduce` for the models of some packages."""

    packages: Sequence[str]

    def train(
        self,
        ratings: Source,
        model: str | None = None,
        *,
        task: str | None = None,
        preset: str | None = None,
        seed: int = 0,
        progress: bool = True,
        callbacks: Sequence[Any] = (),
        **settings: Any,
    ) -> Recommender:
        """Train on a data frame, a file or a named dataset.

        `model` defaults to the package's own. Further keywords are its settings, and
        `items`, `friends`, `columns` and `data_dir`.
        """
        entry = find_model(model or self.packages[0], self.packages)
        given = {key: settings.pop(key, None) for key in keywords.DATA_KEYS}
        options = keywords.data_of(given)
        recipe = prepare(entry, ratings, options, task, preset, settings, seed)
        return recipe.learn_for_use(progress, None, callbacks)

    def reproduce(self, dataset: Any = None, **options: Any) -> pd.DataFrame:
        """Takes the command's options as keywords, and returns `results.csv`.

        `models` may map names to classes with `fit` and `score`. With `dry_run`, the
        frame has the runs that remain.
        """
        from common.api import studying  # Matplotlib is slow to import.

        plural = {f"{key}s": key for key in REPEATABLE} | {"settings": "set"}
        both = several(options.pop("model", None)) + several(
            options.pop("models", None)
        )
        options = {plural.get(key, key): value for key, value in options.items()}
        given = {"dataset": dataset, "model": both, "apart": options.get("threads")}
        given |= keywords.given_only(options, *REPRODUCE_KEYS)
        if not isinstance(given.get("config", {}), Mapping):
            given["config"] = read_settings(Path(given["config"]))
        out = Path(given.get("out", "results"))
        if given.get("dry_run"):
            left = remaining(studying.planned(self.packages, given)[0], out)
            return pd.DataFrame(
                [p.labels.model_dump(include={*LABELS, "seed"}) for p in left]
            )
        # Libraries here have started their threads, so a limit needs other processes.
        with threads_limited(given.get("threads")):
            if errors := studying.reproduce(self.packages, given).errors:
                raise InputError(" ".join(dict.fromkeys(errors[:3])))
        return tabulate(lines_of(read_records(out)))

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
