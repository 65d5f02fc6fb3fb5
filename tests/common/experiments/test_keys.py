"""What makes a finished run stale, and what does not."""

import shutil

import pytest

import egci
from common.data.generated import generate
from common.experiments.placement import Placement
from common.experiments.plan import plan
from common.experiments.requests import Request
from common.models import Recommender
from egci.baselines.gmf import GMF
from egci.baselines.slim import SLIM
from tests.contract import golden
from tests.processes import ROOT, finish, start_python

KEY = "from tests.common.experiments.test_keys import key; print(key())"


def key(seed=0, data_seed=0, **settings):
    request = Request(["table7"], ["generated"], ["gmf"], settings=settings)
    cell = plan([egci.PAPER], request)[-1]
    return Placement.of(cell, generate(seed=data_seed), seed).job.key


def test_settings_seed_and_data_each_change_the_key():
    assert len({key(), key(seed=1), key(data_seed=1), key(width=3)}) == 4


@pytest.mark.parametrize(
    ("target", "stale"),
    [
        ((GMF, "version"), True),
        ((Recommender, "version"), True),
        (("common.models.recipes.SPLITS_VERSION",), True),
        (("common.models.recipes.MEASURES_VERSION",), True),
        ((SLIM, "version"), False),
    ],
)
def test_only_its_own_versions_change_the_key(monkeypatch, target, stale):
    before = key()
    monkeypatch.setattr(*target, 99)
    assert (key() != before) == stale


@pytest.mark.slow
def test_comments_in_every_file_keep_the_key(tmp_path):
    for package in ("common", "egci"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for path in tmp_path.rglob("*.py"):
        path.write_bytes(path.read_bytes() + b"# A comment.\n")
    code = f"import egci; assert {tmp_path.name!r} in egci.__file__; {KEY}"
    assert finish(start_python("-c", code, cwd=tmp_path))[0].strip() == key()


def test_splits_and_measures_are_those_of_their_versions():
    golden.check("splits", golden.of_splits())
    golden.check("measures", golden.of_measures())


def test_the_golden_check_notices_a_changed_split(monkeypatch):
    monkeypatch.setattr("common.data.splits.TEST_SHARE", 0.21)
    with pytest.raises(AssertionError, match="raise its version"):
        golden.check("splits", golden.of_splits())
