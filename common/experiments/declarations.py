"""An experiment is data: what to run, on what, in which variants."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from common.config import Settings, Space, Winners
from common.data import Dataset, Task
from common.data.splits import Split, split

YARDSTICK: dict[Task, str] = {"rating": "biases", "topn": "mostpop"}

Configure = Callable[..., Any]
"""(preset = the row's own, **settings) → the config on the row's dataset."""


@dataclass(frozen=True, eq=False)
class Search:
    """Settings of a variant that are chosen on validation rows."""

    space: Space
    winners: Winners
    """On the named datasets. On other data, each run searches for itself."""


@dataclass(frozen=True)
class Variant:
    """One step of a sweep or ablation. Without a name, its modes are the rows."""

    name: str = ""
    settings: Settings | Callable[[Configure], Settings] = field(default_factory=dict)
    """Changes to the preset, which may depend on the presets' configs."""
    preset: str = ""
    """The preset that it changes, if not the one asked for."""
    search: Search | None = None

    def changes(self, configure: Configure) -> Settings:
        return self.settings(configure) if callable(self.settings) else self.settings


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
    """Whether its rows include the metrics of popularity bias, and steps of debias."""
    on_request: tuple[Variant, ...] = ()
    """Further rows of the studied model, which run only if `--variant` names them."""

    @property
    def comparison(self) -> bool:
        """Whether any model may join, as opposed to a study of one model."""
        return self.variants == (Variant(),)
