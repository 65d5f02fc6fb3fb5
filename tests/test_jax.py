"""EGCI trains on another Keras backend, and its file loads under TensorFlow."""

import numpy as np

import egci
from tests.contract.cases import all_scores
from tests.processes import finish, start_python

CASES = ["egci-rounds-topn", "egci-tuned-topn"]
CODE = """
import sys
sys.modules["tensorflow"] = None  # As if it were not installed.
import numpy as np
from tests.contract.cases import all_scores, train_case
for case in sys.argv[1:]:
    model = train_case(case)
    model.save(f"{case}.keras")
    np.save(case, all_scores(model))
"""


def test_a_model_trained_under_jax_predicts_the_same_here(tmp_path):
    finish(start_python("-c", CODE, *CASES, cwd=tmp_path, KERAS_BACKEND="jax"))
    for case in CASES:
        model = egci.load(tmp_path / f"{case}.keras")
        first, last = model.course.curve
        assert last["loss"] < first["loss"]
        np.testing.assert_allclose(
            all_scores(model), np.load(tmp_path / f"{case}.npy"), atol=1e-4
        )
