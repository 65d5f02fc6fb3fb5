"""Running what a plan still lacks, in a folder that other runners may share."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from common.data import Dataset
from common.data.sources import DataOptions, is_named, open_dataset
from common.errors import InputError
from common.experiments.placement import Placement
from common.experiments.plan import Cell
from common.experiments.records import Outcome, Record, newest_recipe
from common.experiments.store import read_records, save_record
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
    bare = {source for source, data in datasets.items() if not data.has_attributes}
    skipped = [c for c in cells if c.source in bare and c.entry.model.needs_attributes]
    if skipped:
        names = ", ".join(dict.fromkeys(cell.entry.name for cell in skipped))
        log.info("Skipping %s, which need attributes from --items.", names)
    return [cell for cell in cells if cell not in skipped]


def finished_outcomes(out: Path) -> dict[str, Outcome]:
    """By the run's key, from whichever table has had it."""
    return {
        record.key: record.outcome
        for record in read_records(out)
        if record.outcome.diverged or (out / record.outcome.model_file).is_file()
    }


def execute(
    placement: Placement, out: Path, progress: bool, wait: bool
) -> Record | None:
    """The run's record; None if another runner is at it and we do not `wait`."""
    key = placement.job.key
    try:
        with _one_at_a_time, FileLock(out / ".locks" / key, timeout=-1 if wait else 0):
            outcome = finished_outcomes(out).get(key) or placement.job.run(
                out / "models" / f"{key}.keras", progress
            )
            return _record(placement, outcome, out)
    except Timeout:
        return None


def _record(placement: Placement, outcome: Outcome, out: Path) -> Record:
    """Written if it is new, or to put it ahead of its row's runs of another recipe."""
    fields: dict[str, Any] = placement.labels.model_dump() | {"outcome": outcome}
    if outcome.threads:
        fields["command"] += f" --threads {outcome.threads}"
    row = [record for record in read_records(out) if record.row == fields["row"]]
    for record in newest_recipe(row):
        if record == Record(**fields, written=record.written):
            return record
    save_record(out, record := Record(**fields, written=time.time()))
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
    done = finished_outcomes(out)
    finished = [n for n, p in enumerate(placements) if p.job.key in done]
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
