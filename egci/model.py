"""EGCI: Wang, Ji, Yin, Wang, Lu and Sun, Mathematics 10(11):1881, 2022.

Eqs. 1-11 follow in the paper's order, and in its symbols.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Floats, Tensor
from common.data import TrainingData
from common.memory import require_activations
from common.models import Recommender
from common.models.learner import debias_share
from common.training import Lesson, Objective, pointwise
from egci.config import EGCIConfig
from egci.fast.adjacency import Adjacency
from egci.fast.grid import linear_factors, shared_first_layer
from egci.fast.rounds import in_rounds
from egci.fast.tied import constant_features, start_tied
from egci.features import item_features, rating_features
from egci.graphs import adjacency
from egci.layers import GraphConvolution
from egci.popularity import distribution, popularity

NARROWEST = 8


def do(y_hat: Callable[[float], Tensor], p: Floats, P: Floats, sigmoid: bool) -> Tensor:
    """Eq. 1: P(y | do(u, i)) = Σ_p P(y | u, i, p) P(p).

    With `sigmoid`, `y_hat` gives the log-odds at a level of p, and so does the sum.
    """
    terms = ops.stack([y_hat(level) for level in p], axis=-1)
    if not sigmoid:
        return ops.sum(terms * P, axis=-1)
    yes, no = (ops.logsumexp(np.log(P) - ops.softplus(x), -1) for x in (-terms, terms))
    return yes - no


def embed(
    side: str, nodes: Tensor, A: Adjacency, F_0: sp.csr_array, config: EGCIConfig
) -> Tensor:
    """Eqs. 2-4 for users and Eqs. 5-7 for items: (batch,) → (batch, d).

    Fⁿ = ReLU(A Fⁿ⁻¹ Wⁿ⁻¹ + bⁿ⁻¹) for n from 1 to L, and e = one-hot × F^L.
    """
    require_activations(A.size, 2 * sum(config.widths), "nodes")
    F, L = None, len(config.widths)
    for n, S_n in enumerate(config.widths, 1):
        first = constant_features(F_0, config.tied_columns) if n == 1 else {}
        name = f"e_{side}" if n == L else f"F{n}_{side}"
        layer = GraphConvolution(A, S_n, config.l2, one_hot=n == L, name=name, **first)
        F = layer(nodes, F)
    return F


def popularity_of(i: Tensor, data: TrainingData, config: EGCIConfig) -> Tensor | None:
    """p_i, (batch, 1): the middle branch of Figure 1."""
    if config.popularity == "none":
        return None
    p = popularity(data.train.item_counts(), config.popularity)
    return nn.Table.of(p[:, None], "p_i")(i)


def interact(e_u: Tensor, e_i: Tensor, p_i: Tensor | None, interaction: str) -> Tensor:
    """Eq. 8: h_0 = (e_u ⊙ e_i) p_i, (batch, d), or (e_u ⊕ e_i) p_i, (batch, 2d)."""
    join = (
        keras.layers.Multiply if interaction == "product" else keras.layers.Concatenate
    )
    if p_i is None:
        return join(name="h_0")([e_u, e_i])
    return keras.layers.Multiply(name="h_0")([join(name=interaction)([e_u, e_i]), p_i])


def mlp(
    h: Tensor,
    L: int,
    width: int,
    l2: float,
    start: float = 0,
    activation: str = "relu",
    initializer: str = "lecun_uniform",
) -> Tensor:
    """Eq. 9: h_n = ReLU(W_nᵀ h_n₋₁ + b_n), and ŷ = W_Lᵀ h_L₋₁ + b_L, (batch, 1).

    The hidden layers halve from `width`, and b_L begins at `start`.
    """
    for n in range(1, L + 1):
        h = keras.layers.Dense(
            1 if n == L else max(width >> (n - 1), min(width, NARROWEST)),
            activation=None if n == L else activation,
            kernel_initializer=initializer,
            bias_initializer=keras.initializers.Constant(start if n == L else 0),
            kernel_regularizer=nn.l2_penalty(l2),
            name="y_hat" if n == L else f"h_{n}",
        )(h)
    return h


# Files of format 1 hold a `TunedEGCI` under the name EGCI.
@keras.saving.register_keras_serializable(nn.PACKAGE, "PaperEGCI")
class EGCI(Recommender):
    """Two graph-convolution towers and a popularity branch, joined by an MLP.

    | Layer        | Equations | Shape               |
    |--------------|-----------|---------------------|
    | `e_u`        | 2-4       | (batch, d)          |
    | `e_i`        | 5-7       | (batch, d)          |
    | `p_i`        | 8         | (batch, 1)          |
    | `h_0`        | 8         | (batch, d or 2d)    |
    | `y_hat`      | 9         | (batch, 1)          |
    | `prediction` | 15        | (batch, 1)          |

    It trains on Eq. 10 or 11, and predicts by Eq. 8 (`observed`) or Eq. 1 (`do`).
    """

    config_class = EGCIConfig
    uses_attributes = sparse = True

    @classmethod
    def wire(cls, config: Any, data: TrainingData, pair: nn.Pair) -> nn.Network:
        """Figure 1."""
        R = data.train
        A_u, F_u = adjacency(config, R, "A_u"), rating_features(config, R, data.task)
        A_i, F_i = adjacency(config, R.transposed(), "A_i"), item_features(config, data)
        e_u = embed("u", pair.user, A_u, F_u, config)
        e_i = embed("i", pair.item, A_i, F_i, config)
        p_i = popularity_of(pair.item, data, config)
        h_0 = interact(e_u, e_i, p_i, config.interaction)
        start = float(R.ratings.mean()) if data.task == "rating" else 0
        y_hat = mlp(h_0, config.mlp_depth, config.mlp_width, config.l2, start)
        link = nn.Link.of(data, standardised=False, sigmoid=True)
        return nn.Network(pair, y_hat, link, nn.Side(e_u), nn.Side(e_i, scale=p_i))

    def objective(self, lesson: Lesson) -> Objective:
        """Eq. 10 for ratings, and Eq. 11 for top-N with σ(ŷ) in place of ŷ (Eq. 15):

            mean (y − ŷ)² + λ‖W‖²
            −mean (y log ŷ + (1 − y) log(1 − ŷ)) + λ‖W‖²

        `pointwise` takes the means. Each layer carries its share of λ‖W‖².
        """
        config = self.settings
        length = min(config.round_length, len(lesson.rows) // lesson.batch_size)
        if length > 1:
            return in_rounds(self, lesson, length)
        return pointwise(self.network, lesson, config.negatives)

    def start(self) -> None:
        start_tied(self)

    @classmethod
    def modes(cls, config: EGCIConfig) -> tuple[str, ...]:
        return ("observed",) if config.popularity == "none" else ("observed", "do")

    def popularity_distribution(self) -> tuple[Floats, Floats]:
        """The levels of p in Eq. 1, and P(p)."""
        values = self.get_layer("p_i").values.numpy()[:, 0].astype(np.float64)
        counts = self.data.train.item_counts()
        return distribution(values, counts, self.settings.popularity_bins)

    def head(self, mode: str) -> nn.Head:
        """Eqs. 8-9, or with `do` their sum over p in Eq. 1.

        A `debias` between the two moves each p_i that share of the way to p.
        """
        observed, sigmoid = self.network.head(), self.network.link.sigmoid
        linear = self.settings.linear_head
        if mode == "observed":
            factors = partial(linear_factors, self) if linear else None
            return nn.Head(observed, factors, shared_first_layer(self, None))
        p, P = (x.astype(np.float32) for x in self.popularity_distribution())
        share = debias_share(mode)

        def moved(p_i: Tensor, level: float) -> Tensor:
            return (1 - share) * p_i + share * level

        def over_p(y_hat: Callable[[Tensor], Tensor], p_i: Tensor) -> Tensor:
            return do(lambda level: y_hat(moved(p_i, level)), p, P, sigmoid)

        def intervened(user: nn.Side, item: nn.Side) -> Tensor:
            return over_p(lambda p: observed(user, item._replace(scale=p)), item.scale)

        def at_mean(user: nn.Side, item: nn.Side) -> tuple[Tensor, Tensor]:
            scale = moved(item.scale, float(p @ P))
            return linear_factors(self, user, item._replace(scale=scale))

        # Without a sigmoid, a linear head turns the sum over p into the mean of p.
        shortcut = at_mean if linear and not sigmoid else None
        return nn.Head(intervened, shortcut, shared_first_layer(self, over_p))
