"""The user graph A_u and the item graph A_i (§4.3-4.4), in their cheapest form."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Floats, Ints
from common.data.dataset import TrainingData
from common.graphs import (
    cosine,
    nearest,
    overlap_blocks,
    overlap_work,
    scale_rows,
    strongest,
)
from common.memory import require_memory
from common.nn.matrix import SPARSE_COST
from egci.config import EGCIConfig


@dataclass(frozen=True)
class Graph:
    """An adjacency over merged nodes: `edges + spread @ collect`.

    Users (or items) with the same rows in A share a node; `nodes` gives each
    one's. A F for the original graph is this matrix times `pooled(F)`.
    """

    nodes: Ints
    edges: Floats | sp.csr_array
    spread: sp.csr_array | None = None
    collect: sp.csr_array | None = None

    def pooled(self, features: sp.csr_array) -> sp.csr_array:
        """The mean features of each node's members."""
        members = np.arange(len(self.nodes))
        membership = sp.csr_array((np.ones(len(members)), (self.nodes, members)))
        return scale_rows(membership) @ features

    def times(self, x: Floats) -> Floats:
        product = self.edges @ x
        if self.spread is None or self.collect is None:
            return product
        return product + self.spread @ (self.collect @ x)


def co_rating_graph(
    rows: sp.csr_array,
    normalised: bool,
    merge: bool = True,
    features: sp.csr_array | None = None,
) -> Graph:
    """A = 1 where two rows share a column, and on the diagonal.

    It is stored as S + C Cᵀ for the C that leaves S sparsest: nothing, a column of
    ones, or the rows themselves, whose product counts the shared columns.
    An empty row neighbours only itself, so such rows merge if their `features` agree.
    """
    nodes = _identical_rows(rows, features) if merge else np.arange(rows.shape[0])
    _, first, sizes = np.unique(nodes, return_index=True, return_counts=True)
    rows, count = rows[first], len(first)
    require_memory(
        min(12 * count**2, 40 * overlap_work(rows)),
        f"The co-rating graph of {count:,} nodes",
        "Use --preset tuned, or --set neighbours=20.",
    )
    shared = [overlap for _, overlap in overlap_blocks(rows)]
    alone = np.diff(rows.indptr) == 0
    sizes[alone] = 1
    if sp.issparse(shared[0]):
        edges, cliques = _from_sparse(sp.vstack(shared, "csr"), rows, alone)
    else:
        edges, cliques = _from_dense(shared, alone)
    degrees = edges @ sizes.astype(np.float32)
    if cliques is not None:
        degrees = degrees + cliques @ (cliques.T @ sizes)
    left = (degrees**-0.5 if normalised else np.ones(count)).astype(np.float32)
    right = (left * sizes).astype(np.float32)
    if sp.issparse(edges):
        edges = sp.diags_array(left) @ edges @ sp.diags_array(right)
    else:
        edges *= left[:, None]
        edges *= right
    if cliques is None:
        return Graph(nodes, edges)
    spread, collect = sp.diags_array(left) @ cliques, cliques.T @ sp.diags_array(right)
    return Graph(nodes, edges, spread.tocsr(), collect.tocsr())


def similarities(config: EGCIConfig, data: TrainingData) -> list[sp.csr_array]:
    """Cosines to the nearest users and items: one search for the towers and filter."""
    count = max(
        config.neighbours if config.self_weight < 1 else 0,
        config.filter_neighbours if config.score_filter else 0,
    )
    if not count:
        return [sp.csr_array((size, size), dtype=np.float32) for size in data.shape]
    pairs = data.train.matrix()
    return [nearest(rows, count, cosine) for rows in (pairs, pairs.T.tocsr())]


def neighbour_graph(
    similar: sp.csr_array,
    count: int,
    self_weight: float,
    friends: sp.csr_array | None = None,
    friend_weight: float = 0.0,
) -> Graph:
    """Each node averages itself and its `count` nearest, weighted by cosine."""
    size = similar.shape[0]
    others = sp.csr_array((size, size))
    if self_weight < 1:
        others = scale_rows(strongest(similar, count))
        if friends is not None and friend_weight:
            others = (1 - friend_weight) * others + friend_weight * scale_rows(friends)
        others = (1 - self_weight) * scale_rows(others)
    edges = others + sp.diags_array(1 - others.sum(axis=1))
    return Graph(np.arange(size), sp.csr_array(edges, dtype=np.float32))


def _identical_rows(rows: sp.csr_array, features: sp.csr_array | None) -> Ints:
    """A number per distinct row; empty rows differ as their features do."""

    def key(matrix: sp.csr_array, row: int) -> bytes:
        span = slice(*matrix.indptr[row : row + 2])
        return matrix.indices[span].tobytes() + matrix.data[span].tobytes()

    keys = [
        key(rows, n) or (None if features is None else key(features, n),)
        for n in range(rows.shape[0])
    ]
    return pd.factorize(pd.Series(keys))[0]


def _from_sparse(
    shared: sp.csr_array, rows: sp.csr_array, alone: np.ndarray
) -> tuple[sp.csr_array, sp.csr_array | None]:
    adjacency = shared.sign() + sp.diags_array(alone.astype(np.float32))
    surplus = adjacency - shared
    if surplus.nnz + 2 * rows.nnz < min(adjacency.nnz, len(alone) ** 2 / SPARSE_COST):
        return surplus, rows
    return adjacency, None


def _from_dense(
    shared: list[Floats], alone: np.ndarray
) -> tuple[Floats | sp.csr_array, sp.csr_array | None]:
    linked = np.concatenate([block > 0 for block in shared])
    shared.clear()
    np.fill_diagonal(linked, True)
    if SPARSE_COST * (linked.size - np.count_nonzero(linked)) < linked.size:
        ones = sp.csr_array(np.ones((len(alone), 1), np.float32))
        return -sp.csr_array(~linked, dtype=np.float32), ones
    return linked.astype(np.float32), None
