"""Blending a trained network's ratings with regressions that are solved afterwards.

A network shares its weights among all users, and a regression per user sees what is
particular to one. They err differently, so their blend beats both.
"""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import keras
import numpy as np
from keras import ops
from pydantic import AfterValidator

from common import nn
from common.arrays import Floats, Tensor
from common.config import LATER, Config, Listed
from common.data import Interactions, TrainingData
from common.data.biases import fit_biases
from common.memory import require_memory
from common.models.recommender import Recommender
from common.models.residuals import Term, fit_residuals, total_width

USUAL_WEIGHTS, SPREAD = np.array([0.45, 0.4, 0.15, 0.15]), 0.3
"""The prior of `correction_weights`, which decides where few rows validate."""


def _none_or_all(weights: tuple[float, ...]) -> tuple[float, ...]:
    if len(weights) not in (0, len(USUAL_WEIGHTS)):
        raise ValueError(f"give {len(USUAL_WEIGHTS)} numbers, or none")
    return weights


class CorrectionConfig(Config):
    correction: Annotated[bool, LATER] = False
    """Whether ratings are blended with ridge regressions per user and per item."""
    correction_weights: Annotated[
        tuple[float, ...], Listed, AfterValidator(_none_or_all), LATER
    ] = ()
    """Of the offsets and the three regressions. By default, validation fits them."""


@nn.register
class Correction(nn.Layer):
    """`[raw, a_u, a_i]` → (1 − share) raw + a_u · a_i, (batch, 1).

    In training it passes raw on, since a_u and a_i hold the ratings being learned.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.share = self.add_constant("share", ())

    def call(self, inputs: list[Tensor], training: bool = False) -> Tensor:
        raw, a_u, a_i = inputs
        return raw if training else self.kept(raw) + ops.sum(a_u * a_i, 1, True)

    def kept(self, raw: Tensor) -> Tensor:
        return (1 - self.share) * raw

    def compute_output_spec(
        self, inputs: list[Tensor], training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((None, 1))


def with_correction(network: nn.Network, config: Any, data: TrainingData) -> nn.Network:
    """It changes no score until `correct` has solved for it."""
    if not (config.correction and data.task == "rating"):
        return network
    width, nodes = 2 + total_width(data.shape), sum(data.shape)
    remedy = "Set correction=false."
    require_memory(16 * nodes * width, f"the correction for {nodes:,} IDs", remedy)
    a_u, a_i = (
        nn.Table([size, width], name=name)(index)
        for size, name, index in zip(
            data.shape, ("a_u", "a_i"), network.pair, strict=True
        )
    )
    return replace(
        network,
        raw=Correction(name="correction")([network.raw, a_u, a_i]),
        user=network.user._replace(others=[*network.user.others, a_u]),
        item=network.item._replace(others=[*network.item.others, a_i]),
    )


def correct(model: Recommender) -> None:
    """Solve for the correction of a trained model, if it has one."""
    if not (layer := model.layer_of(Correction)):
        return
    data, link, scorer = model.data, model.network.link, model.scorer()
    assert scorer.vectors, "Only networks with two sides are corrected."
    rows = replace(data.train, ratings=link.raw(data.train.ratings))
    mean, b_u, b_i = biases = fit_biases(rows)
    offsets = (
        np.column_stack([mean + b_u, np.ones_like(b_u)]),
        np.column_stack([np.ones_like(b_i), b_i]),
    )
    terms = [
        offsets,
        *fit_residuals(rows, biases.residuals(rows), scorer.vectors[1]),
    ]
    if not (weights := model.settings.correction_weights):
        held = data.validation
        raw = scorer.raw(held.users, held.items)
        weights = _best_weights(terms, held, raw, link.raw(held.ratings))
    users, items = zip(*terms, strict=True)
    weighted = [w * part for w, part in zip(weights, users, strict=True)]
    for name, parts in (("a_u", weighted), ("a_i", items)):
        model.get_layer(name).values.assign(np.hstack(parts, dtype=np.float32))
    layer.share.assign(weights[0])
    model.settle(correction_weights=weights)


def corrected_head(model: Recommender, head: nn.Head) -> nn.Head:
    """The shortcuts of the network's `head`, with the correction added."""
    if not (layer := model.layer_of(Correction)):
        return head

    def factors(plain: Any, user: nn.Side, item: nn.Side) -> tuple[Tensor, Tensor]:
        users, items = plain(user, item)
        return (
            ops.concatenate([layer.kept(users), user.others[-1]], axis=1),
            ops.concatenate([items, item.others[-1]], axis=1),
        )

    def grid(plain: Any, users: nn.Side, items: nn.Side) -> Tensor:
        added = ops.matmul(users.others[-1], ops.transpose(items.others[-1]))
        return layer.kept(plain(users, items)) + added

    return replace(
        head,
        factors=head.factors and partial(factors, head.factors),
        grid=head.grid and partial(grid, head.grid),
    )


def _best_weights(
    terms: list[Term], rows: Interactions, raw: Floats, targets: Floats
) -> tuple[float, ...]:
    """Least squares under the prior. What the offsets gain, the network gives up."""
    x = np.column_stack([np.vecdot(u[rows.users], i[rows.items]) for u, i in terms])
    x[:, 0] -= raw
    left = targets - raw - x @ USUAL_WEIGHTS
    prior = (left @ left / max(len(rows), 1) or 1) / SPREAD**2 * np.eye(len(terms))
    weights = USUAL_WEIGHTS + np.linalg.solve(x.T @ x + prior, x.T @ left)
    return tuple(weights.round(3).tolist())
