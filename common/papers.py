"""How a paper's package describes itself, and how models are looked up."""

import csv
import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from common.config import Config, Settings
from common.data.dataset import Dataset
from common.data.interactions import TASKS, Task
from common.errors import InputError, unknown_name

if TYPE_CHECKING:
    from common.experiments.declarations import Experiment
    from common.models.recommender import Recommender

BASELINE = "baseline"
Preset = Callable[[Dataset, Task, Settings], Settings]
"""It also sees the settings that override it, and may choose others to suit them."""


@dataclass(frozen=True)
class ModelEntry:
    """A model's name on the command line, and what the name stands for."""

    name: str
    model: type[Recommender]
    tasks: tuple[Task, ...] = TASKS
    fixed: Settings = field(default_factory=dict)
    """The settings that tell this name from others of the same class."""
    presets: Mapping[str, Preset] = field(
        default_factory=lambda: {BASELINE: lambda *_: {}}
    )
    reconstruction: bool = False
    """Whether the method is known only from its abstract."""
    published_as: str = ""
    """The model whose published figures stand beside this one's, if another."""

    @property
    def title(self) -> str:
        return f"{self.name} (reconstruction)" if self.reconstruction else self.name

    def choose_preset(self, wanted: str | None) -> str:
        """`wanted`, or else the preset for use on one's own data."""
        if wanted is None:
            return "tuned" if "tuned" in self.presets else BASELINE
        if wanted not in self.presets:
            raise unknown_name(f"{self.name} preset", wanted, self.presets)
        return wanted

    def choose_task(self, wanted: str | None, has_ratings: bool) -> Task:
        if wanted is None:
            return self.tasks[0] if has_ratings else self.tasks[-1]
        for task in self.tasks:
            if task == wanted:
                return task
        raise unknown_name(f"{self.name} task", wanted, self.tasks)

    def configure(
        self, preset: str, dataset: Dataset, task: Task, overrides: Settings
    ) -> Config:
        given = {**self.fixed, **overrides}
        defaults = self.presets[preset](dataset, task, given)
        config = self.model.config_class.of({**defaults, **given})
        for key, value in self.fixed.items():
            if getattr(config, key) != value:
                raise InputError(
                    f"{self.name} has {key}={value}, so it cannot take "
                    f"{key}={given[key]}. Drop that setting, or choose another model."
                )
        return config


@dataclass(frozen=True)
class Paper:
    name: str
    models: tuple[ModelEntry, ...]
    experiments: tuple[Experiment, ...]
    published_file: Path
    demo: tuple[str, ...]
    """The models that `demo` runs."""

    @cached_property
    def published(self) -> list[dict[str, Any]]:
        with self.published_file.open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


def load_paper(package: str) -> Paper:
    return importlib.import_module(package).PAPER


def find_model(name: str, packages: Sequence[str]) -> ModelEntry:
    """Packages are imported one by one, and only until the name turns up."""
    known: list[ModelEntry] = []
    for package in packages:
        known += load_paper(package).models
        for entry in known:
            if entry.name == name.lower():
                return entry
    raise unknown_name("model", name, (entry.name for entry in known))


def settings_for(model: str, settings: Settings) -> dict[str, Any]:
    """The contents of a config file, which may name the model that it is for."""
    settings = dict(settings)
    if (meant := settings.pop("model", model)) != model:
        raise InputError(
            f"The config file is for {meant}, not {model}. Change --model."
        )
    return settings
