"""A folder's records: a file of JSON lines per experiment, under `records`.

Version 1 kept a file per record, in a folder per experiment. Those are read too.
"""

import json
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from common.errors import InputError
from common.experiments.records import Record
from common.files import atomic_path


def read_records(folder: Path) -> list[Record]:
    patterns = ("[!.]*/[!.]*.json", "[!.]*.jsonl")
    paths = (path for p in patterns for path in sorted((folder / "records").glob(p)))
    records = {
        (record.row, record.key): record for path in paths for record in _read(path)
    }
    return list(records.values())


def save_record(folder: Path, record: Record) -> None:
    """It replaces one of the same row and run. Other runners may share the folder."""
    path = folder / "records" / f"{record.paper}-{record.experiment}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".locks" / path.name), atomic_path(path) as scratch:
        earlier = _read(path) if path.exists() else []
        kept = {(r.row, r.key): r for r in (*earlier, record)}.values()
        scratch.write_text("".join(f"{r.model_dump_json()}\n" for r in kept), "utf-8")


def _read(path: Path) -> list[Record]:
    content = path.read_bytes()
    if path.suffix == ".json":
        return [_parse(content, str(path))]
    lines = enumerate(content.splitlines(), 1)
    return [_parse(line, f"{path}, line {n}") for n, line in lines if line.strip()]


@lru_cache(20_000)
def _parse(text: bytes, source: str) -> Record:
    try:
        return Record.of_any_version(json.loads(text), source)
    except InputError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except ValueError, KeyError, TypeError:
        cause = "it is not a record"
    raise InputError(f"{source} cannot be read ({cause}). Delete it to redo its run.")
