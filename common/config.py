"""The base of every model's settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from common.errors import InputError, require_names

BASELINE = "baseline"
"""The one preset of every model but the papers' own."""
OUTSIDE = "outside"
"""What stands for a preset in the rows of a user's own model."""


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip(" '\"") for part in value.strip("[](), ").split(",") if part]
    return [value] if isinstance(value, int | float) else value


Listed = BeforeValidator(_listed)
LATER = "later"
"""Marks a setting that changes nothing at its default, and there keys no run."""
type Width = Annotated[int, Field(ge=1, le=4096)]
type Depth = Annotated[int, Field(ge=1, le=16)]
type Widths = Annotated[tuple[Width, ...], Listed, Field(min_length=1, max_length=16)]
type Penalties = Annotated[tuple[PositiveFloat, ...], Listed, Field(min_length=1)]
type Share = Annotated[float, Field(ge=0, lt=1)]
type Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Around:
    """`tune` draws the preset's value, times or divided by up to `factor`."""

    factor: float


@dataclass(frozen=True)
class Between:
    """`tune` draws a value between these two, evenly in its logarithm."""

    low: float
    high: float


type Space = dict[str, Around | Between | list[Any]]


@dataclass(frozen=True)
class Winners:
    """A file of the settings that won a search, by model, task and dataset."""

    path: Path

    def all(self) -> dict[str, dict[str, Any]]:
        return json.loads(self.path.read_text(encoding="utf-8"))

    @staticmethod
    def key(model: str, task: str, dataset: str) -> str:
        return f"{model} {task} {dataset}"

    def of(self, model: str, task: str, dataset: str) -> dict[str, Any]:
        return self.all().get(self.key(model, task, dataset), {})


class Strict(BaseModel):
    """Frozen and validated, with no field that it does not declare."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")


class Config(Strict):
    """A model's settings. `search` is the space that `tune` explores."""

    model_config = ConfigDict(allow_inf_nan=False)
    search: ClassVar[Space] = {}
    task_defaults: ClassVar[dict[str, dict[str, Any]]] = {}

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def identity(self) -> dict[str, Any]:
        """What runs are keyed by, so that a new setting leaves finished ones valid."""
        idle = {
            name
            for name, field in type(self).model_fields.items()
            if LATER in field.metadata and getattr(self, name) == field.default
        }
        return self.model_dump(mode="json", exclude=idle)

    def narrowed[Base: Config](self, base: type[Base]) -> Base | None:
        """As settings of a base class, unless one that it lacks is in use."""
        if self.model_dump(exclude_defaults=True).keys() - base.model_fields.keys():
            return None
        return base.of(self.model_dump(include=set(base.model_fields)))

    def approximations(self) -> list[str]:
        """The settings, as KEY=VALUE, by which training departs from the equations."""
        return []

    @classmethod
    def require_keys(cls, settings: Settings) -> None:
        require_names("setting", settings, cls.model_fields)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Validate settings, and report the first fault in one line."""
        cls.require_keys(settings)
        try:
            return cls(**settings)
        except ValidationError as error:
            fault = error.errors()[0]
            message = fault["msg"].removeprefix("Value error, ")
            if not fault["loc"]:
                raise InputError(f"Settings conflict: {message}.") from None
            key = str(fault["loc"][0])
            raise InputError(f"Setting {key}={settings[key]!r}: {message}.") from None


class TrainingConfig(Config):
    """Settings of every model that is trained by gradient descent."""

    epochs: PositiveInt = 100
    """The most passes over the training rows."""
    learning_rate: PositiveFloat = 0.001
    """Of Adam."""
    patience: PositiveInt = 5
    """Validation checks without a gain that end training."""
    validate_every: PositiveInt = 1
    """Epochs between validation checks."""
    schedule: Literal["constant", "cosine"] = "constant"
    """`cosine` lowers the learning rate to zero over `epochs`."""
    averaging: Share = 0.0
    """Decay of a moving average of the weights, used in their place; 0 is off."""
    max_minutes: NonNegativeFloat = 0.0
    """A cap on training time; 0 is none."""
