"""BPR-MF: Rendle, Freudenthaler, Gantner and Schmidt-Thieme, UAI 2009."""

from typing import Any, ClassVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from common import nn
from common.config import Around, Share, Width
from common.data import TrainingData
from common.models import Recommender
from common.models.baselines import BatchedConfig
from common.training import Lesson, Objective, pairwise


class BPRConfig(BatchedConfig):
    steps_per_epoch: ClassVar = 16
    search: ClassVar = {"learning_rate": Around(5), "l2": Around(20)}

    epochs: PositiveInt = 300
    validate_every: PositiveInt = 5
    learning_rate: PositiveFloat = 0.03
    averaging: Share = 0.999
    width: Width = 64
    """Of the embeddings."""
    l2: NonNegativeFloat = 0.005
    """On the vectors of each sampled triple."""


@nn.register
class BPRMF(Recommender):
    """score = e_u · e_i + b_i, trained on −log σ(positive − negative)."""

    config_class = BPRConfig
    bilinear = True
    version = 2

    @classmethod
    def wire(cls, config: BPRConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        def rows(name: str, count: int, units: int, spread: float, uses: int) -> Any:
            # Keras takes the mean over a layer's rows, and a triple has two items.
            penalty = nn.l2_penalty(uses * config.l2)
            return nn.Embedding(
                count, units, spread, activity_regularizer=penalty, name=name
            )

        (users, items), width = data.shape, config.width
        e_u = rows("e_u", users, width, 0.01, 1)(pair.user)
        e_i = rows("e_i", items, width, 0.01, 2)(pair.item)
        b_i = rows("b_i", items, 1, 0, 2)(pair.item)
        return nn.of_inner_product(pair, nn.Side(e_u), nn.Side(e_i, b_i), nn.Link())

    def objective(self, lesson: Lesson) -> Objective:
        return pairwise(self.network, lesson)
