"""The base of models that learn by gradient descent."""

from typing import Any, Self

from common.data.dataset import TrainingData
from common.models.provenance import Origin
from common.models.recommender import Recommender
from common.training import objectives
from common.training.fitting import fit
from common.training.session import Session


class TrainedRecommender(Recommender):
    """Its settings extend `TrainingConfig`."""

    def objective(self) -> objectives.Objective:
        """By default, squared error or cross-entropy on single pairs."""
        negatives = getattr(self.settings, "negatives", 0)
        return objectives.pointwise(self, self.settings.batch_size, negatives, xla=True)

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        model = cls.create(config, data, origin)
        model.course = fit(model, model.objective(), session)
        return model
