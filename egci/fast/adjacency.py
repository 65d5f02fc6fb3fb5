"""Multiplying by a graph that is stored as factors."""

from typing import Any, Self

import keras
import numpy as np
import scipy.sparse as sp

from common.arrays import Tensor
from common.graphs import scale_rows
from common.nn.base import Layer, register
from common.nn.layers import sum_of_rows
from common.nn.matrix import Matrix, SparseTable, Table, matrix_of
from egci.fast.factors import Factors


@register
class Adjacency(Layer):
    """A X, for X of shape (nodes, n); given `nodes`, only those rows: (batch, n).

    A is the matrix of some `Factors`, plus I with `own_term`. With `all_rows`, rows are
    selected after the product, which is faster for batches larger than the graph.
    """

    def __init__(
        self,
        edges: Matrix,
        spread: Matrix | None = None,
        collect: Matrix | None = None,
        groups: Table | None = None,
        means: SparseTable | None = None,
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
        parts: dict[str, Any] = {"edges": matrix_of(graph.edges, floats)}
        if graph.spread is not None:
            parts["spread"] = matrix_of(graph.spread)
            parts["collect"] = matrix_of(graph.collect)
        if (groups := graph.groups) is not None:
            cells = np.ones(len(groups)), (groups, np.arange(len(groups)))
            parts["groups"] = Table.of(groups)
            parts["means"] = SparseTable.of(scale_rows(sp.csr_array(cells)))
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
            neighbour_term = sum_of_rows(neighbour_term, self.groups.values.value)
        return neighbour_term + x if self.own_term else neighbour_term

    def call(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        if nodes is None:
            return self.completed(self.neighbour_term(x), x)
        if self.all_rows:
            return sum_of_rows(self.call(x), nodes)
        product = self.neighbour_term(x, self.groups_of(nodes))
        return product + sum_of_rows(x, nodes) if self.own_term else product

    def compute_output_spec(self, x: Tensor, nodes: Tensor | None = None) -> Tensor:
        return keras.KerasTensor((None, x.shape[-1]))
