"""Every path of a model's life, from Python and the command line, with peak memory.

Each model runs in a process of its own, for two epochs, on generated long-tailed
data. Name the sizes to run: 100k, 1m or 10m ratings; or square and square-5x, in which
users and items both grow.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import pandas as pd

from common.data import TASKS
from common.data.generated import generate_tables
from common.data.sources import DataOptions, open_dataset
from common.data.splits import split
from common.evaluation.protocols import measure
from common.experiments.papers import find_model, load_paper
from common.models import Origin
from common.training.session import Session
from run_experiments import PAPERS
from tests.benchmarks.timing import SCRIPT, apart, arguments, timed

SIZES = {
    "100k": (2_000, 2_000, 106_000),
    "1m": (10_000, 10_000, 1_030_000),
    "10m": (100_000, 10_000, 10_300_000),
    "square": (20_000, 20_000, 300_000),
    "square-5x": (100_000, 100_000, 1_500_000),
}
EPOCHS = 2


class Laps(dict):
    def __init__(self):
        self.last = time.perf_counter()

    def __call__(self, label, calls=1):
        self[label] = (time.perf_counter() - self.last) / calls
        self.last = time.perf_counter()


def train(entry, config, data, origin, lap):
    """Laps for building the graphs, the first epoch, which compiles, and the next."""
    from common.training.selection import Selection

    begin, end = Selection.on_train_begin, Selection.on_epoch_end

    def on_train_begin(*parameters, **options):
        lap("build")
        begin(*parameters, **options)

    def on_epoch_end(*parameters, **options):
        lap("epoch" if "first epoch" in lap else "first epoch")
        end(*parameters, **options)

    hooks = {"on_train_begin": on_train_begin, "on_epoch_end": on_epoch_end}
    with mock.patch.multiple(Selection, **hooks):
        model = entry.model.learn(config, data, origin, Session())
    lap("validate" if "epoch" in lap else "build")
    return model


def in_python(name, task, folder, all_lists):
    entry, lap = find_model(name, PAPERS), Laps()
    options = DataOptions(items=folder / "items.csv")
    dataset = open_dataset(folder / "ratings.csv", options)
    cut = split(dataset, task, 0)
    lap("read")
    origin = Origin(name, entry.choose_preset(None), 0)
    config = entry.configure(origin.preset, dataset, task, brief(entry))
    model = train(entry, config, cut.data, origin, lap)
    measure(model.scorer(), cut.data, cut.test, 0)
    lap("evaluate")
    model.save(folder / "model.keras")
    lap("save")
    del model
    model = sys.modules["keras"].saving.load_model(folder / "model.keras")
    lap("load")
    test = cut.test[:100_000]
    model.score(dataset.user_ids[test.users], dataset.item_ids[test.items])
    lap("score")
    model.recommend("u0")
    lap("first list")
    for user in dataset.user_ids[:20]:
        model.recommend(user)
    lap("next list, ms", 20 / 1000)
    if all_lists:
        model.recommend()
        lap("all lists")
    return {**lap, "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6}


def brief(entry):
    trained = "learning_rate" in entry.model.config_class.model_fields
    return {"epochs": EPOCHS, "validate_every": EPOCHS} if trained else {}


def on_the_command_line(name, task, settings, folder):
    options = " ".join(f"--set={key}={value}" for key, value in settings.items())
    commands = {
        "train": f"ratings.csv --items items.csv --out m.keras --task {task} "
        f"--model {name} {options}",
        "predict": "m.keras pairs.csv --out predictions.csv",
        "recommend": "m.keras --out top.csv",
    }
    times = {
        f"CLI {command}": timed(
            subprocess.run,
            [sys.executable, SCRIPT, command, *words.split()],
            cwd=folder,
            check=True,
            capture_output=True,
        )[1]
        for command, words in commands.items()
    }
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    return times | {"CLI peak GB": peak}


def write_files(size, folder):
    ratings, items = generate_tables(*SIZES[size])
    print(f"{len(ratings):,} ratings; seconds, unless marked", flush=True)
    ratings.to_csv(folder / "ratings.csv", index=False)
    ratings[["user", "item"]][:100_000].to_csv(folder / "pairs.csv", index=False)
    items.to_csv(folder / "items.csv", index=False)


def describe(names):
    entries = {e.name: e for paper in PAPERS for e in load_paper(paper).models}
    return [
        (name, task, brief(entries[name]))
        for name in names or entries
        for task in entries[name].tasks
    ]


def main(words=None):
    extra = {
        "--model": {"action": "append"},
        "--task": {"choices": TASKS},
        "--python-only": {"action": "store_true"},
        "--all-lists": {"action": "store_true", "help": "Also recommend for all."},
    }
    options = arguments(__doc__, ["100k"], words, extra)
    # This process trains nothing, since a child starts with its parent's peak memory.
    models = apart(describe, options.model)
    models = [model for model in models if options.task in (None, model[1])]
    for size in options.datasets:
        lines = {}
        with tempfile.TemporaryDirectory() as scratch:
            apart(write_files, size, folder := Path(scratch))
            for name, task, settings in models:
                line = apart(in_python, name, task, folder, options.all_lists)
                lines[name, task] = line
                if not options.python_only:
                    line |= apart(on_the_command_line, name, task, settings, folder)
        print(pd.DataFrame(lines).T.round(2).to_string(), flush=True)
