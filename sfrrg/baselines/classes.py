"""Predicting a rating as the expectation of a softmax over its levels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

from common import nn
from common.arrays import Tensor
from common.data.levels import level_shares
from common.nn import ITEM, USER
from common.training import TARGET, Batch, Lesson, Objective, over_examples


@nn.register
class Expectation(nn.Layer):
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
    lesson: Lesson, levels: list[float], logits: Callable[..., Tensor]
) -> Objective:
    """`logits` takes users and items."""
    rows, shares = lesson.rows, level_shares(lesson.rows.ratings, levels)
    examples = {USER: rows.users, ITEM: rows.items, TARGET: shares}

    def loss(batch: Batch) -> Tensor:
        chances = ops.log_softmax(logits(batch[USER], batch[ITEM], training=True))
        return -ops.mean(ops.sum(batch[TARGET] * chances, axis=1))

    return over_examples(len(rows), lesson.batch_size, lambda _: examples, loss)
