"""A run's place in a table: its labels, its published figures and their caveats."""

import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from common.config import Config, Settings, Space
from common.data.dataset import Dataset
from common.data.registry import DATASETS
from common.data.sources import is_named
from common.digests import digest
from common.errors import InputError
from common.experiments.declarations import SEARCHED, YARDSTICK, Configure
from common.experiments.jobs import Job
from common.experiments.plan import Cell
from common.experiments.records import RECORD_VERSION
from common.experiments.verdicts import broken_bounds
from common.models.provenance import Origin
from common.papers import BASELINE


@dataclass(frozen=True)
class Placement:
    job: Job
    labels: dict[str, Any]
    """The record, less the outcome."""

    @classmethod
    def of(cls, cell: Cell, dataset: Dataset, seed: int) -> Self:
        entry, task = cell.entry, cell.task

        def configure(preset: str = cell.preset, **settings: Any) -> Config:
            return entry.configure(
                preset, dataset, task, {**cell.overrides, **settings}
            )

        changes, space = _changes(cell, configure)
        base, config = configure(), configure(**changes)
        for key in cell.overrides:
            if getattr(config, key) != getattr(base, key):
                raise InputError(
                    f"The variant {cell.variant.name!r} of {cell.experiment.name} has "
                    f"{key}={getattr(config, key)}, so it cannot take "
                    f"{key}={cell.overrides[key]}. Drop that setting, or the variant."
                )
        origin = Origin(entry.name, cell.preset, seed)
        job = Job(
            entry.model, config, origin, dataset, task, cell.experiment.splitter, space
        )
        row = {
            "paper": cell.paper.name,
            "experiment": cell.experiment.name,
            "dataset": dataset.name,
            "task": task,
            "model": entry.name,
            "variant": cell.variant.name,
            "preset": cell.preset,
            "overrides": base.model_dump(mode="json", include=set(cell.overrides)),
        }
        # Users' files of one name are told apart by their folders.
        source = (
            cell.source if is_named(cell.source) else str(Path(cell.source).resolve())
        )
        labels = {
            "format_version": RECORD_VERSION,
            **row,
            "seed": seed,
            "row": digest(row, source),
            "recipe": job.recipe,
            "key": job.key,
            "command": _command(cell, seed),
            "position": _position(cell),
            "modes": list(entry.model.modes(config)),
            "by_popularity": cell.experiment.by_popularity,
            "reconstruction": entry.reconstruction,
        }
        return cls(job, labels | _comparison(cell, dataset))

    def path(self, out: Path) -> Path:
        name = f"{self.job.key}.{self.labels['row']}.json"
        return out / "records" / self.labels["experiment"] / name

    def __str__(self) -> str:
        keys = ("experiment", "dataset", "task", "model", "variant", "preset")
        words = [self.labels[key] for key in keys if self.labels[key]]
        return f"{' '.join(words)} seed {self.labels['seed']}"


def _changes(cell: Cell, configure: Configure) -> tuple[Settings, Space]:
    """The variant's settings, and those that the run has yet to search.

    A setting that the user gave is not searched.
    """
    search = cell.experiment.search
    if search is None or cell.variant.name != SEARCHED:
        return cell.variant.changes(configure), {}
    free = {k: v for k, v in search.space.items() if k not in cell.overrides}
    if chosen := search.chosen(cell.entry.name, cell.task, cell.source):
        return {key: chosen[key] for key in free}, {}
    return {}, free


def _comparison(cell: Cell, dataset: Dataset) -> dict[str, Any]:
    entry = cell.entry
    place = (
        cell.experiment.name,
        cell.source,
        entry.published_as or entry.name,
        cell.variant.name.removeprefix(SEARCHED),
    )
    rows = [
        row
        for row in cell.paper.published
        if (row["experiment"], row["dataset"], row["model"], row["variant"]) == place
    ]
    published = {row["metric"]: float(row["value"]) for row in rows}
    incomparable, most = "", 0
    if published:
        named = DATASETS[cell.source]
        incomparable = named.incomparable(
            dataset, cell.task, entry.model.uses_attributes
        )
        most = int(dataset.rows.user_counts().max())
    return {
        "published": published,
        "derived": any(row["derived"] == "yes" for row in rows),
        "unattainable": broken_bounds(published, most),
        "incomparable": incomparable,
    }


def _position(cell: Cell) -> list[int]:
    """The row's order in its table: yardstick, baselines, then the studied model."""
    studied, *others = cell.experiment.models
    models = [YARDSTICK[cell.task], *others, studied, cell.entry.name]
    variants = [*cell.experiment.variants, cell.variant]
    return [models.index(cell.entry.name), variants.index(cell.variant)]


def _command(cell: Cell, seed: int) -> str:
    words = ["run-experiments", "reproduce", cell.paper.name]
    words += ["--experiment", cell.experiment.name, "--dataset", cell.source]
    words += ["--model", cell.entry.name, "--repeats", str(seed + 1)]
    words += ["--task", cell.task]
    if not is_named(cell.source):
        given = {
            f"--{role}-column": name for role, name in asdict(cell.data.columns).items()
        }
        for option, value in (given | {"--items": cell.data.items}).items():
            words += [option, str(value)] if value else []
    if cell.variant.name:
        words += ["--variant", cell.variant.name]
    if cell.preset != BASELINE:
        words += ["--preset", cell.preset]
    for key, value in cell.overrides.items():
        words += ["--set", f"{key}={value}"]
    return shlex.join(words)
