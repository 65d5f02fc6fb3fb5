"""What a paper's `report.toml` declares: its tables, figures and claims."""

import tomllib
from typing import Literal

from common.config import Strict
from common.experiments.facts import study_file

type Selector = dict[str, str]
"""Attributes that a line must have, such as `model` and `step`."""


class Layout(Strict):
    experiment: str
    title: str
    metrics: list[str] = ["RMSE", "P@5"]
    rows: list[str] = ["method"]
    columns: str = "dataset"
    main: bool = False
    """Whether it sets the paper's model against baselines, with improvements."""


class Figure(Strict):
    name: str
    caption: str
    kind: Literal["sweep", "rows"]
    of: Selector
    metrics: list[str]
    labels: str = "method"
    """What names a row, where the row has it."""


class Claim(Strict):
    """In each case, `favourite` beats every row that differs from it by `rivals`."""

    name: str
    text: str
    favourite: Selector
    rivals: dict[str, list[str]]
    cases: list[Selector]


class Outline(Strict):
    title: str
    source: str
    tables: list[Layout]
    figures: list[Figure]
    claims: list[Claim]
    same: list[tuple[Selector, Selector]] = []
    """Published cells that the paper says are of one model."""


def outline_of(paper: str) -> Outline:
    return Outline(**tomllib.loads(study_file(paper, "report.toml").read_text("utf-8")))
