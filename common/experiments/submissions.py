"""Scoring a file of predictions or lists that another tool made for one split."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from common.arrays import Floats, Ints
from common.data.own import pairs_summary
from common.data.splits import Split
from common.errors import InputError
from common.evaluation import protocols
from common.evaluation.ranking import Ranking
from common.files import Columns, Source
from common.files.names import simplified
from common.files.readers import rows_of
from common.files.sources import open_table

VALUE_NAMES = {
    "rating": ("prediction", "predicted", "predictedrating", "est", "score"),
    "topn": ("rank", "score", "prediction"),
}

log = logging.getLogger(__name__)


def measure_file(
    source: Source, split: Split, evaluation: protocols.Evaluation
) -> protocols.Measured:
    data, table = split.data, open_table(source, Columns())
    titles = [simplified(title) for title in table.header or []]
    name = next((name for name in VALUE_NAMES[data.task] if name in titles), None)
    rows = rows_of(table, Columns(rating=name))
    log.info("%s", pairs_summary(rows))
    users = _indices(data.user_ids, rows.frame["user"])
    items = _indices(data.item_ids, rows.frame["item"])
    values, keys = rows.frame["rating"].to_numpy(), users * data.shape[1] + items
    known = (users >= 0) & (items >= 0)
    faults = {
        "rows have an ID that the dataset lacks": ~known,
        "rows have no prediction, rank or score": np.isnan(values),
        "rows repeat a pair": rows.frame.duplicated(["user", "item"]),
    }
    if data.task == "rating":
        _check_pairs(table.name, keys[known], split, faults)
        predictions = values[np.argsort(keys)].astype(np.float32)
        if (predictions == split.test.ratings).all():
            raise table.error("these are the test ratings themselves, not predictions.")
        return protocols.measure_ratings(
            data.on_the_scale(predictions), data, split.test
        )
    if name == "rank":
        faults["rows repeat a user's rank"] = rows.frame.duplicated(["user", "rating"])
    elif name is None:
        raise table.error("lists need a header with a column `rank` or `score`.")
    faults["rows recommend training items"] = known & np.isin(keys, data.train.keys())
    _refuse(table.name, faults)
    merits = -values if name == "rank" else values
    lists = _lists(table.name, users, items, merits, split, max(evaluation.cutoffs))
    return protocols.measure_lists(lists, data, split.test, evaluation)


def _indices(known: pd.Index, ids: pd.Series) -> Ints:
    """An ID may still have the quote that kept a spreadsheet from running it."""
    index = known.get_indexer(ids).astype(np.int64)
    index[index < 0] = known.get_indexer(ids[index < 0].str.removeprefix("'"))
    return index


def _check_pairs(name: str, keys: Ints, split: Split, faults: dict[str, Any]) -> None:
    test, seen = split.test.keys(), np.isin(keys, split.data.rows.keys())
    faults[f"of the {len(test):,} test pairs are missing"] = ~np.isin(test, keys)
    faults["rows are training or validation pairs"] = seen
    faults["rows are other pairs than the test's"] = ~seen & ~np.isin(keys, test)
    _refuse(name, faults)


def _lists(
    name: str, users: Ints, items: Ints, merits: Floats, split: Split, depth: int
) -> Ranking:
    """Equal scores keep the file's order. Validation items give way to later ones."""
    data, tested = split.data, split.test.user_counts() > 0
    validated = np.isin(users * data.shape[1] + items, data.validation.keys())
    listed = np.bincount(users, minlength=len(tested)) > 0
    kept = np.flatnonzero(tested[users] & ~validated)
    kept = kept[np.lexsort((-merits[kept], users[kept]))]
    users, items = users[kept], items[kept]
    wanted = np.minimum(depth, data.shape[1] - data.seen.user_counts())
    short = tested & listed & (np.bincount(users, minlength=len(tested)) < wanted)
    missing = f"of the {tested.sum():,} test users are missing"
    brief = f"lists have under {depth} items, once validation items are left out"
    _refuse(name, {missing: tested & ~listed & (wanted > 0), brief: short})
    ranks = np.arange(len(users)) - np.searchsorted(users, users)
    return Ranking(users, ranks, items, merits[kept])


def _refuse(name: str, faults: dict[str, Any]) -> None:
    counts = {text: np.count_nonzero(flags) for text, flags in faults.items()}
    if found := [f"{count:,} {text}" for text, count in counts.items() if count]:
        raise InputError(
            f"{name}: {'; '.join(found)}. If it was made for another split, check "
            "--dataset, --task, --seed and the protocol against those of `split`."
        )
