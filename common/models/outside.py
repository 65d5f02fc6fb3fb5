"""A user's own class, with `fit` and `score`, run like any of our models."""

import importlib
import inspect
import random
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, Self

import cloudpickle
import numpy as np
from pydantic import Field

from common.arrays import Floats, Ints
from common.config import OUTSIDE, Config
from common.data import TASKS, TrainingData
from common.errors import InputError, require_names
from common.evaluation.scorer import Scorer
from common.models.archive import Origin
from common.models.entries import ModelEntry
from common.models.learner import Learner
from common.models.user_code import code_digest, is_the_users
from common.training import Course, Session

FLOATS = np.finfo(np.float32)


class OutsideConfig(Config):
    code: str = ""
    """A digest of the user's source, so that an edit reruns its cells."""
    reference: str = Field("", exclude=True)
    maker: bytes = Field(b"", exclude=True, repr=False)


def outside_entry(name: str, maker: Any = None) -> ModelEntry:
    """For a class, a function that makes a model, an unfitted model, or `module:Class`.

    Without one, the entry only names a row.
    """
    fixed: dict[str, Any] = {}
    if maker is not None:
        reference = maker if isinstance(maker, str) else _reference(maker)
        maker = _imported(maker) if isinstance(maker, str) else maker
        fixed = {
            "maker": _guarded(f"Copying {name}", cloudpickle.dumps, maker),
            "code": code_digest(maker),
            "reference": reference,
        }
    tasks = getattr(maker, "tasks", TASKS)
    require_names("task", tasks := [tasks] if isinstance(tasks, str) else tasks, TASKS)
    return ModelEntry(name, Outside, tuple(tasks), fixed, {OUTSIDE: lambda *_: {}})


class Outside(Learner, Scorer):
    config_class = OutsideConfig
    version = 1

    def __init__(
        self, model: Any, data: TrainingData, name: str, config: Config
    ) -> None:
        super().__init__(data.shape[1])
        self.model, self.data, self.name = model, data, name
        self.settings, self.course = config, Course(data.shape)
        self._ids = [ids.to_numpy(object) for ids in (data.user_ids, data.item_ids)]

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        random.seed(origin.seed)
        np.random.seed(origin.seed)  # noqa: NPY002
        name, model = origin.model, cloudpickle.loads(config.maker)
        if inspect.isclass(model) or not hasattr(model, "fit"):
            known = {
                "seed": origin.seed,
                "random_state": origin.seed,
                "task": data.task,
            }
            takes = _guarded(name, inspect.signature, model).parameters
            model = _guarded(name, model, **{k: known[k] for k in known if k in takes})
        for method in ("fit(train, validation)", "score(users, items)"):
            if not callable(getattr(model, method.partition("(")[0], None)):
                raise InputError(f"{name} has no method {method}. Add it.")
        frames = data.frame(data.train), data.frame(data.validation)
        _guarded(f"{name}.fit", model.fit, *frames)
        return cls(model, data, name, config)

    def scorer(self, mode: str = "observed") -> Scorer:
        return self

    def pairs(self, users: Ints, items: Ints) -> Floats:
        ids, call = (self._ids[0][users], self._ids[1][items]), f"{self.name}.score"
        scores = _guarded(call, lambda: np.asarray(self.model.score(*ids), float))
        if scores.shape not in ((len(users),), (len(users), 1)):
            raise InputError(
                f"{call} gave the shape {scores.shape} for {len(users):,} pairs. "
                "Return one number for each pair."
            )
        scores = scores.ravel()
        bad = np.isnan(scores) if self.data.task == "topn" else ~np.isfinite(scores)
        if bad.any():
            user, item = (side[bad.argmax()] for side in ids)
            raise InputError(
                f"{call} gave {scores[bad][0]} for the user {user!r} and the item "
                f"{item!r}. Score every pair, also where `train` lacks one of its IDs."
            )
        return scores.clip(FLOATS.min / 2, FLOATS.max / 2)

    def linked(self, raw: Floats) -> Floats:
        return self.data.on_the_scale(raw)


def _reference(maker: Any) -> str:
    kind = maker if hasattr(maker, "__qualname__") else type(maker)
    return f"{kind.__module__}:{kind.__qualname__}"


def _imported(reference: str) -> Any:
    module, _, name = reference.rpartition(":")
    if str(Path.cwd()) not in sys.path:  # As `python` has it, and a command has not.
        sys.path.append(str(Path.cwd()))
    return _guarded(
        f"Importing {reference}",
        lambda: reduce(getattr, name.split("."), importlib.import_module(module)),
    )


def _guarded(action: str, call: Callable[..., Any], /, *args: Any, **kw: Any) -> Any:
    """An error names the user's own line, and not ours or a library's."""
    try:
        return call(*args, **kw)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if is_the_users(frame.filename)] or frames[2:]
        place = ""
        if own:
            place = f" at {own[-1].filename}, line {own[-1].lineno}, `{own[-1].line}`"
        kind = type(error).__name__
        raise InputError(f"{action} failed{place}: {kind}: {error}") from error
