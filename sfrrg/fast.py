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


def by_products(model: Recommender) -> Callable[[nn.Side, nn.Side], Tensor]:
    """The scores of all pairs of some users and items, without forming g.

    `tuned`'s h_u ⊙ h_v is one matrix product, and its shortcut one more column of W.
    """
    hidden, output = model.get_layer("hidden"), model.get_layer("r")
    units = hidden.units

    def terms(h_u: Tensor, h_v: Tensor) -> list[Tensor]:
        W = hidden.kernel
        if output.kernel.shape[0] > units:
            W = ops.concatenate([W, output.kernel[units:]], axis=1)
        W_u, W_v, *W_product = ops.split(W, W.shape[0] // h_u.shape[1])
        found = [(h_u @ W_u)[None], (h_v @ W_v)[:, None]]
        for W in W_product:
            by_user = ops.transpose(h_u)[:, :, None] * W[:, None]
            flat = h_v @ ops.reshape(by_user, (W.shape[0], -1))
            found.append(ops.reshape(flat, (ops.shape(h_v)[0], -1, W.shape[1])))
        return found

    def rest(*terms: Tensor) -> Tensor:
        x: Tensor = sum(terms[1:], terms[0])
        h = hidden.activation(x[..., :units] + hidden.bias)
        r = ops.sum(h * output.kernel[:units, 0], -1) + ops.sum(x[..., units:], -1)
        return ops.transpose(r + output.bias)

    multiply, finish = nn.compiled(terms), nn.compiled(rest, xla=True)
    return lambda users, items: finish(*multiply(users.vector, items.vector))
