"""`reproduce` and `add`: filling a folder with records, and rebuilding its report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from common.api import keywords
from common.api.keywords import Given, several
from common.api.splitting import open_for
from common.data import TASKS
from common.data.splits import checked_seed
from common.errors import InputError, require_names
from common.experiments import runner, workers
from common.experiments.commands import add_command
from common.experiments.gathering import place
from common.experiments.papers import Paper, load_paper
from common.experiments.placement import Placement
from common.experiments.plan import Cell, plan
from common.experiments.records import Record
from common.experiments.requests import Request
from common.experiments.store import read_records
from common.experiments.submissions import measure_file
from common.files import check_output
from common.models import ModelEntry
from common.models.outside import outside_entry
from common.report.build import write_report

MOST_REPEATS = 1000


@dataclass(frozen=True)
class Study:
    """What a command ran, wrote and failed at."""

    records: list[Record]
    written: list[Path]
    errors: list[str]


def planned(packages: Sequence[str], given: Given) -> tuple[list[Placement], list[str]]:
    """Every run that the options ask for, and the errors of absent datasets."""
    names, outsiders = _models(given.get("model"))
    require_names("task", several(given.get("task")), TASKS)
    if not 0 < (repeats := given.get("repeats", 5)) <= MOST_REPEATS:
        raise InputError(f"repeats is {repeats}. Give from 1 to {MOST_REPEATS}.")
    request = Request(
        **keywords.sources_of(given.get("dataset")),
        experiments=several(given.get("experiment")),
        models=names,
        presets=several(given.get("preset")),
        repeats=repeats,
        settings=given.get("set", {}),
        config_file=given.get("config", {}),
        data=keywords.data_of(given),
        variants=several(given.get("variant")),
        tasks=several(given.get("task")),
        protocol=keywords.protocol_of(given),
        evaluation=keywords.evaluation_of(given),
    )
    return place(plan(_papers(packages, outsiders), request), request)


def reproduce(packages: Sequence[str], given: Given) -> Study:
    placements, errors = planned(packages, given)
    out, jobs = Path(given.get("out", "results")), given.get("jobs", 1)
    check_output(out / "results.csv", (".csv",), several(given.get("dataset")))
    dispatch: Callable[..., workers.Finished] = workers.run_here
    if given.get("cluster"):
        dispatch = partial(workers.run_on_cluster, address=given["cluster"])
    elif jobs > 1 or given.get("apart"):
        dispatch = partial(workers.run_in_processes, count=jobs)
    progress = dispatch is workers.run_here and given.get("progress", True)
    try:
        records, failed = runner.run_all(placements, out.resolve(), dispatch, progress)
    finally:
        written = _rebuild_report(out)
    return Study(records, written, errors + failed)


def add(packages: Sequence[str], out: Path, file: Path, given: Given) -> Study:
    """The file's figures join each main table that has its dataset and task."""
    seed, name = checked_seed(given["seed"]), given["name"].strip()
    papers = _papers(packages, [outside_entry(name)])
    check_output(out / "results.csv", (".csv",), [file, given["dataset"]])
    dataset, _, request = open_for(given["dataset"], given["task"], given)
    cells = _tables_for(papers, replace(request, models=[name]), out, dataset.name)
    placements = [Placement.of(cell, dataset, seed) for cell in cells]
    job, records = placements[0].job, []
    figures = job.figures({"observed": measure_file(file, job.cut(), job.evaluation)})
    elsewhere = {"device": "another tool", "versions": {}, "threads": 0}
    for cell, placement in zip(cells, placements, strict=True):
        command = {"command": add_command(cell, seed, out, str(file))}
        placement = replace(
            placement, labels=placement.labels.model_copy(update=command)
        )
        records.append(
            runner.record_of(placement, job.outcome(figures | elsewhere, 0), out)
        )
    return Study(records, _rebuild_report(out), [])


def _tables_for(
    papers: list[Paper], request: Request, out: Path, name: str
) -> list[Cell]:
    """The papers' own tables of this data, and those in `out`; or else the first."""
    present = {(r.experiment, r.dataset, r.task) for r in read_records(out)}
    cells = []
    for paper in papers:
        mains = [e for e in paper.experiments if e.main and request.tasks[0] in e.tasks]
        if mains:
            own = replace(request, experiments=[e.name for e in mains])
            cells += [c for c in plan([paper], own) if c.entry.name in request.models]
    return [
        cell
        for cell in cells
        if cell.source in cell.experiment.datasets
        or (cell.experiment.name, name, cell.task) in present
    ] or cells[:1]


def _models(given: Any) -> tuple[list[str], list[ModelEntry]]:
    """The names of all models asked for, and entries for the user's own."""
    makers: dict[str, Any] = {}
    for model in several(given):
        if isinstance(model, Mapping):
            makers |= model
        elif not isinstance(model, str):
            makers[getattr(model, "__name__", type(model).__name__)] = model
        elif ":" in model:
            name, _, reference = model.rpartition("=")
            makers[name or reference] = reference
        else:
            makers[model.lower()] = None
    return list(makers), [
        outside_entry(n, m) for n, m in makers.items() if m is not None
    ]


def _papers(packages: Sequence[str], outsiders: list[ModelEntry]) -> list[Paper]:
    papers = [load_paper(name) for name in packages]
    taken = {entry.name for paper in papers for entry in paper.models}
    for entry in outsiders:
        if not entry.name or entry.name.lower() in taken:
            raise InputError(f"The name {entry.name!r} is not free. Choose another.")
    return [replace(paper, models=(*paper.models, *outsiders)) for paper in papers]


def _rebuild_report(out: Path) -> list[Path]:
    with FileLock(out / ".locks" / "results"):
        return write_report(out, read_records(out))
