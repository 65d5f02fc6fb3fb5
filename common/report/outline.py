"""What a paper's `report.toml` declares: its tables, figures and claims."""

import tomllib
from functools import cache
from typing import Literal

from common.config import Strict
from common.experiments.facts import study_file
from common.experiments.lines import Line
from common.report.selection import setup

PRESET_LABELS = {"literal": "as printed", "tuned": "tuned (ours)"}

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
    kind: Literal["sweep", "rows", "debias"]
    of: Selector
    metrics: list[str]
    labels: str = "method"
    """What names a row, where the row has it."""
    peaks: dict[str, int] = {}
    """Of a sweep: the paper's best value on each dataset."""
    against: str = ""
    """Of rows: the step that the others are set against."""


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
    names: dict[str, str] = {}
    """Of models and datasets, as the paper writes them."""

    def name(self, name: str) -> str:
        return self.names.get(name, name)

    def label(self, line: Line) -> str:
        """Such as `EGCI, searched` or `EGCI, tuned (ours): a3`."""
        preset, _, changes = setup(line).partition(" ")
        words = [self.name(line.model), PRESET_LABELS.get(preset), changes]
        words += [line.mode] * (line.mode != "observed")
        return ": ".join(filter(None, [", ".join(filter(None, words)), line.step]))


@cache
def outline_of(paper: str) -> Outline:
    return Outline(**tomllib.loads(study_file(paper, "report.toml").read_text("utf-8")))
