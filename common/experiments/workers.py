"""Where runs execute: here, in local processes, or on a Dask cluster."""

import multiprocessing
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any, TypeAlias

from common.errors import InputError

RUNS_PER_PROCESS = 10

Call: TypeAlias = Callable[[], Any]
Finished: TypeAlias = Iterator[tuple[int, Call]]
"""As each call ends: its place in the list, and a way to get its result or error."""


def run_here(calls: Sequence[Call]) -> Finished:
    yield from enumerate(calls)


def run_in_processes(calls: Sequence[Call], count: int) -> Finished:
    """Each worker has a pool of its own, so one that is killed takes no other down."""
    new_pool = partial(
        ProcessPoolExecutor,
        1,
        multiprocessing.get_context("spawn"),
        max_tasks_per_child=RUNS_PER_PROCESS,
    )
    idle: queue.SimpleQueue[ProcessPoolExecutor] = queue.SimpleQueue()
    for _ in range(count):
        idle.put(new_pool())

    def attempt(call: Call, retries: int = 1) -> Any:
        pool = idle.get()
        try:
            return pool.submit(call).result()
        except BrokenProcessPool:
            pool = new_pool()
            if not retries:
                raise
        finally:
            idle.put(pool)
        return attempt(call, retries - 1)

    threads = ThreadPoolExecutor(count)
    try:
        futures = {threads.submit(attempt, call): n for n, call in enumerate(calls)}
        yield from (
            (futures[future], future.result) for future in as_completed(futures)
        )
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        while not idle.empty():
            idle.get().shutdown()


def run_on_cluster(calls: Sequence[Call], address: str) -> Finished:
    """Dask hands the run of a lost worker to another."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--cluster needs Dask. Install this package with its `cluster` extra."
        ) from None
    try:
        client = distributed.Client(address, timeout=15)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = {client.submit(call, pure=False): n for n, call in enumerate(calls)}
        for future in distributed.as_completed(futures):
            yield futures[future], future.result
