import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from common.errors import InputError
from common.files import (
    TABLE_SUFFIXES,
    atomic_path,
    check_output,
    read_pairs,
    write_table,
)

FRAME = pd.DataFrame(
    {
        "user": ["=1+1", "-5", "-5+A1", "@é"],
        "score": [-0.5, 0.1 + 0.2, np.nan, 1.0],
        "known": [True, False, True, True],
    }
)
CSV = """user,score,known
'=1+1,-0.5,true
-5,0.30000000000000004,false
'-5+A1,,true
'@é,1.0,true
"""


def pieces():
    yield pd.DataFrame(columns=FRAME.columns)
    yield FRAME[:1]
    yield FRAME[1:]


def test_text_formats_neutralise_formulas_only(tmp_path, capsys):
    write_table(pieces(), tmp_path / "a.csv")
    write_table(FRAME, tmp_path / "a.tsv")
    write_table(FRAME, None)
    assert (tmp_path / "a.csv").read_text("utf-8") == CSV
    assert (tmp_path / "a.tsv").read_text("utf-8") == CSV.replace(",", "\t")
    assert capsys.readouterr().out == CSV


def test_a_line_break_cannot_start_a_formula(tmp_path):
    texts = ["a\r=1", "a\n=1"]
    write_table(pd.DataFrame({"=a": texts, "b": "x"}), path := tmp_path / "a.csv")
    with path.open(newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'=a", *texts]


def test_parquet_and_json_lines_stay_exact(tmp_path):
    write_table(pieces(), tmp_path / "a.parquet")
    write_table(pieces(), tmp_path / "a.jsonl")
    lines = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()
    assert json.loads(lines[2])["score"] is None
    for frame in pd.read_parquet(tmp_path / "a.parquet"), map(json.loads, lines):
        pd.testing.assert_frame_equal(pd.DataFrame(frame), FRAME, check_exact=True)


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_written_pairs_read_back(tmp_path, suffix):
    pairs = pd.DataFrame({"user": ["007", "NA", "-3"], "item": ['a,"b"', "é\tc", "7"]})
    write_table(pairs, path := tmp_path / "new" / f"a{suffix}")
    pd.testing.assert_frame_equal(read_pairs(path), pairs)


def test_a_table_without_rows_keeps_its_header(capsys):
    write_table(FRAME[:0], None)
    assert capsys.readouterr().out == "user,score,known\n"


@pytest.mark.parametrize("suffix", TABLE_SUFFIXES)
def test_an_interrupt_keeps_the_old_file(save, suffix):
    def interrupted():
        yield FRAME
        raise KeyboardInterrupt

    path = save("old", f"a{suffix}")
    with pytest.raises(KeyboardInterrupt):
        write_table(interrupted(), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "old"


def test_atomic_path_keeps_the_suffix_and_ordinary_permissions(save):
    path = save("old", "model.keras")
    mode = path.stat().st_mode
    with atomic_path(path) as temporary:
        assert (temporary.parent, temporary.suffix) == (path.parent, ".keras")
        temporary.write_text("new")
        assert path.read_text() == "old"
    assert (path.read_text(), path.stat().st_mode) == ("new", mode)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.txt", "must end in .csv or"),
        ("folder.csv", "is a folder"),
        ("folder.csv/../data.csv", "also an input"),
        ("data.csv/a.csv", "cannot write there"),
    ],
)
def test_bad_outputs_are_refused(tmp_path, save, name, cause):
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(InputError, match=cause):
        check_output(tmp_path / name, TABLE_SUFFIXES, [None, "ml-1m", save("")])


def test_standard_output_is_utf8_in_an_ascii_locale(monkeypatch):
    out = io.TextIOWrapper(io.BytesIO(), encoding="ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", out)
    write_table(FRAME, None)
    assert out.buffer.getvalue() == CSV.encode()
