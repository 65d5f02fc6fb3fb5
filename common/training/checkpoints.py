"""Saving a run's state after each epoch, so that it resumes exactly."""

import json
import logging
import time
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import keras
import numpy as np

from common.files import atomic_path
from common.training.course import Course
from common.training.selection import Selection

WORK_PER_SAVE = 10
"""Epochs that take less than this many times a save are saved in groups."""
log = logging.getLogger(__name__)


class Checkpoints(keras.callbacks.Callback):
    def __init__(
        self, path: Path, run: str, selection: Selection, variables: list[Any]
    ) -> None:
        """`run` tells this run from others. `variables` are all that it changes."""
        super().__init__()
        self.path, self.selection, self._variables = path, selection, variables
        self._run = repr((run, [variable.shape for variable in variables]))
        self._next_save = 0.0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        began, selection = time.monotonic(), self.selection
        if began < self._next_save or selection.out_of_time:
            return
        state = {
            "run": self._run,
            "course": asdict(selection.course),
            "seconds": selection.seconds,
        }
        arrays = [v.numpy() for v in self._variables] + selection.best_weights
        with atomic_path(self.path) as scratch, scratch.open("wb") as file:
            np.savez(file, np.array(json.dumps(state)), *arrays)
        self._next_save = began + WORK_PER_SAVE * (time.monotonic() - began)

    def restore(self) -> None:
        """Take up the saved state, if it is of this very run."""
        try:
            with np.load(self.path, allow_pickle=False) as file:
                header, *arrays = file.values()
        except OSError, ValueError, EOFError, zipfile.BadZipFile:
            return
        state = json.loads(str(header))
        if state["run"] != self._run:
            return
        for variable, value in zip(self._variables, arrays, strict=False):
            variable.assign(value)
        selection = self.selection
        selection.best_weights = arrays[len(self._variables) :]
        selection.course = Course(**state["course"])
        selection.seconds = state["seconds"]
        selection.bar.clear()
        log.info("Resuming after epoch %d.", selection.course.epochs)
