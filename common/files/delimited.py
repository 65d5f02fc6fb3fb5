"""Splitting delimited text into cells, in batches, keeping every line number."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from common.errors import InputError
from common.files.header import SAMPLE_ROWS, find_start, under_header, usual_width
from common.files.names import Columns
from common.files.separators import UNIT_SEPARATOR, csv_reader, find_separator
from common.files.table import Table

# The cells of some rows, and the line on which each row starts.
Batch = tuple[pa.ListArray, np.ndarray]
_BATCH_CHARACTERS = 1 << 21
_BATCH_ROWS = 20_000


def read_delimited(text: str, name: str, columns: Columns) -> Table:
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t ]*(?=\n)', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = find_separator(text, columns)
    if '"' in text:
        try:
            return _assemble(_split_quoted(text, separator), name, columns)
        except csv.Error as error:
            # Outside CSV, a quote is often just a character: "Weird Al" Yankovic.
            if separator in ",; " or re.search(r'(?m)\A.*"|^"', text):
                raise InputError(
                    f"{name}, line {error}: a quoted cell does not end at a separator. "
                    'Close the quote, and write a quote inside a cell as "".'
                ) from None
    return _assemble(_split_plain(text, separator), name, columns)


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BATCH_CHARACTERS) + 1 or len(text)
        yield text[start:end]
        start = end


def _split_plain(text: str, separator: str) -> Iterator[Batch]:
    line = 1
    for block in _blocks(text):
        lines = pc.split_pattern([block.removesuffix("\n")], "\n").flatten()
        if separator == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, separator)
        yield rows, np.arange(line, line + len(lines))
        line += len(lines)


def _split_quoted(text: str, separator: str) -> Iterator[Batch]:
    if separator != " " and '" ' in text:
        # The csv module skips padding before a quoted cell, but not after it.
        edge = re.escape(separator[0])
        text = re.sub(
            rf'(?<![^{edge}\n]) *("(?:[^"]|"")*+") *(?![^{edge}\n])', r"\1", text
        )
    lines = chain.from_iterable(map(io.StringIO, _blocks(text)))
    reader = csv_reader(lines, separator, strict=True)
    line = 1
    while True:
        rows, starts = [], []
        try:
            for row in islice(reader, _BATCH_ROWS):
                rows.append(row or [""])
                starts.append(line)
                line = reader.line_num + 1
        except csv.Error:
            raise csv.Error(line) from None
        if not rows:
            return
        if separator == "::":
            rows = [
                [cell.replace(UNIT_SEPARATOR, "::") for cell in row] for row in rows
            ]
        yield pa.array(rows, pa.list_(pa.string())), np.array(starts)


def _tidy(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Strips the cells and leaves out the empty rows."""
    for rows, lines in batches:
        cells = pc.utf8_trim_whitespace(rows.flatten())
        lengths = pc.binary_length(cells).to_numpy()
        used = np.add.reduceat(lengths, rows.offsets.to_numpy()[:-1]) > 0
        if used.any():
            rows = pa.ListArray.from_arrays(rows.offsets, cells)
            yield (rows, lines) if used.all() else (rows.filter(used), lines[used])


def _assemble(batches: Iterator[Batch], name: str, columns: Columns) -> Table:
    batches = _tidy(batches)
    if (first := next(batches, None)) is None:
        return Table(name, None, pd.DataFrame())
    sample = first[0][:SAMPLE_ROWS].to_pylist()
    start, has_header = find_start(sample, columns)
    body = start + has_header
    width = usual_width(sample[body:] or sample)
    header = sample[start] if has_header else None
    if header is not None:
        # A separator may trail the header alone, or the data rows alone.
        if any(any(row[min(width, len(header)) :]) for row in sample[start:]):
            width = len(header)
        header = (header + [""] * width)[:width]
    parts = []
    for rows, lines in chain([(first[0][body:], first[1][body:])], batches):
        widths = pc.list_value_length(rows).to_numpy()
        if (odd := np.flatnonzero(widths != width)).size:
            raise InputError(
                f"{name}, line {lines[odd[0]]}: expected {width} cells, found "
                f"{widths[odd[0]]}. Give every row the same columns, and put quotes "
                "around a cell that contains the separator."
            )
        cells = {at: pc.list_element(rows, at).to_pandas() for at in range(width)}
        parts.append(pd.DataFrame(cells).set_axis(lines))
    return under_header(name, header, first[1][start], pd.concat(parts), "line")
