"""F-EAE: Hartford et al., "Deep Models of Interactions Across Sets", ICML 2018."""

from dataclasses import replace
from typing import Any, ClassVar

import keras
from keras.layers import Dense, add, concatenate, subtract
from pydantic import PositiveFloat, PositiveInt

from common import nn
from common.arrays import Tensor
from common.config import Around, Share, Width
from common.data import TrainingData
from common.data.levels import nearest_level
from common.memory import require_activations
from common.models import Recommender
from common.models.baselines import BatchedConfig
from common.training import Lesson, Objective
from sfrrg.baselines.cells import Cells, Means
from sfrrg.baselines.classes import Expectation, cross_entropy
from sfrrg.config import Levels
from sfrrg.graphs import levels_for

DECODER_LAYERS = 4
WORTH_COMPILING = 20_000
"""Ratings from which XLA repays the seconds that it takes to compile."""


class FEAEConfig(BatchedConfig):
    steps_per_epoch: ClassVar = 10
    search: ClassVar = {
        "learning_rate": Around(3),
        "dropout": [0.0, 0.2, 0.5],
    }

    epochs: PositiveInt = 250
    learning_rate: PositiveFloat = 0.003
    validate_every: PositiveInt = 5
    patience: PositiveInt = 6
    averaging: Share = 0.98
    batch_size: PositiveInt = 8192
    """Ratings predicted in a step, and hidden from its encoder."""
    cells: PositiveInt = 100_000
    """The most ratings that a training step pools over; more are sampled."""
    width: Width = 64
    """Of the hidden layers."""
    code_width: Width = 32
    """Of a user's or an item's code."""
    dropout: Share = 0.2
    """The share of units that a step drops."""
    levels: Levels = 10
    """The most classes of rating."""


@nn.register
class FEAE(Recommender):
    """Exchangeable layers encode the ratings to user and item codes, and back.

    A layer adds linear maps of a cell and of its row, column and global means.
    The decoder pools over the training cells, never over the queried ones, so a
    prediction does not depend on its batch.
    """

    config_class = FEAEConfig

    @classmethod
    def inductive(cls, config: Any) -> bool:
        return True

    @classmethod
    def wire(
        cls, config: FEAEConfig, data: TrainingData, pair: nn.Pair, like: Any = None
    ) -> nn.Network:
        rows, levels = data.train, levels_for(config.levels, data, like)
        require_activations(len(rows), 11 * config.width, "ratings")
        matrix = nn.SparseTable.of(rows.matrix(nearest_level(rows.ratings, levels)))
        cells, *places = Cells(matrix, levels, config.cells, name="graph")(list(pair))
        means = Means(list(data.shape), name="means")
        users: list[Tensor] = []
        items: list[Tensor] = []

        def spread(tables: list[Tensor], name: str = "") -> list[Tensor]:
            """The two tables' rows at the training cells or, if named, the queries."""
            if not name:
                return [
                    nn.Rows()([t, index])
                    for t, index in zip(tables, places, strict=False)
                ]
            users.append(nn.Rows(name=f"{name}_u")([tables[0], pair.user]))
            items.append(nn.Rows(name=f"{name}_i")([tables[1], pair.item]))
            return [users[-1], items[-1]]

        def exchangeable(x: Tensor, units: int) -> tuple[Dense, list[Tensor]]:
            """The map of a cell, and what its user and its item add to that."""
            by_user, by_item, overall = means([x, *places])
            own, row, column = (Dense(units, use_bias=False) for _ in range(3))
            whole = Dense(units, kernel_initializer="zeros")(overall)
            # The same function as four plain maps, but it starts without the global
            # mean, which would otherwise grow with depth and drown the signal.
            whole = subtract([whole, add([f(overall) for f in (own, row, column)])])
            return own, [add([row(by_user), whole]), column(by_item)]

        leaky = keras.layers.LeakyReLU(0.01, name="leaky")
        for depth, units in enumerate((config.width, config.width, config.code_width)):
            cells = leaky(cells) if depth else cells
            own, terms = exchangeable(cells, units)
            cells = add([own(cells), *spread(terms)])
        codes = means([cells, *places])[:2]
        cells, queries = (concatenate(spread(codes, name)) for name in ("", "e"))
        for depth in range(DECODER_LAYERS + 1):
            last = depth == DECODER_LAYERS
            own, terms = exchangeable(cells, len(levels) if last else config.width)
            queries = add([own(queries), *spread(terms, f"decoder_{depth}")])
            if not last:
                rate = config.dropout if depth >= DECODER_LAYERS - 2 else 0
                channels = keras.layers.Dropout(rate, (1, None))
                cells = channels(leaky(add([own(cells), *spread(terms)])))
                queries = channels(leaky(queries))
        raw = Expectation(levels, name="expectation")(queries)
        sides = (nn.Side(code, others=terms) for code, *terms in (users, items))
        return nn.Network(pair, raw, nn.Link.of(data, standardised=False), *sides)

    def objective(self, lesson: Lesson) -> Objective:
        expectation = self.get_layer("expectation")
        logits = self.network.up_to(expectation.input)
        objective = cross_entropy(lesson, expectation.levels, logits)
        return replace(objective, xla=len(self.data.train) > WORTH_COMPILING)
