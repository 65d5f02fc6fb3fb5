"""One run: its identity, and training and measuring it."""

import gc
import hashlib
import inspect
import json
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

from common.config import Config
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.splits import Split
from common.errors import DivergedError, InputError
from common.evaluation.metrics import HEADLINE
from common.evaluation.protocols import measure_with_groups
from common.experiments.environment import describe_device, thread_limit
from common.models.provenance import Origin
from common.models.recommender import Recommender
from common.nn.backend import accelerators
from common.training.session import Session

LIBRARIES = ("tensorflow", "jax", "keras", "spektral", "numpy", "scipy", "scikit-learn")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_digest(module: str) -> str:
    """Of `common` and a module's package, so that new code reruns old results.

    The report only reads results, so its code is left out.
    """
    packages = sorted({"common", module.split(".")[0]})
    folders = [Path(inspect.getfile(sys.modules[name])).parent for name in packages]
    files = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*.py"))
        if path.parent != folder / "report"
    ]
    return digest([path.read_text(encoding="utf-8") for path in files])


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
            keras.utils.clear_session(free_memory=False)
            gc.collect()
        checkpoint.unlink(missing_ok=True)
        return outcome | {"seconds": round(time.perf_counter() - began, 2)}

    def _measure(self, session: Session, model_file: Path) -> dict[str, Any]:
        began, seed = time.perf_counter(), self.origin.seed
        split = self.splitter(self.dataset, self.task, seed)
        if not (split.test and split.data.train):
            raise InputError(f"{self.dataset.name} has too few rows to split.")
        model = self.model.learn(self.config, split.data, self.origin, session)
        training_seconds = round(time.perf_counter() - began, 2)
        tested = model if split.history is None else model.with_rows(split.history)
        measures, groups = {}, {}
        for mode in model.modes(self.config):
            measures[mode], parts = measure_with_groups(
                tested.scorer(mode), split.data, split.test, seed
            )
            headline = HEADLINE[self.task]
            groups[mode] = {headline: [round(part[headline], 6) for part in parts]}
        model.save(model_file)
        return asdict(model.course) | {
            "config": model.settings.model_dump(mode="json"),
            "training_seconds": training_seconds,
            "measures": measures,
            "groups": groups,
            "model_file": f"{model_file.parent.name}/{model_file.name}",
        }
