"""Eqs. 8-9 for all pairs of some users and some items, without forming h_0.

W_1ᵀ h_0 is one matrix product for all the pairs, and it is linear in p_i, so every
term of Eq. 1 shares it.
"""

from collections.abc import Callable

from keras import ops

from common import nn
from common.arrays import Tensor
from common.models import Recommender


def linear_factors(
    model: Recommender, user: nn.Side, item: nn.Side
) -> tuple[Tensor, Tensor]:
    """U and V with ŷ = U Vᵀ, for an MLP of one layer."""
    if item.scale is not None:
        item = item._replace(vector=item.vector * item.scale)
    return nn.weighted_product_factors(model.get_layer("y_hat"), user, item)


def shared_first_layer(
    model: Recommender, over_p: Callable[..., Tensor] | None
) -> Callable[[nn.Side, nn.Side], Tensor]:
    """`over_p` turns ŷ as a function of p into Eq. 1. Without it, p is p_i."""
    names = [*(f"h_{n}" for n in range(1, model.settings.mlp_depth)), "y_hat"]
    first, *later = map(model.get_layer, names)

    def product(e_u: Tensor, e_i: Tensor) -> Tensor:
        """W_1ᵀ h_0 for p = 1: (items, users, units)."""
        if model.settings.interaction == "concatenation":
            of_users, of_items = ops.split(first.kernel, 2)
            return ops.matmul(e_i, of_items)[:, None] + ops.matmul(e_u, of_users)
        kernels = ops.transpose(e_u)[:, :, None] * first.kernel[:, None]
        kernels = ops.reshape(kernels, (e_u.shape[1], -1))
        if nn.ON_TENSORFLOW:  # Other backends would compile each number of units anew.
            # ReLU leaves many units at zero for all these users, or all these items.
            live = ops.nonzero(ops.any(e_u != 0, 0) & ops.any(e_i != 0, 0))[0]
            e_i, kernels = ops.take(e_i, live, axis=1), ops.take(kernels, live, axis=0)
        flat = ops.matmul(e_i, kernels)
        return ops.reshape(flat, (ops.shape(e_i)[0], ops.shape(e_u)[0], first.units))

    def rest(products: Tensor, p_i: Tensor) -> Tensor:
        def y_hat(p: Tensor) -> Tensor:
            h = first.activation(products * p + first.bias)
            for layer in later:
                h = layer(h)
            return h[..., 0]

        p_i = p_i[..., None]
        return ops.transpose(over_p(y_hat, p_i) if over_p else y_hat(p_i))

    # TensorFlow's own matrix product is the faster, and XLA's loops are.
    multiply, finish = nn.compiled(product), nn.compiled(rest, xla=True)

    def grid(users: nn.Side, items: nn.Side) -> Tensor:
        p_i = ops.ones((1, 1)) if items.scale is None else items.scale
        return finish(multiply(users.vector, items.vector), p_i)

    return grid
