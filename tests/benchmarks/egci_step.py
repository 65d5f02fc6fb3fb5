"""One EGCI `paper` training step, beside stock Spektral layers on the whole graph."""

import keras
import numpy as np
import scipy.sparse as sp
import tensorflow as tf
from spektral.layers import GCNConv
from spektral.utils import normalized_adjacency, sp_matrix_to_sp_tensor

from common.nn import ITEM, USER
from common.training.objectives import TARGET
from egci.config import EXACT
from egci.features import item_features
from egci.model import interact, mlp
from tests.benchmarks.timing import (
    arguments,
    batches,
    our_seconds_per_step,
    seconds_per_step,
    untrained,
)
from tests.helpers import objective_of, raw_scores


class StockConv(GCNConv):
    """Spektral's layer, less the mask argument that it cannot take on Keras 3."""

    def call(self, inputs):
        return super().call(inputs)


def as_tensor(matrix):
    """The layout in which stock TensorFlow multiplies this matrix faster."""
    if matrix.nnz > 0.02 * np.prod(matrix.shape, dtype=float):
        return tf.constant(matrix.toarray(), tf.float32)
    return sp_matrix_to_sp_tensor(sp.csr_matrix(matrix, dtype=np.float32))


def adjacency(rows):
    linked = (rows @ rows.T + sp.eye_array(rows.shape[0])).sign()
    normalised = normalized_adjacency(sp.csr_matrix(linked, dtype=np.float32))
    return as_tensor(normalised + sp.eye(rows.shape[0]))


class StockEGCI(keras.Model):
    """The same network with the same weights, written the obvious way."""

    def __init__(self, ours):
        super().__init__()
        config, rows = ours.settings, ours.data.train.matrix()
        self.features = as_tensor(rows), as_tensor(item_features(config, ours.data))
        self.graphs = adjacency(rows), adjacency(rows.T.tocsr())
        self.popularity = tf.constant(ours.get_layer("p_i").values.numpy())
        penalty = keras.regularizers.L2(config.l2)
        self.towers = [
            [StockConv(w, "relu", kernel_regularizer=penalty) for w in config.widths]
            for _ in "ui"
        ]
        d = config.widths[-1]
        sides = [keras.Input((d,)), keras.Input((d,)), keras.Input((1,))]
        h_0 = interact(*sides, config.interaction)
        y_hat = mlp(h_0, config.mlp_depth, config.mlp_width, config.l2)
        self.head = keras.Model(sides, y_hat)
        for side, tower in zip("ui", self.towers, strict=True):
            for layer, name in zip(tower, ("F1", "F2", "e"), strict=True):
                kernel = ours.get_layer(f"{name}_{side}").kernel
                layer.build([(None, kernel.shape[0]), None])
                layer.kernel.assign(kernel)
        for layer in self.head.layers:
            if layer.weights:
                layer.set_weights(ours.get_layer(layer.name).get_weights())
        self.built = True
        self.compile(
            keras.optimizers.Adam(config.learning_rate),
            keras.losses.BinaryCrossentropy(from_logits=True),
            jit_compile=False,
        )

    def call(self, batch):
        sides = []
        for x, a, tower, index in zip(
            self.features,
            self.graphs,
            self.towers,
            (batch[USER], batch[ITEM]),
            strict=True,
        ):
            for layer in tower:
                x = layer([x, a])
            sides.append(tf.gather(x, index))
        return self.head([*sides, tf.gather(self.popularity, batch[ITEM])])


def main(words=None):
    options = arguments(__doc__, ["lastfm", "delicious", "movielens-2k"], words)
    for name in options.datasets:
        recipe = ("egci", name, options.data_dir, "topn", "paper")
        ours = untrained(*recipe, **EXACT)
        stock, objective = StockEGCI(ours), objective_of(ours)
        batch = next(batches(objective))
        expected = stock(batch).numpy()
        found = raw_scores(ours, batch).numpy()
        np.testing.assert_allclose(found, expected, atol=1e-3 * abs(expected).max())
        slow = seconds_per_step(
            stock, ((b, b[TARGET][:, None]) for b in batches(objective)), 3
        )
        del stock, ours, objective
        exact = our_seconds_per_step(untrained(*recipe, **EXACT), 6)
        paper = untrained(*recipe)
        fast = our_seconds_per_step(paper, 4 * paper.settings.steps_per_pass)
        print(
            f"{name}: stock {slow:.2f} s; exact {exact:.3f} s, {slow / exact:.1f}x; "
            f"paper {fast:.3f} s, {slow / fast:.1f}x",
            flush=True,
        )
