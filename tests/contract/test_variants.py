"""What the contract asks of ablations, and of TensorFlow's deterministic mode."""

import numpy as np
import pytest

import egci
import sfrrg
from common.data.generated import generate
from common.experiments.placement import Placement
from common.experiments.plan import plan
from common.experiments.requests import Request
from tests.contract.cases import all_scores, planted_split
from tests.processes import finish, start_python

DETERMINISTIC = """
import tensorflow as tf
tf.config.experimental.enable_op_determinism()
from tests.contract.cases import planted_split
from tests.helpers import trained
for name in ("egci", "sfrrg", "gc-mc", "ngcf"):
    print(trained(name, planted_split("rating").data, epochs=1).course.epochs)
"""


@pytest.mark.slow
def test_every_ablation_reloads_in_a_fresh_process(tmp_path):
    small = {"widths": (4, 4), "subgraph_nodes": 6}
    request = Request(["ablation", "table8"], ["generated"], settings=small)
    expected, dataset = {}, generate()
    for number, cell in enumerate(plan([egci.PAPER, sfrrg.PAPER], request)):
        if cell.variant.name:
            job = Placement.of(cell, dataset, 0).job
            model = job.recipe.model.create(
                job.recipe.config, planted_split(cell.task).data, job.recipe.origin
            )
            model.save(tmp_path / f"{number}.keras")
            expected[number] = all_scores(model)
    assert len(expected) == 9
    finish(
        start_python("-m", "tests.contract.elsewhere", "reload", tmp_path, *expected)
    )
    for number, scores in expected.items():
        np.testing.assert_allclose(
            np.load(tmp_path / f"{number}.reload.npy"), scores, rtol=1e-6
        )


@pytest.mark.slow
def test_graph_models_train_with_deterministic_operations():
    """It runs on a GPU where there is one, which is where kernels may refuse."""
    assert finish(start_python("-c", DETERMINISTIC))[0].split() == ["1"] * 4
