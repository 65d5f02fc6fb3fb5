import numpy as np
import pytest
from keras import ops

from common.nn import ITEM, USER
from tests.helpers import objective_of, random_ratings, training_data, untrained

RATED = random_ratings(0, (12, 9), 0.4) > 0


def model_and_scores(batch_size):
    model = untrained("bpr-mf", training_data(RATED * 1, "topn"), batch_size=batch_size)
    rng, tables = np.random.default_rng(0), []
    for name in ("e_u", "e_i", "b_i"):
        table = model.get_layer(name).rows
        tables.append(0.4 * rng.standard_normal(table.shape))
        table.assign(tables[-1])
    return model, tables[0] @ tables[1].T + tables[2].T


def loss_of(objective, batch):
    return float(objective.loss({k: ops.array(v) for k, v in batch.items()}))


@pytest.mark.parametrize("batch_size", [1, 5, 40])
def test_a_row_meets_the_drawn_items_that_its_user_lacks(batch_size):
    model, scores = model_and_scores(batch_size)
    objective = objective_of(model)
    for batch in list(objective.batches(np.random.default_rng(1)))[:4]:
        expected = []
        for user, item in zip(batch[USER], batch[ITEM], strict=True):
            rivals = [scores[user, x] for x in batch["other"] if not RATED[user, x]]
            gaps = np.array(rivals) - scores[user, item]
            expected.append(np.logaddexp(0, gaps).mean() if rivals else 0)
        assert loss_of(objective, batch) == pytest.approx(np.mean(expected), abs=1e-5)


def test_the_mean_loss_is_that_of_all_triples():
    model, scores = model_and_scores(32)
    objective, rng = objective_of(model), np.random.default_rng(1)
    losses = [loss_of(objective, b) for _ in range(60) for b in objective.batches(rng)]
    exact = [
        np.logaddexp(0, scores[user, ~RATED[user]] - scores[user, item]).mean()
        for user, item in np.argwhere(RATED)
    ]
    assert np.mean(losses) == pytest.approx(np.mean(exact), rel=0.03)
