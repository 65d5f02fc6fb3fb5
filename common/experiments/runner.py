"""Running what a plan still lacks, in a folder that other runners may share."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from common.errors import InputError
from common.experiments.placement import Placement
from common.experiments.records import Outcome, Record, newest_recipe
from common.experiments.store import read_records, save_record
from common.experiments.workers import Call, Finished

log = logging.getLogger(__name__)
# Sessions are global in Keras, and Dask workers may have many threads.
_one_at_a_time = threading.Lock()


def finished_outcomes(out: Path) -> dict[str, Outcome]:
    """By the run's key, from whichever table has had it."""
    return {
        record.key: record.outcome
        for record in read_records(out)
        if not (file := record.outcome.model_file) or (out / file).is_file()
    }


def remaining(placements: Sequence[Placement], out: Path) -> list[Placement]:
    done = finished_outcomes(out)
    return [placement for placement in placements if placement.job.key not in done]


def execute(
    placement: Placement, out: Path, progress: bool, wait: bool
) -> Record | None:
    """The run's record; None if another runner is at it and we do not `wait`."""
    job = placement.job
    lock = FileLock(out / ".locks" / Path(job.model_file).stem, -1 if wait else 0)
    try:
        with _one_at_a_time, lock:
            done = finished_outcomes(out)
            alike = (x for x in done.values() if x.model_file == job.model_file)
            outcome = done.get(job.key) or job.run(out, progress, next(alike, None))
            return record_of(placement, outcome, out)
    except Timeout:
        return None


def record_of(placement: Placement, outcome: Outcome, out: Path) -> Record:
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
