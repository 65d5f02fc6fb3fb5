"""Running an objective through Keras' `fit`."""

from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from common.arrays import Tensor
from common.models.network import Network
from common.models.provenance import Course
from common.nn.backend import ON_TENSORFLOW, feed
from common.training.checkpoints import Checkpoints
from common.training.objectives import Batch, Objective
from common.training.optimizer import PenalisedAdam
from common.training.selection import Selection
from common.training.session import Session


class Trainer(keras.Model):
    """A compiled model whose output is an objective's loss on a network."""

    def __init__(self, network: Network, objective: Objective) -> None:
        super().__init__()
        self.network, self.objective = network, objective
        self.state = list(objective.state)
        self.built = True
        config = network.settings
        rate = config.learning_rate
        if config.schedule == "cosine":
            steps = config.epochs * objective.steps
            rate = keras.optimizers.schedules.CosineDecay(rate, steps)
        optimizer = PenalisedAdam(rate, config.averaging)
        optimizer.build(self.trainable_weights)
        self.compile(
            optimizer,
            jit_compile=objective.xla or not ON_TENSORFLOW,
            steps_per_execution=1 if ON_TENSORFLOW else objective.round,
        )

    def call(self, batch: Batch) -> Tensor:
        return self.objective.loss(batch)

    def compute_loss(
        self, x: Any, y: Any, y_pred: Tensor, *_: Any, **__: Any
    ) -> Tensor:
        return y_pred


class Refresher(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.model.objective.refresh()


def fit(network: Network, objective: Objective, session: Session) -> Course:
    """Train `network` in place, and leave it with its best weights."""
    with session.bar(None, network.settings.epochs * objective.steps, "step") as bar:
        selection = Selection(network, objective.steps, bar)
        _run(Trainer(network, objective), selection, session)
    return selection.finish()


def _run(trainer: Trainer, selection: Selection, session: Session) -> None:
    network, objective = trainer.network, trainer.objective
    callbacks: list[keras.callbacks.Callback] = [selection]
    if objective.refresh:
        callbacks.append(Refresher())
    if session.checkpoint:
        checkpoints = Checkpoints(
            session.checkpoint, session.fingerprint, selection, trainer
        )
        checkpoints.restore()
        callbacks.append(checkpoints)
    first, last = selection.course.epochs, network.settings.epochs

    def batches() -> Iterator[tuple[Batch]]:
        # Seeding by epoch makes a resumed run draw what the first one would have.
        for epoch in range(first, last + 1):
            rng = np.random.default_rng([network.origin.seed, 3, epoch])
            yield from ((batch,) for batch in objective.batches(rng))

    if first < last and not selection.exhausted():
        trainer.fit(
            feed(batches()),
            initial_epoch=first,
            epochs=last,
            steps_per_epoch=objective.steps,
            callbacks=callbacks,
            shuffle=False,
            verbose=0,
        )
