"""Running an objective through Keras' `fit`."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import keras
import numpy as np

from common.arrays import Tensor
from common.config import TrainingConfig
from common.data import TrainingData
from common.evaluation.checks import Check
from common.memory import reserve_memory
from common.nn import ON_TENSORFLOW
from common.nn.backend import feed
from common.training.checkpoints import Checkpoints
from common.training.course import Course
from common.training.objectives import Batch, Objective
from common.training.optimizer import PenalisedAdam
from common.training.selection import Selection
from common.training.session import Session

RUNTIME, COPIES_OF_CONSTANTS, BYTES_PER_ROW = 3e8, 4, 100
"""Compiled code and validation; a step's copies of a graph; shuffled rows."""


class Trainer(keras.Model):
    """A compiled model whose output is an objective's loss on a network."""

    def __init__(
        self, network: keras.Model, objective: Objective, config: TrainingConfig
    ) -> None:
        super().__init__()
        self.network, self.objective = network, objective
        self.state, self.built = list(objective.state), True
        rate = config.learning_rate
        if config.schedule == "cosine":
            steps = config.epochs * objective.steps
            rate = keras.optimizers.schedules.CosineDecay(rate, steps)
        optimizer = PenalisedAdam(rate, config.averaging)
        optimizer.build(self.trainable_weights)
        self.compile(
            optimizer,
            jit_compile=(network.supports_jit and objective.xla) or not ON_TENSORFLOW,
            steps_per_execution=1 if ON_TENSORFLOW else objective.round,
        )

    def call(self, batch: Batch) -> Tensor:
        loss = self.objective.loss(batch)
        # A layer's `losses` also hold its weights' penalties, which are Adam's job.
        for layer in self.network.layers:
            if not any(weight.regularizer for weight in layer.trainable_weights):
                loss = sum(layer.losses, loss)
        return loss

    def compute_loss(self, x: Any, y: Any, y_pred: Tensor, *_: Any, **__: Any) -> Any:
        return y_pred

    def save(self, *args: Any, **kwargs: Any) -> None:
        """Callbacks that save their model mean the network."""
        self.network.save(*args, **kwargs)

    def save_weights(self, *args: Any, **kwargs: Any) -> None:
        self.network.save_weights(*args, **kwargs)

    def run(self, seed: int, first: int, callbacks: list[Any], **options: Any) -> Any:
        """`fit`, from the epoch `first`."""

        def batches() -> Iterator[tuple[Batch]]:
            # Seeding by epoch makes a resumed run draw what the first one would have.
            for epoch in count(first):
                rng = np.random.default_rng([seed, 3, epoch])
                yield from ((batch,) for batch in self.objective.batches(rng))

        refresh = keras.callbacks.LambdaCallback(lambda *_: self.objective.refresh())
        return self.fit(
            feed(batches()),
            initial_epoch=first,
            steps_per_epoch=self.objective.steps,
            callbacks=[refresh, *callbacks],
            shuffle=False,
            **options,
        )

    def changing_variables(self) -> list[keras.Variable]:
        constants = {id(weight) for weight in self.network.non_trainable_weights}
        own = [v for v in self.network.variables if id(v) not in constants]
        return [*own, *self.state, *self.optimizer.variables]


def reserve_for_training(network: keras.Model, data: TrainingData) -> None:
    """What every model needs beside its weights and activations."""
    constants = sum(
        math.prod(weight.shape) * np.dtype(weight.dtype).itemsize
        for weight in network.non_trainable_weights
    )
    reserve_memory(
        RUNTIME + COPIES_OF_CONSTANTS * constants + BYTES_PER_ROW * len(data.train),
        f"the graphs and batches of {len(data.train):,} rows",
        "Use fewer rows, or a simpler model.",
    )


def fit(
    network: keras.Model,
    objective: Objective,
    check: Callable[[], Check],
    config: TrainingConfig,
    seed: int,
    session: Session,
) -> Course:
    """Train `network` in place, and leave it with its best weights."""
    trainer = Trainer(network, objective, config)
    with session.bar(None, config.epochs * objective.steps, "step") as bar:
        selection = Selection(network.trainable_weights, config, check, bar)
        callbacks = [selection, *session.callbacks]
        if session.checkpoint:
            run, variables = (
                repr((session.key, config, seed)),
                trainer.changing_variables(),
            )
            saver = Checkpoints(session.checkpoint, run, selection, variables)
            saver.restore()
            callbacks.append(saver)
        first = selection.course.epochs
        if first < config.epochs and not selection.exhausted():
            trainer.run(seed, first, callbacks, epochs=config.epochs, verbose=0)
    return selection.finish()
