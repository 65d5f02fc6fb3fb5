"""Training objectives: how an epoch's batches are drawn, and a batch's loss."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import keras
import numpy as np
from keras import ops

from common.arrays import Tensor
from common.data import Interactions, Negatives, Task, TrainingData
from common.errors import InputError
from common.memory import require_activations, reserve_memory
from common.nn import ITEM, USER, Network

type Batch = dict[str, Tensor]
TARGET = "target"


@dataclass(frozen=True)
class Lesson:
    """The rows to learn from."""

    task: Task
    rows: Interactions
    seen: Interactions
    """These rows, and any others that must not be drawn as negatives."""
    batch_size: int

    @classmethod
    def of(cls, data: TrainingData, batch_size: int) -> Self:
        return cls(data.task, data.train, data.train, batch_size)

    def rankable(self) -> Interactions:
        """The rows of the users who lack at least one item."""
        lacking = self.seen.user_counts() < self.seen.shape[1]
        if not (rows := self.rows[lacking[self.rows.users]]):
            raise InputError(
                "Every user has every item, so there is nothing to rank. Use --task "
                "rating."
            )
        return rows


@dataclass(frozen=True)
class Objective:
    steps: int
    batches: Callable[[np.random.Generator], Iterator[Batch]]
    """One epoch: `steps` batches of one shape."""
    loss: Callable[[Batch], Tensor]
    """Without the weights' L2 penalties and the terms that layers add."""
    refresh: Callable[[], None] = lambda: None
    """Recomputes `state`, as an epoch begins."""
    state: Sequence[keras.Variable] = ()
    """Variables that the loss reads, and that are no part of the model."""
    xla: bool = True
    """Whether to compile the step, where the network allows it."""
    round: int = 1
    """A divisor of `steps`: so many steps belong together."""


def over_examples(
    count: int,
    batch_size: int,
    draw: Callable[[np.random.Generator], Batch],
    loss: Callable[[Batch], Tensor],
) -> Objective:
    """Shuffled batches of the `count` examples that `draw` gives for an epoch.

    The last batch is filled up from the first, so every step has one shape.
    """
    size = min(batch_size, count)
    steps = -(-count // size)

    def batches(rng: np.random.Generator) -> Iterator[Batch]:
        examples = draw(rng)
        for rows in np.resize(rng.permutation(count), (steps, size)):
            yield {name: column[rows] for name, column in examples.items()}

    return Objective(steps, batches, loss)


def pair_loss(task: Task, raw: Tensor, targets: Tensor) -> Tensor:
    """The mean squared error of ratings, or cross-entropy of σ(raw) and labels."""
    if task == "rating":
        return ops.mean(ops.square(raw - targets))
    return ops.mean(ops.softplus((1 - 2 * targets) * raw))


def pointwise(
    network: Network,
    lesson: Lesson,
    negatives: int = 0,
    shortcut: Callable[..., Tensor] | None = None,
) -> Objective:
    """`pair_loss` on single pairs. Negatives are drawn anew each epoch.

    A `shortcut` stands in for the network, and must give the same raw scores.
    """
    scores, rows = shortcut or network.up_to(network.raw), lesson.rows
    count = len(rows) * (1 + negatives)
    vectors = (x.vector for x in (network.user, network.item) if x.vector is not None)
    width = sum(vector.shape[-1] for vector in vectors)
    require_activations(min(lesson.batch_size, count), width, "pairs")

    def loss(batch: Batch) -> Tensor:
        raw = scores(batch[USER], batch[ITEM], training=True)[:, 0]
        return pair_loss(lesson.task, raw, batch[TARGET])

    if lesson.task == "rating":
        targets = network.link.raw(rows.ratings)
        examples = {USER: rows.users, ITEM: rows.items, TARGET: targets}
        return over_examples(len(rows), lesson.batch_size, lambda _: examples, loss)

    sampler, open_rows = Negatives(lesson.seen), lesson.rankable()
    reserve_memory(
        48 * count, f"an epoch of {count:,} examples", "Set fewer negatives."
    )
    negative_users = np.repeat(open_rows.users, negatives)
    users = np.concatenate([rows.users, negative_users])
    labels = (np.arange(len(users)) < len(rows)).astype(np.float32)

    def draw(rng: np.random.Generator) -> Batch:
        items = np.concatenate([rows.items, sampler.draw(negative_users, rng)])
        return {USER: users, ITEM: items, TARGET: labels}

    return over_examples(len(users), lesson.batch_size, draw, loss)
