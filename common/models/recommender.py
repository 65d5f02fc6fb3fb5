"""The Keras model that every recommender is. Its methods take raw IDs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

import keras
import pandas as pd

from common import nn
from common.arrays import Flags, Floats, Ints
from common.config import Config, Settings
from common.data import TrainingData
from common.errors import InputError
from common.evaluation.checks import Check
from common.evaluation.scorer import Scorer
from common.files import Columns, Source
from common.memory import one_job
from common.models import answers, archive, history, keras_api
from common.models.archive import Origin
from common.models.candidates import Candidates
from common.models.learner import Learner, debiased
from common.models.scorers import ScorerCache
from common.training import Course, Lesson, Objective, Session, fit, pointwise
from common.training.fitting import reserve_for_training

type Wiring = Callable[[nn.Pair], nn.Network]


class Recommender(Learner, keras.Model):
    """Maps `user_index` and `item_index`, each (batch,), to (batch, 1).

    A model writes `wire`, and may replace the rest of the first group of methods.
    The second group is for users (docs/python.md), and the third is Keras' own.
    """

    version: ClassVar[int] = 1
    """Raise it when equal settings, data and seed would give other scores."""
    extends: ClassVar[type[Recommender] | None] = None
    """The class to build instead, where the settings use none of this one's own."""
    bilinear: ClassVar[bool] = False
    """Whether the raw score is the vectors' inner product plus the biases."""
    sparse: ClassVar[bool] = False
    """Whether it uses TensorFlow's sparse kernels, which XLA cannot compile."""

    network: nn.Network
    origin: Origin
    _data: TrainingData | None = None

    @property
    def data(self) -> TrainingData:
        if self._data is None:
            raise InputError(
                "This model was built from a config, which holds no IDs or rows. Keep "
                "a whole model with `save`, and open it with `load`."
            )
        return self._data

    @classmethod
    def wire(cls, config: Any, data: TrainingData, pair: nn.Pair) -> nn.Network:
        """Build the layers on `pair`, and declare their parts."""
        raise NotImplementedError

    @classmethod
    def create(
        cls, config: Any, data: TrainingData, origin: Origin, wire: Wiring | None = None
    ) -> Self:
        """An untrained model. Whoever gives a `wire` also sets the weights."""
        if cls.extends and (plain := config.narrowed(cls.extends.config_class)):
            return cls.extends.create(plain, data, origin, wire)
        data = cls.usable_part(data)
        inputs, pair = nn.pair_inputs()
        network = (wire or partial(cls.wire, config, data))(pair)
        model = cls(inputs, network.link(network.raw), name=cls.__name__)
        nn.seed_network(model, origin.seed)
        model._data = data
        model.adopt(network, config, origin, Course(data.shape))
        if not wire:
            model.start()
        return model

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        """A trained model; by default, through gradient descent on `objective`."""
        with one_job():
            model = cls.create(config, data, origin)
            objective = model.objective(Lesson.of(data, config.batch_size))
            reserve_for_training(model, data)
        course = fit(model, objective, model.check, config, origin.seed, session)
        model.course = replace(course, shape=data.shape)
        model.complete()
        return model

    def objective(self, lesson: Lesson) -> Objective:
        return pointwise(self.network, lesson, getattr(self.settings, "negatives", 0))

    def head(self, mode: str) -> nn.Head:
        factors = nn.inner_product_factors if self.bilinear else None
        return nn.Head(self.network.head(), factors)

    def start(self) -> None:
        """Set the weights that start from the data, and not from noise."""

    def welcome(self, earlier: TrainingData) -> None:
        """Set weights of the IDs that a history has added. They start at zero."""

    def complete(self) -> None:
        """Solve for the constants that follow training, or a history."""

    def uses_sparse_kernels(self) -> bool:
        return self.sparse

    @classmethod
    def migrated(cls, settings: Settings, version: int) -> Settings:
        """The settings in a file of this format version, as today's would say them."""
        return settings

    @classmethod
    def usable_part(cls, data: TrainingData) -> TrainingData:
        if cls.uses_attributes:
            return data
        return replace(data, attributes=(), friends=data.friends[:0])

    def adopt(
        self, network: nn.Network, settings: Config, origin: Origin, course: Course
    ) -> None:
        self.network, self.settings, self.origin = network, settings, origin
        self.course, self._scorers = course, ScorerCache(self)
        self.supports_jit = not (nn.ON_TENSORFLOW and self.uses_sparse_kernels())

    def settle(self, **chosen: Any) -> None:
        """It must follow a change of constants. `chosen` replaces some settings."""
        self.settings = self.settings.model_copy(update=chosen)
        self._scorers = ScorerCache(self)

    def layer_of[Kind](self, kind: type[Kind]) -> Kind | None:
        return next((x for x in self.layers if isinstance(x, kind)), None)

    def scorer(self, mode: str = "observed") -> Scorer:
        return self._scorers.current(mode)

    def check(self) -> Check:
        return Check(self.scorer(), self.data)

    # For users.

    def score(self, users: Any, items: Any, mode: str = "observed") -> Floats:
        """A prediction per pair. One ID on either side goes with all of the other."""
        with self._scorers.lock:
            return answers.score(self.data, self.scorer(mode), users, items)

    def knows(self, users: Any, items: Any) -> Flags:
        """Per pair: whether the model had rows or attributes for both IDs."""
        return answers.knows(self.data, users, items)

    def recommend(
        self,
        users: Any = None,
        n: int = 10,
        mode: str = "observed",
        *,
        candidates: Any = None,
        debias: float | None = None,
    ) -> pd.DataFrame:
        """Columns user, rank, item, score: the best unseen items. All by default.

        `candidates` are items, or a table of items or of user-item pairs.
        """
        within = None if candidates is None else Candidates.of(candidates, self.data)
        with self._scorers.lock:
            scorer, seed = self.scorer(debiased(mode, debias)), self.origin.seed
            return answers.recommend(self.data, scorer, users, n, seed, within)

    def user_embeddings(self, users: Any = None) -> pd.DataFrame:
        """One row per user, indexed by ID. All by default."""
        return answers.embeddings(self.data, self.scorer(), "user", users)

    def item_embeddings(self, items: Any = None) -> pd.DataFrame:
        """One row per item, indexed by ID. All by default."""
        return answers.embeddings(self.data, self.scorer(), "item", items)

    def similar_items(self, item: Any, n: int = 10) -> pd.DataFrame:
        """Columns rank, item, similarity: by the cosine of the items' embeddings.

        Models without embeddings compare the sets of the items' users.
        """
        return answers.similar(self.data, self.scorer(), item, n, self.origin.seed)

    def with_history(
        self,
        ratings: Source,
        items: Source | None = None,
        columns: Columns | None = None,
    ) -> Self:
        """A copy that also knows these ratings, without retraining."""
        return history.with_history(self, ratings, items, columns or Columns())

    def encode(self, users: Any, items: Any) -> dict[str, Ints]:
        """The network's inputs for these pairs, which must all be known."""
        return keras_api.encode(self.data, users, items)

    # Keras' own.

    def predict(self, x: Any, *args: Any, **kwargs: Any) -> Any:
        """As in Keras; `x` may also have columns of raw user and item IDs."""
        return super().predict(keras_api.inputs(self, x), *args, **kwargs)

    def fit(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """As in Keras. Unless you compile it, a model continues its own objective."""
        return keras_api.fit(self, super().fit, x, y, *args, **kwargs)

    def evaluate(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """The Keras loss, with raw IDs allowed."""
        keras_api.compile_if_needed(self)
        return super().evaluate(*keras_api.examples(self, x, y), *args, **kwargs)

    def save(self, filepath: str | Path, overwrite: bool = True, **kwargs: Any) -> None:
        """As in Keras, but only as `.keras`; a failed save harms no earlier file."""
        with archive.target(Path(filepath), overwrite) as scratch:
            super().save(scratch, **kwargs)

    def export(self, filepath: str | Path, *args: Any, **kwargs: Any) -> None:
        """A SavedModel whose `serve(user, item)` takes IDs as text.

        With further arguments this is Keras' own `export`, on indices.
        """
        if args or kwargs.keys() - {"verbose"}:
            super().export(filepath, *args, **kwargs)
        else:
            from common.models.serving import export_saved_model  # Needs TensorFlow.

            export_saved_model(self, Path(filepath))

    def set_weights(self, weights: list[Floats]) -> None:
        super().set_weights(weights)
        self.settle()

    def load_weights(self, *args: Any, **kwargs: Any) -> None:
        super().load_weights(*args, **kwargs)
        self.settle()

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"recommender": archive.description(self)}

    @classmethod
    def from_config(cls, config: dict[str, Any], custom_objects: Any = None) -> Self:
        layers = {key: value for key, value in config.items() if key != "recommender"}
        build = partial(super().from_config, layers, custom_objects)
        return archive.rebuilt(build, config["recommender"])

    def save_assets(self, dir_path: str) -> None:
        if dir_path:
            archive.save_data(self.data, Path(dir_path))

    def load_assets(self, dir_path: str) -> None:
        if dir_path and (Path(dir_path) / "data.json").exists():
            self._data = archive.load_data(Path(dir_path))
