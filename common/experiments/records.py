"""A record: one run in one table. Results and reports are built from these alone."""

from typing import Any, Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt

from common.config import Strict
from common.formats import RECORD_VERSION, check_version


class Outcome(Strict):
    """What a run gave. One that `diverged` has no figures and no model."""

    config: dict[str, Any]
    fingerprint: str
    versions: dict[str, str]
    device: str
    threads: NonNegativeInt = 0
    seconds: NonNegativeFloat
    diverged: str = ""

    shape: tuple[int, ...] = ()
    epochs: NonNegativeInt = 0
    best_epoch: NonNegativeInt = 0
    curve: list[dict[str, int | float]] = []
    truncated: str = ""
    collapsed: str = ""
    approximations: list[str] = []
    training_seconds: NonNegativeFloat = 0
    measures: dict[str, dict[str, dict[str, float]]] = {}
    """Mode → protocol → metric → value."""
    groups: dict[str, dict[str, list[float]]] = {}
    """Mode → metric → its value in each group of users."""
    model_file: str = ""


class Labels(Strict):
    """A run's place in a table, which is known before it starts."""

    paper: str
    experiment: str
    dataset: str
    task: Literal["rating", "topn"]
    model: str
    variant: str
    searched: bool = False
    """Whether the variant has settings that were chosen on validation."""
    preset: str
    split: str = ""
    """How the rows were chosen and split, unless as in the papers."""
    overrides: dict[str, Any]
    seed: NonNegativeInt

    row: str
    """A digest that the seeds of one row share."""
    recipe: str
    """A digest of all that decides the outcome, but the seed."""
    key: str
    command: str
    position: tuple[int, int] = (0, 0)
    modes: list[str]
    by_popularity: bool
    reconstruction: bool

    published: dict[str, float]
    derived: bool
    unattainable: dict[str, str]
    incomparable: str


class Record(Labels):
    format_version: int = RECORD_VERSION
    written: float
    outcome: Outcome

    @classmethod
    def of_any_version(cls, saved: dict[str, Any], source: object) -> Self:
        check_version(saved["format_version"], RECORD_VERSION, source)
        if saved["format_version"] == 1:
            saved = saved | {"searched": saved["variant"] == "searched"}
        return cls.model_validate(saved | {"format_version": RECORD_VERSION})


def newest_recipe(row: list[Record]) -> list[Record]:
    """Of one row's records, those with the data, version and settings of the newest."""
    newest = max(row, key=lambda record: record.written, default=None)
    return [record for record in row if newest and record.recipe == newest.recipe]
