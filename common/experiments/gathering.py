"""Opening the data of a plan's cells, and leaving out those that it cannot serve."""

import logging
from collections.abc import Sequence

from common.data import Dataset, Task
from common.data.sources import is_named, open_dataset
from common.errors import InputError
from common.experiments.placement import Placement
from common.experiments.plan import Cell
from common.experiments.requests import Request, prepared

log = logging.getLogger(__name__)


def place(cells: Sequence[Cell], request: Request) -> tuple[list[Placement], list[str]]:
    """The runs of these cells, seed by seed, and the errors of absent datasets."""
    datasets: dict[tuple[str, Task], Dataset] = {}
    errors, obstacles = [], []
    for source in dict.fromkeys(cell.source for cell in cells):
        try:
            whole = open_dataset(request.source(source), request.data)
        except InputError as error:
            if not is_named(source):
                raise
            errors.append(str(error))
            continue
        for task in dict.fromkeys(c.task for c in cells if c.source == source):
            if obstacle := whole.why_not(task, asked=task in request.tasks):
                obstacles.append(obstacle)
            else:
                datasets[source, task] = prepared(whole, task, request)
    usable = [cell for cell in cells if (cell.source, cell.task) in datasets]
    needy = [cell for cell in usable if cell.entry.model.needs_attributes]
    if bare := [c for c in needy if not datasets[c.source, c.task].has_attributes]:
        names = ", ".join(dict.fromkeys(cell.entry.name for cell in bare))
        log.info("Skipping %s, which need attributes from --items.", names)
    if not usable:
        raise InputError([*errors, *obstacles][0])
    if obstacles and request.tasks:
        errors += obstacles
    placements = [
        Placement.of(cell, datasets[cell.source, cell.task], seed)
        for seed in range(request.repeats)
        for cell in usable
        if cell not in bare
    ]
    return placements, errors
