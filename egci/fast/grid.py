"""Eqs. 8-9 for all pairs of some users and some items, without forming h_0.

W_1ᵀ h_0 is one matrix product for all the pairs, and it is linear in p_i, so every
term of Eq. 1 shares it.
"""

from collections.abc import Callable

from keras import ops

from common.arrays import Tensor
from common.models.network import Network
from common.models.scorers import Cross, Parts
from common.nn.backend import ON_TENSORFLOW, compiled


def shared_first_layer(model: Network, over_p: Callable[..., Tensor] | None) -> Cross:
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
        if ON_TENSORFLOW:  # Other backends would compile each number of units anew.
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

        return ops.transpose(over_p(y_hat) if over_p else y_hat(p_i[..., None]))

    # TensorFlow's own matrix product is the faster, and XLA's loops are.
    multiply, finish = compiled(product), compiled(rest, xla=True)

    def cross(users: Parts, items: Parts) -> Tensor:
        p_i = items.get("p_i", ops.ones((1, 1)))
        return finish(multiply(users["e_u"], items["e_i"]), p_i)

    return cross
