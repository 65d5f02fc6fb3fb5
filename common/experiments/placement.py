"""A run's place in a table: its labels, its published figures and their caveats."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from common.config import Config, Settings, Space
from common.data import Dataset
from common.data.sources import is_named
from common.digests import digest
from common.errors import InputError
from common.experiments.commands import reproduce_command
from common.experiments.declarations import YARDSTICK, Configure
from common.experiments.facts import dataset_facts, published_cells
from common.experiments.jobs import Job
from common.experiments.plan import Cell
from common.experiments.records import Labels
from common.experiments.verdicts import broken_bounds
from common.models import Origin
from common.models.recipes import Recipe

DEBIAS_STEPS = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Placement:
    job: Job
    labels: Labels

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
        recipe = Recipe(entry.model, dataset, task, config, origin)
        job, request = Job(recipe, cell.experiment.splitter, space), cell.request
        if task == "topn":
            job = replace(job, evaluation=request.evaluation.beside_the_papers())
        if cell.experiment.by_popularity and "do" in job.modes:
            job = replace(job, debias=DEBIAS_STEPS)
        split = request.protocol.of_task(task).label(dataset)
        row: dict[str, Any] = {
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
        labels = Labels(
            **row,
            searched=cell.variant.search is not None,
            seed=seed,
            split=split,
            row=digest(row, source, *filter(None, [split])),
            recipe=job.digest,
            key=job.key,
            command=reproduce_command(cell, seed),
            position=_position(cell),
            modes=job.modes,
            by_popularity=cell.experiment.by_popularity,
            reconstruction=entry.reconstruction,
            **_comparison(cell, dataset, comparable=not split),
        )
        return cls(job, labels)

    def __str__(self) -> str:
        keys = ("experiment", "dataset", "task", "model", "variant", "preset")
        words = filter(None, (getattr(self.labels, key) for key in keys))
        return f"{' '.join(words)} seed {self.labels.seed}"


def _changes(cell: Cell, configure: Configure) -> tuple[Settings, Space]:
    """The variant's settings, and those that the run has yet to search.

    A setting that the user gave is not searched.
    """
    if (search := cell.variant.search) is None:
        return cell.variant.changes(configure), {}
    free = {k: v for k, v in search.space.items() if k not in cell.overrides}
    if chosen := search.winners.of(cell.entry.name, cell.task, cell.source):
        return {key: chosen[key] for key in free}, {}
    return {}, free


def _comparison(cell: Cell, dataset: Dataset, comparable: bool) -> dict[str, Any]:
    entry, step = cell.entry, "" if cell.variant.search else cell.variant.name
    place = (cell.experiment.name, cell.source, entry.published_as or entry.name, step)
    cells = [
        c
        for c in published_cells(cell.paper.name)
        if comparable and (c.experiment, c.dataset, c.model, c.variant) == place
    ]
    published = {c.metric: c.value for c in cells}
    incomparable, most = "", 0
    if published:
        facts = dataset_facts(cell.paper.name)[cell.source]
        incomparable = facts.incomparable(
            dataset, cell.task, entry.model.uses_attributes
        )
        most = int(dataset.rows.user_counts().max())
    return {
        "published": published,
        "derived": any(c.derived for c in cells),
        "unattainable": broken_bounds(published, most),
        "incomparable": incomparable,
    }


def _position(cell: Cell) -> tuple[int, int]:
    """The row's order in its table: yardstick, baselines, then the studied model."""
    studied, *others = cell.experiment.models
    models = [YARDSTICK[cell.task], *others, studied, cell.entry.name]
    variants = [*cell.experiment.variants, cell.variant]
    return models.index(cell.entry.name), variants.index(cell.variant)
