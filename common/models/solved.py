"""The bases of models that are solved for directly."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import keras

from common.config import Config, Penalties
from common.data.dataset import TrainingData
from common.evaluation.protocols import validation_score
from common.models.network import USER
from common.models.provenance import Course, Origin
from common.models.recommender import Recommender
from common.models.scorers import RowScorer, Scorer
from common.training.session import Session


class PenaltyConfig(Config):
    penalty: Penalties = (1.0,)
    """Of several, validation chooses one."""


class SolvedRecommender(Recommender):
    """`wire` receives the result of `solve` as `solution`."""

    @classmethod
    def solve(cls, config: Any, data: TrainingData) -> Iterator[Any]:
        """A solution for each of the penalties, in order."""
        raise NotImplementedError

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        course = Course(data.shape)
        penalties = getattr(config, "penalty", ())
        if len(penalties) > 1 and data.validation:
            model, course = cls._select(config, data, origin, session)
            if not session.use_all_rows:
                model.course = course
                return model
            config = model.settings
        elif penalties:
            config = _with_penalty(config, penalties[len(penalties) // 2])
        data = data.merged() if session.use_all_rows else data
        model = cls.create(config, data, origin, solution=next(cls.solve(config, data)))
        model.course = course
        return model

    @classmethod
    def _select(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> tuple[Self, Course]:
        course, lowest = Course(data.shape), float("inf")
        trials = zip(config.penalty, cls.solve(config, data), strict=True)
        for penalty, solution in session.bar(trials, len(config.penalty), "penalty"):
            chosen = _with_penalty(config, penalty)
            model = cls.create(chosen, data, origin, solution=solution)
            score = validation_score(model.scorer(), data)
            course.curve.append({"penalty": penalty, "validation": abs(score)})
            if score < lowest:
                lowest, best = score, model
        return best, course


class RowRecommender(SolvedRecommender):
    """For networks whose layer `scores` holds all items of a user, (batch, items)."""

    user_outputs: ClassVar[tuple[str, ...]] = ()
    item_outputs: ClassVar[tuple[str, ...]] = ()

    def make_scorer(self, mode: str) -> Scorer:
        rows = keras.Model(self.input[USER], self.get_layer("scores").output)
        return RowScorer(self.get_layer("prediction"), self.data.shape[1], rows)


def _with_penalty(config: Config, penalty: float) -> Config:
    return config.model_copy(update={"penalty": (penalty,)})
