"""Constant matrices inside a model: graphs, features and solved weights."""

from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from keras import ops

from common.arrays import Tensor
from common.nn.backend import (
    ON_TENSORFLOW,
    accelerators,
    narrowed,
    read,
    row_entries,
    sparse_dot,
)
from common.nn.base import Layer, register

SPARSE_COST = 12
"""What one stored entry costs in a product, in cells of a dense matrix."""
SPARSE_COST_ON_GPU, MOST_CELLS_FOR_GPU = 250, 2**27


@register
class Table(Layer):
    """A dense constant. Called on indices (batch,), it gives their rows."""

    def __init__(self, shape: list[int], kind: str = "float32", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape, self.kind = list(shape), kind
        self.values = self.add_constant("values", tuple(shape), kind)
        self.built = True

    @classmethod
    def of(
        cls, array: np.ndarray, name: str | None = None, floats: str = "float32"
    ) -> Self:
        kind = {"f": floats, "i": "int32", "u": "uint8"}[array.dtype.kind]
        table = cls(list(array.shape), kind, name=name)
        table.values.assign(array.astype(kind, copy=False))
        return table

    def to_array(self) -> np.ndarray:
        return self.values.numpy().astype(np.float32, copy=False)

    def call(self, index: Tensor) -> Tensor:
        return narrowed(ops.take(self.values, index, axis=0))

    def compute_output_spec(self, index: Tensor) -> Tensor:
        return type(index)((*index.shape, *self.shape[1:]), self.kind)

    def dot(self, x: Tensor, rows: Tensor | None = None) -> Tensor:
        """This matrix, or some of its rows, times `x`."""
        matrix = self.values if rows is None else self.call(rows)
        return ops.cast(ops.matmul(matrix, ops.cast(x, self.kind)), "float32")


@register
class SparseTable(Layer):
    """A sparse constant with the interface of `Table`."""

    def __init__(
        self, shape: list[int], entries: int, widest: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.shape, self.entries, self.widest = list(shape), entries, widest
        self.starts = self.add_constant("starts", (shape[0] + 1,), "int32")
        self.indices = self.add_constant("indices", (entries, 2), "int32")
        self.values = self.add_constant("values", (entries,))
        self.built = True

    @classmethod
    def of(cls, matrix: sp.sparray, name: str | None = None) -> Self:
        if not matrix.nnz:  # Gathers need one entry to point at.
            matrix = sp.coo_array(([0.0], ([0], [0])), matrix.shape)
        matrix = sp.csr_array(matrix).sorted_indices()
        counts = np.diff(matrix.indptr)
        shape = [int(size) for size in matrix.shape]
        table = cls(shape, int(matrix.nnz), int(counts.max()), name=name)
        rows = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        table.starts.assign(matrix.indptr.astype(np.int32))
        table.indices.assign(np.stack([rows, matrix.indices.astype(np.int32)], axis=1))
        table.values.assign(matrix.data.astype(np.float32))
        return table

    def to_array(self) -> sp.csr_array:
        parts = self.values.numpy(), self.indices.numpy()[:, 1], self.starts.numpy()
        return sp.csr_array(parts, tuple(self.shape), copy=True)

    def call(self, index: Tensor) -> Tensor:
        indices, values = self.select(index)
        return ops.scatter(indices, values, (ops.shape(index)[0], self.shape[1]))

    def compute_output_spec(self, index: Tensor) -> Tensor:
        return type(index)((*index.shape, self.shape[1]), "float32")

    def dot(self, x: Tensor, rows: Tensor | None = None) -> Tensor:
        if rows is None:
            return sparse_dot(read(self.indices), self.values.value, self.shape[0], x)
        if not ON_TENSORFLOW and _dense_is_faster(self.widest, self.shape[1]):
            return ops.matmul(self.call(rows), x)  # Each row is padded to the widest.
        return sparse_dot(*self.select(rows), ops.shape(rows)[0], x)

    def select(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Indices and values of the matrix made of these rows."""
        first, last = self._bounds(rows)
        owners, positions, weight = row_entries(first, last, self.widest)
        columns = narrowed(ops.take(self.indices, positions, axis=0)[:, 1])
        values = ops.take(self.values, positions) * weight
        return ops.stack([owners, columns], axis=1), values

    def _bounds(self, rows: Tensor) -> list[Tensor]:
        return [narrowed(ops.take(self.starts, x)) for x in (rows, rows + 1)]

    def locate(self, rows: Tensor, columns: Tensor) -> Tensor:
        """Where each cell is stored, by bisection; `entries` where it is not."""
        stored = ops.ravel(read(self.indices))

        def column_at(position: Tensor) -> Tensor:
            return ops.take(stored, 2 * ops.minimum(position, self.entries - 1) + 1)

        position, end = self._bounds(rows)
        for bit in reversed(range(self.widest.bit_length())):
            probe = position + (2**bit - 1)
            before = ops.logical_and(probe < end, column_at(probe) < columns)
            position = ops.where(before, probe + 1, position)
        found = ops.logical_and(position < end, ops.equal(column_at(position), columns))
        return ops.where(found, position, self.entries)

    def holds(self, rows: Tensor, columns: Tensor) -> Tensor:
        """1 for each cell that is stored, and 0 for the others."""
        return ops.cast(self.locate(rows, columns) < self.entries, "float32")

    def without(self, rows: Tensor, columns: Tensor) -> Tensor:
        """1 for each stored entry, but 0 for these cells."""
        places = self.locate(rows, columns)
        hits = ops.segment_sum(ops.ones_like(places), places, self.entries + 1)
        return ops.cast(ops.equal(hits[:-1], 0), "float32")


Matrix = Table | SparseTable


def matrix_of(array: np.ndarray | sp.sparray, floats: str = "float32") -> Matrix:
    """A constant in whichever layout multiplies faster. If dense, it holds `floats`."""
    dense = isinstance(array, np.ndarray)
    entries = np.count_nonzero(array) if dense else array.size
    if not _dense_is_faster(int(entries), array.shape[0] * array.shape[1]):
        return SparseTable.of(sp.csr_array(array))
    return Table.of(to_dense(array).astype(np.float32, copy=False), floats=floats)


def _dense_is_faster(entries: int, cells: int) -> bool:
    on_gpu = accelerators() and cells <= MOST_CELLS_FOR_GPU
    return (SPARSE_COST_ON_GPU if on_gpu else SPARSE_COST) * entries >= cells


def to_dense(array: np.ndarray | sp.sparray) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.toarray()
