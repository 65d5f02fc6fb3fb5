"""Our extensions, and where they meet the paper's model."""

from dataclasses import replace

import numpy as np
import pytest

import egci
from common.nn import ITEM, USER
from egci.tuned.softmax import draw_items
from tests.helpers import random_ratings, slow, trained, training_data, untrained


@pytest.mark.parametrize("depth", [4, slow(6)])
def test_a_deep_tuned_head_is_not_shrunk_to_the_biases(depth):
    rng = np.random.default_rng(0)
    # Taste is a product of signs, so offsets alone explain none of it.
    taste = np.outer(rng.choice([-1, 1], 60), rng.choice([-1, 1], 40))
    ratings = (3 + taste) * (rng.random(taste.shape) < 0.5)
    model = trained("egci", training_data(ratings), "tuned", mlp_depth=depth, epochs=6)
    users, items = np.nonzero(ratings == 0)
    errors = model.scorer().predict(users, items) - (3 + taste[users, items])
    assert np.mean(errors**2) < 0.25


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


@pytest.mark.parametrize("shape", [(12, 15), (15, 12)])
def test_the_solved_filter_is_a_damped_ease_and_is_off_in_training(shape):
    rated = (random_ratings(1, shape, 0.4) > 0).astype(float)
    a, b = (
        n.clip(1) ** -0.25 / np.sqrt(np.sqrt(n).sum() / n.sum())
        for n in map(rated.sum, (1, 0))
    )
    damped = a[:, None] * rated * b
    inverse = np.linalg.inv(damped.T @ damped + 3 * np.eye(shape[1]))
    expected = 2 * (rated * b) @ (np.eye(shape[1]) - inverse / np.diag(inverse)) / b
    data, users = training_data(rated, "topn"), np.arange(shape[0])
    plain = untrained("egci", data, "tuned", solved_filter=False, dropout=0)
    chosen = {"solved_penalty": 3, "solved_weight": 2}
    model = untrained("egci", data, "tuned", dropout=0, **chosen)
    model.complete()
    found = model.scorer().grid(users) - plain.scorer().grid(users)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    user, item = np.indices(shape, np.int32).reshape(2, -1)
    pairs = {USER: user, ITEM: item}
    found = model(pairs) - plain(pairs)
    np.testing.assert_allclose(found[:, 0], expected.ravel(), atol=1e-4)
    np.testing.assert_allclose(
        model(pairs, training=True), plain(pairs, training=True), atol=1e-6
    )


def test_validation_chooses_the_solved_filter_that_ranks():
    rng = np.random.default_rng(0)
    alike = np.equal.outer(np.arange(80) % 8, np.arange(80) % 8)
    data = training_data(alike & (rng.random(alike.shape) < 0.8), "topn")
    held = rng.random(len(data.train)) < 0.15
    data = replace(data, train=data.train[~held], validation=data.train[held])
    # The network is untrained, so only the filter can find a user's group.
    offered = {"solved_penalty": (1e9, 10, 1e8), "solved_weight": (1e-6, 100, 1e-5)}
    model = untrained("egci", data, "tuned", score_filter=0, **offered)
    model.complete()
    assert model.settings.solved_penalty == (10,)
    assert model.settings.solved_weight == (100,)


def test_a_weighted_draw_of_items_estimates_the_sum_over_all():
    rng = np.random.default_rng(0)
    appeal, values = 1 / np.arange(1, 41), rng.random(40)
    draws = [draw_items(appeal, 10, rng) for _ in range(4000)]
    assert all(len(set(items)) == 10 for items, _ in draws)
    sums = [values[items] @ np.exp(weights) for items, weights in draws]
    assert np.mean(sums) == pytest.approx(values.sum(), rel=0.02)


def test_a_softmax_over_drawn_items_finds_planted_groups():
    alike = np.equal.outer(np.arange(80) % 8, np.arange(120) % 8)
    rated = alike & (np.random.default_rng(0).random(alike.shape) < 0.6)
    alone = {"score_filter": 0, "solved_filter": False, "epochs": 10}
    data = training_data(rated, "topn")
    model = trained("egci", data, "tuned", softmax_items=20, **alone)
    best = np.where(rated, -np.inf, model.scorer().grid(np.arange(80))).argmax(axis=1)
    assert alike[np.arange(80), best].mean() > 0.9


def test_only_a_setting_beyond_the_paper_brings_in_the_extended_class():
    data = training_data(random_ratings(0, (12, 15), 0.3))
    small = {"widths": (4,), "steps_per_pass": 3}
    plain = untrained("egci", data, "paper", **small)
    assert (type(plain), plain.settings.steps_per_pass) == (egci.EGCI, 3)
    extended = untrained("egci", data, "paper", hide_targets=True, **small)
    assert type(extended) is not egci.EGCI
    assert isinstance(extended, egci.EGCI)
    assert extended.settings.approximations() == []
