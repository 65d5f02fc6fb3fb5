"""The public face of every model: raw IDs in, arrays and data frames out."""

from typing import Any, Self

import numpy as np
import pandas as pd

from common.arrays import Flags, Floats, Ints, ranges
from common.data.dataset import TrainingData
from common.data.interactions import Interactions
from common.errors import InputError, warn_of_fallback
from common.evaluation.protocols import rank
from common.evaluation.ranking import best_cells, join
from common.files import Columns, Source, as_ids
from common.models.fallback import predict_or_fall_back, stranger_scores
from common.models.keras_api import NetworkWithIds, require_known
from common.models.provenance import Origin
from common.models.scorers import EmbeddingScorer
from common.training.session import Session


class Recommender(NetworkWithIds):
    """IDs are text; an integer matches its digits. See docs/python.md."""

    @classmethod
    def learn(
        cls, config: Any, data: TrainingData, origin: Origin, session: Session
    ) -> Self:
        """A trained model."""
        raise NotImplementedError

    def score(self, users: Any, items: Any, mode: str = "observed") -> Floats:
        """A prediction per pair. One ID on either side goes with all of the other."""
        user, item = self._pairs(users, items)
        if unknown := np.count_nonzero((user < 0) | (item < 0)):
            warn_of_fallback(f"{unknown:,} of {len(user):,} pairs have an unknown ID")
        return predict_or_fall_back(self.data, self.scorer(mode), user, item)

    def knows(self, users: Any, items: Any) -> Flags:
        """Per pair: whether the model had rows or attributes for both IDs."""
        user, item = self._pairs(users, items)
        rows = self.data.train
        informed = rows.item_counts() > 0
        for attribute in self.data.attributes:
            informed[attribute.items] = True
        known = (user >= 0) & (item >= 0)
        return known & (rows.user_counts()[user] > 0) & informed[item]

    def recommend(
        self, users: Any = None, n: int = 10, mode: str = "observed"
    ) -> pd.DataFrame:
        """Columns user, rank, item, score: the best unseen items. All by default."""
        _require_count(n)
        data, scorer = self.data, self.scorer(mode)
        ids = data.user_ids if users is None else pd.unique(as_ids(users))
        index = data.user_ids.get_indexer(ids)
        known = np.sort(index[index >= 0])
        lists = rank(scorer, known, data.seen_matrix, n, self.origin.seed)
        lists = lists._replace(scores=scorer.link.predictions(lists.scores))
        if strangers := len(index) - len(known):
            warn_of_fallback(f"{strangers:,} of {len(index):,} users are unknown")
            top = best_cells(stranger_scores(data)[None], np.zeros(1, int), n, seed=0)
            lists = join([top._replace(rows=top.rows - 1), lists])
        first, last = np.searchsorted(lists.rows, [index, index + 1])
        rows = ranges(first, last - first)
        return pd.DataFrame(
            {
                "user": pd.Index(ids, dtype="str").repeat(last - first),
                "rank": lists.ranks[rows] + 1,
                "item": data.item_ids[lists.columns[rows]],
                "score": lists.scores[rows],
            }
        )

    def user_embeddings(self, users: Any = None) -> pd.DataFrame:
        """One row per user, indexed by ID. All by default."""
        return _rows(self._embedded().users["e_u"], self.data.user_ids, users, "user")

    def item_embeddings(self, items: Any = None) -> pd.DataFrame:
        """One row per item, indexed by ID. All by default."""
        return _rows(self._embedded().items["e_i"], self.data.item_ids, items, "item")

    def similar_items(self, item: Any, n: int = 10) -> pd.DataFrame:
        """Columns rank, item, similarity: by the cosine of the items' embeddings.

        Models without embeddings compare the sets of the items' users.
        """
        _require_count(n)
        index = require_known(self.data.item_ids, item, "item")[:1]
        if self._has_embeddings():
            vectors = self._embedded().items["e_i"].astype(np.float64)
            overlap = vectors @ vectors[index[0]]
            norms = np.linalg.norm(vectors, axis=1)
        else:
            users = self.data.seen_matrix
            overlap = users.T @ users[:, index].toarray()[:, 0]
            norms = np.sqrt(self.data.seen.item_counts())
        cosines = overlap / np.maximum(norms * norms[index], 1e-30)
        cosines[index] = -np.inf
        top = best_cells(cosines[None], index, n, self.origin.seed)
        items = self.data.item_ids[top.columns]
        return pd.DataFrame(
            {"rank": top.ranks + 1, "item": items, "similarity": top.scores}
        )

    def with_history(
        self,
        ratings: Source,
        items: Source | None = None,
        columns: Columns | None = None,
    ) -> Self:
        """A copy that also knows these ratings, without retraining."""
        raise InputError(
            f"{self.origin.model} is not inductive, so it cannot take a history. "
            "Train again on all the ratings, or use sfrrg or f-eae."
        )

    def with_rows(self, rows: Interactions) -> Self:
        """As `with_history`, by index. Models that cannot use rows ignore them."""
        return self

    def _pairs(self, users: Any, items: Any) -> tuple[Ints, Ints]:
        user = self.data.user_ids.get_indexer(as_ids(users))
        item = self.data.item_ids.get_indexer(as_ids(items))
        if len(user) != len(item) and 1 not in (len(user), len(item)):
            raise InputError(
                f"Got {len(user)} users and {len(item)} items. Give one item per user."
            )
        user, item = np.broadcast_arrays(user, item)
        return user, item

    def _has_embeddings(self) -> bool:
        return len(self.outputs_of("e_u", "e_i")) == 2

    def _embedded(self) -> EmbeddingScorer:
        scorer = self.scorer()
        if not (self._has_embeddings() and isinstance(scorer, EmbeddingScorer)):
            raise InputError(f"This {self.origin.model} model has no embeddings.")
        return scorer


def _require_count(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n is {n!r}. Ask for a whole number of items, 1 or more.")


def _rows(table: Floats, ids: pd.Index, wanted: Any, kind: str) -> pd.DataFrame:
    index = np.arange(len(ids)) if wanted is None else require_known(ids, wanted, kind)
    return pd.DataFrame(table[index], ids[index].rename(kind))
