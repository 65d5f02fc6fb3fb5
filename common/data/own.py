"""A dataset from a user's own files, with an account of how they were read."""

from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import numpy as np
import pandas as pd

from common.data.attributes import attributes_of_table
from common.data.catalogue import read_friends, require_a_join
from common.data.dataset import Dataset, Values
from common.data.times import Times
from common.data.values import without_marker
from common.files import Columns, Source, read_items
from common.files.readers import Rows, rows_of
from common.files.sources import open_table

PAIR = ["user", "item"]


def read_dataset(
    source: Source,
    columns: Columns,
    items: Source | None = None,
    friends: Source | None = None,
) -> Dataset:
    name = Path(source).name if isinstance(source, str | Path) else "the data frame"
    rows = rows_of(open_table(source, columns), columns)
    values, kind = without_marker(rows, columns.unrated)
    frame, times, notes = rows.frame.assign(rating=values), _times(rows), [roles(rows)]
    if kind == "counts" and (never := values == 0).any():
        frame, times = frame[~never], times and times[~never]
        notes.append(f"Dropped {never.sum():,} rows with a count of 0.")
    table = None if items is None else read_items(items, columns)
    listed = None if table is None else table["item"]
    dataset = Dataset.of(name, frame, listed, times)
    if repeats := len(frame) - len(dataset.rows):
        frame, times, rule = _merged(frame, times, kind)
        dataset = Dataset.of(name, frame, listed, times)
        notes.append(f"Merged {repeats:,} rows that repeat a pair: {rule}.")
    if table is not None:
        rated = dataset.item_ids[dataset.rows.item_counts() > 0]
        matched = require_a_join(table["item"], rated, name)
        attributes = attributes_of_table(table, dataset.item_ids)
        dataset = replace(dataset, attributes=attributes)
        sizes = ", ".join(f"{a.name!r} ({len(a.values):,})" for a in attributes)
        others = len(dataset.item_ids) - len(rated)
        notes.append(
            f"The items file describes {matched:,} of these items and {others:,} "
            f"others. Its attributes, with their numbers of values: {sizes or 'none'}."
        )
    if friends is not None:
        pairs, note = read_friends(friends, dataset.user_ids, name)
        dataset = replace(dataset, friends=pairs)
        notes.append(note)
    return replace(dataset, values=kind, reading=" ".join(notes))


def roles(rows: Rows) -> str:
    taken = rows.roles | ({"time": rows.times[0]} if len(rows.times) == 1 else {})
    ordered = sorted(taken.items(), key=itemgetter(1))
    named = (f"{role} {rows.table.label(column)}" for role, column in ordered)
    return f"Columns: {', '.join(named)}."


def pairs_summary(rows: Rows) -> str:
    users, items = rows.frame[PAIR].nunique()
    counts = f"{users:,} users, {items:,} items, {len(rows.frame):,} rows"
    return f"{rows.table.name}: {counts}. {roles(rows)}"


def _times(rows: Rows) -> Times | None:
    table = rows.table
    labels = [table.label(column) for column in rows.times]
    columns = table.cells.iloc[:, rows.times].set_axis(labels, axis=1)
    return Times(table.name, columns) if labels else None


def _merged(
    frame: pd.DataFrame, times: Times | None, kind: Values
) -> tuple[pd.DataFrame, Times | None, str]:
    """The rows in an order, and with values, by which each pair's last is right."""
    pairs, rule = frame.groupby(PAIR, sort=False)["rating"], "the last row counts"
    if kind == "counts":
        frame = frame.assign(rating=pairs.transform("sum", min_count=1))
        rule = "their counts add up"
    elif times and (pairs.max() > pairs.min()).any():
        order = np.argsort(times.ranks, kind="stable")
        return frame.iloc[order], times[order], "the latest counts"
    # Which of a pair's times it keeps matters only to a split by time.
    return frame, times and times.latest_of(pairs.ngroup().to_numpy()), rule
