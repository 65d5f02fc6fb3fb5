import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from common.files import as_ids

BIG = 1234567890123456789


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (7, ["7"]),
        (np.int32(7), ["7"]),
        (np.array(7.0), ["7"]),
        (" 007", [" 007"]),
        ([], []),
        ([BIG, 7.0, "7.0", "NA"], [str(BIG), "7", "7.0", "NA"]),
        (np.array(["a", "b"]), ["a", "b"]),
        (np.full(200, 2**64 - 1, dtype=np.uint64), [str(2**64 - 1)] * 200),
        (np.arange(200.0), [str(n) for n in range(200)]),
        (pd.Series([BIG], dtype="Int64"), [str(BIG)]),
        (pd.Series([3, 4], dtype="category"), ["3", "4"]),
    ],
)
def test_ids_become_text(values, expected):
    ids = as_ids(values)
    assert ids.dtype == object
    assert ids.tolist() == expected
    assert all(type(one) is str for one in ids)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (None, "missing"),
        (["a", np.nan], "missing"),
        (pd.Series([1] * 200 + [None], dtype="Int64"), "missing"),
        (float(2**53), "lost digits"),
        (np.full(200, 2**24, dtype=np.float32), "lost digits"),
        (7.5, "type float"),
        (np.inf, "type float"),
        (True, "type bool"),
        (np.ones((2, 2)), "flat list"),
    ],
)
def test_doubtful_ids_are_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        as_ids(values)
