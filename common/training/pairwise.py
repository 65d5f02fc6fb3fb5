"""BPR's objective, with each drawn item serving a group of rows."""

import numpy as np
from keras import ops

from common.arrays import Tensor
from common.nn import ITEM, USER, Network, SparseTable, inner_product_factors
from common.training.objectives import Batch, Lesson, Objective, over_examples

GROUP = 32
"""The rows that share their negatives."""


def pairwise(network: Network, lesson: Lesson) -> Objective:
    """−log σ(positive − negative) on an inner product, for a uniform negative.

    A row averages it over those of its group's drawn items that its user lacks. That
    has the same mean as one negative, and far less noise at nearly the same cost.
    """
    rows, sides = lesson.rankable(), network.sides()
    seen = SparseTable.of(lesson.seen.matrix())
    size = min(lesson.batch_size, len(rows))
    group = min(GROUP, size)

    def draw(rng: np.random.Generator) -> Batch:
        others = rng.integers(rows.shape[1], size=len(rows), dtype=np.int32)
        return {USER: rows.users, ITEM: rows.items, "other": others}

    def grouped(x: Tensor) -> Tensor:
        return ops.reshape(x, (size // group, group, -1))

    def loss(batch: Batch) -> Tensor:
        both = ops.concatenate([batch[ITEM], batch["other"]])
        users, items = inner_product_factors(*sides(batch[USER], both, training=True))
        users, liked, others = map(grouped, (users, *ops.split(items, 2)))
        rivals = ops.matmul(users, ops.swapaxes(others, 1, 2))
        losses = ops.softplus(rivals - ops.sum(users * liked, 2, True))
        drawn = ops.swapaxes(grouped(batch["other"]), 1, 2)
        lacks = 1 - seen.holds(grouped(batch[USER]), drawn)
        return ops.mean(ops.sum(lacks * losses, 2) / ops.maximum(ops.sum(lacks, 2), 1))

    return over_examples(len(rows), size - size % group, draw, loss)
