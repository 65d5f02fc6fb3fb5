"""A layer base that saves its constructor's arguments."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

import keras

from common.nn import backend

PACKAGE = "egci_sfrrg"
register = keras.saving.register_keras_serializable(PACKAGE)
SHARED_ARGUMENTS = ("name", "trainable", "activity_regularizer")
_parts = ContextVar[dict[str | None, Any]]("parts")


class Layer(keras.layers.Layer):
    """Subclasses keep each constructor argument in an attribute of its name.

    Arguments may be layers, which Keras' automatic config does not allow.
    """

    def build(self, input_shape: Any) -> None:
        """Most layers here know their shapes, and make weights in `__init__`."""

    def get_config(self) -> dict[str, Any]:
        names = set(inspect.signature(type(self).__init__).parameters)
        own = {
            name: keras.saving.serialize_keras_object(getattr(self, name))
            for name in sorted(names - {"self", "args", "kwargs"})
        }
        shared = super().get_config()
        return {k: shared[k] for k in SHARED_ARGUMENTS if k in shared} | own

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(
            **{
                name: _revive(value) if isinstance(value, dict) else value
                for name, value in config.items()
            }
        )

    def add_constant(
        self, name: str, shape: tuple[int, ...], dtype: str = "float32"
    ) -> keras.Variable:
        """A weight that is saved with the model but never trained.

        TensorFlow keeps int32 variables on the host, where a GPU's compiled step cannot
        reach them. So there they are wider, and `read` narrows them again.
        """
        if dtype == "int32" and backend.ON_TENSORFLOW and backend.accelerators():
            dtype = "int64"
        weight = self.add_weight(
            name=name,
            shape=shape,
            dtype=dtype,
            initializer="zeros",
            trainable=False,
            autocast=False,
        )
        weight.constant = True  # `trainable` cannot tell it from a frozen weight.
        return weight


@contextmanager
def sharing_parts() -> Iterator[None]:
    """While a model is rebuilt, a layer that several others hold is made only once."""
    with _parts.set({}):
        yield


def _revive(config: dict[str, Any]) -> Any:
    parts, name = _parts.get({}), config.get("config", {}).get("name")
    if name is None or name not in parts:
        parts[name] = keras.saving.deserialize_keras_object(config)
    return parts[name]


def l2_penalty(factor: float) -> keras.regularizers.L2 | None:
    return keras.regularizers.L2(factor) if factor else None
