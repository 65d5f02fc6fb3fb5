"""Records: one JSON file per run and table, and all that results are built from."""

import json
from pathlib import Path
from typing import Any

from common.errors import InputError
from common.files import atomic_path

RECORD_VERSION = 1
REQUIRED = {"row", "recipe", "written", "seed", "published", "overrides", "outcome"}
type Record = dict[str, Any]


def write_json(path: Path, content: Any) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1) + "\n", encoding="ascii")


def read_record(path: Path) -> Record:
    try:
        record = json.loads(path.read_bytes())
        newer = record["format_version"] > RECORD_VERSION
    except ValueError, KeyError, TypeError:
        record, newer = {}, False
    if newer:
        raise InputError(
            f"{path} has format version {record['format_version']}, and this release "
            f"reads up to {RECORD_VERSION}. Upgrade egci-sfrrg."
        )
    if REQUIRED - record.keys():
        raise InputError(f"{path} is not a record. Delete it to redo its run.")
    return record


def read_records(folder: Path, key: str = "*") -> list[Record]:
    """The records under an output folder: all, or those of one run."""
    return [
        read_record(p) for p in sorted((folder / "records").glob(f"[!.]*/{key}.*json"))
    ]


def newest_recipe(row: list[Record]) -> list[Record]:
    """Of one row's records, those with the data, code and settings of the newest."""
    newest = max(row, key=lambda record: record["written"], default={})
    return [record for record in row if record["recipe"] == newest["recipe"]]
