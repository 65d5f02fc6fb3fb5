"""Multiplying by a graph that is stored as factors."""

from typing import Any, Self

import keras

from common import nn
from common.arrays import Tensor
from common.models.graphs import membership, scale_rows
from common.nn.backend import read
from egci.fast.bands import Bands, bands_are_faster
from egci.fast.factors import Factors


@nn.register
class Adjacency(nn.Layer):
    """A X, for X of shape (nodes, n); given `nodes`, only those rows: (batch, n).

    A is the matrix of some `Factors`, plus I with `own_term`. With `all_rows`, rows are
    selected after the product, which is faster for batches larger than the graph.
    """

    def __init__(
        self,
        edges: nn.Matrix | Bands,
        spread: nn.Matrix | None = None,
        collect: nn.Matrix | None = None,
        groups: nn.Table | None = None,
        means: nn.SparseTable | None = None,
        own_term: bool = False,
        all_rows: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.edges, self.spread, self.collect = edges, spread, collect
        self.groups, self.means = groups, means
        self.own_term, self.all_rows = own_term, all_rows

    @classmethod
    def of(
        cls, graph: Factors, name: str, floats: str = "float32", **options: Any
    ) -> Self:
        parts: dict[str, Any] = {"edges": _edges_of(graph, floats)}
        if graph.spread is not None:
            parts["spread"] = nn.matrix_of(graph.spread)
            parts["collect"] = nn.matrix_of(graph.collect)
        if (groups := graph.groups) is not None:
            parts["groups"] = nn.Table.of(groups)
            parts["means"] = nn.SparseTable.of(scale_rows(membership(groups)))
        return cls(**parts, **options, name=name)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return (self.edges if self.groups is None else self.groups).shape[0]

    def groups_of(self, nodes: Tensor) -> Tensor:
        return nodes if self.groups is None else self.groups(nodes)

    def neighbour_term(self, x: Tensor, groups: Tensor | None = None) -> Tensor:
        """A X without the own term, with a row per group."""
        x = x if self.means is None else self.means.dot(x)
        product = self.edges.dot(x, groups)
        if self.spread is None or self.collect is None:
            return product
        return product + self.spread.dot(self.collect.dot(x), groups)

    def completed(self, neighbour_term: Tensor, x: Tensor) -> Tensor:
        """A X, from the neighbour term of every group."""
        if self.groups is not None:
            neighbour_term = nn.sum_of_rows(neighbour_term, read(self.groups.values))
        return neighbour_term + x if self.own_term else neighbour_term

    def call(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        if nodes is None:
            return self.completed(self.neighbour_term(x), x)
        if self.all_rows:
            return nn.sum_of_rows(self.call(x), nodes)
        product = self.neighbour_term(x, self.groups_of(nodes))
        return product + nn.sum_of_rows(x, nodes) if self.own_term else product

    def compute_output_spec(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        return keras.KerasTensor((None, x.shape[-1]))


def _edges_of(graph: Factors, floats: str) -> nn.Matrix | Bands:
    if graph.scales is None:
        return nn.matrix_of(graph.edges, floats)
    left, right = graph.scales
    if floats == "float32" and not nn.accelerators() and bands_are_faster(graph.edges):
        return Bands.of(graph.edges, left, right)
    scaled = graph.edges * left[:, None]
    scaled *= right
    return nn.matrix_of(scaled, floats)
