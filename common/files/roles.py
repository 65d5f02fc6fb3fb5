"""Deciding which columns hold the users, the items, the ratings and the times."""

import re

from common.errors import InputError
from common.files import names
from common.files.names import CATALOGUE_NAMES, USUAL_NAMES, Columns, simplified
from common.files.numeric import are_times, may_be_ratings, sample_values
from common.files.table import Table

_NO_IDS = {
    "times": r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|([6-9]|1\d)\d{8}(\d{3})?",
    "fractions": r"-?\d+[.,]\d*[1-9]0*",
}
_PLAIN = "item|iid|asin|isbn|sku"
_LISTS = r"\[.*\]|\d+([ ,;|]+\d+)+"
_OTHER_LAYOUTS = "For a row per user, pass --format matrix or --format adjacency."


def find_key(table: Table, columns: Columns) -> int:
    """Of a table of items. The ratings' item column serves, if it has that too."""
    if columns.items_key is not None:
        return _asked_for(table, columns.items_key, "--items-key")
    if table.header is None:
        return 0
    groups = [{simplified(str(columns.item))}, *CATALOGUE_NAMES]
    if (column := _by_name(table, "item", groups, [], "--items-key")) is None:
        raise _missing(table, "no item column", "--items-key")
    return column


def find_roles(table: Table, columns: Columns, wanted: list[str]) -> dict[str, int]:
    """The positions of `user`, `item` and, where wanted and present, `rating`."""
    asked = {role: getattr(columns, role) for role in wanted}
    if columns.rating and columns.rating.strip().lower() == "none":
        asked.pop("rating", None)
    found = {
        role: _asked_for(table, name, f"--{role}-column")
        for role, name in asked.items()
        if name is not None
    }
    if len(set(found.values())) < len(found):
        options = " and ".join(f"--{role}-column" for role in found)
        raise table.error(f"{options} must be different columns.")
    positional = table.header is None and not found.keys() & {"user", "item"}
    for role in (role for role in asked if role not in found):
        taken, option = list(found.values()), f"--{role}-column"
        free = [column for column in range(table.width) if column not in taken]
        if table.header is None:
            column = _by_position(table, role, free)
        else:
            column = _by_name(table, role, USUAL_NAMES[role], taken, option)
        if column is not None:
            found[role] = column
        elif role != "rating":
            raise _missing(table, f"no {role} column", option)
    if positional:
        _require_a_plain_layout(table)
    if "rating" in asked and columns.rating is None:
        _refuse_a_rival_rating(table, found, find_times(table, columns, found))
    items = sample_values(table, found["item"])
    if columns.item is None and items.str.fullmatch(_LISTS).mean() > 0.5:
        raise table.error("its items look like lists. Pass --format adjacency.")
    return found


def find_times(table: Table, columns: Columns, roles: dict[str, int]) -> list[int]:
    """The columns that may say when each row happened."""
    if columns.time is not None:
        none = str(columns.time).lower() == "none"
        return [] if none else [_asked_for(table, columns.time, "--time-column")]
    free = (at for at in range(table.width) if at not in roles.values())
    if table.header is None:
        return [at for at in free if are_times(sample_values(table, at))]
    return [at for at in free if names.names_a_time(table.header[at])]


def _asked_for(table: Table, name: str, option: str) -> int:
    name = str(name).strip()
    if table.header is None and name.isdecimal() and 1 <= int(name) <= table.width:
        return int(name) - 1
    for spelling in (str, str.casefold, simplified):
        titles = [spelling(title) for title in table.header or []]
        if titles.count(spelling(name)) == 1:
            return titles.index(spelling(name))
    raise _missing(table, f"no single column {name!r}", option)


