import numpy as np
import pytest

from tests.helpers import trained, training_data


@pytest.mark.parametrize("depth", [4, 6])
def test_a_deep_tuned_head_is_not_shrunk_to_the_biases(depth):
    rng = np.random.default_rng(0)
    # Taste is a product of signs, so offsets alone explain none of it.
    taste = np.outer(rng.choice([-1, 1], 60), rng.choice([-1, 1], 40))
    ratings = (3 + taste) * (rng.random(taste.shape) < 0.5)
    model = trained("egci", training_data(ratings), "tuned", mlp_depth=depth, epochs=6)
    users, items = np.nonzero(ratings == 0)
    errors = model.scorer().predict(users, items) - (3 + taste[users, items])
    assert np.mean(errors**2) < 0.25
