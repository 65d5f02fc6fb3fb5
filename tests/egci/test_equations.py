"""The fast path against the plain equations."""

import numpy as np
import pytest
import scipy.sparse as sp
import tensorflow as tf

import egci
from common.nn import ITEM, USER
from common.training.objectives import TARGET
from egci.config import AS_PRINTED
from egci.fast.adjacency import Adjacency
from egci.fast.factors import co_rating_factors
from tests.egci.examples import GRAPHS, model_and_reference, overlapping_cliques
from tests.egci.reference import adjacency
from tests.helpers import objective_of


@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize(
    ("ratings", "sparse", "factor_columns"),
    [
        (GRAPHS["dense"], False, None),
        (GRAPHS["nearly complete"], False, None),
        (GRAPHS["merged"], True, None),
        (overlapping_cliques(), True, 300),
    ],
)
def test_every_layout_multiplies_like_the_adjacency(
    ratings, sparse, factor_columns, normalised
):
    rated = (ratings.T > 0).astype(np.float32)
    x = np.random.default_rng(0).normal(size=(len(rated), 3))
    graph = co_rating_factors(sp.csr_array(rated), normalised)
    assert sp.issparse(graph.edges) == sparse
    assert (None if graph.spread is None else graph.spread.shape[1]) == factor_columns
    layer, rows = (
        Adjacency.of(graph, "A", own_term=True),
        np.int32([5, 0, 5, len(x) - 1]),
    )
    expected = adjacency(rated, normalised, own_term=True) @ x
    np.testing.assert_allclose(layer(x), expected, atol=1e-4)
    np.testing.assert_allclose(layer(x, rows), expected[rows], atol=1e-4)


def test_items_with_the_same_raters_form_a_group_and_unrated_ones_stand_alone():
    rated = sp.csr_array([[1.0, 0], [1, 1], [1, 0], [0, 0], [0, 0], [0, 0]])
    assert co_rating_factors(rated, True).groups.tolist() == [0, 1, 0, 2, 3, 4]


@pytest.mark.parametrize(
    ("graph", "task", "settings"),
    [
        ("dense", "rating", {}),
        ("dense", "rating", AS_PRINTED | {"widths": (4,)}),
        ("dense", "topn", {"own_term": False, "encoding": "standardised"}),
        ("dense", "topn", {"graph": False, "widths": (3, 8, 4)}),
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
        loss = objective_of(model).loss(batch) + sum(model.losses)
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
@pytest.mark.parametrize(
    ("depth", "interaction"), [(1, "product"), (3, "product"), (2, "concatenation")]
)
def test_do_is_the_explicit_sum_of_eq_1(task, depth, interaction):
    ratings = confounded()
    model, reference = model_and_reference(
        ratings, task, popularity_bins=25, mlp_depth=depth, interaction=interaction
    )
    users, items = np.arange(25), np.arange(25)[::-1]
    per_row = reference.popularity[np.nonzero(ratings)[1]]
    expected = np.mean([reference.output(users, items, p) for p in per_row], axis=0)
    assert abs(expected - reference.output(users, items)).max() > 1e-3
    for mode, y in (("do", expected), ("observed", reference.output(users, items))):
        scorer = model.scorer(mode)
        for raw in (scorer.raw(users, items), scorer.grid(users)[users, items]):
            found = raw if task == "rating" else 1 / (1 + np.exp(-raw))
            np.testing.assert_allclose(found, y, rtol=1e-4, atol=1e-6)


def test_binned_popularity_keeps_its_mean():
    ratings = confounded()
    model, reference = model_and_reference(ratings, "rating", popularity_bins=4)
    levels, chances = model.popularity_distribution()
    assert (len(levels), chances.sum()) == (4, pytest.approx(1))
    assert levels @ chances == pytest.approx(
        reference.popularity[np.nonzero(ratings)[1]].mean()
    )


def test_mixed_precision_is_close_and_survives_saving(tmp_path):
    model, reference = model_and_reference(GRAPHS["dense"], "topn", precision="mixed")
    model.save(tmp_path / "m.keras")
    model, users = egci.load(tmp_path / "m.keras"), np.arange(30)
    assert model.get_layer("e_i").adjacency.edges.values.dtype == "bfloat16"
    expected = reference.output(users, users)
    np.testing.assert_allclose(
        model.score(users, users), expected, atol=0.1 * expected.std()
    )
