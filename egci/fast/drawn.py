"""Training steps that recompute only a few drawn neighbours of each node.

This is the control-variate estimator of Chen, Zhu and Song (ICML 2018). An exact
pass remembers each layer's input X̄ and its neighbour term Â X̄. A step then takes

    Â X = Â X̄ + Â (X − X̄)

and estimates only the second term, from neighbours drawn in proportion to Â. Right
after an exact pass the output is exact, and the gradient is an estimate throughout.
"""

from collections.abc import Callable
from dataclasses import replace

import keras
import numpy as np
import scipy.sparse as sp
from keras import ops

from common.arrays import Floats, Ints, Tensor
from common.evaluation.ranking import blocks
from common.memory import require_activations
from common.models.network import ITEM, USER, Network
from common.nn.backend import compiled
from common.nn.layers import sum_of_rows
from common.training.objectives import Batch, Objective
from egci.config import EGCIConfig
from egci.fast.adjacency import Adjacency
from egci.layers import GraphConvolution

CANDIDATES = 256
"""Neighbours that are drawn for a node once. A step picks among them."""


def with_drawn_neighbours(model: Network, loss: Callable[..., Objective]) -> Objective:
    """`loss`, on a network that stands in for the model's."""
    config, rng = model.settings, np.random.default_rng([model.origin.seed, 6])
    layers = [layer for layer in model.layers if isinstance(layer, GraphConvolution)]
    users, items = (
        DrawnTower([x for x in layers if x.name[-1] == side], config, rng)
        for side in "ui"
    )
    head, popularity = model.head("observed"), model.outputs_of("p_i")

    def network(batch: Batch, training: bool) -> Tensor:
        parts = {name: model.get_layer(name)(batch[ITEM]) for name in popularity}
        return head(parts | {"e_u": users(batch[USER]), "e_i": items(batch[ITEM])})

    def refresh() -> None:
        users.refresh()
        items.refresh()

    return replace(
        loss(network=network),
        refresh=compiled(refresh),
        refresh_every=config.refresh_every,
        state=[*users.variables, *items.variables],
    )


class DrawnTower:
    """Stands in for a stack of convolutions: (batch,) → (batch, d)."""

    def __init__(
        self,
        layers: list[GraphConvolution],
        config: EGCIConfig,
        rng: np.random.Generator,
    ) -> None:
        self.layers, self.graph = layers, layers[0].adjacency
        self.draws = config.drawn_neighbours
        reached = config.batch_size * (1 + self.draws) ** len(layers)
        require_activations(reached, 2 * max(config.widths), "drawn nodes")
        # Selecting rows of F⁰ pays only if that leaves enough of them out.
        self._few = reached < 0.75 * self.graph.size
        self.candidates, self.row_sums = map(_state, draw_candidates(self.graph, rng))
        self.seeds = keras.random.SeedGenerator(int(rng.integers(2**31)))
        self.inputs, self.terms = (
            [_state(np.zeros((rows, x.width_at_a), np.float32)) for x in layers]
            for rows in (self.graph.size, self.row_sums.shape[0])
        )
        self.variables = [self.candidates, self.row_sums, self.seeds.state]
        self.variables += [*self.inputs, *self.terms]

    def refresh(self) -> None:
        f = None
        for layer, inputs, terms in zip(
            self.layers, self.inputs, self.terms, strict=True
        ):
            inputs.assign(x := layer.before(f))
            terms.assign(term := self.graph.neighbour_term(x))
            if not layer.one_hot:
                f = layer.after(self.graph.completed(term, x))

    def __call__(self, nodes: Tensor) -> Tensor:
        # From the output down: a layer reads its own nodes, and then their draws.
        hops = []
        for _ in self.layers:
            groups = self.graph.groups_of(nodes)
            shape = (self.draws, ops.shape(nodes)[0])
            picks = keras.random.randint(shape, 0, CANDIDATES, seed=self.seeds)
            drawn = ops.take(self.candidates, groups * CANDIDATES + picks)
            hops.append((groups, drawn))
            nodes = ops.concatenate([nodes, ops.ravel(drawn)])
        f = None
        for layer, inputs, terms, (groups, drawn) in zip(
            self.layers, self.inputs, self.terms, reversed(hops), strict=True
        ):
            x = layer.before(f, nodes if self._few else None)
            x = x if self._few or f is not None else sum_of_rows(x, nodes)
            own, *others = ops.split(x, 1 + self.draws)
            change = sum(others) - ops.sum(ops.take(inputs, drawn, axis=0), axis=0)
            weight = ops.take(self.row_sums, groups)[:, None] / self.draws
            term = ops.take(terms, groups, axis=0) + weight * change
            f = layer.after(term + own if self.graph.own_term else term)
        return f


def draw_candidates(graph: Adjacency, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """`CANDIDATES` nodes per group, in proportion to its row; and the rows' sums."""
    edges, count = graph.edges.to_array(), graph.edges.shape[0]
    factors = [
        sp.csr_array(f.to_array())
        for f in (graph.spread, graph.collect)
        if f is not None
    ]
    candidates, sums = [], []
    for block in blocks(np.arange(count), count):
        rows = sp.csr_array(edges[block])
        if factors:
            rows = rows + factors[0][block] @ factors[1]
        # Where two factors cancel, rounding may leave a trace below zero.
        mass = np.append(0, np.cumsum(rows.data.clip(0), dtype=np.float64))
        starts, totals = mass[rows.indptr[:-1]], np.diff(mass[rows.indptr])
        # Evenly spaced quantiles cover a row better than independent draws do.
        shares = (np.arange(CANDIDATES) + rng.random((len(block), 1))) / CANDIDATES
        places = np.searchsorted(mass, starts[:, None] + shares * totals[:, None]) - 1
        candidates.append(rows.indices[places].ravel())
        sums.append(totals)
    drawn = np.concatenate(candidates)
    if graph.means is not None:
        members = graph.means.to_array()
        places = rng.integers(members.indptr[drawn], members.indptr[drawn + 1])
        drawn = members.indices[places]
    return drawn.astype(np.int32), np.concatenate(sums).astype(np.float32)


def _state(array: np.ndarray) -> keras.Variable:
    return keras.Variable(array, dtype=array.dtype.name, trainable=False)
