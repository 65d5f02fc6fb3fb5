"""Nearest-neighbour graphs, built in blocks and never as an all-pairs matrix."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.sparse as sp

from common.arrays import BLOCK_CELLS, Floats, Ints, blocks
from common.evaluation.ranking import Ranking, best_cells, best_entries, join

GROUP_ROWS = 20_000
EXACT_WORK = 1e9

Similarity = Callable[[Floats, Floats, Floats], Floats]
"""From two rows' inner product and their two squared norms."""


def cosine(overlap: Floats, left: Floats, right: Floats) -> Floats:
    return overlap / np.sqrt(left) / np.sqrt(right)


def jaccard(overlap: Floats, left: Floats, right: Floats) -> Floats:
    return overlap / (left + right - overlap)


def membership(groups: Ints) -> sp.csr_array:
    """Groups × members, from each member's group number."""
    cells = groups, np.arange(len(groups))
    return sp.csr_array((np.ones(len(groups), np.float32), cells))


def scale_rows(matrix: sp.sparray, power: float = 1.0) -> sp.csr_array:
    """Divide each row by a power of its sum. Empty rows stay empty."""
    sums = np.asarray(matrix.sum(axis=1), np.float64)
    factors = np.where(sums > 0, sums, 1) ** -power
    return sp.csr_array(sp.diags_array(factors) @ matrix, dtype=np.float32)


def overlap_work(rows: sp.csr_array) -> float:
    """Multiplications in the sparse product rows · rowsᵀ."""
    return float(np.square(np.bincount(rows.indices), dtype=np.float64).sum())


def overlap_blocks(rows: sp.csr_array) -> Iterator[tuple[Ints, Floats | sp.csr_array]]:
    """rows · rowsᵀ by blocks of rows: sparse where most pairs share nothing."""
    count, width = rows.shape
    work, everyone = overlap_work(rows), np.arange(count)
    if work < count**2 / 4:
        columns = rows.T.tocsr()
        for block in blocks(everyone, int(4 * work / count)):
            yield block, rows[block] @ columns
    elif count * width < min(64 * rows.nnz, 32 * BLOCK_CELLS):
        dense = rows.toarray()
        for block in blocks(everyone, count):
            yield block, dense[block] @ dense.T
    else:
        for block in blocks(everyone, max(count, width)):
            yield block, np.ascontiguousarray((rows @ rows[block].T.toarray()).T)


def nearest(
    rows: sp.csr_array, count: int, similarity: Similarity, threshold: float = 0.0
) -> sp.csr_array:
    """Each row's `count` most similar other rows, of those above `threshold`.

    Where most of very many rows overlap, an exact search would be quadratic. A row
    then searches a random group of up to `GROUP_ROWS`.
    """
    size = rows.shape[0]
    if size <= GROUP_ROWS or overlap_work(rows) <= EXACT_WORK:
        return _nearest(rows, count, similarity, threshold)
    order = np.random.default_rng(0).permutation(size)
    groups = np.array_split(order, -(-size // GROUP_ROWS))
    graphs = [_nearest(rows[group], count, similarity, threshold) for group in groups]
    place = np.argsort(order)
    return sp.csr_array(sp.block_diag(graphs, "csr")[place][:, place])


def strongest(graph: sp.csr_array, count: int) -> sp.csr_array:
    """Of a graph from `nearest`, each row's `count` most similar."""
    cells = graph.tocoo()
    best = best_entries(cells.row, cells.col, cells.data, count, seed=0)
    return _as_graph(best, graph.shape[0])


def _nearest(
    rows: sp.csr_array, count: int, similarity: Similarity, threshold: float
) -> sp.csr_array:
    norms = np.maximum(rows.multiply(rows).sum(axis=1), 1e-12).astype(np.float32)
    parts = []
    for block, overlap in overlap_blocks(rows):
        if sp.issparse(overlap):
            cells = sp.coo_array(overlap)
            left, right = block[cells.row], cells.col
            values = similarity(cells.data, norms[left], norms[right])
            kept = (left != right) & (values > threshold)
            parts.append(best_entries(left[kept], right[kept], values[kept], count, 0))
        else:
            values = similarity(overlap, norms[block, None], norms)
            parts.append(_nearest_cells(values, block, count, threshold))
    return _as_graph(join(parts), rows.shape[0])


def _nearest_cells(
    values: Floats, block: Ints, count: int, threshold: float
) -> Ranking:
    """The best cells of a dense block of similarities, off the diagonal."""
    values[np.arange(len(block)), block] = -np.inf
    np.putmask(values, values <= threshold, -np.inf)
    return best_cells(values, block, count, seed=0)


def _as_graph(edges: Ranking, nodes: int) -> sp.csr_array:
    weights = edges.scores.astype(np.float32)
    return sp.csr_array((weights, (edges.rows, edges.columns)), (nodes, nodes))
