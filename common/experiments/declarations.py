"""An experiment is data: what to run, on what, in which variants."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from common.config import Settings, Space
from common.data.dataset import Dataset
from common.data.interactions import Task
from common.data.splits import Split, split

YARDSTICK: dict[Task, str] = {"rating": "biases", "topn": "mostpop"}

SEARCHED = "searched"

Configure = Callable[..., Any]
"""(preset = the row's own, **settings) → the config on the row's dataset."""


@dataclass(frozen=True)
class Variant:
    """One step of a sweep or ablation. Without a name, its modes are the rows."""

    name: str = ""
    settings: Settings | Callable[[Configure], Settings] = field(default_factory=dict)
    """Changes to the preset, which may depend on the presets' configs."""
    preset: str = ""
    """The preset that it changes, if not the one asked for."""

    def changes(self, configure: Configure) -> Settings:
        return self.settings(configure) if callable(self.settings) else self.settings


@dataclass(frozen=True, eq=False)
class Search:
    """The variant `searched`: `paper`, with some settings chosen on validation."""

    space: Space
    chosen_file: Path
    """What won on the named datasets. On other data, each run searches for itself."""

    def chosen(self, model: str, task: Task, source: str) -> Settings | None:
        winners = json.loads(self.chosen_file.read_text(encoding="utf-8"))
        return winners.get(f"{model} {task} {source}")


@dataclass(frozen=True)
class Experiment:
    """`variants` apply to the first of `models`, and to others of its class."""

    name: str
    tasks: tuple[Task, ...]
    datasets: tuple[str, ...]
    models: tuple[str, ...]
    variants: tuple[Variant, ...] = (Variant(),)
    main: bool = False
    """Whether `reproduce` runs it when no experiment is named."""
    splitter: Callable[[Dataset, Task, int], Split] = split
    by_popularity: bool = False
    """Whether its rows include the metrics of popularity bias."""
    search: Search | None = None
    """Lets `--variant searched` add a row for the studied model."""

    @property
    def comparison(self) -> bool:
        """Whether any model may join, as opposed to a study of one model."""
        return self.variants == (Variant(),) and self.splitter is split
