"""Rounds and tied columns, against the exact path."""

from itertools import islice

import numpy as np
import pytest
import scipy.sparse as sp
import tensorflow as tf

from common.training.objectives import Lesson, pointwise
from egci.fast.factors import equal_rows
from egci.fast.rounds import Tower
from tests.contract.cases import all_scores
from tests.egci.examples import GRAPHS, model_and_reference
from tests.helpers import objective_of, train_further, training_data, untrained


def loss_and_gradient(model, objective, batch):
    with tf.GradientTape() as tape:
        loss = objective.loss(batch)
    gradients = tape.gradient(loss, model.trainable_weights)
    return loss, tf.concat([tf.reshape(g, [-1]) for g in gradients], 0)


@pytest.mark.parametrize(("graph", "task"), [("dense", "topn"), ("merged", "rating")])
def test_a_round_is_exact_while_the_weights_stand_still(graph, task):
    model, _ = model_and_reference(GRAPHS[graph], task, steps_per_pass=3, batch_size=8)
    rounds, exact = (
        objective_of(model),
        pointwise(model.network, Lesson.of(model.data, 8), 1),
    )
    steps = list(islice(rounds.batches(np.random.default_rng(0)), 3))
    own_rows = [
        {key: column[8 * turn : 8 * turn + 8] for key, column in batch.items()}
        for turn, batch in enumerate(steps)
    ]
    (losses, gradients), (exact_losses, exact_gradients) = (
        zip(*(loss_and_gradient(model, objective, b) for b in batches), strict=True)
        for objective, batches in ((rounds, steps), (exact, own_rows))
    )
    np.testing.assert_allclose(losses, exact_losses, rtol=1e-4)
    np.testing.assert_allclose(sum(gradients), sum(exact_gradients), 1e-3, 1e-5)
    assert not np.allclose(gradients[1], exact_gradients[1], 1e-3, 1e-5)


def test_a_kept_neighbour_term_follows_a_change_of_scale():
    model, _ = model_and_reference(
        GRAPHS["dense"], "rating", steps_per_pass=2, batch_size=8, widths=(4,)
    )
    tower, items = Tower([layer := model.get_layer("e_i")], 8), np.arange(8, dtype="i")
    _, _, kept = tower.exact(items)
    layer.kernel.assign(2 * layer.kernel)
    now, own, _ = tower.exact(items)
    frozen = layer.after(
        own + layer.adjacency.neighbour_term(layer.before(None) / 2)[:8]
    )
    stepwise = tower.from_kept(own, kept)
    assert np.abs(stepwise - now).mean() < np.abs(frozen - now).mean()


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
        train_further(model, objective_of(model))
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
