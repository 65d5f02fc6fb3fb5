"""Where runs execute: here, in local processes, or on a Dask cluster."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import islice
from typing import Any

import psutil
from loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from common.errors import InputError

RUNS_PER_PROCESS = 10
"""TensorFlow keeps about 20 MB of each run's compiled code until its process ends."""
QUEUED_ON_CLUSTER = 16
"""Runs sent beyond those that workers can start. Each carries its dataset."""

log = logging.getLogger(__name__)

type Call = Callable[[], Any]
type Finished = Iterator[tuple[int, Call]]
"""As each call ends: its place in the list, and a way to get its result or error."""


def run_here(calls: Sequence[Call]) -> Finished:
    """One after another: here at first, and then in a process that is renewed."""
    yield from enumerate(calls[:RUNS_PER_PROCESS])
    for number, result in run_in_processes(calls[RUNS_PER_PROCESS:], 1):
        yield RUNS_PER_PROCESS + number, result


def run_in_processes(calls: Sequence[Call], count: int) -> Finished:
    """A run whose worker is killed gets one more try. No worker outlives this call."""
    # Unlike `spawn`, loky does not run the caller's script again in each worker.
    pool = ProcessPool(
        count, RUNS_PER_PROCESS, _end_with, [os.getpid()], get_context("loky")
    )
    try:
        running: dict[Any, int] = {
            pool.schedule(call): n for n, call in enumerate(calls)
        }
        retried = set()
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                n = running.pop(future)
                if isinstance(future.exception(), ProcessExpired) and n not in retried:
                    retried.add(n)
                    running[pool.schedule(calls[n])] = n
                else:
                    yield n, future.result
    finally:
        pool.stop()
        pool.join()


def _end_with(parent: int) -> None:
    """However the parent ends, its workers must not run on."""

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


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
        if not client.nthreads():
            log.info("The cluster has no worker yet. The runs wait for the first.")
        unsent, running = enumerate(calls), distributed.as_completed()
        numbers: dict[distributed.Future, int] = {}
        while True:
            room = QUEUED_ON_CLUSTER + sum(client.nthreads().values()) - len(numbers)
            for number, call in islice(unsent, max(room, 0)):
                running.add(future := client.submit(call, pure=False))
                numbers[future] = number
            if not numbers:
                return
            future = next(running)
            yield numbers.pop(future), future.result
