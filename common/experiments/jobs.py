"""One run: its identity, and training and measuring it."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import keras

from common.api import Recipe
from common.config import Config, Space
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.splits import Split
from common.digests import code_digest, digest
from common.errors import CollapsedError, DivergedError, InputError
from common.evaluation.metrics import HEADLINE
from common.evaluation.protocols import measure_with_groups
from common.experiments.environment import describe_device, thread_limit
from common.models.provenance import Origin
from common.models.recommender import Recommender
from common.nn.backend import accelerators, release_models
from common.papers import ModelEntry
from common.training.session import Session

LIBRARIES = ("tensorflow", "jax", "keras", "spektral", "numpy", "scipy", "scikit-learn")


@cache
def library_versions() -> dict[str, str]:
    found = {name: list(metadata.distributions(name=name)) for name in LIBRARIES}
    versions = {name: copies[0].version for name, copies in found.items() if copies}
    return {
        "python": sys.version.split()[0],
        "backend": keras.backend.backend(),
    } | versions


@dataclass(frozen=True)
class Job:
    """All that a worker needs. Jobs with equal keys have equal outcomes."""

    model: type[Recommender]
    config: Config
    origin: Origin
    dataset: Dataset
    task: Task
    splitter: Callable[[Dataset, Task, int], Split]
    space: Space
    """Settings to choose on validation rows before the run itself."""

    @property
    def recipe(self) -> str:
        """Everything that decides the outcome, but the seed."""
        return digest(
            self.origin.model,
            self.origin.preset,
            self.config.model_dump(mode="json"),
            self.dataset.fingerprint,
            self.task,
            self.splitter.__name__,
            repr(self.space),
            code_digest(self.model.__module__),
            library_versions(),
        )

    @property
    def key(self) -> str:
        """Also the name of the run's files."""
        origin = self.origin
        words = (self.dataset.name[:40], self.task, origin.model, origin.preset)
        readable = re.sub(r"[^a-z0-9+-]+", "-", "-".join(words).lower()).strip("-")
        return f"{readable}-seed{origin.seed}-{self.recipe}"

    def run(self, model_file: Path, progress: bool) -> dict[str, Any]:
        """The outcome. Divergence is one, and leaves no model."""
        outcome: dict[str, Any] = {
            "config": self.config.model_dump(mode="json"),
            "fingerprint": self.dataset.fingerprint,
            "versions": library_versions(),
            "device": describe_device(accelerators()),
            "threads": thread_limit(),
            "diverged": "",
        }
        checkpoint = model_file.with_suffix(".resume")
        label = (
            f"{self.dataset.name} {self.task} {self.origin.model} {self.origin.seed}"
        )
        began = time.perf_counter()
        try:
            outcome |= self._measure(
                Session(label, progress, checkpoint, self.key), model_file
            )
        except DivergedError as error:
            outcome["diverged"] = str(error)
        finally:
            release_models()
        checkpoint.unlink(missing_ok=True)
        return outcome | {"seconds": round(time.perf_counter() - began, 2)}

    def _searched(self, journal: Path, progress: bool) -> Config:
        if not self.space:
            return self.config
        from common.tuning import searched_settings  # Optuna is slow to import.

        entry = ModelEntry(self.origin.model, self.model)
        recipe = Recipe(entry, self.dataset, self.task, self.config, self.origin)
        try:
            best, _ = searched_settings(recipe, self.space, journal, progress)
        except CollapsedError:  # The run itself then records the cause.
            return self.config
        return self.config.model_copy(update=best)

    def _measure(self, session: Session, model_file: Path) -> dict[str, Any]:
        began, seed = time.perf_counter(), self.origin.seed
        split = self.splitter(self.dataset, self.task, seed)
        if not (split.test and split.data.train):
            raise InputError(f"{self.dataset.name} has too few rows to split.")
        config = self._searched(model_file.with_suffix(".trials"), session.progress)
        model = self.model.learn(config, split.data, self.origin, session)
        training_seconds = round(time.perf_counter() - began, 2)
        tested = model if split.history is None else model.with_rows(split.history)
        measures, groups = {}, {}
        for mode in model.modes(config):
            measures[mode], parts = measure_with_groups(
                tested.scorer(mode), split.data, split.test, seed
            )
            headline = HEADLINE[self.task]
            groups[mode] = {headline: [round(part[headline], 6) for part in parts]}
        model.save(model_file)
        return asdict(model.course) | {
            "config": model.settings.model_dump(mode="json"),
            "approximations": config.approximations(),
            "training_seconds": training_seconds,
            "measures": measures,
            "groups": groups,
            "model_file": f"{model_file.parent.name}/{model_file.name}",
        }
