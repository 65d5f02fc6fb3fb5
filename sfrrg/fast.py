"""Eqs. 9-10 as W g = W_u h_u + W_v h_v, multiplied per node and not per pair."""

from collections.abc import Callable

from keras import ops

from common import nn
from common.arrays import Tensor
from common.models import Recommender


def by_nodes(model: Recommender) -> Callable[..., Tensor]:
    states = model.network.up_to(model.get_layer("h").output)
    hidden, users = model.get_layer("hidden"), model.data.shape[0]

    def raw(user: Tensor, item: Tensor, training: bool) -> Tensor:
        h_u, h_v = ops.split(states(user, item, training=training), [users])
        w_u, w_v = ops.split(hidden.kernel, 2)
        nodes = ops.concatenate([h_u @ w_u + hidden.bias, h_v @ w_v])
        sums = nn.sum_of_rows(nodes, user, item + users)
        return model.get_layer("r")(hidden.activation(sums))

    return raw
