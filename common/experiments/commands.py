"""The commands that records print, so that a reader can rerun a cell."""

import shlex
from pathlib import Path

import pandas as pd

from common.config import OUTSIDE
from common.data.sources import is_named
from common.evaluation.protocols import USUAL
from common.experiments.plan import Cell


def reproduce_command(cell: Cell, seed: int) -> str:
    entry = cell.entry
    reference, model = entry.fixed.get("reference", entry.name), entry.name
    if cell.preset == OUTSIDE and reference != model:
        model = f"{model}={reference}"
    words = ["run-experiments", "reproduce", cell.paper.name]
    words += ["--experiment", cell.experiment.name, "--dataset", cell.source]
    words += ["--model", model, "--repeats", str(seed + 1), *_rows(cell)]
    if cell.variant.name:
        words += ["--variant", cell.variant.name]
    if len(entry.presets) > 1:
        words += ["--preset", cell.preset]
    for key, value in cell.overrides.items():
        words += ["--set", f"{key}={_written(value)}"]
    return shlex.join(words)


def add_command(cell: Cell, seed: int, out: Path, file: str) -> str:
    words = ["run-experiments", "add", str(out), file, "--name", cell.entry.name]
    words += ["--dataset", cell.source, "--seed", str(seed), *_rows(cell)]
    return shlex.join(words)


def _rows(cell: Cell) -> list[str]:
    """The options that decide which rows are used, and how they are measured."""
    data, protocol = cell.request.data, cell.request.protocol.of_task(cell.task)
    given = [("task", cell.task), ("test", protocol.test)]
    given += [("split", protocol.split)] * (protocol.split != "random")
    given += [("k-core", protocol.k_core or None), ("min-rating", protocol.min_rating)]
    if not is_named(cell.source) or protocol.test is not None:
        columns, roles = data.columns, ("user", "item", "rating", "time")
        given += [(f"{role}-column", getattr(columns, role)) for role in roles]
        given += [("format", columns.format)] * (columns.format != "table")
        given += [("unrated", columns.unrated), ("items-key", columns.items_key)]
        given += [("items", data.items), ("friends", data.friends)]
    words = [
        w for name, x in given if x is not None for w in (f"--{name}", _written(x))
    ]
    if cell.task == "topn" and (evaluation := cell.request.evaluation) != USUAL:
        words += [word for k in evaluation.cutoffs for word in ("-k", str(k))]
        words += ["--negatives", str(max(evaluation.negatives))]
    return words


def _written(value: object) -> str:
    return "A-DATA-FRAME" if isinstance(value, pd.DataFrame) else str(value)
