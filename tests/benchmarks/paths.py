"""Every path of a model's life, from Python and the command line, with peak memory.

Each model runs in a process of its own, for two epochs, on generated long-tailed data.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

from common.data.generated import generate_tables
from common.data.sources import DataOptions, open_dataset
from common.data.splits import split
from common.evaluation.protocols import measure
from common.models.provenance import Origin
from common.papers import find_model, load_paper
from common.training.session import Session
from run_experiments import PAPERS

SIZES = {
    "100k": (2_000, 2_000, 106_000),
    "1m": (10_000, 10_000, 1_030_000),
    "10m": (100_000, 10_000, 10_300_000),
}


def in_python(name, task, folder):
    times, last = {}, time.perf_counter()

    def lap(label, calls=1):
        nonlocal last
        times[label], last = (time.perf_counter() - last) / calls, time.perf_counter()

    entry = find_model(name, PAPERS)
    lap("import")
    dataset = open_dataset(
        folder / "ratings.csv", DataOptions(items=folder / "items.csv")
    )
    cut = split(dataset, task, 0)
    lap("read")
    origin = Origin(name, entry.choose_preset(None), 0)
    config = entry.configure(origin.preset, dataset, task, brief(entry))
    model = entry.model.learn(config, cut.data, origin, Session())
    lap("build, train")
    measure(model.scorer(), cut.data, cut.test, 0)
    lap("evaluate")
    model.save(folder / "model.keras")
    lap("save")
    model = sys.modules["keras"].saving.load_model(folder / "model.keras")
    lap("load")
    test = cut.test[:100_000]
    model.score(dataset.user_ids[test.users], dataset.item_ids[test.items])
    lap("score 100k")
    model.recommend("u0")
    lap("first list")
    for user in dataset.user_ids[:20]:
        model.recommend(user)
    lap("next list, ms", 20 / 1000)
    return times | {"peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def brief(entry):
    return (
        {"epochs": 2}
        if "learning_rate" in entry.model.config_class.model_fields
        else {}
    )


def on_the_command_line(entry, task, folder):
    settings = [f"--set={key}={value}" for key, value in brief(entry).items()]
    train = "train ratings.csv --items items.csv --out m.keras"
    commands = {
        "CLI train": [*train.split(), "--task", task, "--model", entry.name, *settings],
        "CLI recommend": ["recommend", "m.keras", "--out", "top.csv"],
    }
    script, times = Path(__file__).parents[2] / "run_experiments.py", {}
    for label, command in commands.items():
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, script, *command],
            cwd=folder,
            check=True,
            capture_output=True,
        )
        times[label] = time.perf_counter() - began
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="100k")
    parser.add_argument("--python-only", action="store_true")
    parser.add_argument("models", nargs="*", help="Default: all.")
    options = parser.parse_args()
    entries = {e.name: e for paper in PAPERS for e in load_paper(paper).models}
    lines = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ratings, items = generate_tables(*SIZES[options.size])
        print(f"{len(ratings):,} ratings; seconds, unless marked")
        ratings.to_csv(folder / "ratings.csv", index=False)
        items.to_csv(folder / "items.csv", index=False)
        for name in options.models or entries:
            for task in entries[name].tasks:
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    lines[name, task] = pool.submit(
                        in_python, name, task, folder
                    ).result()
                if not options.python_only:
                    lines[name, task] |= on_the_command_line(
                        entries[name], task, folder
                    )
    print(pd.DataFrame(lines).T.round(2).to_string())


if __name__ == "__main__":
    main()
