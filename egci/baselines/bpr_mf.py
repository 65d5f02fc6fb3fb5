"""BPR-MF: Rendle, Freudenthaler, Gantner and Schmidt-Thieme, UAI 2009."""

from typing import Any, ClassVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from common.arrays import Tensor
from common.baselines import BatchedConfig
from common.config import Around, Share, Width
from common.data.dataset import TrainingData
from common.models.trained import TrainedRecommender
from common.nn.base import register
from common.nn.layers import Embedding, InnerProduct
from common.training.objectives import Objective, pairwise


class BPRConfig(BatchedConfig):
    search: ClassVar = {"learning_rate": Around(3), "l2": Around(5)}

    epochs: PositiveInt = 600
    validate_every: PositiveInt = 20
    learning_rate: PositiveFloat = 0.01
    averaging: Share = 0.999
    width: Width = 64
    l2: NonNegativeFloat = 0.005
    """On the vectors of each sampled triple."""


@register
class BPRMF(TrainedRecommender):
    """score = e_u · e_i + b_i, trained on −log σ(positive − negative)."""

    config_class = BPRConfig
    bilinear = True

    @classmethod
    def wire(
        cls,
        config: BPRConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        users, items = data.shape
        return InnerProduct(name="score")(
            [
                Embedding(users, config.width, name="e_u")(user),
                Embedding(items, config.width, name="e_i")(item),
                Embedding(items, 1, spread=0, name="b_i")(item),
            ]
        )

    def objective(self) -> Objective:
        return pairwise(self, self.settings.batch_size, self.settings.l2, xla=True)
