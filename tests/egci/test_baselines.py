"""Baselines against their definitions."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import tensorflow as tf
from sklearn.linear_model import ElasticNet

import egci
from common.errors import InputError
from common.nn import ITEM, USER
from egci.baselines.meta_paths import path_similarities
from egci.baselines.msda_cf import corrupted_moments
from tests.helpers import (
    objective_of,
    random_ratings,
    trained,
    training_data,
    untrained,
)


def test_slim_is_an_elastic_net_per_item():
    rated = (random_ratings(0, (50, 12), 0.3) > 0).astype(float)
    model = trained("slim", training_data(rated, "topn"), penalty=5, l1_ratio=0.1)
    weights = np.zeros((12, 12))
    for item in range(12):
        others = np.arange(12) != item
        net = ElasticNet(
            5 / 50, l1_ratio=0.1, positive=True, fit_intercept=False, tol=1e-9
        )
        weights[others, item] = net.fit(rated[:, others], rated[:, item]).coef_
    np.testing.assert_allclose(
        model.scorer().grid(np.arange(50)), rated @ weights, atol=0.02
    )


def test_path_sim_counts_only_equal_ratings():
    data = training_data([[5, 3, 1], [5, 3, 0], [5, 1, 3]])
    (similar,) = path_similarities(data.train, data, attributes=0, neighbours=5)
    by_hand = np.array([2 * 2 / (3 + 2), 2 * 1 / (3 + 3)])
    assert similar.toarray()[0] == pytest.approx([0, *by_hand / by_hand.mean()])


def test_semrec_is_a_weighted_mean_of_neighbours():
    ratings = random_ratings(0, (30, 20), 0.5)
    data = training_data(ratings)
    model = trained("semrec", data, shrinkage=2)
    model.get_layer("path_weights").values.assign(np.full((30, 1), 0.7))
    (similar,) = path_similarities(data.train, data, 0, 200)
    offsets = model.get_layer("path_means").offsets.values.numpy()
    offsets = offsets + model.get_layer("user_offsets").values.numpy()
    rated = ratings > 0
    means = similar @ ((ratings - offsets) * rated) / (similar @ rated + 2)
    np.testing.assert_allclose(
        model.scorer().grid(np.arange(30)), offsets + 0.7 * means, atol=1e-4
    )


def test_marginalised_corruption_is_the_limit_of_sampling():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(4, 3))
    noisy = features * (rng.random((200_000, 4, 3)) >= 0.3)
    second, cross = corrupted_moments(features, 0.3)
    np.testing.assert_allclose(second, np.mean(noisy.mT @ noisy, axis=0), atol=0.02)
    np.testing.assert_allclose(cross, np.mean(noisy.mT @ features, axis=0), atol=0.02)


def test_cfn_is_a_tanh_autoencoder_of_centred_ratings():
    ratings = random_ratings(0, (8, 6), 0.6)
    model = untrained("i-cfn", training_data(ratings), width=4)
    weights = {w.path: w.numpy() for w in model.trainable_weights}
    rated, scaled = ratings.T > 0, (ratings.T - 3) / 2
    items, users = np.nonzero(rated)
    design, mean = np.c_[np.eye(6)[items], np.eye(8)[users]], scaled[rated].mean()
    ridge = design.T @ design + model.settings.damping * np.eye(14)
    means = mean + np.linalg.solve(ridge, design.T @ (scaled[rated] - mean))[:6]
    code = np.tanh((scaled - means[:, None]) * rated @ weights["encoder/kernel"])
    expected = np.tanh(code @ weights["e_u/rows"].T) + means[:, None]
    np.testing.assert_allclose(model.scorer().grid(np.arange(8)), expected.T, atol=1e-5)


@pytest.mark.parametrize("name", ["bpr-mf", "gmf"])
@pytest.mark.parametrize("sign", [1, -1])
def test_huge_score_gaps_give_finite_losses_and_gradients(name, sign):
    model = untrained(name, training_data([[1, 0], [1, 0]], "topn"), width=1)
    model.get_layer("e_u").rows.assign([[100.0], [100.0]])
    model.get_layer("e_i").rows.assign(sign * np.array([[10.0], [-10.0]]))
    objective = objective_of(model)
    batch = next(objective.batches(np.random.default_rng(0)))
    assert {USER, ITEM} < batch.keys()
    with tf.GradientTape() as tape:
        loss = objective.loss(tf.nest.map_structure(tf.constant, batch))
    gradients = tape.gradient(loss, model.trainable_weights)
    assert all(np.isfinite(tf.convert_to_tensor(x)).all() for x in (loss, *gradients))


@pytest.mark.parametrize("name", ["u-cfn++", "i-cfn++", "msda-cf", "semre-dcf", "adar"])
def test_attribute_models_say_that_they_need_attributes(name):
    with pytest.raises(InputError, match="needs item attributes"):
        egci.train(pd.DataFrame({"user": [1, 2], "item": 1, "rating": [1, 5]}), name)


def test_no_item_by_item_matrix_is_dense():
    items = 60_000  # Dense, that would be 14 GB.
    rows = sp.coo_array(
        ([1.0] * 6, ([0, 0, 1, 1, 2, 2], [0, 1, 1, 2, 2, 3])), (3, items)
    )
    data = training_data(rows.toarray(), "topn")
    for name in ("slim", "ease"):
        assert trained(name, data, penalty=1).recommend("0", 1)["item"][0] == "2"
