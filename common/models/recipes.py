"""All that decides a trained model, in one checked object."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common.config import Config, Settings
from common.data import Dataset, Task, TrainingData
from common.data.sources import DataOptions, open_dataset
from common.data.splits import SPLITS_VERSION, checked_seed, split_for_use
from common.digests import digest
from common.errors import CollapsedError, InputError
from common.evaluation.protocols import MEASURES_VERSION
from common.files import Source
from common.models.archive import Origin
from common.models.entries import ModelEntry
from common.models.history import with_rows
from common.models.learner import Learner
from common.models.recommender import Recommender
from common.training import Session

log = logging.getLogger(__name__)


def behaviour_version(model: type) -> list[int]:
    """The `version` of a model's class and of each base, so raising a base's counts."""
    return [vars(kind)["version"] for kind in model.__mro__ if "version" in vars(kind)]


@dataclass(frozen=True)
class Recipe:
    model: type[Learner]
    dataset: Dataset
    task: Task
    config: Config
    origin: Origin

    @property
    def digest(self) -> str:
        """Of everything but the seed. Code enters only through its versions."""
        return digest(
            self.origin.model,
            self.origin.preset,
            self.config.identity(),
            self.dataset.fingerprint,
            self.task,
            [behaviour_version(self.model), SPLITS_VERSION, MEASURES_VERSION],
        )

    def learn(self, data: TrainingData, session: Session) -> Any:
        return self.model.learn(self.config, data, self.origin, session)

    def learn_for_use(
        self, progress: bool, checkpoint: Path | None = None, callbacks: Any = ()
    ) -> Recommender:
        """On all of the dataset's rows. A model that learnt nothing is an error.

        A model that can take further rows gets the validation rows once it is trained.
        """
        origin = self.origin
        key = f"{self.digest} {origin.seed}" if checkpoint else ""
        session = Session(origin.model, progress, checkpoint, key, True, callbacks)
        model = self.learn(split_for_use(self.dataset, self.task, origin.seed), session)
        if model.course.collapsed:
            if checkpoint:
                checkpoint.unlink(missing_ok=True)
            raise CollapsedError(model.course.collapsed)
        data = model.data
        if data.validation and model.inductive(model.settings):
            return with_rows(model, data.merged(), data.validation[:0])
        return model


def prepare(
    entry: ModelEntry,
    ratings: Source,
    options: DataOptions,
    task: str | None,
    preset: str | None,
    settings: Settings,
    seed: int,
) -> Recipe:
    seed, preset = checked_seed(seed), entry.choose_preset(preset)
    entry.model.config_class.require_keys(settings)
    dataset = open_dataset(ratings, options)
    chosen = dataset.choose_task(entry.tasks, task)
    if entry.model.needs_attributes and not dataset.has_attributes:
        raise InputError(
            f"{entry.name} needs item attributes with values that items share. "
            "Give them with --items, or choose another model."
        )
    config = entry.configure(preset, dataset, chosen, settings)
    log.info("%s", dataset.summary([chosen]))
    if options.items is not None and not entry.model.uses_attributes:
        log.info("%s uses none of the attributes.", entry.name)
    origin = Origin(entry.name, preset, seed)
    return Recipe(entry.model, dataset, chosen, config, origin)
