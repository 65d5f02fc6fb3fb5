"""Models that are solved for directly."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

from common.config import Config, Penalties
from common.data import TrainingData
from common.models.archive import Origin
from common.models.recommender import Recommender, Wiring
from common.training import Session


class PenaltyConfig(Config):
    penalty: Penalties = (1.0,)
    """Of several, validation chooses one."""


class SolvedRecommender(Recommender):
    """A subclass writes `solve` in place of `wire`."""

    @classmethod
    def solve(cls, config: Any, data: TrainingData) -> Iterator[Wiring]:
        """For each of the penalties in turn, what builds the layers of its solution."""
        raise NotImplementedError

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        data, curve = cls.usable_part(data), list[dict[str, float]]()
        penalties = getattr(config, "penalty", ())
        if len(penalties) > 1 and data.validation:
            model = cls._select(config, data, origin, session)
            if not session.use_all_rows:
                return model
            config, curve = model.settings, model.course.curve
        elif penalties:
            config = _with_penalty(config, penalties[len(penalties) // 2])
        data = data.merged() if session.use_all_rows else data
        model = cls.create(config, data, origin, next(cls.solve(config, data)))
        model.course = replace(model.course, curve=curve)
        return model

    @classmethod
    def _select(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        curve, lowest = [], float("inf")
        trials = zip(config.penalty, cls.solve(config, data), strict=True)
        for penalty, wire in session.bar(trials, len(config.penalty), "penalty"):
            model = cls.create(_with_penalty(config, penalty), data, origin, wire)
            score = model.check().score()
            curve.append({"penalty": penalty, "validation": abs(score)})
            if score < lowest:
                lowest, best = score, model
        best.course = replace(best.course, curve=curve)
        return best


def _with_penalty(config: Config, penalty: float) -> Config:
    return config.model_copy(update={"penalty": (penalty,)})
