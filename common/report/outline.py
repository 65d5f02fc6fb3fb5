"""What a paper's `report.toml` declares: its tables, figures and claims."""

import tomllib
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from common.errors import InputError

type Selector = dict[str, str]
"""Attributes that a line must have, such as `model` and `step`."""


class Declared(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Layout(Declared):
    experiment: str
    title: str
    metrics: list[str] = ["RMSE", "P@5"]
    rows: list[str] = ["method"]
    columns: str = "dataset"
    main: bool = False
    """Whether it sets the paper's model against baselines, with improvements."""


class Figure(Declared):
    name: str
    caption: str
    kind: Literal["sweep", "rows"]
    of: Selector
    metrics: list[str]
    labels: str = "method"
    """What names a row, where the row has it."""


class Claim(Declared):
    """In each case, `favourite` beats every row that differs from it by `rivals`."""

    name: str
    text: str
    favourite: Selector
    rivals: dict[str, list[str]]
    cases: list[Selector]


class Outline(Declared):
    title: str
    source: str
    tables: list[Layout]
    figures: list[Figure]
    claims: list[Claim]
    same: list[tuple[Selector, Selector]] = []
    """Published cells that the paper says are of one model."""


def outline_of(paper: str) -> Outline:
    """Found without importing the paper's package, which would import Keras."""
    spec = find_spec(paper) if paper.isidentifier() else None
    path = (
        Path(spec.origin).parent / "study/report.toml" if spec and spec.origin else None
    )
    if path is None or not path.is_file():
        raise InputError(
            f"Some records are of the paper {paper!r}, which is not installed."
        )
    return Outline(**tomllib.loads(path.read_text(encoding="utf-8")))
