"""Layouts other than a row per pair, and columns that must not be guessed."""

import pandas as pd
import pytest

from common.errors import InputError
from common.files import Columns, read_pairs, read_ratings


def cells(frame):
    return [tuple(row) for row in frame.to_numpy().tolist()]


@pytest.mark.parametrize(
    "text",
    [
        "1 4 5 6\n2 4\n3\n",
        "1,4,5,6\n\n2,4,,\n",
        "1\t4 5 6\n2\t4\n",
        "1: 4, 5, 6\n2: 4\n",
        'user,items\n1,"[4, 5, 6]"\n2,[4]\n',
        "user_id\titems\n1\t4|5|6\n2\t4\n",
    ],
)
def test_adjacency_lists(save, text):
    pairs = read_pairs(save(text), Columns(format="adjacency"))
    assert cells(pairs) == [("1", "4"), ("1", "5"), ("1", "6"), ("2", "4")]


WIDE = pd.DataFrame([[5, None, 3], [None, 1, 2]], ["a", "b"], ["x", "y", "z"])
NAMED = [("a", "x", 5), ("a", "z", 3), ("b", "y", 1), ("b", "z", 2)]
NUMBERED = [("1", "1", 5), ("1", "3", 3), ("2", "2", 1), ("2", "3", 2)]
MARKET = "%%MatrixMarket matrix coordinate real general\n% A note\n2 3 4\n"


@pytest.mark.parametrize(
    ("text", "unrated", "expected"),
    [
        (WIDE.to_csv(), None, NAMED),
        (WIDE.to_csv(sep=";", decimal=",", index_label="User"), None, NAMED),
        (",1,2,3\n1,5,,3\n2,,1,2\n", None, NUMBERED),
        ("5,,3\n,1,2\n", None, NUMBERED),
        ("5 0 3\n0 1 2\n", 0, NUMBERED),
        ("2,5,99,3\n2,99,1,2\n", "99", NUMBERED),
        (MARKET + "1 1 5\n1 3 3\n2 2 1\n2 3 2\n", None, NUMBERED),
        ("1,0,1\n0,1,1\n", None, [(user, item, 1) for user, item, _ in NUMBERED]),
    ],
)
def test_matrices(save, text, unrated, expected):
    columns = Columns(format="matrix", unrated=unrated)
    assert cells(read_ratings(save(text), columns)) == expected


def test_a_pivoted_frame():
    frame = WIDE.rename_axis("user")
    assert cells(read_ratings(frame, Columns(format="matrix"))) == NAMED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3 4\n2 3\n3 4 5\n4 1 2 3 4\n5 1\n6 1 2 3 4 5\n", "--format adjacency"),
        ("1 2 3 4 5\n2 3 4 5 6\n", "5 columns and no header"),
        ('user,items\na,"1 2 3"\nb,"2 3"\n', "--format adjacency"),
        ("user,a,b,c,d\n1,5,4,3,2\n", "--format matrix"),
        (
            "1,2010-01-10T00:05:11Z,7\n2,2010-01-11T00:05:11Z,8\n",
            "column 2 holds times",
        ),
        ("1,881250949,7\n2,881250950,8\n", "column 2 holds times"),
        ("1,10.274,-20.422\n2,10.685,-21.055\n", "column 2 holds fractions"),
        ("1,7,10.27401\n2,8,10.68502\n", "column 3 may hold ratings"),
        ("user,item,score,my_rating\n1,2,6.35,1\n", "'score' and 'my_rating'"),
        ("user,item,rating,stars\n1,2,6,1\n", "'rating' and 'stars'"),
        ("user,item,score,mine\n1,2,6,1\n2,2,6,2\n3,2,6,5\n", "'score' and 'mine'"),
        ("user,artist,track\n1,a,b\n", "could each be the item"),
        ("user,item,feedback\n1,2,like\n1,3,dislike\n", "column 'feedback'"),
        ("user,isbn\n1,9.78E+12\n", "line 2: the item ID 9.78E+12 was rounded"),
        ("".join(f"{n}234567890123450000,1\n" for n in "123"), "was rounded"),
        ('a,1,"x\nb,2,y\nc,3,z"\n', "line 1: a quoted cell"),
        ("user,item\nZoë,1\n".encode() + b"Zo\xeb,2\n", "line 3: a byte here"),
        ("{'user': 1, 'item': 2}\n", "JSON with single quotes"),
        ('<?xml version="1.0"?>\n<a/>\n', "XML"),
        ("@relation r\n@attribute a numeric\n", "ARFF"),
        ("1:\n5,3,2005-09-06\n", "Netflix"),
        ("5 1:1 23:1\n", "libFM"),
        (MARKET + "1 1 5\n", "damaged Matrix Market"),
        (MARKET.replace("2 3 4", "9 9 99999999999"), "more entries than it holds"),
    ],
)
def test_a_doubtful_reading_is_refused(save, text, cause):
    with pytest.raises(InputError) as error:
        read_ratings(save(text))
    assert cause in str(error.value)


@pytest.mark.parametrize(
    "header",
    ["movieId,title,avg_rating", "item,artist,price", "asin,product_title,latitude"],
)
def test_columns_that_are_no_rivals(save, header):
    ratings = read_ratings(save(f"user,rating,{header}\n1,4,2,a,3.5\n"))
    assert cells(ratings) == [("1", "2", 4)]


def test_a_stray_quote_swallows_no_line(save):
    text = 'a\t1\tx\nb\t2\t"open\nc\t3\ty\nd\t4\t12"\n'
    assert len(read_pairs(save(text))) == 4


def test_a_review_may_span_lines_and_escape_its_quotes(save):
    text = 'user,item,text\na,1,"Good, but\nlong"\nb,"The \\"Blue\\" Lamp",ok\n'
    assert cells(read_pairs(save(text))) == [("a", "1"), ("b", 'The "Blue" Lamp')]


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("user,item\nann,1\nbo,2\nTotal,3\n", "table"),
        ("user,i1,i2\nann,1,2\nbo,2,3\nTotal,3,5\n", "matrix"),
        ("user,i1,i2,Total\nann,1,2,3\nbo,2,3,5\n", "matrix"),
    ],
)
def test_totals_are_neither_a_user_nor_an_item(save, text, layout):
    with pytest.raises(InputError, match="'Total' looks like the label of totals"):
        read_ratings(save(text), Columns(format=layout))
