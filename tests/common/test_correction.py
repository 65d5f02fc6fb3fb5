"""The regressions that `tuned` blends with a trained network's ratings."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from common.data.biases import fit_biases
from common.errors import InputError
from common.models import residuals
from common.models.correction import USUAL_WEIGHTS, _best_weights
from common.models.history import with_rows
from common.models.ridge import fit_each_row
from common.nn import ITEM, USER
from tests.helpers import (
    configured,
    interactions,
    random_ratings,
    training_data,
    untrained,
)

RATINGS = random_ratings(0, (14, 11), 0.5)
USERS, ITEMS = np.indices(RATINGS.shape, np.int32).reshape(2, -1)


@pytest.mark.parametrize("seed", range(3))
def test_each_row_gets_its_own_ridge_regression(seed):
    rng = np.random.default_rng(seed)
    # From no entry to more entries than features.
    present = rng.random((12, 20)) < np.linspace(0, 1, 12)[:, None]
    targets = sp.csr_array((rng.normal(size=present.shape) * present).astype("f"))
    features = rng.normal(size=(20, 6)).astype("f")
    found = fit_each_row(targets, features, 2.0)
    assert not found[0].any()
    for row in np.flatnonzero(present.any(axis=1)):
        known = present[row]
        peer = Ridge(2.0, fit_intercept=False)
        peer.fit(features[known], targets.toarray()[row, known])
        np.testing.assert_allclose(found[row], peer.coef_, atol=1e-4)


def test_with_every_item_a_landmark_the_first_term_is_kernel_ridge():
    rows, rng = interactions(RATINGS), np.random.default_rng(0)
    embeddings = rng.normal(size=(11, 5))
    terms = residuals.fit_residuals(rows, rows.ratings - 3, embeddings)
    assert sum(users.shape[1] for users, _ in terms) == residuals.total_width((14, 11))
    unit = embeddings - embeddings.mean(axis=0)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    kernel, (users, items) = np.exp(unit @ unit.T - 1), terms[0]
    for user, ratings in enumerate(RATINGS):
        known = np.flatnonzero(ratings)
        peer = KernelRidge(residuals.KERNEL_PENALTY, kernel="precomputed")
        peer.fit(kernel[np.ix_(known, known)], ratings[known] - 3)
        expected = peer.predict(kernel[:, known])
        np.testing.assert_allclose(items @ users[user], expected, atol=1e-3)


def test_many_rows_decide_the_weights_and_no_rows_leave_the_prior():
    rng = np.random.default_rng(0)
    rows = interactions(np.ones((80, 80)))
    terms = [tuple(rng.normal(size=(2, 80, 3))) for _ in range(4)]
    parts, raw = [(u @ i.T).ravel() for u, i in terms], rng.normal(size=6400)
    targets = 0.9 * raw + np.dot([0.1, 0.7, 0, -0.3], parts)
    found = _best_weights(terms, rows, raw, targets)
    np.testing.assert_allclose(found, [0.1, 0.7, 0, -0.3], atol=0.005)
    assert _best_weights(terms, rows[:0], raw[:0], targets[:0]) == tuple(USUAL_WEIGHTS)


@pytest.mark.parametrize("name", ["egci", "sfrrg"])
def test_the_offsets_take_their_share_from_the_network_but_not_in_training(name):
    data, pairs = training_data(RATINGS), {USER: USERS, ITEM: ITEMS}
    steady = {"dropout": 0} | ({"id_dropout": 0} if name == "sfrrg" else {})
    plain = untrained(name, data, "tuned", correction=False, **steady)
    model = untrained(name, data, "tuned", correction_weights=(0.25, 0, 0, 0), **steady)
    np.testing.assert_allclose(model(pairs), plain(pairs), atol=1e-5)
    model.complete()
    mean, b_u, b_i = fit_biases(data.train)
    expected = 0.75 * plain(pairs)[:, 0] + 0.25 * (mean + b_u[USERS] + b_i[ITEMS])
    np.testing.assert_allclose(model(pairs)[:, 0], expected, atol=1e-3)
    grid = model.scorer().grid(np.arange(14))
    np.testing.assert_allclose(model.network.link(grid.ravel()), expected, atol=1e-3)
    np.testing.assert_allclose(
        model(pairs, training=True), plain(pairs, training=True), atol=1e-5
    )


def test_a_history_reaches_the_regressions():
    known = RATINGS * (np.arange(14) > 0)[:, None]
    weights = {"correction_weights": (1, 0, 1, 1)}  # Nothing is left of the network.
    model = untrained("sfrrg", training_data(known), "tuned", **weights)
    whole = untrained("sfrrg", training_data(RATINGS), "tuned", **weights)
    for each in (model, whole):
        each.complete()
    later = with_rows(model, model.data, interactions(RATINGS - known))
    expected = whole.score(USERS, ITEMS)
    np.testing.assert_allclose(later.score(USERS, ITEMS), expected, atol=1e-4)
    assert abs(model.score(USERS, ITEMS) - expected).max() > 0.1


def test_the_weights_are_fitted_on_validation_rows_alone():
    data = training_data(RATINGS)
    held = np.arange(len(data.train)) % 4 == 0
    data = replace(data, train=data.train[~held], validation=data.train[held])
    model = untrained("egci", data, "tuned")
    model.complete()
    assert model.settings.correction_weights != tuple(USUAL_WEIGHTS)
    blind = untrained("egci", replace(data, validation=data.train[:0]), "tuned")
    blind.complete()
    assert blind.settings.correction_weights == tuple(USUAL_WEIGHTS)


def test_a_wrong_number_of_weights_is_refused():
    with pytest.raises(InputError, match="give 4 numbers"):
        untrained("egci", training_data(RATINGS), "tuned", correction_weights=(1, 2))


def test_a_later_setting_keys_only_the_runs_that_use_it():
    def identity(preset):
        return configured("sfrrg", training_data(RATINGS), preset, {})[1].identity()

    assert "correction" not in identity("paper")
    assert identity("tuned")["correction"] is True
