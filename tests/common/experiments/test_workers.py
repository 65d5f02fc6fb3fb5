"""Many processes give what one gives, whichever of them is killed."""

import os
import signal
import time
from collections import Counter
from functools import partial

import pandas as pd
import psutil
import pytest
from dask_jobqueue.local import LocalCluster as JobCluster
from distributed import LocalCluster
from pebble import ProcessExpired

from common.experiments.workers import (
    QUEUED_ON_CLUSTER,
    RUNS_PER_PROCESS,
    run_here,
    run_in_processes,
    run_on_cluster,
)
from tests.helpers import slow
from tests.processes import ROOT, finish, start_python

COMMAND = [
    "reproduce",
    "egci",
    "--dataset",
    "generated",
    "--experiment",
    "table4",
    "--model",
    "i-cfn",
    "--repeats",
    "3",
    "--set",
    "epochs=4",
]


@pytest.fixture
def serial(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    assert cli(*COMMAND, "--out", "serial")[0] == 0
    return pd.read_csv("serial/results.csv")


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_equals_a_serial_run(serial, tmp_path):
    # The SLURM recipe of docs/commands.md, with local processes for its jobs.
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        JobCluster(
            cores=1,
            processes=1,
            memory="8GB",
            worker_extra_args=["--lifetime", "235m", "--lifetime-stagger", "4m"],
            scheduler_options=options,
        ) as cluster,
        cluster.get_client() as client,
    ):
        address = cluster.scheduler_address
        runner = start_python(
            ROOT / "run_experiments.py", *COMMAND, "--cluster", address, cwd=tmp_path
        )
        # The runs are sent before any worker exists.
        while not cluster.scheduler.tasks:
            assert runner.poll() is None, runner.communicate()
            time.sleep(0.05)
        cluster.adapt(minimum_jobs=2, maximum_jobs=2)
        client.wait_for_workers(2)
        pids = client.run(os.getpid)
        busy = next(worker for worker, tasks in client.processing().items() if tasks)
        os.kill(pids[busy], signal.SIGKILL)
        finish(runner)
    pd.testing.assert_frame_equal(pd.read_csv("results/results.csv"), serial)


@pytest.mark.slow
def test_local_jobs_equal_a_serial_run(serial, cli):
    assert cli(*COMMAND, "--jobs", 2, "--out", "local")[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv("local/results.csv"), serial)


@pytest.mark.slow
def test_two_runners_share_a_folder_without_redoing_a_run(tmp_path):
    code = (
        "import run_experiments; from common.experiments.jobs import Job;"
        "run = Job.run;"
        "Job.run = lambda job, *rest: print('RAN', job.key) or run(job, *rest);"
        "run_experiments.main()"
    )
    runners = [start_python("-c", code, *COMMAND, cwd=tmp_path) for _ in range(2)]
    outputs = [finish(runner)[0].splitlines() for runner in runners]
    ran = [line for lines in outputs for line in lines if line.startswith("RAN")]
    assert len(ran) == len(set(ran)) == 6
    assert set(pd.read_csv(tmp_path / "results/results.csv")["repeats"]) == {3}


def test_a_run_that_kills_its_process_fails_alone():
    calls = [partial(abs, -1), partial(os._exit, 1), partial(abs, -2)]
    results = dict(run_in_processes(calls, 2))
    assert (results[0](), results[2]()) == (1, 2)
    with pytest.raises(ProcessExpired):
        results[1]()


def test_a_long_serial_plan_moves_to_processes_that_are_renewed():
    results = dict(run_here([os.getpid] * (3 * RUNS_PER_PROCESS)))
    runs = Counter(results[number]() for number in range(3 * RUNS_PER_PROCESS))
    assert list(runs.values()) == [RUNS_PER_PROCESS] * 3
    assert next(iter(runs)) == os.getpid()


def test_a_cluster_is_sent_runs_only_as_it_has_room():
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    options["protocol"] = "tcp://"
    calls = [partial(abs, -number) for number in range(3 * QUEUED_ON_CLUSTER)]
    results, held = {}, []
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        for number, result in run_on_cluster(calls, cluster.scheduler_address):
            results[number] = result()
            held.append(cluster.scheduler.n_tasks - len(results))
    assert results == {number: number for number in range(len(calls))}
    assert max(held) <= QUEUED_ON_CLUSTER


@pytest.mark.parametrize("ending", [signal.SIGTERM, slow(signal.SIGKILL)])
def test_no_worker_outlives_its_runner_and_checkpoints_stay(tmp_path, ending):
    endless = ["--set", "epochs=99999", "--set", "patience=99999", "--jobs", 2]
    runner = start_python(ROOT / "run_experiments.py", *COMMAND, *endless, cwd=tmp_path)
    while not list(tmp_path.glob("results/models/*.resume")):
        assert runner.poll() is None, runner.communicate()
        time.sleep(0.1)
    workers = psutil.Process(runner.pid).children(recursive=True)
    runner.send_signal(ending)
    runner.communicate(timeout=120)  # Its pipes stay open while any worker lives.
    alive = psutil.wait_procs(workers, timeout=2)[1]
    assert len(workers) >= 2
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.glob("results/models/*.resume"))
