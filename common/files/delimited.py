"""Splitting delimited text into cells, keeping every line number."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import batched

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from common.errors import InputError
from common.files.header import SAMPLE_ROWS, find_start, under_header, usual_width
from common.files.names import Columns
from common.files.separators import UNIT_SEPARATOR, csv_reader, find_separator
from common.files.table import Table


def read_delimited(text: str, name: str, columns: Columns) -> Table:
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = find_separator(text, columns)
    # Some exports write a quote inside a cell as \".
    for spelling in (text, text.replace('\\"', '""')) if '"' in text else ():
        try:
            return _assemble(*_split_quoted(spelling, separator), name, columns)
        except csv.Error as error:
            line = error.args[0]
    # Outside CSV, a quote is often just a character: "Weird Al" Yankovic.
    if '"' in text and (separator in ",; " or re.search(r'(?m)\A.*"|^"', text)):
        raise InputError(
            f"{name}, line {line}: a quoted cell does not end at a separator, or takes "
            'in other rows. Close the quote, and write a quote inside a cell as "".'
        )
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    if separator == " ":
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator)
    return _assemble(rows, np.arange(len(rows)) + 1, name, columns)


def _split_quoted(text: str, separator: str) -> tuple[pa.ListArray, np.ndarray]:
    """The cells of each row, and the line on which it starts."""
    if separator != " " and '" ' in text:
        # The csv module skips padding before a quoted cell, but not after it.
        edge = f"[^{re.escape(separator[0])}\n]"
        text = re.sub(rf'(?<!{edge}) *("(?:[^"]|"")*+") *(?!{edge})', r"\1", text)
    reader, starts = csv_reader(io.StringIO(text), separator, strict=True), [1]

    def rows() -> Iterator[list[str]]:
        for row in reader:
            if reader.line_num > starts[-1]:
                # A stray quote joins lines that are each a whole row by themselves.
                lines = filter(None, separator.join(row).split("\n"))
                if {line.count(separator) for line in lines} == {len(row) - 1}:
                    raise csv.Error
            starts.append(reader.line_num + 1)
            if separator == "::":
                row = [cell.replace(UNIT_SEPARATOR, "::") for cell in row]
            yield row or [""]

    try:
        batches = batched(rows(), 20_000, strict=False)
        parts = [pa.array(batch, pa.list_(pa.large_string())) for batch in batches]
    except csv.Error:
        raise csv.Error(starts[-1]) from None
    return pa.concat_arrays(parts), np.array(starts[:-1])


def _assemble(
    rows: pa.ListArray, lines: np.ndarray, name: str, columns: Columns
) -> Table:
    cells = pc.utf8_trim_whitespace(rows.flatten())
    used = np.add.reduceat(pc.binary_length(cells).to_numpy(), rows.offsets[:-1]) > 0
    rows = pa.ListArray.from_arrays(rows.offsets, cells).filter(used)
    lines = lines[used]
    if not (sample := rows[:SAMPLE_ROWS].to_pylist()):
        return Table(name, None, pd.DataFrame())
    start, has_header = find_start(sample, columns)
    body, header = start + has_header, sample[start] if has_header else None
    width = usual_width(sample[body:] or sample)
    if header is not None:
        # A separator may trail the header alone, or the data rows alone.
        if any(any(row[min(width, len(header)) :]) for row in sample[start:]):
            width = len(header)
        header = (header + [""] * width)[:width]
    widths = pc.list_value_length(rows := rows[body:]).to_numpy()
    if (odd := np.flatnonzero(widths != width)).size:
        remedy = "Give every row the same columns, and quote cells with separators."
        if len(odd) > max(2, len(rows) / 4) and len(set(widths)) > 2:
            remedy = "It looks like a list of items per user: pass --format adjacency."
        raise InputError(
            f"{name}, line {lines[body + odd[0]]}: expected {width} cells, found "
            f"{widths[odd[0]]}. {remedy}"
        )
    by_column = {at: pc.list_element(rows, at).to_pandas() for at in range(width)}
    frame = pd.DataFrame(by_column).set_axis(lines[body:])
    return under_header(name, header, lines[start], frame, "line")
