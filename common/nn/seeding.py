"""Seeding a built network from one number.

Keras draws default seeds from Python's global generator, which any other thread
may advance, as a Dask worker's does. So everything random is drawn again here.
"""

import keras
import numpy as np


def seed_network(model: keras.Model, seed: int) -> None:
    """Redraw each matrix by its layer's `kernel_initializer`, and reset dropout."""
    rng = np.random.default_rng([seed, 5])
    for layer in model.layers:
        initializer = getattr(layer, "kernel_initializer", None)
        if initializer is not None and "seed" in (config := initializer.get_config()):
            for matrix in (w for w in layer.trainable_weights if w.ndim > 1):
                seeded = initializer.from_config(
                    config | {"seed": int(rng.integers(2**31))}
                )
                matrix.assign(seeded(matrix.shape))
    for variable in model.variables:
        if variable.name == "seed_generator_state":
            variable.assign([rng.integers(2**31), 0])
