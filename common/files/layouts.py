"""Layouts with a row per user, and those that we only recognise."""

import io
import re

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse as sp

from common.errors import InputError
from common.files.header import count_names
from common.files.names import Columns
from common.files.table import Table, as_text

_LONG = ["user", "item", "rating"]
_CORNERS = ("", "user", "user_id", "userid", "id")
_FOREIGN = {
    r"\[?\s*\{\s*'": "JSON with single quotes, as Python prints it",
    r"<[?!a-zA-Z][^,;\t\n]*>": "XML or HTML",
    r"(?i:(--.*\n\s*)*(create table|insert into|drop table)) ": "SQL",
    r"(%.*\n\s*)*@(?i:relation) ": "ARFF",
    r"\d+:\n\d+,": "the Netflix Prize's blocks, with a line such as 1: for each item",
    r"[-+.\d]+( \d+:[.\d]+){2,} *\n": "the features of LIBSVM or libFM",
    r"(\w+/\w+: .*\n){3}": "records with a line for each field",
}


def refuse_foreign(text: str, name: str) -> None:
    for pattern, layout in _FOREIGN.items():
        if re.match(pattern, text[:10_000].lstrip()):
            raise InputError(
                f"{name}: this looks like {layout}, which we do not read. Save it as "
                "CSV or JSON Lines, with one row a line."
            )


def read_adjacency(text: str, name: str, columns: Columns) -> Table:
    """Each line has a user, and then that user's items."""
    text = re.sub(r"(?m)^([^\s,;|]+): ", r"\1\t", text)
    lines = pd.Series(text.split("\n"), range(1, text.count("\n") + 2), dtype="str")
    cell = r"[^\t,;|]+" if re.search("[,;|]", text) else r"\S+"
    cells = lines.str.findall(cell).explode().dropna().astype("str")
    cells = cells.str.strip(" \"'[]")
    if cells.str.fullmatch(r"\d+ [\d ]+").any():
        cells = cells.str.split().explode()
    cells = cells[cells.fillna("") != ""].astype("str")
    if len(cells) and count_names([cells.iloc[0]], columns):
        cells = cells.drop(cells.index[0])
    first = ~cells.index.duplicated()
    pairs = {0: cells.where(first).ffill()[~first].array, 1: cells[~first].array}
    return Table(name, _LONG[:2], pd.DataFrame(pairs, cells.index[~first]), "line")


def read_matrix_market(text: str, name: str) -> Table:
    try:
        if scipy.io.mminfo(io.StringIO(text))[2] > len(text):
            raise ValueError("it declares more entries than it holds")
        cells = sp.coo_array(scipy.io.mmread(io.StringIO(text), spmatrix=False))
    except (ValueError, OverflowError) as error:
        cause = str(error)[:99]
        raise InputError(f"{name}: damaged Matrix Market file: {cause}") from None
    rows = pd.DataFrame({0: cells.row + 1, 1: cells.col + 1, 2: cells.data.real})
    return Table(name, _LONG, rows.set_axis(rows.index + 1), "entry")


def from_matrix(table: Table, unrated: object) -> Table:
    """A row per user and a column per item. Without IDs, both count from 1."""
    cells, items = table.cells.apply(as_text), table.header
    top = cells.iloc[0]
    cornered = top.iloc[0] == "" and top.is_unique and (cells.iloc[1:, 0] != "").all()
    if items is None and (cornered or _are_ids(top[1:])):
        items, cells = list(top), cells.iloc[1:]
    numbers = cells.apply(pd.to_numeric, errors="coerce")
    absent = (cells == "") | (cells == str(unrated or ""))
    absent |= numbers == pd.to_numeric(str(unrated), errors="coerce")
    users, first = pd.Series(np.arange(len(cells)) + 1).astype("str"), 0
    if _are_ids(cells.iloc[:, 0]) or (items and items[0].lower() in _CORNERS):
        users, first = cells.iloc[:, 0], 1
    elif numbers.iloc[:, 0].eq((~absent.iloc[:, 1:]).sum(axis=1)).all():
        first = 1  # Jester's count of the user's ratings.
    if not (numbers.iloc[:, first:] > 1).to_numpy().any():
        absent |= numbers == 0
    row, column = np.nonzero(~absent.to_numpy()[:, first:])
    ids = np.array(items[first:])[column] if items else column + 1
    long = {0: users.array[row], 1: ids, 2: cells.to_numpy()[row, column + first]}
    frame = pd.DataFrame(long, cells.index[row]).astype("str")
    return Table(table.name, _LONG, frame, table.unit)


def _are_ids(cells: pd.Series) -> bool:
    """Distinct, and either words or a long rising run, as ratings never are."""
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    rising = len(cells) > 5 and numbers.is_monotonic_increasing
    return cells.is_unique and (rising or bool(numbers[cells != ""].isna().any()))
