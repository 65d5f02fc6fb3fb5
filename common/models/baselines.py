"""What baselines share: defaults that scale with the data, and chosen settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from common.config import (
    BASELINE,
    Around,
    Settings,
    Share,
    Space,
    TrainingConfig,
    Width,
    Winners,
)
from common.data import Dataset, Task, TrainingData
from common.models.entries import ModelEntry
from common.models.recommender import Recommender


class BatchedConfig(TrainingConfig):
    steps_per_epoch: ClassVar[int] = 32
    """What the `baseline` preset sets `batch_size` for. `task_defaults` may too."""

    batch_size: PositiveInt = 1024
    """Examples in a step."""


class FactorConfig(BatchedConfig):
    """For models with a trained vector per user and per item."""

    search: ClassVar[Space] = {
        "learning_rate": Around(5),
        "prior": Around(20),
    }

    learning_rate: PositiveFloat = 0.005
    averaging: Share = 0.95
    width: Width = 32
    """Of the embeddings."""
    prior: NonNegativeFloat = 1.0
    """The L2 penalty against the loss summed over rows, so it suits any size."""

    def l2(self, data: TrainingData) -> float:
        return self.prior / len(data.train)


def baseline_maker(chosen_file: Path) -> Callable[..., ModelEntry]:
    """Entries whose settings on a named dataset are those in `chosen_file`."""

    def baseline(
        name: str, model: type[Recommender], tasks: tuple[Task, ...], **options: Any
    ) -> ModelEntry:
        def preset(dataset: Dataset, task: Task, given: Settings) -> Settings:
            config = model.config_class
            settings = dict(config.task_defaults.get(task, {}))
            if issubclass(config, BatchedConfig):
                rows = len(dataset.rows.usable(task))
                steps = settings.pop("steps_per_epoch", config.steps_per_epoch)
                settings["batch_size"] = min(max(rows // steps, 16), 32_768)
            return settings | Winners(chosen_file).of(name, task, dataset.name)

        return ModelEntry(name, model, tasks, presets={BASELINE: preset}, **options)

    return baseline
