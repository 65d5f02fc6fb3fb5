"""Turning the filters of `reproduce` into a list of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from common.config import BASELINE, Settings
from common.data import TASKS, Task
from common.errors import InputError, require_names
from common.experiments.declarations import YARDSTICK, Experiment, Variant
from common.experiments.papers import Paper
from common.experiments.requests import Request
from common.models import ModelEntry


@dataclass(frozen=True)
class Cell:
    """One row of a table, which every seed repeats."""

    paper: Paper
    experiment: Experiment
    source: str
    task: Task
    entry: ModelEntry
    variant: Variant
    preset: str
    overrides: Settings = field(default_factory=dict)
    request: Request = field(default_factory=Request)


def plan(papers: Sequence[Paper], request: Request) -> list[Cell]:
    """Cells in running order. Mistyped names and unused settings are refused."""
    entries = [entry for paper in papers for entry in paper.models]
    experiments = [(paper, e) for paper in papers for e in paper.experiments]
    require_names("model", request.models, (entry.name for entry in entries))
    require_names("preset", request.presets, (p for e in entries for p in e.presets))
    require_names("experiment", request.experiments, (e.name for _, e in experiments))
    chosen = [
        (paper, experiment)
        for paper, experiment in experiments
        if experiment.name in request.experiments
        or (experiment.main and not request.experiments)
    ]
    steps = [v.name for _, e in chosen for v in (*e.variants, *e.on_request) if v.name]
    require_names("variant", request.variants, steps)
    cells = [
        cell
        for paper, experiment, source in _placements(chosen, request.datasets)
        for task in experiment.tasks
        if task in (request.tasks or TASKS)
        for cell in _table(paper, experiment, source, task, request)
    ]
    if not cells:
        raise InputError(
            "No run matches these filters: the chosen experiments do not have that "
            "model with that preset. Drop a filter."
        )
    return _with_overrides(cells, request)


def _placements(
    chosen: list[tuple[Paper, Experiment]], wanted: Sequence[str]
) -> Iterator[tuple[Paper, Experiment, str]]:
    """A dataset that no chosen experiment names runs once in each kind of them."""
    named = {name for _, experiment in chosen for name in experiment.datasets}
    kinds = [replace(experiment, name="", datasets=()) for _, experiment in chosen]
    for number, (paper, experiment) in enumerate(chosen):
        last_of_its_kind = kinds[number] not in kinds[number + 1 :]
        for source in dict.fromkeys(wanted or experiment.datasets):
            if source in experiment.datasets or (
                source not in named and last_of_its_kind
            ):
                yield paper, experiment, source


def _table(
    paper: Paper, experiment: Experiment, source: str, task: Task, request: Request
) -> list[Cell]:
    by_name = {entry.name: entry for entry in paper.models}
    studied = by_name[experiment.models[0]].model
    cells = []
    for name in dict.fromkeys(request.models or experiment.models):
        if (entry := by_name.get(name)) is None or task not in entry.tasks:
            continue
        if entry.model is studied:
            asked = (v for v in experiment.on_request if v.name in request.variants)
            variants = (*experiment.variants, *asked)
        elif experiment.comparison or name in (*experiment.models, YARDSTICK[task]):
            variants = (Variant(),)
        else:
            continue
        wanted = [p for p in request.presets or ["paper"] if p in entry.presets]
        rows = {
            (variant.preset or preset, variant.name): variant
            for preset in (wanted if len(entry.presets) > 1 else entry.presets)
            for variant in variants
            if not request.variants or variant.name in request.variants
        }
        cells += [
            Cell(paper, experiment, source, task, entry, variant, preset)
            for (preset, _), variant in rows.items()
        ]
    yardstick = by_name[YARDSTICK[task]]
    if cells and not any(cell.entry is yardstick for cell in cells):
        cells.insert(
            0, replace(cells[0], entry=yardstick, variant=Variant(), preset=BASELINE)
        )
    return cells


def _with_overrides(cells: list[Cell], request: Request) -> list[Cell]:
    """Give each setting to the models that have it; yardsticks only if named."""
    from_file = dict(request.config_file)
    meant = from_file.pop("model", None)
    if meant is not None and not any(cell.entry.name == meant for cell in cells):
        raise InputError(
            f"The config file is for {meant}, which this command does not run."
        )
    result, known = [], list[str]()
    for cell in cells:
        name, keys = cell.entry.name, cell.entry.model.config_class.model_fields
        if name in YARDSTICK.values() and name not in (*request.models, meant):
            keys = {}
        settings = {**(from_file if meant in (None, name) else {}), **request.settings}
        result.append(
            replace(
                cell,
                overrides={k: v for k, v in settings.items() if k in keys},
                request=request,
            )
        )
        known += keys
    require_names("setting", {**from_file, **request.settings}, known)
    return result
