"""Cutting a dataset into training, validation and test rows."""

from dataclasses import dataclass

import numpy as np

from common.arrays import Flags, Ints
from common.data.dataset import Dataset
from common.data.interactions import Interactions, Task
from common.data.times import UNKNOWN
from common.data.training_data import TrainingData
from common.errors import InputError

SPLITS_VERSION = 1
"""Raise it when the same seed would give other rows. Runs are keyed by it."""
TEST_SHARE = 0.2
VALIDATION_SHARE = 0.02
TUNING_SHARE = 0.1
NEW_USER_SHARE = 0.2
MOST_SEEDS = 2**31


@dataclass(frozen=True)
class Split:
    data: TrainingData
    test: Interactions
    history: Interactions | None = None
    """Ratings of the test users, which arrive only after training."""


def checked_seed(seed: int) -> int:
    if not 0 <= seed < MOST_SEEDS:
        raise InputError(f"The seed is {seed}. Give one from 0 to {MOST_SEEDS - 1}.")
    return seed


def split(dataset: Dataset, task: Task, seed: int) -> Split:
    """80/20 at random, unless the dataset says how; 2% of the 80 validate."""
    rng = np.random.default_rng(seed)
    rows = dataset.require_rows(task)
    if dataset.splitting != "random":
        part = _parts_in_order(dataset, task, rng)
        test, validation, train = (rows[part == n] for n in range(3))
    else:
        if dataset.fixed_test is None:
            rest, test = _cut(rows, TEST_SHARE, rng)
        else:
            rest, test = rows, dataset.fixed_test.usable(task)
        train, validation = _cut(rest, VALIDATION_SHARE, rng)
    if not (test and train):
        raise InputError(f"{dataset.name} has too few rows to split.")
    data = _training_data(dataset, task, train, validation, test)
    return Split(data, test)


def _parts_in_order(dataset: Dataset, task: Task, rng: np.random.Generator) -> Ints:
    """0 for the latest rows, which test; 1 for those before, which validate; else 2.

    The seed orders equal times. A user who is left one out keeps a training row.
    """
    suited = dataset.rows.suit(task)
    rows = dataset.rows[suited]
    times = dataset.times.ranks[suited] if dataset.times else np.zeros(len(rows))
    if missing := np.count_nonzero(times == UNKNOWN):
        raise InputError(
            f"{missing:,} rows of {dataset.name} have no time. Fill it in."
        )
    by_user, age = dataset.splitting == "leave-one-out", np.empty(len(rows), int)
    order = np.lexsort((rng.random(len(rows)), -times, rows.users * by_user))
    age[order] = np.arange(len(rows))
    if not by_user:
        tested = round(TEST_SHARE * len(rows))
        validated = round(VALIDATION_SHARE * (len(rows) - tested))
        return np.digitize(age, [tested, tested + validated])
    age -= np.searchsorted(rows.users, rows.users)
    return np.where(age < np.minimum(rows.user_counts()[rows.users] - 1, 2), age, 2)


def split_new_users(dataset: Dataset, task: Task, seed: int) -> Split:
    """As `split`, but a fifth of the users are tested, and never trained on."""
    whole = split(dataset, task, seed)
    new = _draw(len(dataset.user_ids), NEW_USER_SHARE, np.random.default_rng([seed, 1]))
    train, validation = whole.data.train, whole.data.validation
    history = train[new[train.users]]
    data = _training_data(
        dataset,
        task,
        train[~new[train.users]],
        validation[~new[validation.users]],
        whole.test + history + validation,
    )
    return Split(data, whole.test[new[whole.test.users]], history)


def split_for_use(dataset: Dataset, task: Task, seed: int) -> TrainingData:
    """No test part. Small files validate on up to 10%, for a steadier stop.

    Every user and item keeps at least one training row.
    """
    rng = np.random.default_rng(seed)
    rows = dataset.require_rows(task)
    share = max(VALIDATION_SHARE, min(0.1, 2000 / len(rows)))
    held = _draw(len(rows), share, rng)
    kept = rows[~held]
    held &= (kept.user_counts()[rows.users] > 0) & (kept.item_counts()[rows.items] > 0)
    unrated = dataset.rows[~dataset.rows.suit(task)]
    return _training_data(
        dataset, task, rows[~held], rows[held], dataset.fixed_test, unrated
    )


def split_for_tuning(dataset: Dataset, task: Task, seed: int) -> TrainingData:
    """The training part of `split`, of which a tenth validates."""
    whole = split(dataset, task, seed)
    rest = whole.data.rows
    train, validation = _cut(rest, TUNING_SHARE, np.random.default_rng([seed, 4]))
    return _training_data(dataset, task, train, validation, whole.test)


def _draw(count: int, share: float, rng: np.random.Generator) -> Flags:
    return rng.permutation(count) < round(count * share)


def _cut(
    rows: Interactions, share: float, rng: np.random.Generator
) -> tuple[Interactions, Interactions]:
    held = _draw(len(rows), share, rng)
    return rows[~held], rows[held]


def _training_data(
    dataset: Dataset,
    task: Task,
    train: Interactions,
    validation: Interactions,
    test: Interactions | None,
    unrated: Interactions | None = None,
) -> TrainingData:
    held_out = validation if test is None else validation + test
    return TrainingData(
        task,
        dataset.user_ids,
        dataset.item_ids,
        train,
        validation,
        dataset.attributes_without(held_out),
        dataset.friends,
        unrated,
    )
