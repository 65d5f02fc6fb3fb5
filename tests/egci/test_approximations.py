"""Drawn neighbours and tied columns, against the exact path."""

import numpy as np
import pytest
import scipy.sparse as sp
import tensorflow as tf

from common.models.network import ITEM, USER
from common.training.fitting import fit
from common.training.objectives import TARGET, pointwise
from common.training.session import Session
from egci.fast.adjacency import Adjacency
from egci.fast.drawn import CANDIDATES, draw_candidates
from egci.fast.factors import co_rating_factors, equal_rows
from tests.contract.cases import all_scores
from tests.egci.examples import GRAPHS, model_and_reference, overlapping_cliques
from tests.egci.reference import adjacency
from tests.helpers import training_data, untrained


def some_pairs(model, count=20):
    rng = np.random.default_rng(1)
    users, items = (
        rng.integers(n, size=count, dtype=np.int32) for n in model.data.shape
    )
    return {USER: users, ITEM: items, TARGET: rng.uniform(1, 5, count).astype("f")}


@pytest.mark.parametrize("ratings", [*GRAPHS.values(), overlapping_cliques()])
def test_candidates_are_neighbours_in_proportion_to_their_weight(ratings):
    rated = (ratings.T > 0).astype(np.float32)
    graph = Adjacency.of(co_rating_factors(sp.csr_array(rated), True), "A")
    candidates, sums = draw_candidates(graph, np.random.default_rng(0))
    groups = np.asarray(graph.groups_of(np.arange(len(rated))))
    drawn, expected = candidates.reshape(-1, CANDIDATES)[groups], adjacency(rated, True)
    np.testing.assert_allclose(sums[groups], expected.sum(axis=1), rtol=1e-4)
    assert np.take_along_axis(expected, drawn, axis=1).min() > 0
    # Rows weigh a node by its degree, so uniform draws would miss this.
    x = np.count_nonzero(expected, axis=0) ** -0.5
    np.testing.assert_allclose(
        sums[groups] * x[drawn].mean(axis=1), expected @ x, rtol=0.01
    )


@pytest.mark.parametrize(
    ("graph", "settings"),
    [
        ("dense", {"drawn_neighbours": 1}),
        ("merged", {"drawn_neighbours": 2, "own_term": False, "batch_size": 1}),
    ],
)
def test_drawn_steps_are_exact_after_a_refresh_and_on_average(graph, settings):
    model, _ = model_and_reference(GRAPHS[graph], "rating", **settings)
    drawn, exact, batch = model.objective(), pointwise(model, 20, 0), some_pairs(model)
    weights = model.trainable_weights

    def step(objective):
        with tf.GradientTape() as tape:
            loss = objective.loss(batch)
        gradients = tape.gradient(loss, weights)
        return loss, tf.concat([tf.reshape(g, [-1]) for g in gradients], 0)

    drawn.refresh()
    loss, gradient = step(exact)
    drawn_step = tf.function(lambda: step(drawn), autograph=False)
    losses, gradients = map(
        np.array, zip(*(drawn_step() for _ in range(300)), strict=True)
    )
    np.testing.assert_allclose(losses, loss, rtol=1e-4)
    first = np.prod(weights[0].shape)  # The first layer is behind the most draws.
    one, mean = (
        np.linalg.norm((estimate - gradient)[:first]) / np.linalg.norm(gradient[:first])
        for estimate in (gradients[0], gradients.mean(axis=0))
    )
    assert mean < 0.1 < one

    # Between refreshes, the draws must follow the weights.
    weights[0].assign(1.01 * weights[0])
    moved = float(step(exact)[0])
    estimate = np.mean([drawn_step()[0] for _ in range(500)], dtype=float)
    assert abs(estimate - moved) < abs(float(loss) - moved) / 3


def test_tied_columns_train_like_equal_rows_of_the_whole_matrix():
    ratings = np.repeat(GRAPHS["dense"], np.arange(40) % 3 + 1, axis=1)
    data = training_data(ratings)
    settings = {
        "widths": (6, 5),
        "epochs": 4,
        "batch_size": 64,
        "l2": 0.01,
        "learning_rate": 0.01,
    }
    whole, tied = (
        untrained("egci", data, "paper", tied_columns=choice, **settings)
        for choice in (False, True)
    )
    assert tied.get_layer("F1_u").kernel.shape[0] <= 40 < ratings.shape[1]
    sets = {"F1_u/kernel": ratings.T, "F1_i/kernel": ratings}
    for weight, source in zip(
        whole.trainable_weights, tied.trainable_weights, strict=True
    ):
        columns = sets.get(weight.path)
        rows = slice(None) if columns is None else equal_rows(sp.csr_array(columns))
        weight.assign(source.numpy()[rows])
    assert float(sum(tied.losses)) == pytest.approx(float(sum(whole.losses)), rel=1e-5)
    before = all_scores(whole)
    for model in (whole, tied):
        fit(model, model.objective(), Session())
    assert abs(all_scores(whole) - before).max() > 0.1
    np.testing.assert_allclose(all_scores(tied), all_scores(whole), atol=2e-3)


def test_tied_columns_start_with_the_spread_of_the_whole_matrix():
    data = training_data(np.repeat(GRAPHS["dense"], 9, axis=1))
    whole, tied = (
        untrained("egci", data, "paper", widths=(30,), tied_columns=choice)
        .get_layer("e_u")
        .before(None)
        for choice in (False, True)
    )
    assert np.std(tied) == pytest.approx(np.std(whole), rel=0.15)
