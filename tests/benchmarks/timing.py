"""What the benchmarks share."""

import argparse
import itertools
import statistics
import time
from pathlib import Path

import keras
import numpy as np

from common.data.sources import DataOptions, open_dataset
from common.data.splits import split
from common.models.provenance import Origin
from common.papers import find_model


def arguments(description, datasets):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("datasets", nargs="*", default=datasets)
    return parser.parse_args()


def untrained(name, dataset_name, data_dir, task, preset, **settings):
    dataset = open_dataset(dataset_name, DataOptions(data_dir))
    entry = find_model(name, ["egci", "sfrrg"])
    config = entry.configure(preset, dataset, task, settings)
    data = split(dataset, task, seed=0).data
    return entry.model.create(config, data, Origin(name, preset, 0))


def batches(objective):
    rng = np.random.default_rng(0)
    return itertools.chain.from_iterable(
        objective.batches(rng) for _ in itertools.count()
    )


def seconds_per_step(model, examples, steps, warm_up=2):
    """The median time between the ends of two steps of `fit`."""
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
    return statistics.median(np.diff(ends[warm_up - 1 :]))
