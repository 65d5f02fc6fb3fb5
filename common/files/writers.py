"""Writing result tables, one frame at a time."""

import io
import json
import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from common.files.paths import atomic_path, cannot_write, check_output

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl")

_FORMULA_START = r"[\t\r]|\s*[=+\-@]"
_SIGNED_NUMBER = r"[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def write_table(
    frames: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike | None
) -> None:
    """Writes atomically in the format of the suffix, or prints CSV without a path."""
    parts = _parts([frames] if isinstance(frames, pd.DataFrame) else frames)
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # As in files, in any locale.
        _write_delimited(parts, sys.stdout, ",")
        return
    check_output(path, TABLE_SUFFIXES)
    try:
        with atomic_path(path) as temporary:
            if temporary.suffix == ".parquet":
                _write_parquet(parts, temporary)
                return
            with temporary.open("w", encoding="utf-8", newline="") as out:
                if temporary.suffix == ".jsonl":
                    _write_json_lines(parts, out)
                else:
                    _write_delimited(
                        parts, out, "," if temporary.suffix == ".csv" else "\t"
                    )
    except OSError as error:
        raise cannot_write(path, error) from error


def _parts(frames: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The frames with rows, as empty ones lack reliable types; at least one frame."""
    frame, nothing_yet = pd.DataFrame(), True
    for frame in frames:
        if not frame.empty:
            nothing_yet = False
            yield frame
    if nothing_yet:
        yield frame


def _write_delimited(parts: Iterator[pd.DataFrame], out: TextIO, sep: str) -> None:
    for at, frame in enumerate(parts):
        safe = pd.DataFrame({name: _inert(frame[name]).array for name in frame})
        header = at == 0 and _inert(pd.Series(frame.columns, dtype="str")).tolist()
        safe.to_csv(out, sep=sep, header=header, index=False, lineterminator="\n")


def _inert(values: pd.Series) -> pd.Series:
    """A column in which a spreadsheet finds no formula, with lower-case booleans."""
    if pd.api.types.infer_dtype(values) == "boolean":
        return values.map({True: "true", False: "false"})
    if pd.api.types.is_numeric_dtype(values):
        return values
    texts = values.astype("str")
    risky = texts.str.match(_FORMULA_START) & ~texts.str.fullmatch(_SIGNED_NUMBER)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def _write_json_lines(parts: Iterator[pd.DataFrame], out: TextIO) -> None:
    # DataFrame.to_json would round to 15 digits. JSON has no NaN or infinity.
    encoder = json.JSONEncoder(ensure_ascii=False, default=str)
    for frame in parts:
        present = frame.notna() & ~frame.isin([np.inf, -np.inf])
        records = frame.astype(object).where(present, None).to_dict("records")
        out.writelines(encoder.encode(record) + "\n" for record in records)


def _write_parquet(parts: Iterator[pd.DataFrame], path: Path) -> None:
    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in parts)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
