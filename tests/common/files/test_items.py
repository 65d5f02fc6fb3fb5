import pandas as pd
import pytest

from common.errors import InputError
from common.files import Columns, read_items

LISTS = pd.DataFrame({"Year": [1995, None], "id": [1, 2], "tags": [["a", "b"], []]})


def columns(frame):
    return list(frame.to_dict("list").items())


def test_names_empty_cells_decimal_commas_and_repeats(save):
    text = "; Genres ;movieId;Price;Size\n0;A|B;1;1,5;1,5\n1;;1;;big\n"
    assert columns(read_items(save(text))) == [
        ("item", ["1", "1"]),
        ("genres", ["A|B", ""]),
        ("price", ["1.5", ""]),
        ("size", ["1,5", "big"]),
    ]


@pytest.mark.parametrize("separator", ["::", "\t", ";"])
def test_without_a_header(save, separator):
    text = "1~Up, Up~A|B|C\n2~Big, The~A|C|D\n".replace("~", separator)
    assert columns(read_items(save(text))) == [
        ("item", ["1", "2"]),
        ("attribute1", ["Up, Up", "Big, The"]),
        ("attribute2", ["A|B|C", "A|C|D"]),
    ]


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("7,,\n8,a,b\n9,a,c\n", ["7", "8", "9"]),
        ("Toy Story,\nHeat,Crime\nUp,Family\n", ["Toy Story", "Heat", "Up"]),
        ("pen,Office\ndune,Book\nup,Movie\n", ["pen", "dune", "up"]),
        ("pen,Office\nbook,Paper\nup,Fun\n", ["pen", "book", "up"]),
        ("Item ID\nToy Story\nBig Fish\n", ["Toy Story", "Big Fish"]),
        ("item,1990,1991\n5,0,1\n6,1,0\n", ["5", "6"]),
        ("title,artist,id\nUp,REM,4\n", ["4"]),
    ],
)
def test_rows_are_neither_lost_nor_invented(save, text, items):
    assert read_items(save(text))["item"].tolist() == items


def test_lists_are_joined_in_every_format(save):
    expected = [("item", ["1", "2"]), ("year", ["1995", ""]), ("tags", ["a|b", ""])]
    lines = '{"Year": 1995, "id": 1, "tags": ["a", "b"]}\n{"id": 2, "tags": []}'
    for source in LISTS, save(LISTS.to_parquet(), "a.parquet"), save(lines, "a.jsonl"):
        assert columns(read_items(source)) == expected


def test_a_stray_quote_in_a_tab_separated_file_is_a_character(save):
    items = read_items(save('id\tname\n1\t"Weird Al" Yankovic\n2\t"Open\n3\tREM\n'))
    assert items["name"].tolist() == ['"Weird Al" Yankovic', '"Open', "REM"]


def test_clashing_names_lose_no_column(save):
    items = read_items(save("code,item,tag,Tag\n1,a,b,c\n"), Columns(item="CODE"))
    assert items.to_dict("records") == [
        {"item": "1", "item_": "a", "tag": "b", "tag_": "c"}
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1.234,5", "2.000"], ["1234.5", "2000"]),
        (["1,234.5", "2,000"], ["1234.5", "2000"]),
        (["1\u00a0234,5", "2,000"], ["1234.5", "2.000"]),
        (["1.234", "2"], ["1.234", "2"]),
        (["1.5", "2,5"], ["1.5", "2.5"]),
    ],
)
def test_the_column_decides_what_a_mark_means(written, expected):
    items = read_items(pd.DataFrame({"item": [1, 2], "price": written}))
    assert items["price"].tolist() == expected


def test_a_row_of_totals_is_not_an_item(save):
    with pytest.raises(InputError, match="line 4: 'Total' looks like the label"):
        read_items(save("item,price\n1,2\n2,3\nTotal,5\n"))


def test_a_space_that_does_not_break_is_a_space(save):
    items = read_items(save("item,genre\n1,Film noir\n2,Film\u00a0noir\n"))
    assert list(items["genre"]) == ["Film noir"] * 2
