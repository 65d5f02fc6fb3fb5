"""The kinds of array that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.integer]
Floats: TypeAlias = NDArray[np.floating]
Flags: TypeAlias = NDArray[np.bool_]
Tensor: TypeAlias = Any  # Symbolic, or of whichever backend Keras runs on.


def ranges(starts: Ints, counts: Ints) -> Ints:
    """`counts[n]` consecutive numbers from each `starts[n]`, in one array."""
    return np.arange(counts.sum()) + np.repeat(
        starts + counts - np.cumsum(counts), counts
    )
