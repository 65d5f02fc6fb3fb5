import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from common.errors import InputError
from common.experiments.store import read_records, save_record
from tests.common.report.records import records
from tests.processes import ROOT


def test_version_1_records_keep_every_field_through_a_move_to_version_2(tmp_path):
    shutil.unpack_archive(ROOT / "tests/releases/a48c312.tar.xz", tmp_path)
    old = [json.loads(p.read_text()) for p in tmp_path.glob("study/records/*/*.json")]
    for record in read_records(tmp_path / "study"):
        save_record(tmp_path / "new", record)
    moved = {(r.row, r.key): r for r in read_records(tmp_path / "new")}
    assert len(moved) == len(old) > 3
    for before in old:
        after = moved[before["row"], before["key"]].model_dump(mode="json")
        assert before.pop("outcome").items() <= after["outcome"].items()
        assert (before | {"format_version": 2}).items() <= after.items()


def test_writers_that_share_a_file_lose_no_record(tmp_path):
    written = records("ncf", [1.0] * 40)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda record: save_record(tmp_path, record), written * 2))
    assert sorted(read_records(tmp_path), key=lambda record: record.seed) == written
    assert [p.name for p in (tmp_path / "records").iterdir()] == ["egci-table4.jsonl"]


def test_a_field_of_the_wrong_kind_is_named_with_its_line(tmp_path):
    for record in records("ncf", [1.0, 2.0]):
        save_record(tmp_path, record)
    (path,) = (tmp_path / "records").iterdir()
    path.write_text(path.read_text().replace('"seed":1', '"seed":"one"'))
    with pytest.raises(InputError, match=r"line 2 cannot be read \(seed: "):
        read_records(tmp_path)
