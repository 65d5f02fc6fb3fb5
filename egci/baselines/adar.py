"""ADAR, a reconstruction from the abstract of "Attribute-aware deep attentive
recommendation", Journal of Supercomputing, 2021."""

from functools import partial
from typing import ClassVar

import keras
from keras import ops
from pydantic import NonNegativeFloat, PositiveInt

from common import nn
from common.arrays import Tensor
from common.config import Between, Depth, Width
from common.data import TrainingData, descriptive
from common.models import Recommender
from common.models.graphs import scale_rows
from egci.baselines.gmf import TOPN, GMFConfig
from egci.model import interact, mlp


class ADARConfig(GMFConfig):
    task_defaults: ClassVar = {
        "topn": TOPN,
        "rating": {"prior": 30.0, "averaging": 0.9},
    }
    search: ClassVar = GMFConfig.search | {
        "attribute_weight": Between(0.01, 3),
        "mlp_depth": [1, 2],
    }

    width: Width = 32
    prior: NonNegativeFloat = 0.5
    attributes: PositiveInt = 3
    """How many attributes it uses, from the first."""
    attribute_weight: NonNegativeFloat = 1.0
    """Of the attributes' vector, against the item's own."""
    mlp_depth: Depth = 2
    """The layers of the head, with the output."""
    mlp_width: Width = 32
    """Of the first hidden layer."""


@nn.register
class Attend(nn.Layer):
    """Fields' vectors and their logits, in turn → the softmax-weighted sum."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        fields, logits = ops.stack(inputs[::2], axis=1), ops.stack(inputs[1::2], axis=1)
        weights = ops.exp(logits - ops.logsumexp(logits, axis=1, keepdims=True))
        return ops.sum(fields * weights, axis=1)


@nn.register
class ADAR(Recommender):
    """e_i = ID vector + Σ_f attention_f · mean vector of field f; then EGCI's head."""

    config_class = ADARConfig
    uses_attributes = needs_attributes = sparse = True

    @classmethod
    def wire(cls, config: ADARConfig, data: TrainingData, pair: nn.Pair) -> nn.Network:
        (users, items), l2, width = data.shape, config.l2(data), config.width
        hidden = keras.layers.Dense(width, "tanh", name="attention_hidden")
        logit = keras.layers.Dense(1, use_bias=False, name="attention_logit")
        fields = []
        for number, attribute in enumerate(
            descriptive(data.attributes)[: config.attributes]
        ):
            if (values := attribute.indicators(items)).nnz:
                means = nn.SparseTable.of(scale_rows(values))
                field = nn.RowEncoder(means, width, l2, name=f"field_{number}")(
                    pair.item
                )
                fields += [field, logit(hidden(field))]
        identity = nn.Embedding(items, width, 0.1, l2, name="item_ids")(pair.item)
        weighted = keras.layers.Rescaling(config.attribute_weight, name="weighted")
        attended = weighted(Attend(name="attention")(fields))
        e_i = keras.layers.Add(name="e_i")([identity, attended])
        e_u = nn.Embedding(users, width, 0.1, l2, name="e_u")(pair.user)
        y_hat = mlp(
            interact(e_u, e_i, None, "product"),
            config.mlp_depth,
            config.mlp_width,
            l2=0,
        )
        user, item = nn.Side(e_u), nn.Side(e_i)
        if data.task == "rating":
            b_u, b_i = nn.bias_terms(pair, data.shape, l2)
            user, item = nn.Side(e_u, b_u), nn.Side(e_i, b_i)
            y_hat = keras.layers.Add(name="with_biases")([y_hat, b_u, b_i])
        return nn.Network(pair, y_hat, nn.Link.of(data, True, sigmoid=True), user, item)

    def head(self, mode: str) -> nn.Head:
        factors = partial(nn.weighted_product_factors, self.get_layer("y_hat"))
        linear = self.settings.mlp_depth == 1
        return nn.Head(self.network.head(), factors if linear else None)
