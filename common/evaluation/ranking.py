"""The best entries of each row of scores, with ties broken by a seeded draw."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from common.arrays import Floats, Ints
from common.errors import DivergedError


class Ranking(NamedTuple):
    """Entries sorted by row and then rank, which counts from 0."""

    rows: Ints
    ranks: Ints
    columns: Ints
    scores: Floats

    def at(self, places: Ints) -> Ranking:
        return Ranking._make(part[places] for part in self)


def join(parts: list[Ranking]) -> Ranking:
    none = np.zeros(0, np.int64)
    nothing = Ranking(none, none, none, np.zeros(0, np.float32))
    return Ranking(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def require_finite(scores: Floats) -> Floats:
    # A mean is finite only if all its terms are, and BLAS takes it fastest.
    weights = np.full(scores.shape[-1], 1 / (scores.shape[-1] + 1), scores.dtype)
    with np.errstate(invalid="ignore"):
        means = scores @ weights
    if not np.isfinite(means).all():
        raise DivergedError("a prediction is not finite")
    return scores


def best_entries(
    rows: Ints, columns: Ints, scores: Floats, count: int, seed: int
) -> Ranking:
    """The `count` best of the given entries in each row."""
    floor = _floors(rows, scores, count)
    kept, tied = scores > floor, np.flatnonzero(scores == floor)
    # Of a wide tie, only the lowest draws can be chosen.
    luck = -draws(rows[tied], columns[tied], seed).astype(float)
    kept[tied] = luck >= _floors(rows[tied], luck, count)
    rows, columns, scores = rows[kept], columns[kept], scores[kept]
    order = np.lexsort((draws(rows, columns, seed), -scores, rows))
    rows = rows[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = ranks < count
    return Ranking(rows[kept], ranks[kept], columns[order[kept]], scores[order[kept]])


def _floors(rows: Ints, values: Floats, count: int) -> Floats:
    """Per entry, a value that `count` entries of its row reach, and few more.

    It is the `count`-th largest of the maxima of a few groups, so nothing is sorted.
    """
    groups = 4 * count
    if len(rows) <= 2 * groups:
        return np.full(len(rows), -np.inf)
    rows = rows - rows.min()
    long = np.bincount(rows) > 2 * groups
    slots = (np.cumsum(long) * long)[rows]  # Short rows share slot 0.
    maxima = np.full((long.sum() + 1, groups), -np.inf, values.dtype)
    np.maximum.at(
        maxima.ravel(), slots * groups + np.arange(len(rows)) % groups, values
    )
    maxima[0] = -np.inf
    return np.partition(maxima, -count, axis=1)[:, -count][slots]


def best_cells(
    scores: Floats,
    rows: Ints,
    count: int,
    seed: int,
    excluded: sp.csr_array | None = None,
) -> Ranking:
    """The `count` best cells of a dense block, whose lines stand for `rows`.

    `scores` is overwritten. Cells of minus infinity are never chosen.
    """
    if excluded is not None:
        part = excluded[rows]
        owners = np.repeat(np.arange(len(rows)), np.diff(part.indptr))
        scores[owners, part.indices] = -np.inf
    lines, columns = _contenders(scores, count)
    return best_entries(rows[lines], columns, scores[lines, columns], count, seed)


def _contenders(scores: Floats, count: int) -> tuple[Ints, Ints]:
    """The lines and columns of the cells that may be among a line's best.

    One pass takes the maxima of groups of columns. Only the best groups are reread.
    """
    width = scores.shape[1]
    groups = min(max(256, 8 * count), width)
    grouped = width - width % groups
    folded = scores[:, :grouped].reshape(len(scores), -1, groups)
    maxima, place = folded.max(axis=1), max(groups - count, 0)
    floor = np.partition(maxima, place, axis=1)[:, place, None]
    floor = np.maximum(floor, np.finfo(scores.dtype).min)
    line, group = np.nonzero(maxima >= floor)
    found, depth = np.nonzero(folded[line, :, group] >= floor[line])
    last_lines, last_columns = np.nonzero(scores[:, grouped:] >= floor)
    lines = np.append(line[found], last_lines)
    columns = np.append(depth * groups + group[found], grouped + last_columns)
    return lines, columns


def draws(rows: Ints, columns: Ints, seed: int) -> Ints:
    """A random number per cell (SplitMix64), the same in any block."""
    state = (rows.astype(np.uint64) << 32) + columns.astype(np.uint64)
    state += (seed + 1) * 0x9E3779B97F4A7C15 % 2**64
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB
    return state ^ (state >> 31)
