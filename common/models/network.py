"""The functional model behind every recommender, addressed by index."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import keras
import numpy as np
from keras import ops

from common.arrays import Tensor
from common.config import Config, Settings
from common.data.attributes import descriptive
from common.data.dataset import TrainingData
from common.errors import InputError
from common.models import archive
from common.models.provenance import Course, Origin
from common.models.scorers import Cross, EmbeddingScorer, Parts, Scorer, every_pair
from common.nn.backend import compiled
from common.nn.base import sharing_parts
from common.nn.link import Link
from common.nn.seeding import seed_network

USER, ITEM = "user_index", "item_index"


@dataclass
class _Cache:
    """Hides sub-models and tables from Keras, which would save them."""

    scorers: dict[str, Scorer] = field(default_factory=dict)
    checksums: dict[str, bytes] = field(default_factory=dict)
    checksum: Callable[[], Tensor] | None = None


class Network(keras.Model):
    """Maps `user_index` and `item_index`, each (batch,), to (batch, 1).

    A subclass writes `wire`. Layers named in `user_outputs` and `item_outputs`
    end the two sides, whose results are computed once for all scoring. Keras
    rewrites the bases of a functional subclass, which breaks multiple inheritance.
    """

    config_class: ClassVar[type[Config]] = Config
    user_outputs: ClassVar[tuple[str, ...]] = ("e_u", "b_u")
    item_outputs: ClassVar[tuple[str, ...]] = ("e_i", "b_i")
    bilinear: ClassVar[bool] = False
    """Whether `factors` holds: by default, that raw = e_u · e_i + b_u + b_i."""
    uses_attributes: ClassVar[bool] = False
    needs_attributes: ClassVar[bool] = False

    data: TrainingData
    settings: Any
    origin: Origin
    course: Course

    @classmethod
    def wire(
        cls,
        config: Any,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        """The raw score, (batch, 1), from the two inputs."""
        raise NotImplementedError

    @classmethod
    def link(cls, config: Any, data: TrainingData) -> Link:
        if data.task == "rating":
            return Link.for_ratings(data.train.ratings, standardised=True)
        return Link()

    @classmethod
    def modes(cls, config: Any) -> tuple[str, ...]:
        """The ways in which this model can predict."""
        return ("observed",)

    @classmethod
    def create(
        cls, config: Config, data: TrainingData, origin: Origin, **given: Any
    ) -> Self:
        """An untrained model. `given` is passed to `wire`.

        `like`, if given, is a trained model whose rating scale this one keeps.
        """
        if cls.needs_attributes and not descriptive(data.attributes):
            raise InputError(
                f"{origin.model} needs item attributes with values that items share. "
                "Give them with --items, or choose another model."
            )
        if not cls.uses_attributes:
            data = replace(data, attributes=(), friends=data.friends[:0])
        inputs = {
            name: keras.Input((), dtype="int32", name=name) for name in (USER, ITEM)
        }
        # `part_of_graph` must start behind the inputs: Keras would re-parent them.
        user = keras.layers.Identity(name="u")(inputs[USER])
        item = keras.layers.Identity(name="i")(inputs[ITEM])
        raw = cls.wire(config, data, user, item, **given)
        link = cls.link(config, data)
        if like := given.get("like"):
            link = Link.from_config(like.get_layer("prediction").get_config())
        model = cls(inputs, link(raw), name=cls.__name__)
        seed_network(model, origin.seed)
        model.data, model.settings, model.origin = data, config, origin
        model.course, model._cache = Course(data.shape), _Cache()
        return model

    def outputs_of(self, *names: str) -> Parts:
        """The symbolic outputs of those of these layers that exist."""
        return {
            layer.name: layer.output for layer in self.layers if layer.name in names
        }

    def raw_network(self) -> keras.Model:
        """This model without its link."""
        return keras.Model(self.input, self.get_layer("prediction").input)

    def head(self, mode: str) -> Callable[[Parts], Tensor]:
        """The raw score, from the outputs of the two sides."""
        sides = self.outputs_of(*self.user_outputs, *self.item_outputs)
        return part_of_graph(sides, self.get_layer("prediction").input)

    def is_bilinear(self, mode: str) -> bool:
        return self.bilinear

    def factors(self, parts: Parts, mode: str) -> tuple[Tensor, Tensor]:
        """U and V with raw = U Vᵀ, for a bilinear model."""
        return with_biases(parts["e_u"], parts["e_i"], parts)

    def cross(self, mode: str) -> Cross:
        """The raw scores of all pairs of some users and some items."""
        return every_pair(self.head(mode))

    def make_scorer(self, mode: str) -> Scorer:
        sides = [
            self.outputs_of(*self.user_outputs),
            self.outputs_of(*self.item_outputs),
        ]
        encoder = keras.Model(self.input, sides[0] | sides[1])
        users, items = (np.arange(size, dtype=np.int32) for size in self.data.shape)

        def encode() -> tuple[Parts, Parts]:
            parts = encoder({USER: users, ITEM: items}, training=False)
            return {k: parts[k] for k in sides[0]}, {k: parts[k] for k in sides[1]}

        return EmbeddingScorer(
            self.get_layer("prediction"),
            len(items),
            encode,
            self.head(mode),
            self.cross(mode),
            partial(self.factors, mode=mode) if self.is_bilinear(mode) else None,
        )

    def scorer(self, mode: str = "observed") -> Scorer:
        """A scorer for the present weights, however they were last changed."""
        if mode not in (modes := self.modes(self.settings)):
            raise InputError(
                f"This {self.origin.model} model has no prediction mode {mode!r}. "
                f"Choices: {', '.join(modes)}."
            )
        cache, checksum = self._cache, self._checksum()
        if mode not in cache.scorers:
            cache.scorers[mode] = self.make_scorer(mode)
        if cache.checksums.get(mode) != checksum:
            cache.scorers[mode].refresh()
            cache.checksums[mode] = checksum
        return cache.scorers[mode]

    def forget_scores(self) -> None:
        self._cache.checksums.clear()

    def set_weights(self, weights: list[np.ndarray]) -> None:
        super().set_weights(weights)
        self._cache = _Cache()

    def load_weights(self, *args: Any, **kwargs: Any) -> None:
        super().load_weights(*args, **kwargs)
        self._cache = _Cache()

    def _checksum(self) -> bytes:
        """Of all that training may change. The constants are too large to reread."""
        if not (weights := [w for w in self.weights if not hasattr(w, "constant")]):
            return b""
        if self._cache.checksum is None:
            self._cache.checksum = compiled(
                lambda: ops.concatenate([ops.ravel(ops.sum(w, 0)) for w in weights])
            )
        return ops.convert_to_numpy(self._cache.checksum()).tobytes()

    def get_config(self) -> dict[str, Any]:
        ours = {
            "format_version": archive.FORMAT_VERSION,
            "settings": self.settings.model_dump(mode="json"),
            "origin": asdict(self.origin),
            "course": asdict(self.course),
        }
        return super().get_config() | {"recommender": ours}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        config = dict(config)
        ours = config.pop("recommender")
        archive.check_version(ours["format_version"])
        with sharing_parts():
            model = super().from_config(config, custom_objects)
        settings = cls.migrated(ours["settings"], ours["format_version"])
        model.settings = cls.config_class.of(settings)
        model.origin, model.course = Origin(**ours["origin"]), Course(**ours["course"])
        model._cache = _Cache()
        return model

    @classmethod
    def migrated(cls, settings: Settings, version: int) -> Settings:
        """The settings in a file of this format version, as today's would say them."""
        return settings

    def save_assets(self, dir_path: str) -> None:
        if dir_path:
            archive.save_data(self.data, Path(dir_path))

    def load_assets(self, dir_path: str) -> None:
        self.data = archive.load_data(Path(dir_path))
        self.forget_scores()


def part_of_graph(inputs: Parts, outputs: Any) -> Callable[..., Any]:
    """The layers between some symbolic tensors, as a function of named values."""
    model = keras.Model(list(inputs.values()), outputs)
    return lambda values, **options: model([values[k] for k in inputs], **options)


def with_biases(users: Tensor, items: Tensor, parts: Parts) -> tuple[Tensor, Tensor]:
    """Widen two factors so that their product includes b_u and b_i, if present."""
    left, right = [users], [items]
    if "b_u" in parts:
        left.append(parts["b_u"])
        right.append(ops.ones_like(items[:, :1]))
    if "b_i" in parts:
        left.append(ops.ones_like(users[:, :1]))
        right.append(parts["b_i"])
    return ops.concatenate(left, axis=1), ops.concatenate(right, axis=1)
