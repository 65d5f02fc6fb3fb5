"""IDs are text. These are the rules for values that arrive as something else."""

from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa

from common.errors import InputError


def as_ids(values: Any) -> np.ndarray:
    """One ID or a sequence of them, as a one-dimensional object array of `str`."""
    if isinstance(values, str | bytes) or not hasattr(values, "__iter__"):
        values = [values]
    elif hasattr(values, "__array__"):
        array = np.atleast_1d(values)
        if array.ndim > 1:
            raise InputError(f"IDs have shape {array.shape}. Pass one flat list.")
        if len(array) > 100 and (numbers := exact_integers(array)) is not None:
            return numbers.cast(pa.string()).to_numpy(zero_copy_only=False)
        # tolist() would hide a float32's precision and turn times into integers.
        values = array if array.dtype.kind in "fmM" else array.tolist()
    texts = [value if type(value) is str else id_text(value) for value in values]
    return np.array(texts, dtype=object)


def id_text(value: Any, exact_below: float = np.inf) -> str:
    """The text of one ID; refuses a value whose text would be a guess."""
    if type(value) is int or isinstance(value, str | np.integer | UUID):
        return str(value)
    if pd.api.types.is_scalar(value) and pd.isna(value):
        raise InputError(f"An ID is missing ({value}). Fill it in or leave it out.")
    if isinstance(value, float | np.floating) and value.is_integer():
        if abs(float(value)) >= min(exact_below, _exact_below(type(value))):
            raise InputError(
                f"The ID {value} is a floating-point number that may have lost "
                "digits. Load the IDs from their origin as text."
            )
        return str(int(value))
    shown = " ".join(str(value).split())[:40]
    raise InputError(
        f"The ID {shown} has type {type(value).__name__}. Give IDs as text or integers."
    )


def rounded_ids(ids: pd.Series) -> pd.Series:
    """Those like 9.78E+12; or long numbers, if all have zeros after 15 digits."""
    suspects = ids[ids.str.contains(r"[eE]\+\d|^\d{17}")]
    long = suspects[suspects.str.isdigit()]
    if long.nunique() > 2 and (long.str[15:].str.strip("0") == "").all():
        return long
    return suspects[suspects.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+")]


def exact_integers(array: np.ndarray) -> pa.Array | None:
    """The array as integers, if every value certainly is one."""
    if array.dtype.kind in "iu":
        return pa.array(array)
    if array.dtype.kind == "f":
        exact = (np.abs(array) < _exact_below(array.dtype)) & (array == np.floor(array))
        if exact.all():
            return pa.array(array.astype(np.int64))
    return None


def _exact_below(float_type: Any) -> float:
    """From here on, two neighbouring integers share one floating-point value."""
    return 2.0 ** min(np.finfo(float_type).nmant + 1, 53)
