"""How a paper's package describes itself, and how models are looked up."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass

from common.errors import unknown_name
from common.experiments.declarations import Experiment
from common.models import ModelEntry


@dataclass(frozen=True)
class Paper:
    name: str
    """Also that of its package, whose folder `study` holds the facts about it."""
    models: tuple[ModelEntry, ...]
    experiments: tuple[Experiment, ...]
    demo: tuple[str, ...]
    """The models that `demo` runs."""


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
