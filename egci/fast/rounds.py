"""Rounds of training steps that share one pass over the item graph.

A layer's output for a node is act(own term + neighbour term), and only the second
needs the whole graph. A round's first step computes it for the items of all the
round's steps, and keeps it as

    neighbour term = share · mean own term of the step's items + rest.

Every step recomputes the own terms, and so the mean, which follows what all nodes
have in common; without it training oscillates. The first step also takes the part of
the round's gradient that the steps miss. So nothing is sampled or dropped: while the
weights stand still, the losses are exact, and so is the sum of the gradients.

The user graph is always exact. It is the cheaper, and its terms change much faster.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import keras
import numpy as np
from keras import ops

from common import nn
from common.arrays import Tensor
from common.models import Recommender
from common.nn import ITEM, USER
from common.training import TARGET, Batch, Lesson, Objective, pointwise
from common.training.objectives import pair_loss
from egci.layers import GraphConvolution

TURN = "turn"


@dataclass(frozen=True)
class Tower:
    """A stack of convolutions, on the nodes of whole steps: (steps · size,)."""

    layers: list[GraphConvolution]
    size: int

    def exact(self, nodes: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The embeddings, the first own term, and each layer's share and rest."""
        graph = self.layers[0].adjacency
        groups, f, own_terms, kept = graph.groups_of(nodes), None, [], []
        for layer in self.layers:
            x = layer.before(f)
            own_terms.append(own := nn.sum_of_rows(x, nodes))
            if layer.one_hot:
                term = graph.neighbour_term(x, groups)
                f = layer.after(term + own)
            else:
                of_all = graph.neighbour_term(x)
                term = nn.sum_of_rows(of_all, groups)
                f = layer.after(graph.completed(of_all, x))
            mean = self._step_mean(own)
            share = ops.divide_no_nan(
                ops.sum(term * mean, 1, True), ops.sum(mean * mean, 1, True)
            )
            both = ops.concatenate([share, term - share * mean], axis=1)
            kept.append(ops.stop_gradient(both))
        return f, own_terms[0], kept

    def from_kept(self, own: Tensor, kept: list[Tensor]) -> Tensor:
        """The embeddings, without the graph."""
        f = None
        for layer, both in zip(self.layers, kept, strict=True):
            own = own if f is None else layer.before(f)
            f = layer.after(own + both[:, :1] * self._step_mean(own) + both[:, 1:])
        return f

    def _step_mean(self, x: Tensor) -> Tensor:
        steps = ops.reshape(x, (-1, self.size, x.shape[1]))
        means = ops.mean(steps, axis=1, keepdims=True) + ops.zeros_like(steps)
        return ops.reshape(means, (-1, x.shape[1]))


def in_rounds(model: Recommender, lesson: Lesson, length: int) -> Objective:
    """Eqs. 10-11, in rounds of `length` steps. A batch holds its whole round."""
    size, network = lesson.batch_size, model.network
    whole = replace(lesson, batch_size=length * size)
    rounds = pointwise(network, whole, model.settings.negatives)
    layers = [x for x in model.layers if isinstance(x, GraphConvolution)]
    tower = Tower([x for x in layers if x.name.endswith("_i")], size)
    state = [
        keras.Variable("zeros", (length * size, 1 + x.width_at_a), trainable=False)
        for x in tower.layers
    ]
    popularity = [] if network.item.scale is None else [network.item.scale]
    others, head = network.up_to([network.user.vector, *popularity]), network.head()

    def loss_of(others: list[Tensor], e_i: Tensor, targets: Tensor) -> Tensor:
        e_u, *p_i = others
        raw = head(nn.Side(e_u), nn.Side(e_i, None, *p_i))
        return pair_loss(lesson.task, raw[:, 0], targets)

    def graph_pass(batch: Batch) -> list[Tensor]:
        """Zero, with the gradient that the steps miss; and then what they keep."""
        parts = list(map(ops.stop_gradient, others(batch[USER], batch[ITEM])))
        e_i, own, kept = tower.exact(batch[ITEM])
        exact = loss_of(parts, e_i, batch[TARGET])
        stepwise = loss_of(parts, tower.from_kept(own, kept), batch[TARGET])
        return [length * (exact - stepwise), *kept]

    def loss(batch: Batch) -> Tensor:
        zero, *kept = ops.cond(
            ops.equal(batch[TURN][0], 0),
            lambda: graph_pass(batch),
            lambda: [ops.zeros(()), *map(ops.convert_to_tensor, state)],
        )
        for variable, value in zip(state, kept, strict=True):
            variable.assign(value)
        places = batch[TURN][0] * size + ops.arange(size)
        users, items, targets, *kept = (
            ops.take(ops.stop_gradient(x), places, axis=0)
            for x in (batch[USER], batch[ITEM], batch[TARGET], *kept)
        )
        e_i = tower.from_kept(tower.layers[0].before(None, items), kept)
        return zero + loss_of(others(users, items), e_i, targets)

    def batches(rng: np.random.Generator) -> Iterator[Batch]:
        for batch in rounds.batches(rng):
            for turn in range(length):
                yield batch | {TURN: np.full(length * size, turn, np.int32)}

    return Objective(length * rounds.steps, batches, loss, state=state, round=length)
