"""A TensorFlow SavedModel that scores raw IDs without this package."""

from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import tensorflow as tf

from common.arrays import Tensor
from common.errors import InputError
from common.models.fallback import fallback
from common.models.scorers import SideScorer


def export_saved_model(model: keras.Model, folder: Path) -> None:
    """`serve(user, item)` gives `prediction` and `known`, each (batch,)."""
    occupied = folder.is_file() or any(folder.glob("*"))
    if occupied and not (folder / "saved_model.pb").exists():
        raise InputError(f"{folder} holds something else. Export to a new folder.")
    data, scorer = model.data, model.scorer()
    module = tf.Module()
    module.weights = [variable.value for variable in model.variables]
    module.users, module.items = _lookup(data.user_ids), _lookup(data.item_ids)
    users, items = (np.arange(size) for size in data.shape)
    # A last entry serves index -1, so each table also covers "both unknown".
    by_item = fallback(data, scorer, np.full(len(items) + 1, -1), np.append(items, -1))
    by_user = fallback(data, scorer, users, np.full(len(users), -1))
    raw = model.network.up_to(model.network.raw)
    if isinstance(scorer, SideScorer):
        raw = _on_tables(scorer, module)

    @tf.function(
        input_signature=[tf.TensorSpec([None], tf.string)] * 2, autograph=False
    )
    def serve(user: Tensor, item: Tensor) -> dict[str, Tensor]:
        user, item = module.users.lookup(user), module.items.lookup(item)
        indices = tf.maximum(user, 0), tf.maximum(item, 0)
        known = (user >= 0) & (item >= 0)
        instead = tf.where(
            user >= 0,
            tf.gather(by_user.astype(np.float32), indices[0]),
            tf.gather(by_item.astype(np.float32), item % len(by_item)),
        )
        prediction = tf.where(known, model.network.link(raw(*indices))[:, 0], instead)
        return {"prediction": prediction, "known": known}

    module.serve = serve
    tf.saved_model.save(
        module,
        str(folder),
        signatures=serve,
        options=tf.saved_model.SaveOptions(experimental_custom_gradients=False),
    )


def _lookup(ids: pd.Index) -> Tensor:
    entries = tf.lookup.KeyValueTensorInitializer(ids.tolist(), tf.range(len(ids)))
    return tf.lookup.StaticHashTable(entries, default_value=-1)


def _on_tables(scorer: SideScorer, module: tf.Module) -> Callable[..., Tensor]:
    """The raw score with the two sides precomputed, so a request skips the graphs."""
    users, items = (side.map(tf.Variable) for side in (scorer.users, scorer.items))
    module.tables = [*users.present(), *items.present()]
    return lambda user, item: scorer.head.pairs(
        users.map(lambda table: tf.gather(table, user)),
        items.map(lambda table: tf.gather(table, item)),
    )
