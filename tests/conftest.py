import gc
import importlib

import pytest

from common.cli.main import run
from common.data.generated import generate_tables
from common.experiments.environment import limit_threads
from run_experiments import PAPERS

limit_threads(1)  # The tests' models are tiny, and their processes share the cores.
gc.set_threshold(100_000)
importlib.import_module("common.quiet_keras")


@pytest.fixture(autouse=True)
def short_collections():
    """Otherwise each collection walks TensorFlow, and all that earlier tests kept."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def no_real_data(monkeypatch, tmp_path_factory):
    """No test may find, or write to, the user's own copies of the datasets."""
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("pooch.os_cache", lambda _: cache)
    monkeypatch.delenv("EGCI_SFRRG_DATA", raising=False)


@pytest.fixture(scope="session")
def tables():
    """Generated ratings and item attributes."""
    return generate_tables(users=80, items=60, rows=2400)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder: its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    # Drawing takes most of a small run's time, and the report's own tests cover it.
    monkeypatch.setattr("common.report.figures.picture", lambda *_, **__: [])

    def call(*arguments):
        status = run(PAPERS, [str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
