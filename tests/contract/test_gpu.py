"""What a GPU asks of the models, as far as a CPU can check it."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework.kernels import get_registered_kernels_for_op

from common.training import Trainer
from tests.contract.cases import CASES, all_scores, planted_split
from tests.helpers import objective_of, slow, untrained

ON_THE_HOST = {"RaggedRange"}
"""It only lists a batch's rows, and TensorFlow places it on the CPU by itself."""
STRUCTURAL = {"Placeholder", "ReadVariableOp"}
WITH_INDICES = [
    "egci-rounds-topn",
    slow("egci-tuned-topn"),
    slow("i-cfn"),
    "sfrrg-tuned",
    slow("sfrrg-subgraph"),
    "gc-mc",
    "ngcf",
    slow("f-eae"),
]


def build(case):
    name, task, preset, settings = CASES[case]
    return untrained(name, planted_split(task).data, preset, **settings)


@pytest.mark.parametrize("case", WITH_INDICES)
def test_its_variables_and_kernels_suit_a_gpu(case, monkeypatch, tmp_path):
    expected = all_scores(build(case))
    with monkeypatch.context() as patch:
        patch.setattr("common.nn.backend.accelerators", lambda: ["a GPU"])
        model = build(case)
    assert "int32" not in {variable.dtype for variable in model.variables}
    np.testing.assert_allclose(all_scores(model), expected, atol=1e-5)
    model.save(tmp_path / "m.keras")
    on_a_cpu = keras.saving.load_model(tmp_path / "m.keras")
    np.testing.assert_allclose(all_scores(on_a_cpu), expected, atol=1e-5)

    objective = objective_of(model)
    batch = next(objective.batches(np.random.default_rng(0)))
    step = tf.function(Trainer(model, objective, model.settings).train_step)
    graph = step.get_concrete_function((tf.nest.map_structure(tf.constant, batch),))
    graph = graph.graph.as_graph_def()
    nodes = [*graph.node, *(n for f in graph.library.function for n in f.node_def)]
    devices = {
        op: {kernel.device_type for kernel in get_registered_kernels_for_op(op).kernel}
        for op in {node.op for node in nodes} - STRUCTURAL
    }
    if "GPU" not in devices["Mul"]:
        pytest.skip("This build of TensorFlow has no GPU kernels.")
    lacking = {op for op, found in devices.items() if not found & {"GPU", "DEFAULT"}}
    assert lacking <= ON_THE_HOST
