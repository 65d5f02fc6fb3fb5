"""`split`: the rows of a study, for another tool. It needs no Keras."""

from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from common.api import keywords
from common.data import TASKS, Dataset, Task, splits
from common.data.sources import open_dataset
from common.experiments.requests import Request, prepared
from common.files import Source

ROW_KEYS = (*keywords.DATA_KEYS, *keywords.PROTOCOL_KEYS)


class Frames(NamedTuple):
    train: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame


def split(
    ratings: Source, task: str | None = None, seed: int = 0, **options: Any
) -> Frames:
    """The rows that `reproduce` uses for this seed, with raw IDs.

    Further keywords are the command's options, such as `split="temporal"`.
    """
    dataset, chosen, _ = open_for(
        ratings, task, keywords.given_only(options, *ROW_KEYS)
    )
    cut = splits.split(dataset, chosen, splits.checked_seed(seed))
    return Frames(*map(cut.data.frame, (cut.data.train, cut.data.validation, cut.test)))


def open_for(
    ratings: Source, task: str | None, given: keywords.Given
) -> tuple[Dataset, Task, Request]:
    request = Request(
        **keywords.sources_of(ratings),
        data=keywords.data_of(given),
        protocol=keywords.protocol_of(given),
        evaluation=keywords.evaluation_of(given),
    )
    whole = open_dataset(ratings, request.data)
    chosen = whole.choose_task(TASKS, task)
    return prepared(whole, chosen, request), chosen, replace(request, tasks=[chosen])
