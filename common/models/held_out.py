"""Measuring a model on a user's own test rows, whose IDs it may not know."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from common.arrays import Floats, Ints
from common.data.protocol import require_known_rows
from common.data.sources import DataOptions, is_named, open_dataset
from common.errors import InputError, warn_of_fallback
from common.evaluation.metrics import CUTOFFS
from common.evaluation.protocols import Evaluation, measure_with_groups
from common.evaluation.scorer import Scorer
from common.files import Columns, Source
from common.models.fallback import predict_or_fall_back, stranger_scores
from common.models.recommender import Recommender

log = logging.getLogger(__name__)


def evaluate(
    model: Recommender,
    test: Source,
    *,
    mode: str = "observed",
    k: int | Sequence[int] = CUTOFFS,
    negatives: int = 1,
    columns: Columns | None = None,
    data_dir: str | Path | None = None,
) -> dict[str, float]:
    """Metric → value. Rows with unknown IDs are scored by the fallback.

    Of a named dataset, the rows that the model has not seen are the test rows.
    """
    evaluation = Evaluation(tuple(np.atleast_1d(k).tolist()) or CUTOFFS, (negatives,))
    folder = Path(data_dir) if data_dir else None
    dataset = open_dataset(test, DataOptions(folder, None, columns or Columns()))
    data = model.data
    dataset.require_rows(data.task)
    log.info("%s", dataset.summary([data.task]))
    wider = data.widened(dataset.user_ids, dataset.item_ids)
    rows = dataset.rows_for(wider.user_ids, wider.item_ids).usable(data.task)
    seen = np.isin(rows.keys(), wider.seen.keys())
    if is_named(test):
        if not (rows := rows[~seen]):
            raise InputError(f"The model has seen all of {test}. Give other test rows.")
    elif seen.any():
        warnings.warn(
            f"{seen.sum():,} of {len(rows):,} test rows are pairs that the model was "
            "given, so these figures say little about new ones.",
            stacklevel=2,
        )
    unknown = (rows.users >= data.shape[0]) | (rows.items >= data.shape[1])
    require_known_rows(~unknown, dataset.name, "the model")
    if unknown.any():
        finding = f"{unknown.sum():,} of {len(rows):,} test rows have an unknown ID"
        warn_of_fallback(finding)
    scores = _WithFallback(model, mode, wider.shape[1])
    found, _ = measure_with_groups(scores, wider, rows, model.origin.seed, evaluation)
    full, *sampled = found.values()
    return full | {f"{name} sampled": v for part in sampled for name, v in part.items()}


class _WithFallback(Scorer):
    """A model's scores, for indices that run past the model's own."""

    def __init__(self, model: Recommender, mode: str, item_count: int) -> None:
        super().__init__(item_count)
        self.data, self.scorer = model.data, model.scorer(mode)

    def pairs(self, users: Ints, items: Ints) -> Floats:
        users = np.where(users < self.data.shape[0], users, -1)
        items = np.where(items < self.data.shape[1], items, -1)
        return predict_or_fall_back(self.data, self.scorer, users, items)

    def grid(self, users: Ints) -> Floats:
        known, own_items = users < self.data.shape[0], self.data.shape[1]
        lowest = np.finfo(np.float32).min
        grid = np.full((len(users), self.item_count), lowest, np.float32)
        if known.any():
            grid[known, :own_items] = self.scorer.grid(users[known])
        if not known.all():
            grid[~known, :own_items] = stranger_scores(self.data)
        return grid
