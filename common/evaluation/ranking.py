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
    order = np.lexsort((draws(rows, columns, seed), -scores, rows))
    rows = rows[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = ranks < count
    return Ranking(rows[kept], ranks[kept], columns[order[kept]], scores[order[kept]])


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
    lines, columns, floor = _contenders(scores, count)
    values = scores[lines, columns]
    kept = _thin_ties(
        rows[lines], lines, columns, values == floor[lines, 0], count, seed
    )
    return best_entries(rows[lines[kept]], columns[kept], values[kept], count, seed)


def _contenders(scores: Floats, count: int) -> tuple[Ints, Ints, Floats]:
    """A floor per line that `count` cells reach, and the cells that do, by line.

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
    order = np.argsort(lines, kind="stable")
    return lines[order], columns[order], floor


def _thin_ties(
    rows: Ints, lines: Ints, columns: Ints, tied: np.ndarray, count: int, seed: int
) -> Ints:
    """Spare the sort a wide tie: only its `count` lowest draws can be chosen."""
    kept = np.ones(len(lines), bool)
    for line in np.flatnonzero(np.bincount(lines[tied]) > max(256, count)):
        start, end = np.searchsorted(lines, [line, line + 1])
        places = start + np.flatnonzero(tied[start:end])
        numbers = draws(rows[places], columns[places], seed)
        kept[places] = numbers <= np.partition(numbers, count - 1)[count - 1]
    return np.flatnonzero(kept)


def draws(rows: Ints, columns: Ints, seed: int) -> Ints:
    """A random number per cell (SplitMix64), the same in any block."""
    state = (rows.astype(np.uint64) << 32) + columns.astype(np.uint64)
    state += (seed + 1) * 0x9E3779B97F4A7C15 % 2**64
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB
    return state ^ (state >> 31)
