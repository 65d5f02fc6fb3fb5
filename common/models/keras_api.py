"""Keras' own methods, taught to take raw IDs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd

from common.arrays import Ints
from common.errors import InputError
from common.files import as_ids, atomic_path, check_output
from common.models.network import ITEM, USER, Network


class NetworkWithIds(Network):
    def encode(self, users: Any, items: Any) -> dict[str, Ints]:
        """The network's inputs for these pairs, which must all be known."""
        return {
            USER: require_known(self.data.user_ids, users, "user"),
            ITEM: require_known(self.data.item_ids, items, "item"),
        }

    def predict(self, x: Any, *args: Any, **kwargs: Any) -> Any:
        """As in Keras; `x` may also have columns `user` and `item` of raw IDs."""
        return super().predict(self._encoded(x), *args, **kwargs)

    def fit(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """As in Keras, with raw IDs allowed. An uncompiled model gets Adam."""
        x, y = self._examples(x, y)
        if (held_out := kwargs.get("validation_data")) is not None:
            parts = held_out if isinstance(held_out, tuple) else (held_out, None)
            if _has_ids(parts[0]):
                kwargs["validation_data"] = (*self._examples(*parts[:2]), *parts[2:])
        try:
            return super().fit(x, y, *args, **kwargs)
        finally:
            self.forget_scores()

    def evaluate(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """The Keras loss, with raw IDs allowed."""
        return super().evaluate(*self._examples(x, y), *args, **kwargs)

    def save(self, filepath: str | Path, overwrite: bool = True, **kwargs: Any) -> None:
        """As in Keras, but only as `.keras`; a failed save harms no earlier file."""
        check_output(Path(filepath), (".keras",))
        if not overwrite and Path(filepath).exists():
            raise InputError(f"{filepath} exists. Choose another name.")
        with atomic_path(Path(filepath)) as scratch:
            super().save(scratch, **kwargs)

    def export(self, filepath: str | Path, *args: Any, **kwargs: Any) -> None:
        """A SavedModel whose `serve(user, item)` takes IDs as text.

        With further arguments this is Keras' own `export`, on indices.
        """
        if args or kwargs.keys() - {"verbose"}:
            super().export(filepath, *args, **kwargs)
        else:
            from common.models.serving import export_saved_model

            export_saved_model(self, Path(filepath))

    def _compile_default(self) -> None:
        loss: Any = "mean_squared_error"
        if self.data.task == "topn":
            sigmoid = self.get_layer("prediction").sigmoid
            loss = keras.losses.BinaryCrossentropy(from_logits=not sigmoid)
        # A tenth of the first rate: a fresh Adam at full rate undoes the training.
        rate = getattr(self.settings, "learning_rate", 0.001) / 10
        self.compile(keras.optimizers.Adam(rate), loss, jit_compile=False)

    def _examples(self, x: Any, y: Any) -> tuple[Any, Any]:
        if not self.compiled:
            self._compile_default()
        if y is None and _has_ids(x):
            y = x["rating"] if self.data.task == "rating" else np.ones(len(x["user"]))
        labels = np.asarray(y, np.float32).reshape(-1, 1) if _has_ids(x) else y
        return self._encoded(x), labels

    def _encoded(self, x: Any) -> Any:
        return self.encode(x["user"], x["item"]) if _has_ids(x) else x


def require_known(ids: pd.Index, wanted: Any, kind: str) -> Ints:
    wanted = as_ids(wanted)
    index = ids.get_indexer(wanted).astype(np.int32)
    if (index < 0).any():
        raise InputError(
            f"The model has no {kind} {wanted[index < 0][0]!r}. Only `score` and "
            "`recommend` take unknown IDs."
        )
    return index


def _has_ids(x: Any) -> bool:
    return isinstance(x, pd.DataFrame | Mapping) and "user" in x and "item" in x
