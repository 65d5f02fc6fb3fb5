"""Giving a trained model further rows, without training it again."""

import logging
from dataclasses import replace

import keras
import numpy as np
import pandas as pd

from common import nn
from common.data import Interactions, TrainingData
from common.data.attributes import attributes_of_table
from common.data.own import read_dataset
from common.errors import InputError, require_names
from common.files import Columns, Source, read_items

log = logging.getLogger(__name__)


def with_history[Model: keras.Model](
    model: Model, ratings: Source, items: Source | None, columns: Columns
) -> Model:
    if not model.inductive(model.settings):
        raise InputError(
            f"This {model.origin.model} model is not inductive, so it cannot take a "
            "history. Train again on all the ratings, or use sfrrg, f-eae or egci's "
            "tuned."
        )
    history = read_dataset(ratings, columns)
    history.require_rows(model.data.task)
    log.info("History %s", history.summary([model.data.task]))
    table = None if items is None else read_items(items, columns)
    data = model.data.widened(history.user_ids, history.item_ids)
    if table is not None and model.uses_attributes:
        data = data.widened(data.user_ids, pd.Index(table["item"].unique()))
        new = table[~table["item"].isin(model.data.item_ids)]
        require_names("attribute", table.columns[1:], (a.name for a in data.attributes))
        data = data.described_by(attributes_of_table(new, data.item_ids))
    return with_rows(model, data, history.rows_for(data.user_ids, data.item_ids))


def with_rows[Model: keras.Model](
    model: Model, data: TrainingData, rows: Interactions
) -> Model:
    """The same weights on graphs that also have `rows`; they replace older ones."""
    unrated = rows[~rows.suit(data.task)]
    data = replace(
        data,
        train=data.train + rows.usable(data.task),
        unrated=data.unrated + unrated if data.unrated else unrated,
    )

    def wire(pair: nn.Pair) -> nn.Network:
        link = nn.Link.from_config(model.network.link.get_config())
        return replace(model.wire(model.settings, data, pair, like=model), link=link)

    wider = model.create(model.settings, data, model.origin, wire)
    for new, old in zip(wider.trainable_weights, model.trainable_weights, strict=True):
        added = [(0, a - b) for a, b in zip(new.shape, old.shape, strict=True)]
        new.assign(np.pad(old.numpy(), added))
    wider.course = model.course
    wider.welcome(model.data)
    wider.complete()
    return wider
