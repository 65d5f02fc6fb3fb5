"""Deciding which column holds the users, the items and the ratings."""

from common.errors import InputError
from common.files.names import (
    CATALOGUE_NAMES,
    USUAL_NAMES,
    Columns,
    names_a_key,
    names_a_time,
    names_the_index,
    simplified,
)
from common.files.numeric import are_times, may_be_ratings, sample_values
from common.files.table import Table, cell_text


def find_catalogue_item(table: Table, columns: Columns) -> int:
    if columns.item is not None:
        return _asked_for(table, "item", columns.item)
    if table.header is None:
        return 0
    if (column := _by_name(table, "item", CATALOGUE_NAMES, set())) is None:
        raise _missing(table, "no item column")
    return column


def find_roles(table: Table, columns: Columns, with_rating: bool) -> dict[str, int]:
    """The positions of `user`, `item` and, where wanted and present, `rating`."""
    asked = {"user": columns.user, "item": columns.item}
    if with_rating and (columns.rating or "").strip().lower() != "none":
        asked["rating"] = columns.rating
    found = {
        role: _asked_for(table, role, name)
        for role, name in asked.items()
        if name is not None
    }
    if len(set(found.values())) < len(found):
        options = " and ".join(f"--{role}-column" for role in found)
        raise table.error(f"{options} must be different columns.")
    if table.header is None and not found.keys() & {"user", "item"}:
        _refuse_pandas_numbering(table)
    for role in (role for role in asked if role not in found):
        taken = set(found.values())
        free = [column for column in range(table.width) if column not in taken]
        if table.header is not None:
            column = _by_name(table, role, USUAL_NAMES[role], taken)
        elif role == "rating":
            column = _unnamed_rating(table, free)
        else:
            column = free[0] if free else None
        if column is not None:
            found[role] = column
        elif role == "rating":
            _refuse_possible_rating(table, free)
        else:
            raise _missing(table, f"no {role} column", role)
    return found


def _asked_for(table: Table, role: str, name: str) -> int:
    name = str(name).strip()
    if table.header is None:
        if name.isdecimal() and 1 <= int(name) <= table.width:
            return int(name) - 1
    else:
        for spelling in (str, str.casefold, simplified):
            names = [spelling(title) for title in table.header]
            if names.count(spelling(name)) == 1:
                return names.index(spelling(name))
    raise _missing(table, f"no single column {name!r}", role)


def _by_name(
    table: Table, role: str, groups: list[set[str]], taken: set[int]
) -> int | None:
    names = [simplified(title) for title in table.header or []]
    for group in groups:
        found = [
            at for at, name in enumerate(names) if name in group and at not in taken
        ]
        if len(found) > 1:
            raise table.error(
                f"the columns {' and '.join(map(table.label, found))} could each be "
                f"the {role}. Rename one, or choose with --{role}-column."
            )
        if found:
            return found[0]
    return None


def _unnamed_rating(table: Table, free: list[int]) -> int | None:
    """The third column, or the only one left, unless it holds times."""
    if len(free) == 1 or free[:1] == [2]:
        values = sample_values(table, free[0])
        if len(values) and not are_times(values):
            return free[0]
    return None


def _refuse_possible_rating(table: Table, free: list[int]) -> None:
    for column in free:
        if table.header is not None:
            name = table.header[column]
            is_index = names_the_index(name) and (bool(name) or column == 0)
            if is_index or names_a_key(name) or names_a_time(name):
                continue
        if may_be_ratings(sample_values(table, column)):
            raise table.error(
                f"column {table.label(column)} may hold ratings. Pass --rating-column "
                f"{table.label(column)} if so, or --rating-column none."
            )


def _refuse_pandas_numbering(table: Table) -> None:
    """Without a header, pandas' row or column numbers would pass for data."""
    first_row = [cell_text(cell) for cell in table.cells.iloc[0]]
    first_column = [cell_text(cell) for cell in table.cells.iloc[:1000, 0]]
    long_enough = len(first_column) >= (3 if table.width > 3 else 10)
    if table.width > 2 and long_enough and _counts_from_zero(first_column):
        raise table.error(
            "column 1 counts 0, 1, 2 like row numbers. Add a header, or give "
            "positions with --user-column and --item-column."
        )
    if table.width > 2 and table.unit == "line" and _counts_from_zero(first_row):
        raise table.error(
            "0, 1, 2 may be column numbers or data. Replace them with a header, or "
            "keep them as data with --user-column 1.",
            table.cells.index[0],
        )


def _counts_from_zero(cells: list[str]) -> bool:
    return cells == list(map(str, range(len(cells))))


def _missing(table: Table, problem: str, role: str = "item") -> InputError:
    if table.header is None:
        return table.error(
            f"{problem}: found {table.width} column(s) and no header. Check the "
            f"separator, add a header, or give --{role}-column a position from 1."
        )
    names = ", ".join(map(table.label, range(min(table.width, 12))))
    return table.error(
        f"{problem} in the header {names}. Name one with --{role}-column or, if "
        "these are data, add a header above them.",
        table.header_row,
    )
