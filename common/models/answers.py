"""From raw IDs and a scorer to arrays and data frames. IDs are text."""

from typing import Any

import numpy as np
import pandas as pd

from common.arrays import Flags, Floats, Ints, ranges
from common.data import TrainingData
from common.errors import InputError, warn_of_fallback
from common.evaluation.protocols import rank
from common.evaluation.ranking import Ranking, best_cells, join
from common.evaluation.scorer import Scorer
from common.files import as_ids
from common.models.candidates import Candidates
from common.models.fallback import predict_or_fall_back, stranger_scores


def score(data: TrainingData, scorer: Scorer, users: Any, items: Any) -> Floats:
    user, item = _pairs(data, users, items)
    if unknown := np.count_nonzero((user < 0) | (item < 0)):
        warn_of_fallback(f"{unknown:,} of {len(user):,} pairs have an unknown ID")
    return predict_or_fall_back(data, scorer, user, item)


def knows(data: TrainingData, users: Any, items: Any) -> Flags:
    user, item = _pairs(data, users, items)
    informed = data.train.item_counts() > 0
    for attribute in data.attributes:
        informed[attribute.items] = True
    known = (user >= 0) & (item >= 0)
    return known & (data.train.user_counts()[user] > 0) & informed[item]


def recommend(
    data: TrainingData,
    scorer: Scorer,
    users: Any,
    n: int,
    seed: int,
    candidates: Candidates | None,
) -> pd.DataFrame:
    _require_count(n)
    ids = everyone(data, candidates) if users is None else pd.unique(as_ids(users))
    index = data.user_ids.get_indexer(ids)
    if strangers := np.count_nonzero(index < 0):
        warn_of_fallback(f"{strangers:,} of {len(index):,} users are unknown")
    if candidates is None:
        lists = _best_unseen(data, scorer, index, n, seed)
    else:
        lists = candidates.rank(data, scorer, ids, n, seed)
    return pd.DataFrame(
        {
            "user": pd.Index(ids, dtype="str")[lists.rows],
            "rank": lists.ranks + 1,
            "item": data.item_ids[lists.columns],
            "score": lists.scores,
        }
    )


def everyone(data: TrainingData, candidates: Candidates | None) -> pd.Index:
    """Whom to recommend to, if nobody is named."""
    listed = candidates.users if candidates else None
    return data.user_ids if listed is None else listed


def _best_unseen(
    data: TrainingData, scorer: Scorer, index: Ints, n: int, seed: int
) -> Ranking:
    """The rows of the result are places in `index`."""
    lists = rank(scorer, np.sort(index[index >= 0]), data.seen_matrix, n, seed)
    lists = lists._replace(scores=scorer.linked(lists.scores))
    if (index < 0).any():
        top = best_cells(stranger_scores(data)[None], np.zeros(1, int), n, seed=0)
        lists = join([top._replace(rows=top.rows - 1), lists])
    first, last = np.searchsorted(lists.rows, [index, index + 1])
    lists = lists.at(ranges(first, last - first))
    return lists._replace(rows=np.arange(len(index)).repeat(last - first))


def embeddings(
    data: TrainingData, scorer: Scorer, kind: str, wanted: Any
) -> pd.DataFrame:
    if scorer.vectors is None:
        raise InputError("This model has no embeddings.")
    ids = data.item_ids if kind == "item" else data.user_ids
    index = np.arange(len(ids)) if wanted is None else require_known(ids, wanted, kind)
    return pd.DataFrame(scorer.vectors[kind == "item"][index], ids[index].rename(kind))


def similar(
    data: TrainingData, scorer: Scorer, item: Any, n: int, seed: int
) -> pd.DataFrame:
    _require_count(n)
    index = require_known(data.item_ids, item, "item")[:1]
    if scorer.vectors is None:
        overlap = data.seen_matrix.T @ data.seen_matrix[:, index].toarray()[:, 0]
        norms = np.sqrt(data.seen.item_counts())
    else:
        vectors = scorer.vectors[1].astype(np.float64)
        overlap, norms = vectors @ vectors[index[0]], np.linalg.norm(vectors, axis=1)
    cosines = overlap / np.maximum(norms * norms[index], 1e-30)
    cosines[index] = -np.inf
    top = best_cells(cosines[None], index, n, seed)
    items = data.item_ids[top.columns]
    return pd.DataFrame(
        {"rank": top.ranks + 1, "item": items, "similarity": top.scores}
    )


def require_known(ids: pd.Index, wanted: Any, kind: str) -> Ints:
    wanted = as_ids(wanted)
    index = ids.get_indexer(wanted).astype(np.int32)
    if (index < 0).any():
        raise InputError(
            f"The model has no {kind} {wanted[index < 0][0]!r}. Only `score` and "
            "`recommend` take unknown IDs."
        )
    return index


def _pairs(data: TrainingData, users: Any, items: Any) -> tuple[Ints, ...]:
    user = data.user_ids.get_indexer(as_ids(users))
    item = data.item_ids.get_indexer(as_ids(items))
    if len(user) != len(item) and 1 not in (len(user), len(item)):
        raise InputError(
            f"Got {len(user)} users and {len(item)} items. Give one item per user."
        )
    return np.broadcast_arrays(user, item)


def _require_count(n: int) -> None:
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n is {n!r}. Ask for a whole number of items, 1 or more.")
