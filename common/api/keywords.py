"""From the options of a command, or the same as keywords, to typed requests."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from common.data.protocol import Protocol
from common.data.sources import DataOptions
from common.errors import require_names
from common.evaluation.protocols import USUAL, Evaluation
from common.files import Columns

COLUMN_KEYS = {f"{role}_column": role for role in ("user", "item", "rating", "time")}
COLUMN_KEYS |= {key: key for key in ("items_key", "format", "unrated")}
DATA_KEYS = ("data_dir", "items", "friends", "columns", *COLUMN_KEYS)
PROTOCOL_KEYS = ("split", "test", "k_core", "min_rating")
EVALUATION_KEYS = ("k", "negatives")

type Given = Mapping[str, Any]


def given_only(options: Given, *allowed: str) -> dict[str, Any]:
    """Without the options that were left out. A mistyped one is refused."""
    require_names("option", options, allowed)
    return {key: value for key, value in options.items() if value is not None}


def several(value: Any) -> list[Any]:
    """An option that can be repeated takes one value, or a list."""
    if isinstance(value, list | tuple | range):
        return list(value)
    return [] if value is None else [value]


def columns_of(given: Given) -> Columns:
    named = {field: given.get(key) for key, field in COLUMN_KEYS.items()}
    changes: dict[str, Any] = {k: str(v) for k, v in named.items() if v is not None}
    return replace(given.get("columns") or Columns(), **changes)


def data_of(given: Given) -> DataOptions:
    folder = Path(given["data_dir"]) if given.get("data_dir") else None
    files = given.get("items"), given.get("friends")
    return DataOptions(folder, files[0], columns_of(given), files[1])


def protocol_of(given: Given) -> Protocol:
    return Protocol(**{key: given[key] for key in PROTOCOL_KEYS if key in given})


def evaluation_of(given: Given) -> Evaluation:
    cutoffs = tuple(several(given.get("k"))) or USUAL.cutoffs
    return Evaluation(cutoffs, (given.get("negatives", 1),))


def sources_of(datasets: Any) -> dict[str, Any]:
    """The fields `datasets` and `frame` of a request."""
    if isinstance(datasets, pd.DataFrame):
        return {"datasets": ["the data frame"], "frame": datasets}
    return {"datasets": [str(source) for source in several(datasets)]}
