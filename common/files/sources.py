"""Opening a path or a data frame as a table, whatever its format."""

import gzip
import io
import json
import os
import re
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes

from common.errors import InputError, require_names
from common.files import layouts
from common.files.delimited import read_delimited
from common.files.excel import read_excel
from common.files.names import Columns
from common.files.table import Table, without_empty_rows

type Source = str | os.PathLike | pd.DataFrame

_EXCEL_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Numbers stay as written, so that 7.0 and 19-digit IDs survive.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str)


def open_table(source: Source, columns: Columns) -> Table:
    require_names("format", [columns.format], ("table", "adjacency", "matrix"))
    if isinstance(source, pd.DataFrame):
        table = _from_frame(source, "The data frame")
    elif isinstance(source, str | os.PathLike):
        table = _from_file(os.fspath(source), columns)
    else:
        raise InputError(
            f"Expected a path or a data frame, not {type(source).__name__}."
        )
    if table.cells.empty:
        problem = "a header but no rows" if table.header else "no rows"
        raise table.error(f"it is empty, with {problem}. Add data or choose another.")
    is_wide = columns.format == "matrix" and table.unit != "entry"
    return layouts.from_matrix(table, columns.unrated) if is_wide else table


def _from_file(name: str, columns: Columns) -> Table:
    content = _read_bytes(name)
    if content.startswith(b"PAR1\x15") or name.lower().endswith(".parquet"):
        return _from_parquet(content, name)
    if content.startswith(_EXCEL_SIGNATURES):
        return read_excel(content, name, columns)
    text = _decode(content, name)
    del content  # Ten million rows should not be held twice.
    layouts.refuse_foreign(text, name)
    if text.startswith("%%MatrixMarket"):
        return layouts.read_matrix_market(text, name)
    if columns.format == "adjacency":
        return layouts.read_adjacency(text, name, columns)
    if re.match(r'\s*\[?\s*\{\s*"', text) or name.lower().endswith(".jsonl"):
        return _from_json_lines(text, name)
    return read_delimited(text, name, columns)


def _read_bytes(name: str) -> bytes:
    try:
        content = Path(name).expanduser().read_bytes()
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except EOFError, gzip.BadGzipFile, zlib.error:
        raise InputError(
            f"{name}: the gzip file is cut short or damaged. Copy or export it again."
        ) from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the path.") from None


def _decode(content: bytes, name: str) -> str:
    # Tables of IDs are not prose. With no sample to judge, the library takes the
    # first encoding that fits, where its statistics would mistake a lone é.
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
    match = from_bytes(
        content,
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        cp_isolation=encodings,
        preemptive_behaviour=False,
    ).best()
    text = str(match).replace("\r\n", "\n").replace("\r", "\n")
    if match is None or re.search("[\0-\x08]", text[:1000]) or "\0" in text:
        line = text.count("\n", 0, max(text.find("\0"), 0)) + 1
        raise InputError(
            f"{name}, line {line}: binary data, so this is not a text table, Parquet "
            "or Excel file. Export it as CSV in UTF-8."
        )
    if "utf" not in match.encoding and not content.decode(errors="ignore").isascii():
        before = content.decode(errors="replace").partition("\ufffd")[0]
        raise InputError(
            f"{name}, line {before.count('\n') + 1}: a byte here is not UTF-8, but "
            "other letters in the file are. Retype it, or save it in one encoding."
        )
    return text


def _from_frame(frame: pd.DataFrame, name: str, unit: str = "row") -> Table:
    levels = [level for level in frame.index.names if level not in (None, *frame)]
    if levels:
        frame = frame.reset_index(levels).reset_index(drop=True)
    is_unnamed = all(map(pd.api.types.is_integer, frame.columns))
    header = None if is_unnamed else [str(label).strip() for label in frame.columns]
    return Table(name, header, without_empty_rows(frame), unit)


def _from_parquet(content: bytes, name: str) -> Table:
    try:
        # Arrow types keep integers exact in a column with gaps.
        frame = pd.read_parquet(io.BytesIO(content), dtype_backend="pyarrow")
    except pa.ArrowException, OSError:
        raise InputError(
            f"{name}: the Parquet file is cut short or damaged. Export it again."
        ) from None
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return _from_frame(frame.set_axis(frame.index + 1), name)


def _from_json_lines(text: str, name: str) -> Table:
    records = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = _JSON.decode(line)
        except ValueError, RecursionError:
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, line {number}: this is not one complete JSON object. "
                'Write one a line, such as {"user": "1", "item": "2"}.'
            )
        records[number] = record
    frame = pd.DataFrame(list(records.values()), index=list(records), dtype=object)
    return _from_frame(frame, name, "line")
