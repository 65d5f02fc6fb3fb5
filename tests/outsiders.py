"""Models as a user would write them, for the tests of outside models."""

import numpy as np


class ItemMeans:
    """For ratings an item's mean; for top-N its rows, with ties broken by its name."""

    def __init__(self, task):
        self.task = task

    def fit(self, train, validation):
        by_item = train.groupby("item")["rating"]
        self.rest = train["rating"].mean() if self.task == "rating" else -np.inf
        self.values = by_item.mean()
        if self.task == "topn":
            self.values = by_item.size() + np.linspace(0, 0.5, len(self.values))

    def score(self, users, items):
        return self.values.reindex(items).fillna(self.rest)
