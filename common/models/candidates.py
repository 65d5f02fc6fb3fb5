"""Ranking within given items: one set for all users, or a set for each."""

import logging
import os
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from common.arrays import Floats, Ints, blocks
from common.data import TrainingData
from common.data.own import pairs_summary
from common.errors import InputError, warn_of_unknown
from common.evaluation.ranking import Ranking, best_entries, join, require_finite
from common.evaluation.scorer import Scorer
from common.files import Columns, as_ids
from common.files.names import USUAL_NAMES, simplified
from common.files.readers import rows_of
from common.files.roles import find_key
from common.files.sources import open_table
from common.models.fallback import stranger_scores

PAIR_COST = 30
"""Of scoring one pair by itself, in cells of a whole grid of scores."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidates:
    users: pd.Index | None
    """Those who have a set, in the order given; None if all share one."""
    sets: sp.csr_array

    @classmethod
    def of(cls, given: Any, data: TrainingData, columns: Columns | None = None) -> Self:
        if isinstance(given, cls):
            return given
        if isinstance(given, str | os.PathLike | pd.DataFrame):
            owners, ids = _read(given, columns or Columns())
        else:
            owners, ids = None, pd.Series(as_ids(given), dtype="str")
        items = data.item_ids.get_indexer(ids)
        if not (known := items >= 0).any():
            raise InputError(
                f"The model has none of the {len(ids):,} candidates. Its items are "
                f"such as {data.item_ids[0]!r}."
            )
        if not known.all():
            warn_of_unknown(
                f"{(~known).sum():,} of {len(ids):,} candidates are unknown items, "
                f"such as {ids[~known].iloc[0]!r}; they are left out."
            )
        rows, users = (0 * items, None) if owners is None else pd.factorize(owners)
        cells = np.ones(known.sum(), bool), (rows[known], items[known])
        return cls(users, sp.csr_array(cells, (rows.max() + 1, data.shape[1])))

    def rank(
        self, data: TrainingData, scorer: Scorer, ids: Any, count: int, seed: int
    ) -> Ranking:
        """The best unseen candidates. The rows of the result are places in `ids`."""
        sets = np.zeros(len(ids), int)
        if (
            self.users is not None
            and (sets := self.users.get_indexer(ids)).min(initial=0) < 0
        ):
            raise InputError(f"The user {ids[sets.argmin()]!r} has no candidates.")
        index, parts = data.user_ids.get_indexer(ids), []
        for block in blocks(np.arange(len(ids)), data.shape[1]):
            users, known = index[block], index[block] >= 0
            seen = data.seen_matrix[np.maximum(users, 0)].multiply(known[:, None])
            lines, items = (self.sets[sets[block]] > seen).nonzero()
            scores = _scores(data, scorer, users, lines, items)
            # By the user's index, so that ties break as they do without candidates.
            rows = np.where(known, users, data.shape[0] + block)
            best = best_entries(rows[lines], items, scores, count, seed)
            linked = np.where(
                best.rows < data.shape[0], scorer.linked(best.scores), best.scores
            )
            places = block[pd.Index(rows).get_indexer(best.rows)]
            best = best._replace(rows=places, scores=linked)
            parts.append(best.at(np.argsort(places, kind="stable")))
        return join(parts)


def _scores(
    data: TrainingData, scorer: Scorer, users: Ints, lines: Ints, items: Ints
) -> Floats:
    """Raw scores of the cells of known users, and the fallback for the others."""
    known, scores = users[lines] >= 0, np.empty(len(lines))
    if PAIR_COST * len(lines) < len(users) * data.shape[1]:
        scores[known] = scorer.raw(users[lines[known]], items[known])
    else:
        scores[:] = scorer.grid(np.maximum(users, 0))[lines, items]
    if not known.all():
        scores[~known] = stranger_scores(data)[items[~known]]
    return require_finite(scores)


def _read(source: Any, columns: Columns) -> tuple[pd.Series | None, pd.Series]:
    """Users, if the table has them, and items."""
    table = open_table(source, columns)
    user_names = {simplified(str(columns.user))}.union(*USUAL_NAMES["user"])
    titles = set(map(simplified, table.header or []))
    if titles & user_names or (table.header is None and table.width > 1):
        rows = rows_of(table, columns, with_rating=False)
        log.info("Candidates for each user. %s", pairs_summary(rows))
        return rows.frame["user"], rows.frame["item"]
    items = table.ids(find_key(table, columns) if table.width > 1 else 0, "item")
    log.info("%s: %s candidates for all users.", table.name, f"{items.nunique():,}")
    return None, items
