"""Predicting a rating as the expectation of a softmax over its levels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

from common.arrays import Tensor
from common.data.interactions import Interactions
from common.data.levels import level_shares
from common.models.network import ITEM, USER
from common.nn.base import Layer, register
from common.training.objectives import TARGET, Batch, Objective, over_examples


@register
class Expectation(Layer):
    """Logits (batch, levels) → the expected rating, (batch, 1)."""

    def __init__(self, levels: list[float], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.levels = list(levels)

    def call(self, logits: Tensor) -> Tensor:
        chances = ops.exp(logits - ops.logsumexp(logits, axis=1, keepdims=True))
        return ops.sum(
            chances * np.array(self.levels, np.float32), axis=1, keepdims=True
        )


def cross_entropy(
    rows: Interactions,
    levels: list[float],
    batch_size: int,
    logits: Callable[[Batch], Tensor],
    xla: bool,
) -> Objective:
    examples = {
        USER: rows.users,
        ITEM: rows.items,
        TARGET: level_shares(rows.ratings, levels),
    }

    def loss(batch: Batch) -> Tensor:
        return -ops.mean(
            ops.sum(batch[TARGET] * ops.log_softmax(logits(batch)), axis=1)
        )

    return over_examples(len(rows), batch_size, lambda _: examples, loss, xla)
