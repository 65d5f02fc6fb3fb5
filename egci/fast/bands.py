"""A dense graph in bands of rows, of which only the middles are multiplied densely.

With the nodes in order of degree, a row of a co-rating graph begins with nearly all
zeros and ends with nearly all ones. Those two ends cost only their exceptions.
"""

from itertools import pairwise
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from keras import ops

from common import nn
from common.arrays import Flags, Floats, Ints, Tensor
from common.nn.backend import read
from common.nn.matrix import SPARSE_COST

BANDS = 8
OVERHEAD = 400
"""What sorting, cutting and joining cost a node, in cells of a dense matrix."""


@nn.register
class Bands(nn.Layer):
    """diag(left) S diag(right) for a binary S, with the `dot` of `nn.Table`.

    The sorted S is cut at `cuts` both ways. A band of rows with the span (a, b) is
    zeros before block a, a dense tile up to block b, and ones from there. `rest` holds
    what that gets wrong. Single rows are read from `links`, which is S unsorted.
    """

    def __init__(
        self,
        cuts: list[int],
        spans: list[list[int]],
        rest: nn.SparseTable,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.cuts, self.spans, self.rest, self.shape = cuts, spans, rest, rest.shape
        size = cuts[-1]
        self.links = self.add_constant("links", (size, size), "uint8")
        self.left = self.add_constant("left", (size, 1))
        self.right = self.add_constant("right", (size, 1))
        self.order = self.add_constant("order", (size,), "int32")
        self.places = self.add_constant("places", (size,), "int32")
        self.tiles = [
            self.add_constant(f"tile_{top}", (bottom - top, cuts[b] - cuts[a]))
            for (top, bottom), (a, b) in zip(pairwise(cuts), spans, strict=True)
        ]
        self.built = True

    @classmethod
    def of(cls, links: Flags, left: Floats, right: Floats) -> Self:
        order, cuts, spans, _ = _layout(links)
        tiles, exceptions = [], []
        for (top, bottom), (a, b) in zip(pairwise(cuts), cuts[spans], strict=True):
            band = links[order[top:bottom]][:, order].astype(np.float32)
            tiles.append(band[:, a:b].copy())
            band[:, a:b] = 0
            band[:, b:] -= 1
            exceptions.append(sp.csr_array(band))
        rest = nn.SparseTable.of(sp.vstack(exceptions))
        bands = cls(cuts.tolist(), spans.tolist(), rest)
        bands.links.assign(links.view(np.uint8))
        bands.left.assign(left[:, None])
        bands.right.assign(right[:, None])
        bands.order.assign(order)
        bands.places.assign(np.argsort(order))
        for variable, tile in zip(bands.tiles, tiles, strict=True):
            variable.assign(tile)
        return bands

    def dot(self, x: Tensor, rows: Tensor | None = None) -> Tensor:
        """This matrix, or some of its rows, times `x`."""
        x = x * self.right
        if rows is not None:
            links = ops.cast(ops.take(self.links, rows, axis=0), "float32")
            return ops.matmul(links, x) * ops.take(self.left, rows, axis=0)
        x = nn.sum_of_rows(x, read(self.order))
        blocks, width = ops.split(x, self.cuts[1:-1]), x.shape[1]
        sums = ops.stack([ops.sum(block, axis=0) for block in blocks])
        bands = []
        for tile, (a, b) in zip(self.tiles, self.spans, strict=True):
            middle = ops.concatenate(blocks[a:b]) if a < b else ops.zeros((0, width))
            bands.append(ops.matmul(tile, middle) + ops.sum(sums[b:], axis=0))
        product = ops.concatenate(bands) + self.rest.dot(x)
        return nn.sum_of_rows(product, read(self.places)) * self.left


def bands_are_faster(links: Flags) -> bool:
    """Than one dense product, on a CPU."""
    size = len(links)
    return size > OVERHEAD and _layout(links)[-1] + OVERHEAD * size < 0.9 * size**2


def _layout(links: Flags) -> tuple[Ints, Ints, Ints, float]:
    """The nodes' order, the cuts, each band's span, and their cost in dense cells."""
    order = np.argsort(links.sum(axis=1), kind="stable")
    cuts = np.linspace(0, len(links), min(BANDS, len(links)) + 1).astype(int)
    by_column = [links[band].sum(axis=0)[order] for band in np.split(order, cuts[1:-1])]
    ones = np.add.reduceat(by_column, cuts[:-1], axis=1)
    cells = np.outer(np.diff(cuts), np.diff(cuts))
    # What each block costs as zeros, as a tile and as ones, summed along its band.
    costs = SPARSE_COST * ones, cells, SPARSE_COST * (cells - ones)
    zero, tile, one = np.cumulative_sum(costs, axis=2, include_initial=True)
    a, b = np.triu_indices(len(cuts))
    totals = zero[:, a] + tile[:, b] - tile[:, a] + one[:, -1:] - one[:, b]
    best = totals.argmin(axis=1)
    return order, cuts, np.column_stack([a[best], b[best]]), totals.min(axis=1).sum()
