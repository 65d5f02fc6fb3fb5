"""The kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer]
type Floats = NDArray[np.floating]
type Flags = NDArray[np.bool_]
type Tensor = Any  # Symbolic, or of whichever backend Keras runs on.

BLOCK_CELLS = 2**22


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`counts[n]` consecutive numbers from each `starts[n]`, in one array."""
    return np.arange(counts.sum()) + np.repeat(
        starts + counts - np.cumsum(counts), counts
    )


def blocks(rows: Ints, width: int) -> list[Ints]:
    """`rows` in runs whose scores, `width` to a row, take bounded memory."""
    size = max(32, BLOCK_CELLS // max(width, 1) // 32 * 32)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def span(rows: Ints, block: Ints) -> slice:
    """Where one of the `blocks` lies in sorted `rows`, which may repeat."""
    return slice(*np.searchsorted(rows, [block[0], block[-1] + 1]))
