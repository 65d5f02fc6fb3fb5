"""All that a study needs of a model, whether it is ours or a user's own."""

from typing import Any, ClassVar, Self

from common.config import Config
from common.data import TrainingData
from common.errors import InputError
from common.evaluation.scorer import Scorer
from common.models.archive import Origin
from common.training import Course, Session

DEBIAS = "debias="


class Learner:
    config_class: ClassVar[type[Config]] = Config
    uses_attributes: ClassVar[bool] = False
    needs_attributes: ClassVar[bool] = False
    settings: Any
    course: Course

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        raise NotImplementedError

    @classmethod
    def modes(cls, config: Any) -> tuple[str, ...]:
        """The ways in which this model can predict."""
        return ("observed",)

    @classmethod
    def inductive(cls, config: Any) -> bool:
        """Whether `wire` takes a trained model, `like`, whose weights fit new IDs."""
        return False

    def scorer(self, mode: str = "observed") -> Scorer:
        """Scores by index, for the present weights."""
        raise NotImplementedError


def debiased(mode: str, share: float | None) -> str:
    """The mode that goes this share of the way from `observed` to `do`."""
    if share is None:
        return mode
    if not 0 <= share <= 1:
        raise InputError(f"debias is {share}. Give a number from 0 to 1.")
    if mode == "do" and share < 1:
        raise InputError("The mode do is a debias of 1. Give only one of the two.")
    return f"{DEBIAS}{share:g}" if 0 < share < 1 else "do" if share else "observed"


def debias_share(mode: str) -> float:
    """The reverse of `debiased`."""
    return float(mode.removeprefix(DEBIAS) if DEBIAS in mode else mode == "do")
