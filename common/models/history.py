"""Giving a trained model further rows, without training it again."""

from dataclasses import replace

import keras
import numpy as np

from common import nn
from common.data import Dataset, Interactions, TrainingData
from common.data.attributes import attributes_of_table
from common.errors import InputError, require_names
from common.files import Columns, Source, read_items, read_ratings


def with_history[Model: keras.Model](
    model: Model, ratings: Source, items: Source | None, columns: Columns
) -> Model:
    if not model.inductive:
        raise InputError(
            f"This {model.origin.model} model is not inductive, so it cannot take a "
            "history. Train again on all the ratings, or use sfrrg or f-eae."
        )
    table = None if items is None else read_items(items, columns.for_items())
    rows = read_ratings(ratings, columns)
    history = Dataset.of("The history", rows, None if table is None else table["item"])
    history.require_rows(model.data.task)
    data = model.data.widened(history.user_ids, history.item_ids)
    if table is not None and model.uses_attributes:
        new = table[~table["item"].isin(model.data.item_ids)]
        require_names("attribute", table.columns[1:], (a.name for a in data.attributes))
        data = data.described_by(attributes_of_table(new, data.item_ids))
    return with_rows(model, data, history.rows_for(data.user_ids, data.item_ids))


def with_rows[Model: keras.Model](
    model: Model, data: TrainingData, rows: Interactions
) -> Model:
    """The same weights on graphs that also have `rows`; they replace older ones."""
    unrated = rows[np.isnan(rows.ratings) & (data.task == "rating")]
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
    return wider
