"""Small builders that tests share."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from common.data import Dataset, TrainingData
from common.data.interactions import Interactions
from common.experiments.papers import find_model
from common.experiments.store import read_records
from common.models import Origin
from common.nn import ITEM, USER
from common.training import Lesson, Session, fit
from run_experiments import PAPERS


def interactions(matrix):
    """The non-zero cells of a dense matrix."""
    matrix = np.asarray(matrix, float)
    users, items = np.nonzero(matrix)
    return Interactions.of(users, items, matrix[users, items], matrix.shape)


def random_ratings(seed, shape, density):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 6, shape) * (rng.random(shape) < density)


def training_data(matrix, task="rating", attributes=()):
    rows = interactions(matrix)
    ids = (pd.Index(np.arange(size)).astype("str") for size in rows.shape)
    return TrainingData(task, *ids, rows, rows[:0], attributes)


def configured(name, data, preset, settings):
    entry = find_model(name, PAPERS)
    preset = entry.choose_preset(preset)
    dataset = Dataset("test", data.user_ids, data.item_ids, data.seen, data.attributes)
    config = entry.configure(preset, dataset, data.task, settings)
    return entry.model, config, Origin(name, preset, 0)


def untrained(name, data, preset=None, **settings):
    model, config, origin = configured(name, data, preset, settings)
    return model.create(config, data, origin)


def objective_of(model):
    return model.objective(Lesson.of(model.data, model.settings.batch_size))


def train_further(model, objective):
    model.course = fit(model, objective, model.check, model.settings, 0, Session())


def raw_scores(model, pairs, training=False):
    network = model.network
    return network.up_to(network.raw)(pairs[USER], pairs[ITEM], training=training)


def trained(name, data, preset=None, session=None, **settings):
    model, config, origin = configured(name, data, preset, settings)
    return model.learn(config, data, origin, session or Session())


def records_of(model, folder="results"):
    return [r for r in read_records(Path(folder)) if r.model == model]


def slow(*values):
    """A test's case that only `make test-all` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)
