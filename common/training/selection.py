"""Validation during `fit`: progress, early stopping and the best weights."""

import math
import time
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from tqdm import tqdm

from common.config import TrainingConfig
from common.errors import DivergedError
from common.evaluation.checks import Check
from common.training.course import Course

REAL_GAIN = 0.001
"""The relative gain, late in a run, that counts as still improving."""
LOSS_FALL = 0.01
"""The relative fall of the loss, over a run's second half, that counts as one."""


class Selection(keras.callbacks.Callback):
    """Keeps the weights that did best on validation, or the last if there is none."""

    def __init__(
        self,
        weights: list[keras.Variable],
        config: TrainingConfig,
        check: Callable[[], Check],
        bar: tqdm,
    ) -> None:
        super().__init__()
        self.weights, self.config, self.check, self.bar = weights, config, check, bar
        self.course, self.steps = Course(), bar.total // config.epochs
        self.best_weights: list[np.ndarray] = []
        self.seconds, self.out_of_time = 0.0, False

    def on_train_begin(self, logs: Any = None) -> None:
        self._began = time.monotonic() - self.seconds

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.bar.update(self.course.epochs * self.steps + batch + 1 - self.bar.n)
        if not math.isfinite(logs["loss"]):
            raise DivergedError(
                f"the loss was not finite in epoch {self.course.epochs + 1}, "
                f"step {batch + 1}"
            )
        self.seconds = time.monotonic() - self._began
        if 0 < 60 * self.config.max_minutes < self.seconds:
            self.out_of_time = self.model.stop_training = True

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        config, course = self.config, self.course
        course.epochs = epoch + 1
        last = self.out_of_time or course.epochs == config.epochs
        if last or course.epochs % config.validate_every == 0:
            with self.model.optimizer.averaged_weights():
                scores = self._validate(float(logs["loss"]))
            if scores:  # For the user's callbacks.
                logs["val_loss"] = scores[-1]
        if self.exhausted():
            self.model.stop_training = True

    def exhausted(self) -> bool:
        """Whether patience has run out, or the units have died."""
        stale = [c for c in self.course.curve if c["epoch"] > self.course.best_epoch]
        return len(stale) >= self.config.patience or bool(self.course.collapsed)

    def finish(self) -> Course:
        """Put the best weights in the model, and judge how its training ended."""
        for weight, best in zip(self.weights, self.best_weights, strict=True):
            weight.assign(best)
        course, capped, check = self.course, not self.exhausted(), self.check()
        losses = [check["loss"] for check in course.curve]
        falling = losses[-1] < (1 - LOSS_FALL) * losses[(len(losses) - 1) // 2]
        # A run too short to use up its patience might still have come to something.
        cut_short = capped and len(losses) <= self.config.patience
        stalled = check.no_progress(falling)
        # The kept weights count, so units that died after a good epoch do no harm.
        course.collapsed = check.dead_units() or ("" if cut_short else stalled)
        improving = stalled or _still_improving(self._scores(check))
        if capped and not course.collapsed and improving:
            course.truncated = (
                f"the cap of {self.config.max_minutes:g} minutes"
                if self.out_of_time
                else f"the cap of {self.config.epochs} epochs"
            )
        return course

    def _validate(self, loss: float) -> list[float]:
        """Add a check to the course, and return the scores of all so far."""
        course, check = self.course, self.check()
        entry, improved = {"epoch": course.epochs, "loss": loss}, True
        if check.data.validation:
            score = check.score()
            improved = score < min(self._scores(check), default=math.inf)
            entry["validation"], course.collapsed = abs(score), check.dead_units()
        course.curve.append(entry)
        self.bar.set_postfix(entry, refresh=False)
        if improved:
            course.best_epoch = course.epochs
            self.best_weights = [weight.numpy() for weight in self.weights]
        return self._scores(check)

    def _scores(self, check: Check) -> list[float]:
        """Past checks; lower is better."""
        sign = 1 if check.data.task == "rating" else -1
        return [sign * c["validation"] for c in self.course.curve if "validation" in c]


def _still_improving(scores: list[float]) -> bool:
    """Whether the last tenth of the checks beat all before them."""
    if len(scores) < 2:
        return bool(scores)
    # One check is too few: it is noisy, and a cap cuts its interval short.
    late = max(2, len(scores) // 10)
    before = min(scores[:-late] or scores[:1])
    return before - min(scores) > REAL_GAIN * abs(before)
