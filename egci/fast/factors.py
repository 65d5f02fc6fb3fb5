"""The co-rating graph as a few factors, which multiply faster than its matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Flags, Floats, Ints
from common.memory import require_memory
from common.models.graphs import overlap_blocks, overlap_work
from common.nn.matrix import SPARSE_COST


@dataclass(frozen=True)
class Factors:
    """An adjacency between groups of nodes: `edges + spread @ collect`.

    Nodes with the same neighbours form a group; `groups` gives each node's, unless
    all stand alone. A X is this matrix times the groups' means of X, row by group.
    Dense `edges` may be binary, with the factors of their rows and columns in `scales`.
    """

    edges: np.ndarray | sp.csr_array
    spread: sp.csr_array | None = None
    collect: sp.csr_array | None = None
    groups: Ints | None = None
    scales: tuple[Floats, Floats] | None = None


def co_rating_factors(rows: sp.csr_array, normalised: bool) -> Factors:
    """A = 1 where two rows share a column, and on the diagonal; or D^-½ A D^-½.

    Where few rows overlap, it is stored as S + C Cᵀ for the C that leaves S sparsest:
    nothing, or the rows themselves, whose product counts the shared columns.
    """
    alone = np.diff(rows.indptr) == 0
    # An empty row neighbours only itself.
    groups = pd.factorize(np.where(alone, ~np.arange(len(alone)), equal_rows(rows)))[0]
    _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
    rows, alone, count = rows[first], alone[first], len(first)
    require_memory(
        min(12 * count**2, 40 * overlap_work(rows)),
        f"The co-rating graph of {count:,} nodes",
        "Use --preset tuned, or --set neighbours=20.",
    )
    shared = [overlap for _, overlap in overlap_blocks(rows)]
    if sp.issparse(shared[0]):
        edges, cliques = _from_sparse(sp.vstack(shared, "csr"), rows, alone)
    else:
        edges, cliques = _from_dense(shared), None
    degrees = edges @ sizes.astype(np.float32)
    if cliques is not None:
        degrees = degrees + cliques @ (cliques.T @ sizes)
    left = (degrees**-0.5 if normalised else np.ones(count)).astype(np.float32)
    right = (left * sizes).astype(np.float32)
    merged = groups if count < len(groups) else None
    if not sp.issparse(edges):
        return Factors(edges, groups=merged, scales=(left, right))
    edges = sp.diags_array(left) @ edges @ sp.diags_array(right)
    if cliques is None:
        return Factors(edges, groups=merged)
    spread, collect = sp.diags_array(left) @ cliques, cliques.T @ sp.diags_array(right)
    return Factors(edges, spread.tocsr(), collect.tocsr(), merged)


def equal_rows(matrix: sp.csr_array) -> Ints:
    """A number per row, from 0 in order of appearance, which equal rows share."""
    matrix = matrix.sorted_indices()
    keys = [
        matrix.indices[start:end].tobytes() + matrix.data[start:end].tobytes()
        for start, end in zip(matrix.indptr, matrix.indptr[1:], strict=False)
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


def _from_dense(shared: list[Floats]) -> Flags:
    linked = np.concatenate([block > 0 for block in shared])
    shared.clear()
    np.fill_diagonal(linked, True)
    return linked
