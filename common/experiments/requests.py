"""What a user asks of a study."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from common.config import Settings
from common.data import Dataset, Task
from common.data.protocol import Protocol
from common.data.sources import DataOptions
from common.evaluation.protocols import USUAL, Evaluation
from common.files import Source

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Request:
    """The options of `reproduce`. An empty filter means the default."""

    experiments: Sequence[str] = ()
    datasets: Sequence[str] = ()
    models: Sequence[str] = ()
    presets: Sequence[str] = ()
    repeats: int = 5
    settings: Settings = field(default_factory=dict)
    config_file: Settings = field(default_factory=dict)
    data: DataOptions = field(default_factory=DataOptions)
    variants: Sequence[str] = ()
    tasks: Sequence[str] = ()
    protocol: Protocol = field(default_factory=Protocol)
    evaluation: Evaluation = USUAL
    frame: pd.DataFrame | None = None
    """Data that stands in for the one name in `datasets`."""

    def source(self, name: str) -> Source:
        return name if self.frame is None else self.frame


def prepared(dataset: Dataset, task: Task, request: Request) -> Dataset:
    """Under the request's protocol. It says what it understood."""
    protocol = request.protocol.of_task(task)
    dataset = protocol.apply(dataset, task, request.data.columns)
    label = protocol.label(dataset)
    log.info("%s%s", dataset.summary([task]), label and f" Protocol: {label}.")
    return dataset
