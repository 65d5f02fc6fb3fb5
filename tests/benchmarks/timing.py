"""What the benchmarks share."""

import argparse
import importlib
import itertools
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from common.data.sources import DataOptions
from common.data.splits import split
from common.experiments.papers import find_model
from common.models.recipes import prepare
from common.training.session import Session
from run_experiments import PAPERS

SCRIPT = Path(__file__).parents[2] / "run_experiments.py"


def arguments(description, datasets, words, extra=None):
    """`extra` maps further options to their arguments for `add_argument`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("datasets", nargs="*", default=datasets)
    for option, details in (extra or {}).items():
        parser.add_argument(option, **details)
    return parser.parse_args(words)


def recipe_and_split(name, source, data_dir, task, preset=None, seed=0, **settings):
    entry, options = find_model(name, PAPERS), DataOptions(data_dir)
    recipe = prepare(entry, source, options, task, preset, settings, seed)
    return recipe, split(recipe.dataset, task, seed)


def learn(recipe, data):
    return recipe.learn(data, Session())


def untrained(*parameters, **settings):
    recipe, cut = recipe_and_split(*parameters, **settings)
    return recipe.model.create(recipe.config, cut.data, recipe.origin)


def timed(function, *parameters, **options):
    began = time.perf_counter()
    return function(*parameters, **options), time.perf_counter() - began


def apart(function, *parameters):
    """In a new process, so that imports and peak memory are its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *parameters).result()


def run_benchmark(name, words):
    importlib.import_module(f"tests.benchmarks.{name}").main(words)


def batches(objective):
    rng = np.random.default_rng(0)
    return itertools.chain.from_iterable(
        objective.batches(rng) for _ in itertools.count()
    )


def seconds_per_step(model, examples, steps, warm_up=2):
    """The mean time between the ends of two steps of `fit`."""
    import keras

    ends = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda *_, **__: ends.append(time.perf_counter())
    )
    model.fit(
        examples,
        steps_per_epoch=steps + warm_up,
        callbacks=[clock],
        shuffle=False,
        verbose=0,
    )
    return np.mean(np.diff(ends[warm_up - 1 :]))


def our_seconds_per_step(model, steps):
    """Of one of our models, fed as training feeds it."""
    from common.nn.backend import feed
    from common.training import Trainer
    from tests.helpers import objective_of

    objective = objective_of(model)
    objective.refresh()
    examples = feed((batch,) for batch in batches(objective))
    return seconds_per_step(Trainer(model, objective, model.settings), examples, steps)
