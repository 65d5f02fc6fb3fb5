"""Small layers that several models use."""

from typing import Any

import keras
from keras import ops

from common.arrays import Tensor
from common.memory import reserve_memory
from common.nn.backend import sparse_dot
from common.nn.base import Layer, l2_penalty, register
from common.nn.link import Link
from common.nn.matrix import Matrix, SparseTable
from common.nn.network import Network, Pair, Side

BYTES_PER_PARAMETER = 28  # Value, gradient, two moments, average, best, scratch.


def require_parameters(rows: int, columns: int) -> None:
    reserve_memory(
        rows * columns * BYTES_PER_PARAMETER,
        f"a weight matrix of {rows:,} × {columns:,}",
        "Set smaller widths, or use fewer users and items.",
    )


def sum_of_rows(x: Tensor, *indices: Tensor) -> Tensor:
    """x[a] + x[b] + …, as a sparse product: a gather's gradient is much slower."""
    batch = ops.shape(indices[0])[0]
    lines = ops.arange(batch * len(indices), dtype="int32") // len(indices)
    cells = ops.stack([lines, ops.ravel(ops.stack(indices, axis=1))], axis=1)
    return sparse_dot(cells, ops.ones_like(lines, "float32"), batch, x)


@register
class Embedding(Layer):
    """One trained row per index: (batch,) → (batch, units).

    With `whole`, the input only places the layer in the graph, and all rows
    come out: (count, units).
    """

    def __init__(
        self,
        count: int,
        units: int,
        spread: float = 0.01,
        l2: float = 0.0,
        whole: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.count, self.units, self.spread = count, units, spread
        self.l2, self.whole = l2, whole
        require_parameters(count, units)
        self.kernel_initializer = keras.initializers.RandomNormal(stddev=spread)
        self.rows = self.add_weight(
            name="rows",
            shape=(count, units),
            initializer=self.kernel_initializer,
            regularizer=l2_penalty(l2),
        )

    def call(self, index: Tensor) -> Tensor:
        if self.whole:
            return ops.convert_to_tensor(self.rows)
        return ops.take(self.rows, index, axis=0)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, self.units)


class Projection(Layer):
    """The base of layers that multiply a constant by trained weights."""

    def __init__(self, matrix: Matrix, units: int, l2: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.matrix, self.units, self.l2 = matrix, units, l2
        require_parameters(matrix.shape[1], units)
        self.kernel_initializer = keras.initializers.LecunUniform()
        self.kernel = self.add_weight(
            name="kernel",
            shape=(matrix.shape[1], units),
            initializer=self.kernel_initializer,
            regularizer=l2_penalty(l2),
        )

    def project(self, indices: Tensor, values: Tensor, rows: Tensor) -> Tensor:
        return sparse_dot(indices, values, rows, ops.convert_to_tensor(self.kernel))

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, self.units)


@register
class RowEncoder(Projection):
    """Rows of a sparse constant, times trained weights: (batch,) → (batch, units)."""

    matrix: SparseTable

    def call(self, index: Tensor) -> Tensor:
        return self.project(*self.matrix.select(index), ops.shape(index)[0])


@register
class Rows(Layer):
    """Rows of a whole-graph tensor: (nodes, units), (batch,) → (batch, units)."""

    def __init__(self, offset: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.offset = offset

    def call(self, inputs: list[Tensor]) -> Tensor:
        nodes, index = inputs
        return ops.take(nodes, index + self.offset, axis=0)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, input_shape[0][-1])


@register
class SparseRows(Rows):
    """`Rows` with a faster gradient, for networks that XLA does not compile."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        nodes, index = inputs
        return sum_of_rows(nodes, index + self.offset)


@register
class Product(Layer):
    """A constant matrix times a whole-graph tensor: (columns, n) → (rows, n)."""

    def __init__(self, matrix: Matrix, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.matrix = matrix

    def call(self, x: Tensor) -> Tensor:
        return self.matrix.dot(x)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, input_shape[-1])


@register
class RowProduct(Layer):
    """Rows times a constant, which is stored transposed: (batch, n) → (batch, m)."""

    def __init__(self, transposed: Matrix, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.transposed = transposed

    def call(self, rows: Tensor) -> Tensor:
        return ops.transpose(self.transposed.dot(ops.transpose(rows)))

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, self.transposed.shape[0])


@register
class Pick(Layer):
    """Each row's entry for its item: (batch, items), (batch,) → (batch, 1)."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        rows, item = inputs
        return ops.take_along_axis(rows, item[:, None], axis=1)

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, 1)


@register
class Bias(Layer):
    """activation(x + b), with b trained from zero."""

    def __init__(self, activation: str = "linear", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.activation = activation

    def build(self, input_shape: Any) -> None:
        self.bias = self.add_weight(
            name="bias", shape=input_shape[-1:], initializer="zeros"
        )

    def call(self, x: Tensor) -> Tensor:
        return keras.activations.get(self.activation)(x + self.bias)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape


@register
class InnerProduct(Layer):
    """e_u · e_i, plus any further (batch, 1) inputs, which are biases."""

    def call(self, inputs: list[Tensor]) -> Tensor:
        users, items, *biases = inputs
        return sum(biases, ops.sum(users * items, axis=1, keepdims=True))

    def compute_output_shape(self, input_shape: Any) -> tuple[None, int]:
        return (None, 1)


def of_rows(pair: Pair, scores: Tensor, link: Link) -> Network:
    """The network whose `scores` are a user's for all items, (batch, items)."""
    return Network(pair, Pick(name="score")([scores, pair.item]), link, row=scores)


def of_inner_product(pair: Pair, user: Side, item: Side, link: Link) -> Network:
    """The network that adds the biases to the vectors' inner product."""
    biases = (side.bias for side in (user, item) if side.bias is not None)
    raw = InnerProduct(name="score")([user.vector, item.vector, *biases])
    return Network(pair, raw, link, user, item)


def bias_terms(pair: Pair, shape: tuple[int, int], l2: float) -> list[Tensor]:
    """Trained offsets b_u and b_i, each (batch, 1)."""
    return [
        Embedding(shape[0], 1, 0.0, l2, name="b_u")(pair.user),
        Embedding(shape[1], 1, 0.0, l2, name="b_i")(pair.item),
    ]