def _by_name(
    table: Table, role: str, groups: list[set[str]], taken: list[int], option: str
) -> int | None:
    titles = {at: simplified(title) for at, title in enumerate(table.header or [])}
    free = {at: title for at, title in titles.items() if at not in taken}
    matches = ([at for at in free if free[at] in group] for group in groups)
    best, *weaker = [found for found in matches if found] or [[]]
    # An artist beside a track is a rival, and a title beside its ID is not.
    if best and option == "--item-column" and not re.match(_PLAIN, free[best[0]]):
        same = ("", names.stem(free[best[0]]))
        best += [
            at for rest in weaker for at in rest if names.stem(free[at]) not in same
        ]
    if len(best) > 1:
        raise _rivals(table, best, role, option)
    return best[0] if best else None


def _by_position(table: Table, role: str, free: list[int]) -> int | None:
    """The first free column. A rating must be the third, or the only one left."""
    if not free or (role == "rating" and len(free) > 1 and free[0] != 2):
        return None
    values = sample_values(table, free[0])
    if role == "rating":
        coordinates = values.str.contains(r"[.,]\d{4}").mean() > 0.5
        return None if values.empty or coordinates or are_times(values) else free[0]
    for kind, pattern in _NO_IDS.items():
        if values.str.fullmatch(pattern).mean() > 0.8:
            raise table.error(
                f"column {free[0] + 1} holds {kind}, and there is no header. Give the "
                f"position of the {role} with --{role}-column. {_OTHER_LAYOUTS}"
            )
    return free[0]


def _require_a_plain_layout(table: Table) -> None:
    """Without a header, only user, item, rating and time are taken by position."""
    further = [sample_values(table, at) for at in range(3, min(table.width, 50))]
    if any(len(x) and not are_times(x) for x in further[:1]) or any(
        map(len, further[1:])
    ):
        raise table.error(
            f"it has {table.width} columns and no header, so they are more than user, "
            "item, rating and time. Add a header, or give positions with --user-column"
            f", --item-column and --rating-column. {_OTHER_LAYOUTS}"
        )
    down = list(sample_values(table, 0))
    across = list(table.cells.iloc[0]) if table.unit == "line" else []
    for numbers, least, kind in ((down, 10, "row"), (across, 3, "column")):
        counts = numbers == list(map(str, range(len(numbers))))
        if counts and table.width > 2 and len(numbers) >= least:
            raise table.error(
                f"0, 1, 2 may be {kind} numbers or data. Add a header, or give "
                "positions with --user-column and --item-column."
            )


def _refuse_a_rival_rating(
    table: Table, found: dict[str, int], times: list[int]
) -> None:
    """Any column that may hold ratings is a question, unless one clearly does."""
    titles = table.header or [" "] * table.width
    free = [
        at
        for at, title in enumerate(titles)
        if at not in (*found.values(), *times)
        and not (names.names_the_index(title) and (title or at == 0))
        and not (names.names_a_key(title) or names.names_a_time_or_place(title))
        and may_be_ratings(sample_values(table, at))
    ]
    if "rating" in found and free:
        pairs = table.cells.iloc[:9999, [found["item"], found["rating"]]].astype("str")
        items, values = (len(x.drop_duplicates()) for x in (pairs.iloc[:, 0], pairs))
        per_item = values == items < len(pairs) / 2
        if rest := [at for at in free if per_item or names.names_a_rating(titles[at])]:
            raise _rivals(table, [found["rating"], *rest], "rating", "--rating-column")
    elif free:
        raise table.error(
            f"column {table.label(free[0])} may hold ratings or likes. Pass "
            f"--rating-column {table.label(free[0])} if so, or --rating-column none."
        )


def _rivals(table: Table, columns: list[int], role: str, option: str) -> InputError:
    labels = " and ".join(map(table.label, columns))
    return table.error(f"the columns {labels} could each be the {role}. Pass {option}.")


def _missing(table: Table, problem: str, option: str) -> InputError:
    if table.header is None:
        return table.error(
            f"{problem}: found {table.width} column(s) and no header. Check the "
            f"separator, add a header, or give {option} a position from 1."
        )
    titles = ", ".join(map(table.label, range(min(table.width, 12))))
    return table.error(
        f"{problem} in the header {titles}. Name one with {option} or, if these are "
        f"data, add a header above them. {_OTHER_LAYOUTS * (table.width > 4)}".strip(),
        table.header_row,
    )
