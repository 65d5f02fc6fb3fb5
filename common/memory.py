"""Refusing a job before it allocates more memory than it may have."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import psutil

from common.errors import InputError

GROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
GROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
"""Of Linux's control groups, versions 2 and 1, by their controller."""

_reserved = ContextVar[list[tuple[float, str, str]]]("reserved")


def available_memory() -> int:
    """The least that the machine, a container or scheduler, and `ulimit -v` leave."""
    room, process = [psutil.virtual_memory().available], psutil.Process()
    if psutil.LINUX:
        room += _room_in_groups()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(min(room), 0)


def _room_in_groups() -> Iterator[int]:
    """A limit may be on this process's group, or on any above it."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else ():
        _, controller, own = line.split(":", 2)
        if controller in GROUP_FILES:
            *sizes, cache = GROUP_FILES[controller]
            for group in (Path(own), *Path(own).parents):
                folder = GROUPS / controller / group.relative_to("/")
                with suppress(OSError, ValueError):  # No such group, or a limit of max.
                    limit, used = (int((folder / x).read_text()) for x in sizes)
                    lines = (folder / "memory.stat").read_text().splitlines()
                    yield limit - used + int(dict(map(str.split, lines)).get(cache, 0))


@contextmanager
def one_job() -> Iterator[None]:
    """Within it, reservations add up."""
    with _reserved.set([]):
        yield


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Raise unless `size` bytes are available now."""
    if size > (available := available_memory()):
        raise InputError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available. {remedy}"
        )


def reserve_memory(size: float, purpose: str, remedy: str) -> None:
    """For what training will need later, together with all else that it will need."""
    (parts := _reserved.get([])).append((size, purpose, remedy))
    _, largest, remedy = max(parts)
    total = sum(part[0] for part in parts)
    require_memory(total, f"Training, whose largest part is {largest},", remedy)


def require_activations(rows: int, width: int, kind: str) -> None:
    """For a step's layers over `rows` rows: values, gradients and scratch."""
    reserve_memory(
        16 * rows * width,
        f"a step over {rows:,} {kind}, {width:,} wide in all",
        "Set smaller widths or a smaller batch_size.",
    )
