"""Searching a model's settings on validation rows."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock
from optuna.trial import TrialState
from scipy.stats.qmc import LatinHypercube

from common.config import Around, Between, Config, Space
from common.data import TrainingData
from common.data.splits import split_for_tuning
from common.digests import digest
from common.errors import CollapsedError, DivergedError, InputError
from common.models.recipes import Recipe
from common.nn.backend import release_models
from common.training import Session

EVEN_TRIALS = 12
"""The starting point, and trials spread evenly over the space. Later ones adapt."""
log = logging.getLogger(__name__)


def tune(
    recipe: Recipe, space: Space, trials: int, journal: Path, progress: bool
) -> tuple[dict[str, Any], float]:
    """The best values of the keys of `space`, and their validation figure.

    The first trial is the recipe as it stands. Trials in `journal` are not redone.
    """
    seed, start = recipe.origin.seed, recipe.config
    data = split_for_tuning(recipe.dataset, recipe.task, seed)
    if not data.validation:
        raise InputError(f"{recipe.dataset.name} has too few rows to validate on.")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    # The default lock is a symbolic link, which needs privileges on Windows.
    backend = JournalFileBackend(str(journal), JournalFileOpenLock(str(journal)))
    study = optuna.create_study(
        storage=JournalStorage(backend),
        study_name=digest(recipe.digest, seed, repr(space)),
        load_if_exists=True,
    )
    ranges = _ranges(start, space)
    even, trials = _spread(ranges, seed), trials if ranges else 1
    while (done := len(study.get_trials(states=[TrialState.COMPLETE]))) < trials:
        # Seeding by trial makes a resumed search draw what the first one would have.
        study.sampler = optuna.samplers.TPESampler(seed=seed + done)
        if 0 < done < EVEN_TRIALS:
            study.enqueue_trial(even[done - 1])
        trial = study.ask(ranges if done else None)
        drawn = {key: _rounded(value) for key, value in trial.params.items()}
        attempt = replace(recipe, config=start.of(start.model_dump() | drawn))
        session = Session(f"{recipe.origin.model} trial {done}", progress)
        study.tell(trial, _run(trial, attempt, data, set(space), session))
        release_models()
    if not math.isfinite(study.best_value):
        for finished in study.trials:
            if cause := finished.user_attrs.get("collapsed"):
                raise CollapsedError(f"in every trial that did not diverge; {cause}")
        raise DivergedError("every trial diverged")
    return study.best_trial.user_attrs["settings"], abs(study.best_value)


def _run(
    trial: Any, recipe: Recipe, data: TrainingData, keys: set[str], session: Session
) -> float:
    try:
        model = recipe.learn(data, session)
        score = model.check().score()
    except DivergedError:
        return math.inf
    # A solved model's own settings hold the penalty that it chose.
    asked, kept = (
        config.model_dump(mode="json", include=keys)
        for config in (recipe.config, model.settings)
    )
    trial.set_user_attr("settings", settings := asked | kept)
    trial.set_user_attr("collapsed", cause := model.course.collapsed)
    remark = cause and f" (collapsed: {cause})"
    log.info("Trial %d: %.4f with %s%s", trial.number, abs(score), settings, remark)
    return math.inf if cause else score


def _ranges(start: Config, space: Space) -> dict[str, Any]:
    ranges: dict[str, Any] = {}
    for key, options in space.items():
        if isinstance(options, Around) and (value := getattr(start, key)):
            options = Between(value / options.factor, value * options.factor)
        if isinstance(options, Between):
            ranges[key] = FloatDistribution(options.low, options.high, log=True)
        elif isinstance(options, list) and options:
            ranges[key] = CategoricalDistribution(options)
    return ranges


def _spread(ranges: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    """A Latin hypercube: each setting takes values from all of its range."""

    def at(share: float, options: Any) -> Any:
        if isinstance(options, CategoricalDistribution):
            return options.choices[int(share * len(options.choices))]
        return float(options.low * (options.high / options.low) ** share)

    if not ranges:
        return []
    cube = LatinHypercube(
        len(ranges), scramble=False, optimization="random-cd", rng=seed
    )
    return [
        {key: at(share, ranges[key]) for key, share in zip(ranges, point, strict=True)}
        for point in cube.random(EVEN_TRIALS - 1)
    ]


def _rounded(value: Any) -> Any:
    return float(f"{value:.2g}") if isinstance(value, float) else value
