"""One run: its identity, and training and measuring it."""

import re
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from common.config import Space
from common.data import Dataset, Task
from common.data.splits import Split
from common.digests import digest
from common.errors import CollapsedError, DivergedError, InputError
from common.evaluation.metrics import HEADLINE
from common.evaluation.protocols import measure_with_groups
from common.experiments import environment
from common.experiments.records import Outcome
from common.models.history import with_rows
from common.models.recipes import Recipe
from common.nn import accelerators
from common.nn.backend import BACKEND, release_models
from common.training import Session


@dataclass(frozen=True)
class Job:
    """All that a worker needs. Jobs with equal keys have equal outcomes."""

    recipe: Recipe
    splitter: Callable[[Dataset, Task, int], Split]
    space: Space
    """Settings to choose on validation rows before the run itself."""

    @property
    def digest(self) -> str:
        """Of everything that decides the outcome, but the seed."""
        return digest(self.recipe.digest, self.splitter.__name__, repr(self.space))

    @property
    def key(self) -> str:
        """Also the name of the run's files."""
        recipe, origin = self.recipe, self.recipe.origin
        words = (recipe.dataset.name[:40], recipe.task, origin.model, origin.preset)
        readable = re.sub(r"[^a-z0-9+-]+", "-", "-".join(words).lower()).strip("-")
        return f"{readable}-seed{origin.seed}-{self.digest}"

    def run(self, model_file: Path, progress: bool) -> Outcome:
        recipe, checkpoint = self.recipe, model_file.with_suffix(".resume")
        words = (recipe.dataset.name, recipe.task, recipe.origin.model)
        label = f"{' '.join(words)} {recipe.origin.seed}"
        session = Session(label, progress, checkpoint, self.key)
        began = time.perf_counter()
        try:
            found = self._measure(session, model_file)
        except DivergedError as error:
            found = {"diverged": str(error), "config": recipe.config.as_json()}
        finally:
            release_models()
        checkpoint.unlink(missing_ok=True)
        return Outcome(
            **found,
            fingerprint=recipe.dataset.fingerprint,
            versions=environment.library_versions(BACKEND),
            device=environment.describe_device(accelerators()),
            threads=environment.thread_limit(),
            seconds=round(time.perf_counter() - began, 2),
        )

    def _searched(self, journal: Path, progress: bool) -> Recipe:
        if not self.space:
            return self.recipe
        from common.models import tuning  # Optuna is slow to import.

        try:
            best, _ = tuning.tune(
                self.recipe, self.space, tuning.EVEN_TRIALS, journal, progress
            )
        except CollapsedError:  # The run itself then records the cause.
            return self.recipe
        return replace(self.recipe, config=self.recipe.config.model_copy(update=best))

    def _measure(self, session: Session, model_file: Path) -> dict[str, Any]:
        began, dataset, task = (
            time.perf_counter(),
            self.recipe.dataset,
            self.recipe.task,
        )
        split = self.splitter(dataset, task, seed := self.recipe.origin.seed)
        if not (split.test and split.data.train):
            raise InputError(f"{dataset.name} has too few rows to split.")
        recipe = self._searched(model_file.with_suffix(".trials"), session.progress)
        model = tested = recipe.learn(split.data, session)
        training_seconds = round(time.perf_counter() - began, 2)
        if split.history is not None and model.inductive:
            tested = with_rows(model, model.data, split.history)
        measures, groups, headline = {}, {}, HEADLINE[task]
        for mode in model.modes(recipe.config):
            measures[mode], parts = measure_with_groups(
                tested.scorer(mode), split.data, split.test, seed
            )
            groups[mode] = {headline: [round(part[headline], 6) for part in parts]}
        model.save(model_file)
        return asdict(model.course) | {
            "config": model.settings.as_json(),
            "approximations": recipe.config.approximations(),
            "training_seconds": training_seconds,
            "measures": measures,
            "groups": groups,
            "model_file": f"{model_file.parent.name}/{model_file.name}",
        }
