"""The kinds of array that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer]
type Floats = NDArray[np.floating]
type Flags = NDArray[np.bool_]
type Tensor = Any  # Symbolic, or of whichever backend Keras runs on.


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`counts[n]` consecutive numbers from each `starts[n]`, in one array."""
    return np.arange(counts.sum()) + np.repeat(
        starts + counts - np.cumsum(counts), counts
    )
