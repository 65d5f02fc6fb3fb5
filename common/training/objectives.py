"""Training objectives: how an epoch's batches are drawn, and a batch's loss."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import keras
import numpy as np
from keras import ops

from common.arrays import Tensor
from common.data.interactions import Interactions, Task
from common.data.sampling import Negatives
from common.errors import InputError
from common.memory import require_activations, require_memory
from common.models.network import ITEM, USER, Network

type Batch = dict[str, Tensor]
TARGET = "target"


@dataclass(frozen=True)
class Objective:
    steps: int
    batches: Callable[[np.random.Generator], Iterator[Batch]]
    """One epoch: `steps` batches of one shape."""
    loss: Callable[[Batch], Tensor]
    """Without the weights' L2 penalties, which the optimiser adds."""
    xla: bool = False
    """Whether the whole step compiles; sparse products do not."""
    refresh: Callable[[], None] | None = None
    """Recomputes `state`, as an epoch begins."""
    state: Sequence[keras.Variable] = ()
    """Variables that the loss reads, and that are no part of the model."""
    round: int = 1
    """A divisor of `steps`: so many steps belong together."""


def over_examples(
    count: int,
    batch_size: int,
    draw: Callable[[np.random.Generator], Batch],
    loss: Callable[[Batch], Tensor],
    xla: bool = False,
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

    return Objective(steps, batches, loss, xla)


def indices(batch: Batch) -> Batch:
    return {USER: batch[USER], ITEM: batch[ITEM]}


def rated_pairs(model: Network) -> Batch:
    """The training rows, with ratings on the scale of the raw score."""
    rows = model.data.train
    targets = model.get_layer("prediction").raw(rows.ratings)
    return {USER: rows.users, ITEM: rows.items, TARGET: targets}


def pair_loss(task: Task, raw: Tensor, targets: Tensor) -> Tensor:
    """The mean squared error of ratings, or cross-entropy of σ(raw) and labels."""
    if task == "rating":
        return ops.mean(ops.square(raw - targets))
    return ops.mean(ops.softplus((1 - 2 * targets) * raw))


def pointwise(
    model: Network,
    batch_size: int,
    negatives: int,
    xla: bool = False,
    network: Callable[..., Tensor] | None = None,
) -> Objective:
    """`pair_loss` on single pairs. Negatives are drawn anew each epoch."""
    scores, rows = network or model.raw_network(), model.data.train
    width = sum(side.shape[-1] for side in model.outputs_of("e_u", "e_i").values())
    require_activations(min(batch_size, len(rows) * (1 + negatives)), width, "pairs")

    def loss(batch: Batch) -> Tensor:
        raw = scores(indices(batch), training=True)[:, 0]
        return pair_loss(model.data.task, raw, batch[TARGET])

    if model.data.task == "rating":
        examples = rated_pairs(model)
        return over_examples(len(rows), batch_size, lambda _: examples, loss, xla)

    sampler, open_rows = _with_negatives(rows)
    count = len(rows) * (1 + negatives)
    require_memory(
        48 * count, f"An epoch of {count:,} examples", "Set fewer negatives."
    )
    negative_users = np.repeat(open_rows.users, negatives)
    users = np.concatenate([rows.users, negative_users])
    labels = (np.arange(len(users)) < len(rows)).astype(np.float32)

    def draw(rng: np.random.Generator) -> Batch:
        items = np.concatenate([rows.items, sampler.draw(negative_users, rng)])
        return {USER: users, ITEM: items, TARGET: labels}

    return over_examples(len(users), batch_size, draw, loss, xla)


def pairwise(
    model: Network, batch_size: int, l2: float = 0.0, xla: bool = False
) -> Objective:
    """BPR on a bilinear model: −log σ(positive − negative), `l2` on each triple."""
    sampler, rows = _with_negatives(model.data.train)
    sides = keras.Model(model.input, model.outputs_of("e_u", "e_i", "b_i"))

    def draw(rng: np.random.Generator) -> Batch:
        return {
            USER: rows.users,
            ITEM: rows.items,
            "other": sampler.draw(rows.users, rng),
        }

    def loss(batch: Batch) -> Tensor:
        both = ops.concatenate([batch[ITEM], batch["other"]])
        parts = sides({USER: batch[USER], ITEM: both}, training=True)
        users, items = model.factors(parts, "observed")
        liked, other = ops.split(items, 2)
        total = ops.sum(ops.softplus(ops.sum(users * (other - liked), axis=1)))
        if l2:
            total += l2 * sum(ops.sum(ops.square(part)) for part in parts.values())
        return total / min(batch_size, len(rows))

    return over_examples(len(rows), batch_size, draw, loss, xla)


def _with_negatives(rows: Interactions) -> tuple[Negatives, Interactions]:
    """A sampler, and the rows of the users who lack at least one item."""
    sampler = Negatives(rows)
    if not sampler.available.any():
        raise InputError(
            "Every user has every item, so there is nothing to rank. Use --task rating."
        )
    return sampler, rows[sampler.available[rows.users] > 0]
