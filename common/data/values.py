"""What a user's column of values holds: ratings, counts, labels, or a mistake."""

from contextlib import suppress

import numpy as np

from common.arrays import Floats
from common.data.dataset import Values
from common.errors import InputError
from common.files.names import COUNT_NAMES, simplified
from common.files.readers import Rows

LARGEST = 1e15
USUAL_SCALE = (0, 10)
"""No rating within this is absurd, however far it lies from the others."""
FEWEST_ROWS = 10
"""From which the rows show a scale."""


def without_marker(rows: Rows, unrated: object) -> tuple[Floats, Values]:
    """The values, with NaN for the `unrated` marker, and their kind."""
    values = rows.frame["rating"].to_numpy(copy=True)
    with suppress(ValueError):  # A marker in words is NaN already.
        values[values == float(str(unrated).replace(",", "."))] = np.nan
    levels, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(levels):
        return values, "ratings"
    kind = _kind(rows, levels, counts)
    absurd = levels[abs(levels) > LARGEST]
    if not len(absurd) and kind == "ratings" and str(unrated or "").lower() != "none":
        absurd = _off_the_scale(levels, counts)
    if len(absurd):
        raise _refusal(rows, values, absurd[0], levels[~np.isin(levels, absurd)])
    return values, kind


def _kind(rows: Rows, levels: Floats, counts: np.ndarray) -> Values:
    header = rows.table.header
    if header and simplified(header[rows.roles["rating"]]) in COUNT_NAMES:
        return "counts"
    if len(levels) == 1:
        return "constant"
    if np.isin(levels, (-1, 0, 1)).all():
        return "labels"
    # Ratings fill their scale. Counts have a long tail, and not just a stray value.
    median = levels[np.searchsorted(counts.cumsum(), counts.sum() / 2)]
    tailed = len(levels) > 15 and levels[0] >= 0 and median < levels[-5] / 5
    return "counts" if tailed and levels[-5] > USUAL_SCALE[1] else "ratings"


def _off_the_scale(levels: Floats, counts: np.ndarray) -> Floats:
    """The lowest or the highest values, if they are unlike ratings."""
    if len(levels) < 3 or counts.sum() < FEWEST_ROWS:
        return levels[:0]
    for n in range(min(4, len(levels) - 2), 0, -1):
        top, bottom = levels[-n], levels[n - 1]
        if top > USUAL_SCALE[1] and top - levels[-n - 1] > 2 * np.ptp(levels[:-n]):
            return levels[-n:]
        if bottom < USUAL_SCALE[0] and levels[n] - bottom > 2 * np.ptp(levels[n:]):
            return levels[:n]
    lone_negative = levels[0] < 0 <= levels[1] and levels[-1] > -2 * levels[0]
    # The lowest rating is rarer than the next one, and no further from it.
    heaped = counts[0] > 1.5 * counts[1] + 3 * counts[1] ** 0.5
    apart = len(levels) > 3 and levels[1] > 2 * np.diff(levels[1:]).max()
    return levels[: int(lone_negative or (levels[0] == 0 and (heaped or apart)))]


def _refusal(rows: Rows, values: Floats, value: float, others: Floats) -> InputError:
    places = np.flatnonzero(values == value)
    scale = (
        f" The others run from {others[0]:g} to {others[-1]:g}." if len(others) else ""
    )
    keep = ", or --unrated none if it is a rating" * bool(abs(value) <= LARGEST)
    return rows.table.error(
        f"the value {value:g}, in {len(places):,} of {len(values):,} rows, is unlike a "
        f"rating.{scale} Correct it, or pass --unrated={value:g} if it marks a missing "
        f"rating{keep}.",
        rows.table.cells.index[places[0]],
    )
