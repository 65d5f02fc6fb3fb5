"""Numbers written as text, with points or decimal commas."""

import numpy as np
import pandas as pd

from common.files.table import Table, as_text

_GROUPING_SPACE = "[ \u00a0\u202f]"


def _style(decimal: str, grouping: str) -> str:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}(({grouping}|{_GROUPING_SPACE})[0-9]{{3}})+)"
    return rf"[+-]?({whole}({decimal}[0-9]*)?|{decimal}[0-9]+)([eE][+-]?[0-9]+)?"


_POINT_STYLE = _style("[.]", ",")
_COMMA_STYLE = _style(",", "[.]")
NUMBER = f"({_POINT_STYLE}|{_COMMA_STYLE})"
_DATE_OR_TIME = (
    r"\d{1,4}[-/.] ?\w{1,9}[-/.] ?\d{1,4}.*|.*\d:\d\d.*|\d{4}-\d\d"
    r"|.*[A-Za-z]{3}.* \d{4}|\d{8,}([.,]\d*)?|\d[.,]\d+[eE]\+?(0?[7-9]|1\d)"
)
_YES = "true|yes|y|liked?|(thumbs?.)?up|positive|recommended|👍"
_NO = "false|no|n|disliked?|(thumbs?.)?down|negative|not.recommended|👎"


def read_rating_column(table: Table, column: int, marker: str = "") -> np.ndarray:
    """Likes and dislikes are 1 and 0. Empty cells, and a `marker` in text, are NaN."""
    values = table.cells.iloc[:, column]
    if pd.api.types.is_numeric_dtype(values):
        ratings = values.to_numpy(dtype=np.float64, na_value=np.nan)
        bad = np.isinf(ratings)
    else:
        # Ratings have few distinct values, so each is parsed once.
        codes, distinct = pd.factorize(table.text(column))
        first_rows = values.index[pd.Series(codes).drop_duplicates().index]
        texts = pd.Series(distinct, index=first_rows).str.replace("−", "-")
        texts = texts.mask(texts == marker, "")
        for words, label in ((_YES, "1"), (_NO, "0")):
            texts = texts.mask(texts.str.fullmatch(words, case=False), label)
        numbers = with_points(table, texts.where(texts.str.fullmatch(NUMBER), "nan"))
        parsed = numbers.astype(np.float64).to_numpy()
        ratings = parsed[codes]
        bad = (~np.isfinite(parsed) & (texts != "").to_numpy())[codes]
    if bad.any():
        value = as_text(values.iloc[[bad.argmax()]])
        raise table.error(
            f"the rating {value.iloc[0][:40]!r} is not a finite number. Correct it, "
            "give it to --unrated, or choose another column with --rating-column.",
            value.index[0],
        )
    return ratings


def read_attribute_column(table: Table, column: int) -> pd.Series:
    texts = table.text(column).str.replace(_GROUPING_SPACE, " ", regex=True)
    is_numeric = texts.str.fullmatch(f"({NUMBER})?").all()
    return with_points(table, texts) if is_numeric else texts


def with_points(table: Table, numbers: pd.Series) -> pd.Series:
    """Numbers with decimal points and no grouping; the whole column is the evidence."""
    numbers = numbers.str.replace(_GROUPING_SPACE, "", regex=True)
    if not numbers.str.contains(r",|\..*\.").any():
        return numbers
    fits_point = numbers.str.fullmatch(f"{_POINT_STYLE}|nan|")
    fits_comma = numbers.str.fullmatch(f"{_COMMA_STYLE}|nan|")
    # A value such as 1,234 takes the style of the others, if they have just one.
    doubtful = fits_point & fits_comma & numbers.str.contains("[.,]")
    if fits_point.all() == fits_comma.all():
        if doubtful.any():
            raise table.error(
                f"the mark in {numbers[doubtful].iloc[0]!r} may be a decimal mark or "
                "separate thousands. Write the column with decimal points only.",
                doubtful.idxmax(),
            )
    elif fits_comma.all():
        fits_point[:] = False
    from_commas = numbers.str.replace(".", "").str.replace(",", ".")
    return numbers.str.replace(",", "").where(fits_point, from_commas)


def sample_values(table: Table, column: int) -> pd.Series:
    """Enough of a column's filled cells to tell what it holds."""
    values = table.cells.iloc[:, column].dropna()
    if isinstance(values.dtype, pd.StringDtype):
        values = values[values != ""]
    texts = as_text(values if values.dtype == object else values.iloc[:1000])
    return texts[texts != ""]


def are_times(texts: pd.Series) -> bool:
    """Whether these are mostly dates, times of day or Unix timestamps."""
    return bool(texts.str.fullmatch(_DATE_OR_TIME).mean() > 0.5)


def may_be_ratings(texts: pd.Series) -> bool:
    verdicts = texts.str.fullmatch(rf"(?i){NUMBER}([ /].{{0,8}})?|{_YES}|{_NO}|[★☆*]+")
    return bool(verdicts.mean() >= 0.5) and not are_times(texts)
