"""Searching a model's settings on validation rows."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import optuna
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from common.api import Recipe
from common.config import Around, Between, Config, Space
from common.data.splits import split_for_tuning
from common.digests import code_digest, digest
from common.errors import CollapsedError, DivergedError, InputError
from common.evaluation.protocols import validation_score
from common.nn.backend import release_models
from common.training.session import Session

RANDOM_TRIALS = 4
MOST_TRIALS = 12
"""That a baseline of the study has had, and that `searched` has."""
MINUTES_PER_TRIAL = 1
log = logging.getLogger(__name__)


def tune(
    recipe: Recipe,
    fixed: set[str],
    trials: int,
    journal: Path,
    progress: bool,
    space: Space | None = None,
) -> tuple[dict[str, Any], float]:
    """The best values of the searched and `fixed` keys, and their validation figure.

    The first trial is the recipe as it stands. Trials in `journal` are not redone.
    `space` replaces the model's own.
    """
    model, start = recipe.entry.model, recipe.config
    space = {
        k: options for k, options in (space or start.search).items() if k not in fixed
    }
    data = split_for_tuning(recipe.dataset, recipe.task, recipe.origin.seed)
    if not data.validation:
        raise InputError(f"{recipe.dataset.name} has too few rows to validate on.")

    def objective(trial: optuna.Trial, first: bool) -> float:
        config = start if first else _suggest(trial, start, space)
        session = Session(f"{recipe.entry.title} trial {trial.number}", progress)
        try:
            trained = model.learn(config, data, recipe.origin, session)
            score = validation_score(trained.scorer(), data)
        except DivergedError:
            return math.inf
        # A solved model's own settings hold the penalty that it chose.
        asked, kept = (
            c.model_dump(mode="json", include={*space, *fixed})
            for c in (config, trained.settings)
        )
        trial.set_user_attr("settings", asked | kept)
        trial.set_user_attr("collapsed", cause := trained.course.collapsed)
        log.info(
            "Trial %d: %.4f with %s%s",
            trial.number,
            abs(score),
            trial.user_attrs["settings"],
            cause and f" (collapsed: {cause})",
        )
        return math.inf if cause else score

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    name = digest(
        repr((recipe.origin, start, recipe.task, sorted(space.items()))),
        recipe.dataset.fingerprint,
        code_digest(model.__module__),
    )
    study = optuna.create_study(
        storage=JournalStorage(JournalFileBackend(str(journal))),
        study_name=name,
        load_if_exists=True,
    )
    while (done := len(study.get_trials(states=[TrialState.COMPLETE]))) < (
        trials if space else 1
    ):
        # Seeding by trial makes a resumed search draw what the first one would have.
        study.sampler = optuna.samplers.TPESampler(
            n_startup_trials=RANDOM_TRIALS, seed=recipe.origin.seed + done
        )
        trial = study.ask()
        study.tell(trial, objective(trial, first=not done))
        release_models()
    if not math.isfinite(study.best_value):
        for finished in study.trials:
            if cause := finished.user_attrs.get("collapsed"):
                raise CollapsedError(f"in every trial that did not diverge; {cause}")
        raise DivergedError("every trial diverged")
    return study.best_trial.user_attrs["settings"], abs(study.best_value)


def searched_settings(
    recipe: Recipe, space: Space, journal: Path, progress: bool
) -> tuple[dict[str, Any], float]:
    """As `tune`, with the budget of the variant `searched`."""
    capped = recipe.config.model_copy(update={"max_minutes": MINUTES_PER_TRIAL})
    return tune(
        replace(recipe, config=capped), set(), MOST_TRIALS, journal, progress, space
    )


def _suggest(trial: optuna.Trial, start: Config, space: Space) -> Config:
    settings = start.model_dump()
    for key, options in space.items():
        if isinstance(options, Around):
            factor = trial.suggest_float(
                key, 1 / options.factor, options.factor, log=True
            )
            settings[key] = float(f"{settings[key] * factor:.2g}")
        elif isinstance(options, Between):
            value = trial.suggest_float(key, options.low, options.high, log=True)
            settings[key] = float(f"{value:.2g}")
        else:
            settings[key] = trial.suggest_categorical(key, options)
    return start.of(settings)
