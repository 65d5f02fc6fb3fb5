"""Table 3, and our reading of each point that the paper leaves open."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from common.config import (
    Around,
    Depth,
    Listed,
    Settings,
    Space,
    TrainingConfig,
    Width,
    Widths,
)
from common.data import Dataset, Task, descriptive
from common.data.attributes import NAMES

TABLE_3: dict[str, Settings] = {
    "movielens-2k": {
        "widths": (300, 200, 150),
        "l2": 2e-5,
        "learning_rate": 2e-4,
        "batch_size": 256,
    },
    "lastfm": {
        "widths": (300, 200, 150),
        "l2": 1e-4,
        "learning_rate": 5e-2,
        "batch_size": 128,
    },
    "delicious": {
        "widths": (400, 300, 200),
        "l2": 1e-3,
        "learning_rate": 1e-3,
        "batch_size": 128,
    },
}
TABLE_2 = {"lastfm": ("tags", "title"), "delicious": ("tags",)}
"""The item attributes that it lists for the two sets that have fewer than three."""

AS_PRINTED: Settings = {
    "normalised": False,
    "own_term": False,
    "encoding": "raw",
    "attribute_names": (),
    "popularity": "linear",
}
EXACT: Settings = {"steps_per_pass": 1, "tied_columns": False}
APPROXIMATE: Settings = {"steps_per_pass": 12, "tied_columns": True}
MOST_EXACT_ITEMS = 5000
"""Beyond this, `paper` trains with the two approximations."""


class EGCIConfig(TrainingConfig):
    """The defaults are `paper`'s, with Table 3's row for MovieLens-2k."""

    search: ClassVar[Space] = {"learning_rate": Around(3), "l2": Around(5)}

    widths: Widths = (300, 200, 150)
    """S_1 to S_L of Table 3. Their number is L, and the last is d."""
    l2: NonNegativeFloat = 2e-5
    """λ of Eqs. 10-11."""
    learning_rate: float = Field(2e-4, gt=0)
    """η."""
    batch_size: PositiveInt = 256
    """Examples in a step."""
    negatives: PositiveInt = 1
    """Per positive, in Eq. 11."""

    graph: bool = True
    """Without it, A = I."""
    normalised: bool = True
    """Whether the binary A of §4.3 becomes D^-½ A D^-½."""
    own_term: bool = True
    """Whether I is then added to it."""
    attributes: NonNegativeInt = 3
    """How many of the dataset's attributes make up F_i, from the first."""
    attribute_names: Annotated[tuple[str, ...], Listed] = ()
    """The attributes to use instead, by name."""
    encoding: Literal["raw", "standardised", "multi-hot"] = "multi-hot"
    """Attributes as `raw` codes, `standardised` codes or `multi-hot`."""
    rare_values: bool = False
    """Whether, with `multi-hot`, a value that only one item has gets a column.
    A name always does."""
    unit_rows: Literal["none", "attributes", "all"] = "none"
    """Which rows of F_u and F_i are scaled to length 1."""
    popularity: Literal["linear", "log", "none"] = "log"
    """How p_i follows the item's count: `linear`, `log` or `none`."""
    popularity_bins: Annotated[int, Field(ge=1, le=1000)] = 10
    """The most terms in the sum of Eq. 1."""
    interaction: Literal["product", "concatenation"] = "product"
    """Eq. 8 as a `product` or a `concatenation`."""
    mlp_depth: Depth = 2
    """L of Eq. 9, which counts the output layer."""
    mlp_width: Width = 64
    """Of the first hidden layer. Each later one has half, but at least 8."""

    precision: Literal["float32", "mixed"] = "float32"
    """`mixed` multiplies by dense adjacency matrices in bfloat16."""
    steps_per_pass: Annotated[int, Field(ge=1, le=64)] = 1
    """The training steps that share one pass over the item graph; 1 is exact."""
    tied_columns: bool = False
    """Whether equal columns of F⁰ start with equal rows of W⁰, and so share one."""

    def approximations(self) -> list[str]:
        used = {
            "steps_per_pass": self.round_length > 1 and self.round_length,
            "tied_columns": self.tied_columns,
        }
        return [f"{key}={value}" for key, value in used.items() if value]

    @property
    def round_length(self) -> int:
        """Steps differ from their pass by the own term, and only a graph has a pass."""
        return self.steps_per_pass if self.graph and self.own_term else 1

    @property
    def floats(self) -> str:
        """The type of a dense adjacency matrix."""
        return "bfloat16" if self.precision == "mixed" else "float32"

    @property
    def linear_head(self) -> bool:
        return self.mlp_depth == 1 and self.interaction == "product"


def paper(dataset: Dataset, task: Task, given: Settings) -> Settings:
    """Datasets that the paper did not use get Table 3's MovieLens row."""
    name = dataset.name.removesuffix("-urls")
    settings = dict(TABLE_3.get(name, TABLE_3["movielens-2k"]))
    if "attributes" not in given:
        settings["attribute_names"] = TABLE_2.get(name) or _filled_with_names(dataset)
    return settings | dict(
        APPROXIMATE if len(dataset.item_ids) > MOST_EXACT_ITEMS else EXACT
    )


def _filled_with_names(dataset: Dataset) -> tuple[str, ...]:
    """Where items have fewer than three attributes, their name is a further one."""
    grouping = [attribute.name for attribute in descriptive(dataset.attributes)]
    names = [a.name for a in dataset.attributes if a.name in NAMES]
    return (*grouping, names[0]) if names and 0 < len(grouping) < 3 else ()


def literal(dataset: Dataset, task: Task, given: Settings) -> Settings:
    return {**paper(dataset, task, given), **AS_PRINTED, **EXACT}
