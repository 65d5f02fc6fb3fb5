"""What a user's file is taken to mean. Each kind of misreading has its right value."""

import itertools

import numpy as np
import pandas as pd
import pytest

from common.data.own import read_dataset
from common.errors import InputError
from common.files import Columns

PAIRS = list(itertools.product(range(8), range(6)))


@pytest.fixture
def read(tmp_path):
    def write_and_read(ratings, items=None, friends=None, **columns):
        paths = []
        for name, text in (("r.csv", ratings), ("i.csv", items), ("f.csv", friends)):
            paths.append(text and tmp_path / name)
            if text:
                paths[-1].write_text(text, "utf-8")
        return read_dataset(paths[0], Columns(**columns), *paths[1:])

    return write_and_read


def table(values, name="rating"):
    cells = zip(PAIRS, itertools.cycle(values))
    return f"user,item,{name}\n" + "".join(f"u{u},i{i},{v}\n" for (u, i), v in cells)


def triples(dataset):
    rows = dataset.rows
    pairs = zip(dataset.user_ids[rows.users], dataset.item_ids[rows.items], strict=True)
    return dict(zip(pairs, np.nan_to_num(rows.ratings, nan=-9).tolist(), strict=True))


LONG_TAIL = [1] * 20 + [round(1.4**n) for n in range(24)]


@pytest.mark.parametrize(
    ("text", "task", "positives"),
    [
        (table([1, 2, 3, 4, 5]), "rating", 48),
        (table(range(2, 98, 2)), "rating", 48),
        (table([0, 1, 2, 3, 4, 5]), "rating", 40),
        (table([-2, -1, 0, 1, 2, 2]), "rating", 24),
        (table([1]), "topn", 48),
        (table([5]), "topn", 48),
        (table([1, 2, 0], "play_count"), "topn", 32),
        (table(LONG_TAIL), "topn", 48),
        (table([1, 0, 1], "label"), "topn", 32),
        (table([1, -1]), "topn", 24),
        (table(["Like", "dislike", "like"]), "topn", 32),
        (table(["true", "False"], "liked"), "topn", 24),
    ],
)
def test_the_values_decide_the_task_and_the_positives(read, text, task, positives):
    dataset = read(text)
    assert dataset.choose_task(("rating", "topn"), None) == task
    assert len(dataset.rows.usable("topn")) == positives


def test_only_an_explicit_task_predicts_counts_and_none_a_constant(read):
    counts = read(table([1, 2, 30], "plays"))
    assert counts.choose_task(("rating",), "rating") == "rating"
    with pytest.raises(InputError, match="holds counts"):
        counts.choose_task(("rating",), None)
    with pytest.raises(InputError, match=r"Every rating .* is 1.*--task topn"):
        read(table([1])).choose_task(("rating", "topn"), "rating")


@pytest.mark.parametrize(
    ("scale", "marker"),
    [
        ([6, 7, 8, 9, 10], -1),
        ([1, 2, 3, 4, 5], -1),
        ([1, 2, 3, 4, 5], 99),
        ([-9.5, -3, 0.5, 4, 9], 99),
        ([1, 2, 3, 4, 5], -999),
        ([0, 0, 0, 0, 1, 2, 3, 4], 0),
        ([6, 7, 8, 9, 10], 0),
    ],
)
def test_a_marker_off_the_scale_is_a_question(read, scale, marker):
    text = table([marker, *scale])
    with pytest.raises(InputError, match=f"line 2: .*--unrated={marker} "):
        read(text)
    rated = read(text, unrated=marker).rows.usable("rating")
    assert set(rated.ratings) == set(scale) - {marker}
    assert len(read(text, unrated="none").rows.usable("rating")) == 48


def test_a_marker_may_be_a_word(read):
    dataset = read(table([1, 2, "NA"]), unrated="NA")
    assert (len(dataset.rows), len(dataset.rows.usable("rating"))) == (48, 32)


@pytest.mark.parametrize("value", [55, -40, 1e39, 881250949])
def test_one_absurd_value_is_refused_by_its_line(read, value):
    with pytest.raises(InputError, match=r"line 50: the value .* in 1 of 49 rows"):
        read(table([1, 2, 3, 4, 5]) + f"u9,i0,{value}\n")


@pytest.mark.parametrize(
    ("newer", "older"),
    [
        ("2024-03-01", "2019-06-11"),
        ("1000000000", "999999999"),
        ("01.02.2024", "02.01.2024"),
        ("13/01/2024", "02/01/2024"),
        ("02/01/2024", "01/13/2024"),
        ("01/02/2024", "03/04/2019"),
        ("1 Feb 2024", "9 Jan 2024"),
        ("2024-01-01T09:00:00-05:00", "2024-01-01T10:00:00Z"),
        ("2024-01-01", ""),
    ],
)
def test_of_a_repeated_pair_the_later_time_wins(read, newer, older):
    text = f"user,item,rating,date\na,x,5,{newer}\na,x,1,{older}\nb,x,3,{older}\n"
    assert triples(read(text)) == {("a", "x"): 5, ("b", "x"): 3}
    assert triples(read(text, time="none"))["a", "x"] == 1


