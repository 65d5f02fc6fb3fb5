"""Reading the one sheet of a workbook that holds the table."""

import io
from dataclasses import replace

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from common.errors import InputError
from common.files.header import count_names, find_start, sample_rows, under_header
from common.files.names import Columns
from common.files.table import Table, without_empty_rows

# Excel keeps 15 digits of a number and turns the rest into zeros.
_EXCEL_EXACT_BELOW = 1e15


def read_excel(content: bytes, name: str, columns: Columns) -> Table:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(title, load_merged_cells=False)
            for title in book.sheet_names
        ]
    except CalamineError:
        raise InputError(
            f"{name}: this is a damaged or locked workbook, or a zip archive. "
            "Save it again, or unpack it."
        ) from None
    tables = {
        sheet.name: table
        for sheet in sheets
        if (table := _read_sheet(sheet, name, columns)) is not None
    }
    # Sheets of notes have no header that names an ID.
    headed = {t: x for t, x in tables.items() if count_names(x.header or [], columns)}
    tables = headed or tables
    if len(tables) > 1:
        raise InputError(
            f"{name}: the sheets {', '.join(map(repr, tables))} each hold a table. "
            "Save the one to read as a file of its own."
        )
    return next(iter(tables.values()), Table(name, None, pd.DataFrame()))


def _read_sheet(sheet: CalamineSheet, name: str, columns: Columns) -> Table | None:
    if sheet.start is None:
        return None
    cells = pd.DataFrame(sheet.to_python(), dtype=object)
    cells = without_empty_rows(cells.set_axis(cells.index + sheet.start[0] + 1))
    if cells.empty:
        return None
    sample = sample_rows(cells)
    start, has_header = find_start(sample, columns)
    header = sample[start] if has_header else None
    body = cells.iloc[start + has_header :]
    table = under_header(name, header, cells.index[start], body, "row")
    return replace(table, exact_below=_EXCEL_EXACT_BELOW)
