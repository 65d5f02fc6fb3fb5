"""The hardware and libraries that a run uses."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata

LIBRARIES = ("tensorflow", "jax", "keras", "spektral", "numpy", "scipy", "scikit-learn")
THREAD_LIMITS = (
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def limit_threads(count: int) -> None:
    """For libraries that are not yet imported, here and in child processes."""
    os.environ.update(dict.fromkeys(THREAD_LIMITS, str(count)))


@contextmanager
def threads_limited(count: int | None) -> Iterator[None]:
    """For child processes, and only for a while."""
    before = os.environ.copy()
    try:
        if count:
            limit_threads(count)
        yield
    finally:
        for name in THREAD_LIMITS:
            os.environ.pop(name, None)
        os.environ.update(
            {name: before[name] for name in THREAD_LIMITS if name in before}
        )


def thread_limit() -> int:
    """0 if there is none."""
    return int(os.environ.get(THREAD_LIMITS[0]) or 0)


def describe_device(accelerators: list[str]) -> str:
    cpu = f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}"
    return ", ".join([*accelerators, cpu])


@cache
def library_versions(backend: str) -> dict[str, str]:
    found = {name: list(metadata.distributions(name=name)) for name in LIBRARIES}
    versions = {name: copies[0].version for name, copies in found.items() if copies}
    return {"python": platform.python_version(), "backend": backend} | versions
