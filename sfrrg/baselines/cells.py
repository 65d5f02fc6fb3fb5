"""F-EAE's view of the ratings: a list of cells, and their means."""

from typing import Any

import keras
from keras import ops

from common import nn
from common.arrays import Tensor
from common.nn.backend import read


@nn.register
class Cells(nn.Layer):
    """The training ratings: one-hot level, user, item, and a weight for pooling."""

    def __init__(
        self, matrix: nn.SparseTable, levels: list[float], most: int, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.matrix, self.levels, self.most = matrix, list(levels), most
        self.seeds = keras.random.SeedGenerator()

    def call(self, pair: list[Tensor], training: bool = False) -> list[Tensor]:
        matrix = self.matrix
        visible = matrix.without(*pair) if training else ops.ones((matrix.entries,))
        users, items = ops.unstack(read(matrix.indices), axis=1)
        columns = [matrix.values.value, users, items, visible]
        if training and matrix.entries > self.most:
            sample = keras.random.randint(
                (self.most,), 0, matrix.entries, seed=self.seeds
            )
            columns = [ops.take(column, sample) for column in columns]
        return [
            ops.one_hot(ops.cast(columns[0], "int32"), len(self.levels)),
            *columns[1:],
        ]

    def compute_output_spec(
        self, pair: list[Tensor], training: bool = False
    ) -> list[Tensor]:
        kinds = ("int32", "int32", "float32")
        levels = keras.KerasTensor((None, len(self.levels)))
        return [levels, *(keras.KerasTensor((None,), kind) for kind in kinds)]


@nn.register
class Means(nn.Layer):
    """Cells (cells, n) → their means by user, by item, and overall."""

    def __init__(self, shape: list[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape = list(shape)

    def call(self, inputs: list[Tensor]) -> list[Tensor]:
        x, *sides, weights = inputs
        sums, counts = (
            [
                ops.segment_sum(v, side, size)
                for side, size in zip(sides, self.shape, strict=True)
            ]
            for v in (x * weights[:, None], weights[:, None])
        )
        for totals in (sums, counts):
            totals.append(ops.sum(totals[0], axis=0, keepdims=True))
        return [a / ops.maximum(b, 1) for a, b in zip(sums, counts, strict=True)]

    def compute_output_shape(self, input_shape: Any) -> list[tuple[None, int]]:
        return [(None, input_shape[0][-1])] * 3
