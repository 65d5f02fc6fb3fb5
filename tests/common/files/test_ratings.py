import csv
import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest

from common.files import Columns, read_pairs, read_ratings

ROWS = [["1", "10", 4.5], ["2", "007", 3.0], ["1", "10", 2.0]]
BODY = "1,10,4.5\n2,007,3\n1,10,2\n"
CLEAN = "user,item,rating\n" + BODY
FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])
ODD_IDS = ["7", "007", "7.0", "NA", "null", "nan", "1e3", "9223372036854775809"]

SPELLINGS = {
    "clean": CLEAN,
    "no header": BODY,
    "no last newline": CLEAN.strip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "colons": BODY.replace(",", "::"),
    "aligned": "  " + CLEAN.replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "semicolons": BODY.replace(",", ";").replace(".", ","),
    "pipes and decimal commas": "1|10|4,5\n2|007|3,0\n1|10|2,0\n",
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Ratings by user, movie\n\n" + CLEAN,
    "padded title": "Ratings,,\nExported,2024-01-01,\n,,\n" + CLEAN,
    "title without header": "Our ratings\n" + BODY,
    "empty rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "trailing separators": "user,item,rating\n" + BODY.replace("\n", ",\n"),
    "joined files": "user,item,rating\n1,10,4.5\nuser,item,rating\n2,007,3\n1,10,2\n",
    "quotes": '"user" , "item","rating"\n"1" ,"10","4,5"\n2, "007",3\n1,10,2',
    "order": "Stars,business_id,User ID\n4.5,10,1\n3,007,2\n2,10,1\n",
    "index": FRAME.to_csv(),
    "timestamps": BODY.replace("\n", ",881250949\n"),
    "json lines": FRAME.to_json(orient="records", lines=True),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": FRAME.to_parquet(),
    "indexed parquet": FRAME.set_index("user").to_parquet(),
}


def rows(frame):
    return frame.to_numpy().tolist()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_ratings(save, spelling):
    pd.testing.assert_frame_equal(read_ratings(save(SPELLINGS[spelling])), FRAME)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("padding", [0, 3000])
def test_one_accent_survives(save, encoding, padding):
    text = CLEAN + BODY * padding + "3,Amélie,5\n" + BODY * padding
    ratings = read_ratings(save(text.encode(encoding)))
    assert set(ratings["item"]) == {"10", "007", "Amélie"}


def test_utf8_is_never_taken_for_another_encoding(save):
    rng = random.Random(0)
    for _ in range(30):
        user = "".join(rng.choices("éÃ©½¿ß€東京Жø→😀", k=rng.randint(1, 6)))
        assert rows(read_pairs(save(f"{user},1\n"))) == [[user, "1"]]


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx"])
def test_ids_come_back_unchanged(tmp_path, suffix):
    frame = pd.DataFrame({"user": ODD_IDS, "item": ODD_IDS[::-1]})
    path = tmp_path / f"pairs{suffix}"
    if suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}[
            suffix
        ](path)
    assert rows(read_pairs(path)) == rows(frame)


def test_json_numbers_keep_their_digits(save):
    text = '{"user": 9223372036854775809, "item": 7.0}\n{"item": 7, "user": "a"}'
    assert rows(read_pairs(save(text))) == [[ODD_IDS[-1], "7.0"], ["a", "7"]]


def test_a_workbook_with_notes_a_title_and_an_offset(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes", header=False)
        FRAME.astype({"user": int}).to_excel(book, index=False, startrow=3, startcol=1)
        book.sheets["Sheet1"]["B2"] = "Our ratings"
    assert rows(read_ratings(path)) == ROWS


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.astype({"user": int}),
        FRAME.astype({"user": float, "item": "category", "rating": str}),
        FRAME.astype(object).set_axis([5, 5, 5]),
        FRAME.astype({"user": float}).reindex([0, 9, 1, 2]),
        FRAME.set_index(["user", "item"]),
        pd.DataFrame(ROWS),
    ],
)
def test_frames_follow_the_same_rules(frame):
    before = frame.copy()
    pd.testing.assert_frame_equal(read_ratings(frame), FRAME)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "text",
    [
        "1,10\n2,11\n",
        "1,10,881250949\n2,11,881250950\n",
        "1,10,2024-01-31\n2,11,2024-02-01\n",
        "1,10,31.01.2024\n2,11,01.02.2024\n",
        "user,item,rating\n1,10,\n2,11,\n",
        "id,user,item,year,note\n1,1,10,2020,good\n2,2,11,2021,dull\n",
    ],
)
def test_interactions_without_ratings(save, text):
    ratings = read_ratings(save(text))
    assert rows(ratings[["user", "item"]]) == [["1", "10"], ["2", "11"]]
    assert ratings["rating"].dtype == np.float64
    assert ratings["rating"].isna().all()


def test_options_choose_the_columns(save):
    named = save("Wer,Was,Note\n" + BODY)
    assert rows(read_ratings(named, Columns("wer", "WAS", "note"))) == ROWS
    assert read_ratings(named, Columns("wer", "was", "none"))["rating"].isna().all()
    unnamed = save("4.5,10,1\n3,007,2\n2,10,1\n")
    assert rows(read_ratings(unnamed, Columns(user="3", item="2"))) == ROWS


@pytest.mark.parametrize(
    "first", ["ann,Heat", "Ann Lee,Toy Story", "NA,5", "5,Book", "#1,2"]
)
def test_a_first_data_row_is_not_swallowed(save, first):
    rest = "\nbob,Up\ncy,Jaws" if first[0] in "aA" else "\n7,8\n9,10"
    assert rows(read_pairs(save(first + rest)))[0] == first.split(",")


def test_a_padded_title_above_mixed_ids(save):
    pairs = read_pairs(save("Our pairs,\n1,2\n3,4\nann,5\n"))
    assert pairs["user"].tolist() == ["1", "3", "ann"]


def test_pairs_ignore_the_rating(save):
    assert rows(read_pairs(save("user,item,rating\n1,2,bad\n"))) == [["1", "2"]]


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_survive_any_dialect(save, seed):
    rng = random.Random(seed)
    ids = ODD_IDS + ["a,b", "a;b", 'a "b" c', "a\nb", "a|b", "é"] * rng.randint(0, 1)
    expected = [
        [rng.choice(ids), rng.choice(ids), rng.randint(1, 10) / 2]
        for _ in range(rng.randint(3, 60))
    ]
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(out, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([list(FRAME.columns)] * rng.randint(0, 1) + expected)
    assert rows(read_ratings(save(out.getvalue()))) == expected
