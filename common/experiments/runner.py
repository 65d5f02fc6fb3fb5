"""Running what a plan still lacks, in a folder that other runners may share."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from common import quiet_keras  # noqa: F401
from common.data.attributes import descriptive
from common.data.dataset import Dataset
from common.data.sources import DataOptions, is_named, open_dataset
from common.errors import InputError
from common.experiments.placement import Placement
from common.experiments.plan import Cell
from common.experiments.records import (
    Record,
    newest_recipe,
    read_record,
    read_records,
    write_json,
)
from common.experiments.workers import Call, Finished

log = logging.getLogger(__name__)
# Sessions are global in Keras, and Dask workers may have many threads.
_one_at_a_time = threading.Lock()


def place(
    cells: Sequence[Cell], repeats: int, options: DataOptions
) -> tuple[list[Placement], list[str]]:
    """The runs of these cells, seed by seed, and the errors of absent datasets."""
    datasets: dict[str, Dataset] = {}
    errors = []
    for source in dict.fromkeys(cell.source for cell in cells):
        try:
            datasets[source] = open_dataset(source, options)
        except InputError as error:
            if not is_named(source):
                raise
            errors.append(str(error))
    usable = [
        cell
        for cell in cells
        if cell.source in datasets and datasets[cell.source].rows.usable(cell.task)
    ]
    usable = _with_attributes_if_needed(usable, datasets)
    if not usable:
        raise InputError(errors[0] if errors else "These models need a rating column.")
    placements = [
        Placement.of(cell, datasets[cell.source], seed)
        for seed in range(repeats)
        for cell in usable
    ]
    return placements, errors


def _with_attributes_if_needed(
    cells: list[Cell], datasets: dict[str, Dataset]
) -> list[Cell]:
    bare = {
        source
        for source, dataset in datasets.items()
        if dataset.tagging is None and not descriptive(dataset.attributes)
    }
    skipped = [c for c in cells if c.source in bare and c.entry.model.needs_attributes]
    if skipped:
        names = ", ".join(dict.fromkeys(cell.entry.name for cell in skipped))
        log.info("Skipping %s, which need attributes from --items.", names)
    return [cell for cell in cells if cell not in skipped]


def finished_outcome(placement: Placement, out: Path) -> Record | None:
    """The outcome of this very run, from whichever table has had it."""
    for record in read_records(out, placement.job.key):
        outcome = record["outcome"]
        if outcome["diverged"] or (out / outcome["model_file"]).is_file():
            return outcome
    return None


def execute(
    placement: Placement, out: Path, progress: bool, wait: bool
) -> Record | None:
    """The run's record; None if another runner is at it and we do not `wait`."""
    key = placement.job.key
    try:
        with _one_at_a_time, FileLock(out / ".locks" / key, timeout=-1 if wait else 0):
            outcome = finished_outcome(placement, out) or placement.job.run(
                out / "models" / f"{key}.keras", progress
            )
            return _record(placement, outcome, out)
    except Timeout:
        return None


def _record(placement: Placement, outcome: Record, out: Path) -> Record:
    """Written if it is new, or to put it ahead of its row's runs of another recipe."""
    path, record = placement.path(out), placement.labels | {"outcome": outcome}
    if threads := outcome.get("threads"):
        record["command"] = f"{record['command']} --threads {threads}"
    row = [read_record(p) for p in path.parent.glob(f"[!.]*.{record['row']}.json")]
    if current := [r for r in newest_recipe(row) if r | record == r]:
        return current[0]
    record["written"] = time.time()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_json(path, record)
    return record


def run_all(
    placements: Sequence[Placement],
    out: Path,
    dispatch: Callable[[Sequence[Call]], Finished],
    progress: bool,
) -> tuple[list[Record], list[str]]:
    """Records in the plan's order, and a line for each run that failed."""
    for folder in ("models", ".locks"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    records: dict[int, Record] = {}
    errors: dict[int, str] = {}
    finished = [n for n, p in enumerate(placements) if finished_outcome(p, out)]
    everything = range(len(placements))
    # Finished runs need no worker. Runs that another runner holds are left for last.
    for wanted, run, wait in (
        (finished, enumerate, False),
        (everything, dispatch, False),
        (everything, dispatch, True),
    ):
        ended = records.keys() | errors.keys()
        numbers = [n for n in wanted if n not in ended]
        calls = [partial(execute, placements[n], out, progress, wait) for n in numbers]
        for index, result in run(calls) if calls else ():
            number = numbers[index]
            try:
                record = result()
            except Exception as error:
                errors[number] = f"{placements[number]}: {_one_line(error)}"
                continue
            if record is not None:
                records[number] = record
                log.info(
                    "[%d/%d] %s", len(records), len(placements), placements[number]
                )
    return [records[number] for number in sorted(records)], list(errors.values())


def _one_line(error: Exception) -> str:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return kind + " ".join(str(error).split())
