"""What Keras' own `predict`, `evaluate` and `fit` need in order to take raw IDs."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import keras
import numpy as np
import pandas as pd

from common.arrays import Floats, Ints
from common.data import Interactions, TrainingData
from common.errors import InputError
from common.files import read_pairs, read_ratings
from common.models.answers import require_known
from common.nn import ITEM, USER
from common.training import Lesson, Trainer

DEFAULT_OPTIMIZER = "default_adam"
OWN_OPTIONS = {"batch_size", "epochs", "verbose", "callbacks", "validation_data"}
"""The arguments of `fit` that a model's own objective can honour."""
SLOWER = 10
"""Than the first training: a fresh Adam at the full rate would undo it."""


def encode(data: TrainingData, users: Any, items: Any) -> dict[str, Ints]:
    return {
        USER: require_known(data.user_ids, users, "user"),
        ITEM: require_known(data.item_ids, items, "item"),
    }


def inputs(model: keras.Model, x: Any) -> Any:
    if isinstance(x, list | tuple | np.ndarray):
        raise InputError(
            "An array does not say whether it holds IDs or indices. Pass a frame with "
            "the columns user and item, or model.encode(users, items)."
        )
    if not _has_ids(x):
        return x
    # A row of a frame that is read as a file would be dropped if it were empty.
    pairs = x if {"user", "item"} <= set(x) else read_pairs(pd.DataFrame(x))
    return encode(model.data, pairs["user"], pairs["item"])


def examples(model: keras.Model, x: Any, y: Any) -> tuple[Any, Any]:
    """Inputs and targets. A frame brings its own: its ratings, or ones for top-N."""
    encoded = inputs(model, x)
    if y is None and _has_ids(x):
        y = np.ones(len(encoded[USER]))
        if model.data.task == "rating":
            y = (x if "rating" in x else read_ratings(pd.DataFrame(x)))["rating"]
        elif "rating" in x:
            y = ~(np.asarray(x["rating"], float) <= 0)
    return encoded, None if y is None else _finite(y)


def compile_if_needed(model: keras.Model) -> None:
    if model.compiled:
        return
    loss: Any = "mean_squared_error"
    if model.data.task == "topn":
        loss = keras.losses.BinaryCrossentropy(not model.network.link.sigmoid)
    rate = getattr(model.settings, "learning_rate", 0.001) / SLOWER
    optimizer = keras.optimizers.Adam(rate, name=DEFAULT_OPTIMIZER)
    model.compile(optimizer, loss, jit_compile=False)


def fit(
    model: keras.Model, keras_fit: Callable[..., Any], *args: Any, **kw: Any
) -> Any:
    """On the model's own objective if that can serve, and else through `keras_fit`."""
    options = inspect.signature(keras_fit).bind(*args, **kw).arguments
    given, labels = options.pop("x"), options.pop("y")
    x, y = examples(model, given, labels)
    if (held_out := options.get("validation_data")) is not None:
        parts = held_out if isinstance(held_out, tuple) else (held_out, None)
        if _has_ids(parts[0]):
            options["validation_data"] = (*examples(model, *parts[:2]), *parts[2:])
    compile_if_needed(model)
    if getattr(model.optimizer, "name", "") != DEFAULT_OPTIMIZER:
        return keras_fit(x, y, **options)
    # A model that was trained on labels is continued by the user's labels.
    labelled = labels is not None and model.network.link.sigmoid
    others = options.keys() - OWN_OPTIONS - {"shuffle"}
    if isinstance(x, Mapping) and y is not None and not (labelled or others):
        return _continue_objective(model, x, y[:, 0], **options)
    if model.data.task == "topn" and labels is None and _has_ids(given):
        raise InputError(
            f"With {min(others)}, fit needs labels of 1 and 0 as its second argument."
        )
    return keras_fit(x, y, **options)


def _continue_objective(
    model: keras.Model, x: Mapping[str, Ints], y: Floats, **options: Any
) -> Any:
    data, config = model.data, model.settings
    if not model.trainable_weights:
        raise InputError(f"This {model.origin.model} model has no weights to train.")
    rows = Interactions.of(np.asarray(x[USER]), np.asarray(x[ITEM]), y, data.shape)
    if not (rows := rows if data.task == "rating" else rows[rows.ratings > 0]):
        raise InputError("fit was given no rows to learn from.")
    size = options.get("batch_size") or config.batch_size
    objective = model.objective(Lesson(data.task, rows, data.rows + rows, size))
    rate = config.learning_rate / SLOWER
    gently = {"learning_rate": rate, "schedule": "constant", "averaging": 0}
    trainer = Trainer(model, objective, config.model_copy(update=gently))
    callbacks = list(options.get("callbacks") or ())
    if held_out := options.get("validation_data"):

        def validate(_: int, logs: dict[str, float]) -> None:
            parts = held_out if isinstance(held_out, tuple) else (held_out, None)
            logs["val_loss"] = model.evaluate(*parts[:2], 4096, verbose=0)

        callbacks.insert(0, keras.callbacks.LambdaCallback(on_epoch_end=validate))
    passed = {key: options[key] for key in ("epochs", "verbose") if key in options}
    return trainer.run(model.origin.seed + 1, 0, callbacks, **passed)


def _finite(targets: Any) -> Floats:
    try:
        numbers = np.asarray(targets, np.float32).reshape(-1, 1)
    except (TypeError, ValueError) as error:
        raise InputError(f"The targets are not numbers: {error}.") from None
    if (bad := ~np.isfinite(numbers)).any():
        raise InputError(
            f"{bad.sum():,} of {len(numbers):,} targets are missing or infinite, the "
            f"first at position {bad.argmax()}. Leave those rows out."
        )
    return numbers


def _has_ids(x: Any) -> bool:
    return isinstance(x, pd.DataFrame | Mapping) and USER not in x
