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
from common.errors import CollapsedError, DivergedError
from common.evaluation.metrics import HEADLINE
from common.evaluation.protocols import USUAL, Evaluation, Measured, measure_with_groups
from common.experiments import environment
from common.experiments.records import Outcome
from common.models import Recommender
from common.models.history import with_rows
from common.models.learner import Learner, debiased
from common.models.recipes import Recipe
from common.nn import accelerators
from common.nn.backend import BACKEND, release_models
from common.quiet_keras import keras
from common.training import Session


@dataclass(frozen=True)
class Job:
    """All that a worker needs. Jobs with equal keys have equal outcomes."""

    recipe: Recipe
    splitter: Callable[[Dataset, Task, int], Split]
    space: Space
    """Settings to choose on validation rows before the run itself."""
    evaluation: Evaluation = USUAL
    debias: tuple[float, ...] = ()
    """Further modes to measure, between `observed` and `do`."""

    @property
    def digest(self) -> str:
        """Of everything that decides the outcome, but the seed."""
        training = digest(self.recipe.digest, self.splitter.__name__, repr(self.space))
        if (self.evaluation, self.debias) == (USUAL, ()):
            return training
        return digest(training, asdict(self.evaluation), self.debias)

    @property
    def key(self) -> str:
        recipe, origin = self.recipe, self.recipe.origin
        words = (
            recipe.dataset.name[:40],
            recipe.task,
            origin.model[:40],
            origin.preset,
        )
        readable = re.sub(r"[^a-z0-9+-]+", "-", "-".join(words).lower()).strip("-")
        return f"{readable}-seed{origin.seed}-{self.digest}"

    @property
    def model_file(self) -> str:
        """Jobs that differ only in what they measure share it."""
        return f"models/{replace(self, evaluation=USUAL, debias=()).key}.keras"

    @property
    def modes(self) -> list[str]:
        first, *rest = self.recipe.model.modes(self.recipe.config)
        return [first, *(debiased(first, share) for share in self.debias), *rest]

    def cut(self) -> Split:
        recipe = self.recipe
        return self.splitter(recipe.dataset, recipe.task, recipe.origin.seed)

    def run(self, out: Path, progress: bool, trained: Outcome | None) -> Outcome:
        """With the outcome of a job that `trained` the same model, only measure it."""
        began, path = time.perf_counter(), out / self.model_file
        try:
            split = self.cut()
            if trained:
                model, found = keras.saving.load_model(path), trained.model_dump()
            else:
                model, found = self._train(split, path, progress)
            found |= self._measure(model, split)
            if not trained and isinstance(model, Recommender):
                model.save(path)
                found["model_file"] = self.model_file
        except DivergedError as error:
            found = {"diverged": str(error)}
        finally:
            release_models()
        path.with_suffix(".resume").unlink(missing_ok=True)
        return self.outcome(found, time.perf_counter() - began)

    def outcome(self, found: dict[str, Any], seconds: float) -> Outcome:
        circumstances: dict[str, Any] = {
            "config": self.recipe.config.as_json(),
            "fingerprint": self.recipe.dataset.fingerprint,
            "versions": environment.library_versions(BACKEND),
            "device": environment.describe_device(accelerators()),
            "threads": environment.thread_limit(),
            "seconds": round(seconds, 2),
        }
        return Outcome(**circumstances | found)

    def figures(self, by_mode: dict[str, Measured]) -> dict[str, Any]:
        headline = HEADLINE[self.recipe.task]
        return {
            "measures": {mode: measures for mode, (measures, _) in by_mode.items()},
            "groups": {
                mode: {headline: [round(group[headline], 6) for group in groups]}
                for mode, (_, groups) in by_mode.items()
            },
        }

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

    def _train(
        self, split: Split, path: Path, progress: bool
    ) -> tuple[Learner, dict[str, Any]]:
        began, data = time.perf_counter(), split.data
        recipe = self._searched(path.with_suffix(".trials"), progress)
        # A model that cannot take a history afterwards is given it to train on.
        if split.history is not None and not recipe.model.inductive(recipe.config):
            data = replace(data, train=data.train + split.history)
        origin = recipe.origin
        label = f"{recipe.dataset.name} {recipe.task} {origin.model} {origin.seed}"
        session = Session(label, progress, path.with_suffix(".resume"), path.stem)
        model = recipe.learn(data, session)
        return model, asdict(model.course) | {
            "config": model.settings.as_json(),
            "approximations": recipe.config.approximations(),
            "training_seconds": round(time.perf_counter() - began, 2),
        }

    def _measure(self, model: Any, split: Split) -> dict[str, Any]:
        if split.history is not None and model.inductive(model.settings):
            model = with_rows(model, model.data, split.history)
        rest = split.data, split.test, self.recipe.origin.seed, self.evaluation
        return self.figures(
            {
                mode: measure_with_groups(model.scorer(mode), *rest)
                for mode in self.modes
            }
        )
