"""What a paper states, from its package's folder `study`."""

import csv
import tomllib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from common.config import Strict
from common.data import Dataset, Task
from common.data.registry import Counts, count
from common.errors import InputError

COUNT_TOLERANCE = 0.03


class DatasetFacts(Strict):
    """An entry of `datasets.toml`."""

    counts: Counts
    undefined: dict[str, str] = {}
    """What the paper leaves undefined: by task, and under `attributes`."""

    def incomparable(self, dataset: Dataset, task: Task, uses_attributes: bool) -> str:
        """Why figures on this copy cannot be set against the paper's, if so."""
        topics = [task, "attributes"] if uses_attributes else [task]
        reasons = [self.undefined[topic] for topic in topics if topic in self.undefined]
        found = zip(Counts._fields, count(dataset, task), self.counts, strict=True)
        reasons += [
            f"{ours:,} {kind} here against the paper's {theirs:,}"
            for kind, ours, theirs in found
            if abs(ours - theirs) > COUNT_TOLERANCE * theirs
        ]
        return "; ".join(reasons)


class PublishedCell(Strict):
    """A line of `published.csv`."""

    experiment: str
    dataset: str
    model: str
    variant: str
    metric: str
    value: float
    source: str
    derived: bool


def study_file(paper: str, name: str) -> Path:
    """Found without importing the paper's package, which would import Keras."""
    spec = find_spec(paper) if paper.isidentifier() else None
    path = Path(spec.origin).parent / "study" / name if spec and spec.origin else None
    if path is None or not path.is_file():
        raise InputError(
            f"Some records are of the paper {paper!r}, which is not installed."
        )
    return path


@cache
def dataset_facts(paper: str) -> dict[str, DatasetFacts]:
    entries = tomllib.loads(study_file(paper, "datasets.toml").read_text("utf-8"))
    return {name: DatasetFacts(**facts) for name, facts in entries.items()}


@cache
def published_cells(paper: str) -> list[PublishedCell]:
    lines = study_file(paper, "published.csv").read_text("utf-8").splitlines()
    return [PublishedCell.model_validate(row) for row in csv.DictReader(lines)]
