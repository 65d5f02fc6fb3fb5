"""The fast path against the plain equations."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import tensorflow as tf

import egci
from common.data.attributes import Attribute
from common.models.network import ITEM, USER
from common.training.objectives import TARGET
from egci.graphs import co_rating_graph
from tests.egci.reference import Reference, adjacency
from tests.helpers import random_ratings, training_data, untrained


def cliques():
    """Each user has items of their own, and a few share one."""
    ratings = np.kron(np.eye(40), np.arange(12) % 5 + 1)
    ratings[np.arange(0, 40, 3), np.arange(14) * 7] = 4
    return np.hstack([ratings, np.zeros((40, 3))])


def overlapping_cliques():
    """Items in many cliques, so that few can be merged."""
    ratings = np.zeros((300, 3000))
    raters = np.random.default_rng(0).integers(300, size=(2, 3000))
    ratings[raters, np.arange(3000)] = 3
    return ratings


GRAPHS = {
    "dense": random_ratings(0, (30, 40), 0.1),
    "nearly complete": random_ratings(1, (30, 40), 0.5),
    "merged": cliques(),
    "sparse": random_ratings(2, (150, 200), 0.005),
}


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize(
    ("ratings", "sparse", "factor_columns"),
    [
        (GRAPHS["dense"], False, None),
        (GRAPHS["nearly complete"], True, 1),
        (GRAPHS["merged"], True, None),
        (overlapping_cliques(), True, 300),
    ],
)
def test_every_layout_multiplies_like_the_adjacency(
    ratings, sparse, factor_columns, normalised
):
    rated = (ratings.T > 0).astype(np.float32)
    x = np.random.default_rng(0).normal(size=(len(rated), 3))
    x[-2] = x[-1]
    graph = co_rating_graph(sp.csr_array(rated), normalised, features=sp.csr_array(x))
    assert sp.issparse(graph.edges) == sparse
    assert (None if graph.spread is None else graph.spread.shape[1]) == factor_columns
    found = graph.times(graph.pooled(sp.csr_array(x)).toarray())[graph.nodes]
    np.testing.assert_allclose(found, adjacency(rated, normalised) @ x, atol=1e-4)


def test_items_with_the_same_raters_share_a_node_and_unrated_ones_if_alike():
    rated = sp.csr_array([[1.0, 0], [1, 1], [1, 0], [0, 0], [0, 0], [0, 0]])
    features = sp.csr_array([[1.0], [2], [3], [4], [5], [4]])
    graph = co_rating_graph(rated, True, features=features)
    assert graph.nodes.tolist() == [0, 1, 0, 2, 3, 2]


def model_and_reference(ratings, task, with_attributes=True, **settings):
    count, attributes, features = ratings.shape[1], (), None
    if with_attributes:
        codes = np.stack([np.arange(count) % 4, np.arange(count) // 3], axis=1)
        attributes = tuple(
            Attribute.of(name, np.arange(count), "v" + pd.Series(column).astype("str"))
            for name, column in zip("ab", codes.T, strict=True)
        )
        features = (codes - codes.mean(axis=0)) / codes.std(axis=0)
        if settings.get("encoding") == "raw":
            features = codes + 1
    data = training_data(ratings, task, attributes)
    settings = {"widths": (7, 6, 5), "mlp_depth": 3, "l2": 0.01} | settings
    model = untrained("egci", data, "paper", **settings)
    rng = np.random.default_rng(0)
    for weight in model.trainable_weights:
        if weight.path.endswith("bias"):  # Away from zero, so that ReLUs are alive.
            weight.assign(rng.uniform(0.1, 0.5, weight.shape))
    return model, Reference(model, ratings, features)


@pytest.mark.parametrize(
    ("graph", "task", "settings"),
    [
        ("dense", "rating", {}),
        ("dense", "rating", {"normalised": False, "encoding": "raw", "widths": (4,)}),
        ("nearly complete", "topn", {"interaction": "concatenation"}),
        ("merged", "topn", {}),
        ("merged", "rating", {"with_attributes": False}),
        ("sparse", "rating", {"mlp_depth": 1}),
    ],
)
def test_outputs_and_gradients_match_float64(graph, task, settings):
    model, reference = model_and_reference(GRAPHS[graph], task, **settings)
    rng = np.random.default_rng(1)
    users, items = (rng.integers(n, size=50, dtype=np.int32) for n in model.data.shape)
    targets = rng.integers(2, size=50).astype(np.float32)
    found = model({USER: users, ITEM: items}, training=True)[:, 0]
    expected = reference.output(users, items)
    assert expected.std() > 1e-4
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)

    with tf.GradientTape() as tape:
        batch = {USER: users, ITEM: items, TARGET: targets}
        loss = model.objective().loss(batch) + sum(model.losses)
    assert float(loss) == pytest.approx(reference.loss(users, items, targets), rel=1e-4)
    weights = model.trainable_weights
    for weight, gradient in zip(weights, tape.gradient(loss, weights), strict=True):
        direction = rng.normal(size=weight.shape)
        slope = reference.slope(weight.path, direction, users, items, targets)
        found = np.sum(tf.convert_to_tensor(gradient).numpy() * direction)
        assert found == pytest.approx(slope, rel=2e-3, abs=2e-6), weight.path


def confounded():
    """Popularity drives both which items get rated and how highly."""
    rng = np.random.default_rng(0)
    exposure = np.linspace(0.05, 0.9, 25)
    ratings = np.clip(np.round(1 + 4 * exposure + rng.normal(0, 0.5, (30, 25))), 1, 5)
    return ratings * (rng.random((30, 25)) < exposure)


@pytest.mark.parametrize("task", ["rating", "topn"])
@pytest.mark.parametrize("depth", [1, 3])
def test_do_is_the_explicit_sum_of_eq_1(task, depth):
    ratings = confounded()
    model, reference = model_and_reference(
        ratings, task, popularity_bins=25, mlp_depth=depth
    )
    users, items = np.arange(25), np.arange(25)[::-1]
    per_row = reference.popularity[np.nonzero(ratings)[1]]
    expected = np.mean([reference.output(users, items, p) for p in per_row], axis=0)
    assert abs(expected - reference.output(users, items)).max() > 1e-3
    scorer = model.scorer("do")
    for raw in (scorer.raw(users, items), scorer.grid(users)[users, items]):
        found = raw if task == "rating" else 1 / (1 + np.exp(-raw))
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6)


def test_binned_popularity_keeps_its_mean():
    ratings = confounded()
    model, reference = model_and_reference(ratings, "rating", popularity_bins=4)
    levels, chances = model.popularity_distribution()
    assert (len(levels), chances.sum()) == (4, pytest.approx(1))
    assert levels @ chances == pytest.approx(
        reference.popularity[np.nonzero(ratings)[1]].mean()
    )


def test_a_hidden_target_does_not_reach_the_towers():
    ratings = random_ratings(0, (20, 15), 0.4)
    ratings[3, 4], ratings[5, 6] = 5, 1
    pair = {USER: np.int32([3, 5]), ITEM: np.int32([4, 6])}

    def outputs(training):
        options = {"fitted_biases": False, "dropout": 0}
        model = untrained("egci", training_data(ratings), "tuned", **options)
        return model(pair, training=training).numpy()

    before = outputs(True), outputs(False)
    ratings[3, 4], ratings[5, 6] = 1, 5
    np.testing.assert_allclose(outputs(True), before[0], rtol=1e-6)
    assert abs(outputs(False) - before[1]).max() > 1e-4


def test_mixed_precision_is_close_and_survives_saving(tmp_path):
    model, reference = model_and_reference(GRAPHS["dense"], "topn", precision="mixed")
    model.save(tmp_path / "m.keras")
    model, users = egci.load(tmp_path / "m.keras"), np.arange(30)
    assert model.get_layer("A_i").edges.values.dtype == "bfloat16"
    expected = reference.output(users, users)
    np.testing.assert_allclose(
        model.score(users, users), expected, atol=0.1 * expected.std()
    )


def test_the_score_filter_is_its_formula_and_is_off_in_training():
    rated = (random_ratings(0, (12, 15), 0.3) > 0).astype(float)

    def neighbours(rows):
        norms = np.maximum(np.linalg.norm(rows, axis=1), 1e-9)
        cosines = rows @ rows.T / np.outer(norms, norms) * (1 - np.eye(len(rows)))
        return cosines / np.maximum(cosines.sum(axis=1, keepdims=True), 1e-9)

    expected = 2 * (neighbours(rated) @ rated + rated @ neighbours(rated.T).T)
    data, users = training_data(rated, "topn"), np.arange(12)
    plain, filtered = (
        untrained("egci", data, "tuned", score_filter=weight, dropout=0)
        for weight in (0, 2)
    )
    found = filtered.scorer().grid(users) - plain.scorer().grid(users)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    user, item = np.indices(rated.shape, np.int32).reshape(2, -1)
    pairs = {USER: user, ITEM: item}
    found = filtered(pairs) - plain(pairs)
    np.testing.assert_allclose(found[:, 0], expected.ravel(), atol=1e-5)
    np.testing.assert_allclose(
        filtered(pairs, training=True), plain(pairs, training=True), atol=1e-6
    )
