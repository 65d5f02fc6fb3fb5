"""The guard sees a container's limit, and its estimates cover the measured peaks."""

import sys

import pytest

from common import memory
from common.errors import InputError
from tests.benchmarks.memory import estimate_and_peak
from tests.benchmarks.timing import apart
from tests.helpers import slow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Groups are Linux's.")

LAYOUTS = {
    "0::/jobs/7": ("jobs", "memory.max", "memory.current", "inactive_file"),
    "4:memory:/docker/abc": (
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
}


def cap(folder, monkeypatch, room, membership="0::/jobs/7"):
    """A limit on a group above the process's own, with some of its use a cache."""
    group, limit, usage, cache = LAYOUTS[membership]
    (folder / group).mkdir(exist_ok=True)
    texts = {limit: room + 700, usage: 1000, "memory.stat": f"anon 1\n{cache} 300"}
    for name, text in texts.items():
        (folder / group / name).write_text(f"{text}\n")
    (folder / "self").write_text(f"1:cpu:/\n{membership}\n")
    monkeypatch.setattr(memory, "GROUPS", folder)
    monkeypatch.setattr(memory, "MEMBERSHIP", folder / "self")


@pytest.mark.parametrize("membership", LAYOUTS)
def test_a_containers_limit_counts(tmp_path, monkeypatch, membership):
    cap(tmp_path, monkeypatch, 5000, membership)
    assert memory.available_memory() == 5000


def test_the_parts_of_one_job_add_up(tmp_path, monkeypatch):
    cap(tmp_path, monkeypatch, 5000)
    with memory.one_job():
        memory.reserve_memory(3000, "the first", "Shrink it.")
        with pytest.raises(InputError, match=r"largest part is the first.*Shrink it"):
            memory.reserve_memory(2500, "the second", "")
    memory.reserve_memory(2500, "another job", "")


@pytest.mark.parametrize(("name", "task"), [("sfrrg", "rating"), slow("egci", "topn")])
def test_a_cap_below_the_peak_refuses_the_job(tmp_path, monkeypatch, name, task):
    estimate, peak = apart(estimate_and_peak, name, task, (8000, 3000, 150_000), {})
    assert peak < estimate < 3 * peak
    cap(tmp_path, monkeypatch, peak)
    with pytest.raises(InputError, match="GB of memory"):
        memory.require_memory(estimate, "The job", "")
