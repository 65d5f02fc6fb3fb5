"""The few operations that use TensorFlow directly, each with a portable twin.

Everything else in `common` and `egci` is written in `keras.ops`.
"""

import gc
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from typing import Any

import keras
from keras import ops

from common.arrays import Tensor

BACKEND = keras.backend.backend()
ON_TENSORFLOW = BACKEND == "tensorflow"
if ON_TENSORFLOW:
    import tensorflow as tf

CACHED_FLOATS, SLICE_WIDTH = 2**22, 32
BATCHES_AHEAD = 4


def sparse_dot(indices: Tensor, values: Tensor, rows: Tensor, x: Tensor) -> Tensor:
    """A sparse matrix of `rows` rows, times `x`. Only `x` has a gradient.

    `indices` is (entries, 2), sorted by row.
    """
    if not ON_TENSORFLOW:
        terms = ops.take(x, indices[:, 1], axis=0) * values[:, None]
        return ops.segment_sum(terms, indices[:, 0], rows, sorted=True)
    multiply = _csr_product if tf.executing_eagerly() else _traced_csr_product()
    # Known sizes let TensorFlow build a matrix once for all products with it.
    shape = tf.cast(tf.stack([rows, ops.shape(x)[0]]), tf.int64)
    matrix = tf.cast(indices, tf.int64), tf.stop_gradient(values), shape
    rows = rows if isinstance(rows, int) else None
    slices = _slices(indices.shape[0], rows, *x.shape)
    parts = ops.split(x, slices, axis=1) if slices else [tf.convert_to_tensor(x)]
    product = tf.concat([multiply(*matrix, part) for part in parts], axis=1)
    product.set_shape([rows, x.shape[1]])
    return product


def _slices(entries: int, rows: int | None, columns: int, width: int) -> list[int]:
    """Where to cut an operand whose rows are reread often, but exceed the cache."""
    if not (entries and rows and columns and width):
        return []
    longest = max(rows, columns)
    worthwhile = longest * width > CACHED_FLOATS and entries > 16 * longest
    return list(range(SLICE_WIDTH, width, SLICE_WIDTH)) if worthwhile else []


def read(variable: keras.Variable) -> Tensor:
    """One tensor, so that equal operations on it are found and run once."""
    value = tf.convert_to_tensor(variable.value) if ON_TENSORFLOW else variable.value
    return narrowed(value)


def narrowed(x: Tensor) -> Tensor:
    """Indices as int32, however they are stored."""
    return tf.cast(x, tf.int32) if ON_TENSORFLOW and x.dtype == tf.int64 else x


@cache
def _traced_csr_product() -> Callable[..., Tensor]:
    """Traced once: TensorFlow never frees a graph that holds a custom gradient."""
    signature = [
        tf.TensorSpec([None, 2], tf.int64),
        tf.TensorSpec([None]),
        tf.TensorSpec([2], tf.int64),
        tf.TensorSpec([None, None]),
    ]
    return tf.function(_csr_product, input_signature=signature, autograph=False)


def _csr_product(indices: Tensor, values: Tensor, shape: Tensor, x: Tensor) -> Tensor:
    def matrix() -> Tensor:
        # Made where it is used: it cannot leave a branch of `cond` for its gradient.
        return tf.raw_ops.SparseTensorToCSRSparseMatrix(
            indices=indices, values=tf.stop_gradient(values), dense_shape=shape
        )

    def gradient(upstream: Tensor) -> Tensor:
        # The kernel's own transposed mode adds in a varying order.
        flipped = tf.raw_ops.SparseMatrixTranspose(input=matrix(), type=tf.float32)
        return tf.raw_ops.SparseMatrixMatMul(a=flipped, b=upstream)

    return tf.custom_gradient(
        lambda x: (tf.raw_ops.SparseMatrixMatMul(a=matrix(), b=x), gradient)
    )(x)


def row_sums(indices: Tensor, values: Tensor, rows: Tensor) -> Tensor:
    """The sum of each row of a sparse matrix, given as to `sparse_dot`."""
    if not ON_TENSORFLOW:
        return ops.segment_sum(values, indices[:, 0], rows, sorted=True)
    # Keras would take the kernel for unsorted rows, at three times the cost.
    sums = tf.math.segment_sum(values, indices[:, 0])
    return tf.reshape(tf.pad(sums, [[0, rows - tf.size(sums)]]), [rows])


def row_entries(
    first: Tensor, last: Tensor, widest: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The ranges `first[n]:last[n]`, flattened: owner n, position and weight.

    Backends that need fixed shapes pad each range with entries of weight 0.
    """
    if ON_TENSORFLOW:
        ranges = tf.ragged.range(first, last, row_splits_dtype=tf.int32)
        return ranges.value_rowids(), ranges.flat_values, 1.0
    positions = first[:, None] + ops.arange(widest)
    inside = ops.ravel(positions < last[:, None])
    owners = ops.repeat(ops.arange(ops.shape(first)[0]), widest)
    return owners, ops.where(inside, ops.ravel(positions), 0), ops.cast(inside, float)


def compiled(
    function: Callable[..., Tensor], xla: bool = False
) -> Callable[..., Tensor]:
    """`function` as one graph on TensorFlow; unchanged elsewhere."""
    if not ON_TENSORFLOW:
        return function
    return tf.function(
        function, jit_compile=xla, reduce_retracing=not xla, autograph=False
    )


def feed(batches: Iterator[Any]) -> Any:
    """Batches that differ at most in length, as `fit` takes them.

    Keras would feed them through tf.data's autotuner, whose thread can miss the call
    to stop. `fit` then idles until it next wakes, which takes up to a minute.
    """
    if not ON_TENSORFLOW:
        return batches
    first = next(batches)
    signature = tf.nest.map_structure(
        lambda array: tf.TensorSpec((None, *array.shape[1:]), array.dtype), first
    )
    dataset = tf.data.Dataset.from_generator(
        lambda: chain([first], batches), output_signature=signature
    )
    options = tf.data.Options()
    options.autotune.enabled = False
    return dataset.prefetch(BATCHES_AHEAD).with_options(options)


def release_models() -> None:
    """Free the models that nothing holds, which Keras and cycles would keep alive."""
    keras.utils.clear_session(free_memory=False)
    gc.collect()


@cache
def accelerators() -> list[str]:
    """The names of the GPUs that Keras can use."""
    if ON_TENSORFLOW:
        describe = tf.config.experimental.get_device_details
        gpus = tf.config.list_physical_devices("GPU")
        return [describe(gpu).get("device_name", gpu.name) for gpu in gpus]
    devices = keras.distribution.list_devices()
    return [device for device in devices if not device.startswith("cpu")]
