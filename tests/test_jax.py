"""EGCI trains on another Keras backend, and its file loads under TensorFlow."""

import numpy as np
import pytest

import egci
from tests.contract.cases import all_scores
from tests.helpers import slow
from tests.processes import finish, start_python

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


@pytest.mark.parametrize(
    "cases", [["egci-rounds-topn"], slow(["egci-paper-rating", "egci-tuned-topn"])]
)
def test_a_model_trained_under_jax_predicts_the_same_here(tmp_path, cases):
    finish(start_python("-c", CODE, *cases, cwd=tmp_path, KERAS_BACKEND="jax"))
    for case in cases:
        model = egci.load(tmp_path / f"{case}.keras")
        first, last = model.course.curve
        assert last["loss"] < first["loss"]
        np.testing.assert_allclose(
            all_scores(model), np.load(tmp_path / f"{case}.npy"), atol=1e-4
        )
