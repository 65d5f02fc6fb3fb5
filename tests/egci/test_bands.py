"""Dense graphs in bands, against the plain matrix."""

import numpy as np
import pytest
import tensorflow as tf

import egci
from egci.fast.bands import Bands, bands_are_faster
from tests.egci.examples import model_and_reference


def staircase(size, blur, seed):
    """Shuffled nodes, linked about where their ranks add up to over the size."""
    rng = np.random.default_rng(seed)
    ranks = rng.permutation(size)
    return ranks[:, None] + ranks + rng.normal(0, blur * size, (size, size)) > size


@pytest.mark.parametrize(
    "links",
    [
        staircase(3, 0, 0),
        staircase(61, 0.05, 1),
        staircase(200, 0.1, 2),
        staircase(40, 100, 3),
        np.ones((20, 20), bool),
        np.eye(130, dtype=bool),
    ],
)
def test_products_and_gradients_are_those_of_the_matrix(links):
    rng, size = np.random.default_rng(0), len(links)
    left, right = rng.random((2, size), np.float32)
    x, upstream = tf.constant(rng.normal(size=(2, size, 3)), tf.float32)
    bands, matrix = Bands.of(links, left, right), left[:, None] * links * right
    with tf.GradientTape() as tape:
        tape.watch(x)
        product = bands.dot(x)
    expected, rows = matrix @ x.numpy(), np.int32([2, 0, 2])
    np.testing.assert_allclose(product, expected, atol=1e-4)
    np.testing.assert_allclose(bands.dot(x, rows), expected[rows], atol=1e-4)
    gradient = tape.gradient(product, x, upstream)
    np.testing.assert_allclose(gradient, matrix.T @ upstream.numpy(), atol=1e-4)


def test_only_the_stairs_are_stored_densely():
    links, ones = staircase(800, 0.02, 0), np.ones(800, np.float32)
    bands = Bands.of(links, ones, ones)
    # Each band's stairs cross one block of eight, and blur a little beyond it.
    assert sum(np.prod(tile.shape) for tile in bands.tiles) == links.size / 8
    assert 0 < bands.rest.entries < 0.01 * links.size


def test_bands_are_for_large_graphs_with_stairs():
    assert bands_are_faster(staircase(800, 0.02, 0))
    assert not bands_are_faster(staircase(800, 100, 0))
    assert not bands_are_faster(staircase(100, 0.02, 0))


def test_a_model_in_bands_follows_the_equations_after_saving(tmp_path):
    rng = np.random.default_rng(0)
    chances = np.outer(rng.random(700), rng.random(150)) ** 1.2
    ratings = rng.integers(1, 6, chances.shape) * (rng.random(chances.shape) < chances)
    model, reference = model_and_reference(ratings, "topn", widths=(5, 4))
    model.save(tmp_path / "m.keras")
    model, pairs = egci.load(tmp_path / "m.keras"), np.arange(150)
    assert isinstance(model.get_layer("e_u").adjacency.edges, Bands)
    expected = reference.output(pairs, pairs)
    assert expected.std() > 1e-3
    np.testing.assert_allclose(model.score(pairs, pairs), expected, rtol=1e-4)
