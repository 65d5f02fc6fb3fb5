"""Models whose weights belong to no user or item, and so serve new ones."""

from dataclasses import replace
from typing import Self

import numpy as np

from common.data.attributes import attributes_of_table
from common.data.dataset import Dataset, TrainingData
from common.data.interactions import Interactions
from common.data.levels import rating_levels
from common.errors import require_names
from common.files import Columns, Source, read_items, read_ratings
from common.models.trained import TrainedRecommender


class InductiveRecommender(TrainedRecommender):
    """`wire` receives the trained model as `like` when it builds a wider copy."""

    @staticmethod
    def levels_for(
        most: int, data: TrainingData, like: InductiveRecommender | None
    ) -> list[float]:
        if like is None:
            return rating_levels(data.train.ratings, most)
        return list(like.get_layer("graph").levels)

    def with_history(
        self,
        ratings: Source,
        items: Source | None = None,
        columns: Columns | None = None,
    ) -> Self:
        columns = columns or Columns()
        table = None if items is None else read_items(items, columns.for_items())
        rows = read_ratings(ratings, columns)
        history = Dataset.of(
            "The history", rows, None if table is None else table["item"]
        )
        history.require_rows("rating")
        data = self.data.widened(history.user_ids, history.item_ids)
        if table is not None and self.uses_attributes:
            new = table[~table["item"].isin(self.data.item_ids)]
            known = [attribute.name for attribute in data.attributes]
            require_names("attribute", table.columns[1:], known)
            data = data.described_by(attributes_of_table(new, data.item_ids))
        return self._rebuilt(data, history.rows_for(data.user_ids, data.item_ids))

    def with_rows(self, rows: Interactions) -> Self:
        return self._rebuilt(self.data, rows)

    def _rebuilt(self, data: TrainingData, rows: Interactions) -> Self:
        """The same weights on a graph that also has `rows`; they replace older ones."""
        unrated = rows[np.isnan(rows.ratings)]
        data = replace(
            data,
            train=data.train + rows.usable("rating"),
            unrated=data.unrated + unrated if data.unrated else unrated,
        )
        model = self.create(self.settings, data, self.origin, like=self)
        for new, old in zip(
            model.trainable_weights, self.trainable_weights, strict=True
        ):
            added = [(0, a - b) for a, b in zip(new.shape, old.shape, strict=True)]
            new.assign(np.pad(old.numpy(), added))
        model.course = self.course
        return model