def test_doubtful_times_are_refused_only_where_they_matter(read):
    text = "user,item,rating,date\na,x,5,01/02/2024\n{},x,1,02/01/2024\n"
    assert len(read(text.format("b")).rows) == 2
    with pytest.raises(InputError, match="the day or the month may come first"):
        read(text.format("a"))
    with pytest.raises(InputError, match="could each be the time"):
        read("user,item,rating,date,updated_at\na,x,5,1,2\na,x,1,2,1\n")


def test_repeated_counts_add_up_and_the_summary_says_so(read):
    dataset = read("user,item,plays\na,x,3\na,x,4\na,y,1\nb,x,20\nb,y,0\n")
    assert triples(dataset) == {("a", "x"): 7, ("a", "y"): 1, ("b", "x"): 20}
    assert dataset.summary(["topn"]) == (
        "r.csv: 2 users, 2 items, 3 rows; 3 counts from 1 to 20; task topn. Columns: "
        "user 'user', item 'item', rating 'plays'. Dropped 1 rows with a count of 0. "
        "Merged 1 rows that repeat a pair: their counts add up."
    )


@pytest.mark.parametrize(
    "cell", ["{}|{}", '"{}, {}"', "{};{}", "{} / {}", "\"['{}', '{}']\""]
)
def test_several_values_in_a_cell_are_split_as_people_write_them(read, cell):
    genres = itertools.combinations(["Sci Fi", "War", "Drama", "Noir"], 2)
    lines = (f'i{n},{cell.format(*g)},"Up, {n}"\n' for n, g in enumerate(genres))
    genre, title = read(table([1, 2]), "item,genre,title\n" + "".join(lines)).attributes
    assert sorted(genre.values) == ["Drama", "Noir", "Sci Fi", "War"]
    assert title.values[0] == "Up, 0"


def test_commas_that_do_not_list_values_stay(read):
    lines = (f'i{n},"Name{n}, First{n}",0{n + 1}/05/2020\n' for n in range(6))
    attributes = read(table([1, 2]), "item,author,out\n" + "".join(lines)).attributes
    assert [len(attribute.values) for attribute in attributes] == [6, 6]


def test_recboles_typed_headers(read):
    ratings = "user_id:token\titem_id:token\trating:float\n1\t1\t4\n1\t2\t3\n"
    items = "item_id:token\tclass:token_seq\n1\tWar Drama\n2\tDrama\n"
    (attribute,) = read(ratings, items).attributes
    assert (attribute.name, attribute.values) == ("class", ("War", "Drama"))


def test_the_items_file_has_its_own_key(read):
    ratings = "book_id,user_id\n1,a\n2,a\n3,b\n"
    books = "id,book_id,genre\n1,3,x\n2,70,y\n3,80,x\n"
    with pytest.raises(InputError, match="--items-key"):
        read(ratings, books)
    with pytest.raises(InputError, match=r"Only 1 of the 3 .* '1', and has '70'"):
        read(ratings, books, item="book_id")
    assert list(read(ratings, books, items_key="id").item_ids) == ["1", "2", "3"]


@pytest.mark.parametrize("other", ["7", "007.0"])
def test_ids_that_a_spreadsheet_changed_do_not_join(read, other):
    with pytest.raises(InputError, match=f"1 more differ .* '007' against '{other}'"):
        read("user,item\na,007\na,1\na,2\n", f"item,genre\n{other},x\n1,x\n2,y\n")


def test_an_items_file_may_describe_few_items_or_many_more(read):
    assert len(read(table([1, 2]), "item,genre\ni0,x\ni1,x\n").item_ids) == 6
    many = "item,genre\n" + "".join(f"i{n},x\n" for n in range(99))
    assert len(read(table([1, 2]), many).item_ids) == 99


def test_friendships_go_both_ways_and_must_be_of_these_users(read):
    dataset = read(table([1, 2]), friends="user,friend\nu0,u2\nu2,u0\nu1,u1\nu1,zed\n")
    assert dataset.friends.tolist() == [[0, 2], [2, 0]]
    with pytest.raises(InputError, match="only 0 of its 1 rows"):
        read(table([1, 2]), friends="user,friend\n0,2\n")


def test_a_frame_is_not_changed():
    frame = pd.DataFrame({"user": 1, "item": [1, 1, 2], "plays": [1, 2, 0]})
    before = frame.copy()
    assert read_dataset(frame, Columns()).rows.ratings.tolist() == [3]
    pd.testing.assert_frame_equal(frame, before)
