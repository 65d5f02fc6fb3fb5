import numpy as np
import pytest
import scipy.sparse as sp
import tensorflow as tf

from common.nn.matrix import SparseTable, Table


def random_matrix(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 40, 2)
    return (rng.normal(size=shape) * (rng.random(shape) < seed / 8)).astype(
        np.float32
    ), rng


@pytest.mark.parametrize("seed", range(8))
def test_both_layouts_give_numpys_products_and_gradients(seed):
    matrix, rng = random_matrix(seed)
    x = tf.constant(rng.normal(size=(matrix.shape[1], 3)), tf.float32)
    some = rng.integers(len(matrix), size=6, dtype=np.int32)
    for table in (Table.of(matrix), SparseTable.of(sp.csr_array(matrix))):
        np.testing.assert_array_equal(table(some), matrix[some])
        for rows, part in ((None, matrix), (tf.constant(some), matrix[some])):
            with tf.GradientTape() as tape:
                tape.watch(x)
                product = table.dot(x, rows)
                loss = tf.reduce_sum(product**2) / 2
            np.testing.assert_allclose(product, part @ x.numpy(), atol=1e-5)
            np.testing.assert_allclose(
                tape.gradient(loss, x), part.T @ part @ x.numpy(), atol=1e-3
            )


@pytest.mark.parametrize("seed", range(1, 9))
def test_without_hides_exactly_the_named_cells(seed):
    matrix, rng = random_matrix(seed)
    rows, columns = (
        rng.integers(size, size=200, dtype=np.int32) for size in matrix.shape
    )
    expected = np.ones(matrix.shape)
    expected[rows, columns] = 0
    found = SparseTable.of(sp.csr_array(matrix)).without(rows, columns)
    np.testing.assert_array_equal(found, expected[matrix != 0])


def test_sparse_gradients_repeat_exactly():
    table = SparseTable.of(sp.random_array((3000, 3000), density=0.02, rng=0))
    x = tf.random.stateless_normal((3000, 32), (0, 0))

    @tf.function
    def gradient():
        return tf.gradients(tf.reduce_sum(table.dot(x) ** 2), x)[0]

    assert len({gradient().numpy().tobytes() for _ in range(20)}) == 1


def test_a_product_in_slices_has_the_same_value_and_gradient(monkeypatch):
    monkeypatch.setattr("common.nn.backend.CACHED_FLOATS", 0)
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(30, 40)).astype(np.float32)
    x, upstream = (rng.normal(size=(n, 70)).astype(np.float32) for n in (40, 30))
    with tf.GradientTape() as tape:
        tape.watch(x := tf.constant(x))
        product = SparseTable.of(sp.csr_array(matrix)).dot(x)
    np.testing.assert_allclose(product, matrix @ x.numpy(), atol=1e-4)
    gradient = tape.gradient(product, x, tf.constant(upstream))
    np.testing.assert_allclose(gradient, matrix.T @ upstream, atol=1e-4)
