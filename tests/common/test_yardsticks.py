import numpy as np
import pytest

from tests.helpers import random_ratings, trained, training_data


@pytest.mark.parametrize("shape", [(12, 30), (30, 12)])
def test_ease_matches_its_closed_form_from_either_side(shape):
    rated = (random_ratings(0, shape, 0.3) > 0).astype(float)
    inverse = np.linalg.inv(rated.T @ rated + 4 * np.eye(shape[1]))
    expected = rated @ (np.eye(shape[1]) - inverse / np.diag(inverse))
    model = trained("ease", training_data(rated, "topn"), penalty=4)
    np.testing.assert_allclose(
        model.scorer().grid(np.arange(shape[0])), expected, atol=1e-5
    )


def test_biases_solve_their_ridge_regression():
    ratings = random_ratings(0, (9, 7), 0.6)
    users, items = np.nonzero(ratings)
    design = np.hstack([np.eye(9)[users], np.eye(7)[items]])
    values = ratings[users, items]
    offsets = np.linalg.solve(
        design.T @ design + 2 * np.eye(16), design.T @ (values - values.mean())
    )
    model = trained("biases", training_data(ratings), penalty=2)
    np.testing.assert_allclose(
        model.score(users, items), values.mean() + design @ offsets, atol=1e-4
    )


def test_mean_and_mostpop_by_hand():
    ratings = [[5, 0, 1], [3, 0, 0]]
    assert trained("mean", training_data(ratings)).score(1, 1) == [3]
    popular = trained("mostpop", training_data(ratings, "topn"))
    assert popular.score(1, [0, 1, 2]).tolist() == [2, 0, 1]
