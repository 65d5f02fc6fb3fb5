"""ADAR, a reconstruction from the abstract of "Attribute-aware deep attentive
recommendation", Journal of Supercomputing, 2021."""

from typing import Any, ClassVar

import keras
from keras import ops
from pydantic import NonNegativeFloat, PositiveInt

from common.arrays import Tensor
from common.config import Depth, Width
from common.data.attributes import descriptive
from common.data.dataset import TrainingData
from common.graphs import scale_rows
from common.nn.base import Layer, register
from common.nn.layers import Embedding, RowEncoder, bias_terms
from common.nn.matrix import SparseTable
from common.training.objectives import Objective, pointwise
from egci.baselines.gmf import GMFConfig, SigmoidRecommender
from egci.model import interact, mlp


class ADARConfig(GMFConfig):
    task_defaults: ClassVar = GMFConfig.task_defaults | {
        "rating": {"prior": 30.0, "averaging": 0.9}
    }

    width: Width = 32
    prior: NonNegativeFloat = 0.5
    attributes: PositiveInt = 3
    mlp_depth: Depth = 2
    mlp_width: Width = 32


@register
class Attend(Layer):
    """Fields' vectors and their logits, in turn → the softmax-weighted sum."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        fields, logits = ops.stack(inputs[::2], axis=1), ops.stack(inputs[1::2], axis=1)
        weights = ops.exp(logits - ops.logsumexp(logits, axis=1, keepdims=True))
        return ops.sum(fields * weights, axis=1)


@register
class ADAR(SigmoidRecommender):
    """e_i = ID vector + Σ_f attention_f · mean vector of field f; then EGCI's head."""

    config_class = ADARConfig
    uses_attributes = needs_attributes = True

    @classmethod
    def wire(
        cls,
        config: ADARConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        (users, items), l2, width = data.shape, config.l2(data), config.width
        hidden = keras.layers.Dense(width, "tanh", name="attention_hidden")
        logit = keras.layers.Dense(1, use_bias=False, name="attention_logit")
        fields = []
        for number, attribute in enumerate(
            descriptive(data.attributes)[: config.attributes]
        ):
            if (values := attribute.indicators(items)).nnz:
                means = SparseTable.of(scale_rows(values))
                field = RowEncoder(means, width, l2, name=f"field_{number}")(item)
                fields += [field, logit(hidden(field))]
        identity = Embedding(items, width, 0.1, l2, name="item_ids")(item)
        e_i = keras.layers.Add(name="e_i")([identity, Attend(name="attention")(fields)])
        e_u = Embedding(users, width, 0.1, l2, name="e_u")(user)
        y_hat = mlp(
            interact(e_u, e_i, None, "product"),
            config.mlp_depth,
            config.mlp_width,
            l2=0,
        )
        if data.task == "topn":
            return y_hat
        return keras.layers.Add(name="with_biases")(
            [y_hat, *bias_terms(user, item, data.shape, l2)]
        )

    def objective(self) -> Objective:
        return pointwise(self, self.settings.batch_size, self.settings.negatives)
