"""Random dialects read back exactly; damaged files give a table or one plain line."""

import csv
import gzip
import io
import random
import sys

import pytest

from common.data.own import read_dataset
from common.errors import InputError
from common.files import Columns, read_items, read_ratings
from tests.processes import finish, start_python

IDS = ["7", "007", "NA", "Zoë", "a b", "a,b", "a;b", 'a "b"', "-x", "u_1"]
HEADERS = [
    ("user", "item", "rating"),
    ("User ID", "Movie ID", "Stars"),
    ("customer", "asin", "overall"),
]
SEEDS = [
    b'user,item,rating,date\na,x,4,2020-01-02\na,x,1,2020-01-03\nb,"y, z",3.5,\n',
    b"1::10::4::881250949\n2::11::5::881250950\n1::10::2::881250951\n",
    b"1 2 3\n2 3 4\n3 1 5\n",
    b'{"user": 1, "item": "a", "plays": 3}\n{"user": 2, "item": "b", "plays": 1}\n',
    b"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 4\n2 2 5\n",
    b";x;y\na;1,5;\nb;;4\n",
]
PIECES = [*(bytes([c]) for c in b'",;\t\n\r :|\\[]{}-.e09\xe9\0'), b"::", b"1e999"]


def in_a_random_dialect(rng, rows):
    order, separator = rng.sample(range(3), 3), rng.choice(",;\t|")
    mark = "," if separator != "," and rng.random() < 0.5 else "."
    body = [[user, item, str(rating).replace(".", mark)] for user, item, rating in rows]
    lines = [[row[at] for at in order] for row in (rng.choice(HEADERS), *body)]
    for _ in range(rng.randint(0, 3)):
        lines.insert(rng.randint(0, len(lines)), rng.choice([[], [""] * 3]))
    out = io.StringIO()
    csv.writer(
        out,
        delimiter=separator,
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n", "\r"]),
    ).writerows([["Exported today"]] * rng.randint(0, 1) + lines)
    content = out.getvalue().encode(
        rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    )
    return gzip.compress(content) if rng.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(100))
def test_a_table_in_a_random_dialect_reads_back(save, seed):
    rng = random.Random(seed)
    rows = [
        [rng.choice(IDS), rng.choice(IDS), rng.randint(1, 10) / 2]
        for _ in range(rng.randint(3, 40))
    ]
    path = save(in_a_random_dialect(rng, rows))
    assert read_ratings(path).to_numpy().tolist() == rows


def fuzz(path, count):
    for seed in range(count):
        rng = random.Random(seed)
        content = bytearray(rng.choice(SEEDS))
        for _ in range(rng.randint(1, 4)):
            at, times = rng.randrange(len(content) + 1), rng.choice([1, 1, 1, 3000])
            content[at : at + rng.randint(0, 9)] = rng.choice([b"", *PIECES]) * times
        path.write_bytes(content)
        columns = Columns(format=rng.choice(["table", "table", "adjacency", "matrix"]))
        try:
            rng.choice([read_dataset, read_dataset, read_items])(path, columns)
        except InputError as error:
            assert "\n" not in str(error), seed
            assert len(str(error)) < 1000, seed
        except Exception as error:
            raise AssertionError(f"Seed {seed}: {bytes(content[:200])}") from error


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_damaged_files_give_a_table_or_one_line_within_caps(tmp_path):
    code = (
        "import pathlib, resource, sys, warnings; warnings.simplefilter('error');"
        "resource.setrlimit(resource.RLIMIT_CPU, (120, 120));"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32));"
        f"from {__name__} import fuzz; fuzz(pathlib.Path(sys.argv[1]), 600)"
    )
    finish(start_python("-c", code, tmp_path / "fuzzed"))
