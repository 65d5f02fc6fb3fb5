"""A model's name on the command line, and what the name stands for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from common.config import BASELINE, Config, Settings
from common.data import TASKS, Dataset, Task
from common.errors import InputError, unknown_name
from common.models.learner import Learner

Preset = Callable[[Dataset, Task, Settings], Settings]
"""It also sees the settings that override it, and may choose others to suit them."""


@dataclass(frozen=True)
class ModelEntry:
    name: str
    model: type[Learner]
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

    def choose_preset(self, wanted: str | None) -> str:
        """`wanted`, or else the preset for use on one's own data."""
        if wanted is None:
            return "tuned" if "tuned" in self.presets else BASELINE
        if wanted not in self.presets:
            raise unknown_name(f"{self.name} preset", wanted, self.presets)
        return wanted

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
