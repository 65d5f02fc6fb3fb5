import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from common.files import Columns, read_pairs, read_ratings

TOP = "user,item,rating\n1,2,3\n"
FRAME = pd.DataFrame({"user": [1, 2], "item": [3, 4], "rating": [5.0, 4.0]})


def workbook(*frames):
    with pd.ExcelWriter(out := io.BytesIO()) as book:
        for at, frame in enumerate(frames):
            frame.to_excel(book, sheet_name=f"s{at}", index=False, startrow=2)
    return out.getvalue()


CASES = [
    ("", "empty, with no rows"),
    (" \n,,\n", "empty, with no rows"),
    ("user,item,rating\n", "header but no rows"),
    ("Title\n\n" + TOP + "\n1,3,good\n", "line 6: the rating 'good'"),
    (TOP + '"a\nb",2,3\n1,3,inf\n', "line 5: the rating 'inf'"),
    (TOP + "1,3,1e999\n", "line 3: the rating '1e999'"),
    ("1,2,good\n1,3,4\n", "line 1: the rating 'good'"),
    (TOP + '1,3,"1,234"\n', "line 3: the mark in '1,234'"),
    (TOP + " ,3,4\n", "line 3: the user ID is empty"),
    (TOP + "1,3,4,5\n1,4,2\n", "line 3: expected 3 cells, found 4"),
    ("user,item,rating\n1,3,4,5\n1,4,2,5\n", "line 2: expected 3 cells, found 4"),
    (TOP + "1,4,2\n1,3", "line 4: expected 3 cells, found 2"),
    ("5\n1,2,3\n1,3,4\n", "line 1: expected 3 cells, found 1"),
    ('user,item\n1,"a\n2,b\n', "line 2: a quoted cell"),
    ("user,rating\n1,2\n", "no item column in the header 'user', 'rating'"),
    ("wer,was\nu1,i1\nu2,i2\n", "line 1: no user column"),
    ("1\n2\n", "no item column: found 1 column"),
    ("user,item,note\n1,2,3\n", "--rating-column 'note'"),
    ("1,2,881250949,4\n", "4 columns and no header"),
    ("user,movie_id,book_id\n1,2,3\n", "could each be the item"),
    ("".join(f"{n},5,6\n" for n in range(10)), "may be row numbers"),
    ("0,1,2\n5,6,1\n", "0, 1, 2 may be column numbers"),
    ('{"user": 1, "item": 2}\n\n{"user": 1,', "line 3: this is not one complete JSON"),
    ('{"user": 1, "item": 2}\n{"user": 1}', "line 2: the item ID is empty"),
    (gzip.compress(TOP.encode())[:-5], "gzip file is cut short"),
    (FRAME.to_parquet()[:-20], "Parquet file is cut short"),
    (FRAME.assign(item=[3, None]).to_parquet(), "row 2: the item ID is empty"),
    (workbook(FRAME)[:-200], "damaged or locked workbook"),
    (workbook(FRAME, FRAME), "'s0', 's1' each hold a table"),
    (workbook(FRAME.assign(user=[1, 2e15])), "row 5: bad user ID"),
    (random.Random(0).randbytes(500), "not a text table"),
]


@pytest.mark.parametrize(("content", "cause"), CASES, ids=[case[1] for case in CASES])
def test_one_line_names_the_file_and_the_cause(save, content, cause):
    path = save(content)
    with pytest.raises(InputError) as error:
        read_ratings(path)
    message = str(error.value)
    assert message.startswith(str(path))
    assert cause in message
    assert "\n" not in message


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read_pairs(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        (TOP, Columns(user="buyer"), "no single column 'buyer'"),
        (TOP, Columns(user="item", item="ITEM"), "must be different"),
        ("1,2\n", Columns(item="3"), "found 2 column"),
        ("1,2\n", Columns(item="0"), "position from 1"),
    ],
)
def test_bad_options(save, text, columns, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(save(text), columns)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rating": [1, np.inf]}, "row 1: the rating 'inf'"),
        ({"user": [1, None]}, "row 1: the user ID is empty"),
        ({"user": [1, 2.0**60]}, "row 1: .* lost digits"),
        ({"user": np.float32([1, 2**24])}, "row 1: .* lost digits"),
        ({"item": [[1], [2]]}, "row 0: .* type list"),
    ],
)
def test_bad_frames(change, cause):
    with pytest.raises(InputError, match=cause):
        read_ratings(FRAME.assign(**change))
