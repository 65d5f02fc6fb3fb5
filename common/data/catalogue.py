"""Joining a user's files of item attributes and of friends to their ratings."""

import numpy as np
import pandas as pd

from common.arrays import Ints
from common.errors import InputError
from common.files import Columns, Source
from common.files.sources import open_table


def require_a_join(listed: pd.Series, rated: pd.Index, name: str) -> int:
    """How many rated items are listed, unless the two files mean different IDs."""
    distinct = pd.Index(listed.unique())
    unlisted, unrated = rated.difference(distinct), distinct.difference(rated)
    matched = len(rated) - len(unlisted)
    start = (
        f"Only {matched:,} of the {len(rated):,} items in {name} are in the items file"
    )
    alike = (
        _loosely(unlisted)
        .rename("ours")
        .to_frame()
        .join(_loosely(unrated).rename("theirs"), how="inner")
    )
    if len(alike):
        ours, theirs = alike.iloc[0]
        raise InputError(
            f"{start}, and {len(alike):,} more differ only by leading zeros, decimals "
            f"or case, such as {ours!r} against {theirs!r}. Write them alike."
        )
    if 2 * matched < min(len(rated), len(distinct)):
        raise InputError(
            f"{start}, which has {len(distinct):,}. It lacks {unlisted[0]!r}, and has "
            f"{unrated[0]!r}. Choose its column of IDs with --items-key."
        )
    return matched


def _loosely(ids: pd.Index) -> pd.Series:
    """The IDs, indexed by what a spreadsheet would leave of them."""
    return pd.Series(ids, ids.str.lower().str.lstrip("0").str.removesuffix(".0"))


def read_friends(source: Source, user_ids: pd.Index, name: str) -> tuple[Ints, str]:
    """Pairs of user indices, in both directions, and a summary."""
    table = open_table(source, Columns())
    if table.width < 2:
        raise table.error("it needs two columns, a user and a friend.")
    ids = [table.ids(column, "user") for column in (0, 1)]
    pairs = np.stack([user_ids.get_indexer(column) for column in ids], axis=1)
    known = (pairs >= 0).all(axis=1)
    if known.mean() < 0.1:
        stranger = np.stack(ids, axis=1)[pairs < 0][0]
        raise table.error(
            f"only {known.sum():,} of its {len(pairs):,} rows begin with two users of "
            f"{name}: it has {stranger!r}, and that has {user_ids[0]!r}."
        )
    pairs = pairs[known & (pairs[:, 0] != pairs[:, 1])]
    both = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0).astype(np.int32)
    dropped = f", and {(~known).sum():,} rows of other users" * bool((~known).any())
    return both, f"{table.name} has {len(both) // 2:,} friendships{dropped}."
