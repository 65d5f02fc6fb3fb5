"""SFRRG's settings. The paper publishes none; the defaults are `paper`'s."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from common.config import Around, Listed, Share, TrainingConfig, Width, Widths

Aggregation = Literal["mean", "sum", "sqrt", "degree", "degree-sqrt"]
Levels = Annotated[int, Field(ge=2, le=100)]


class SFRRGConfig(TrainingConfig):
    search: ClassVar = {
        "learning_rate": Around(3),
        "dropout": [0.0, 0.1, 0.3],
        "edge_dropout": [0.0, 0.2, 0.4],
    }

    learning_rate: PositiveFloat = 0.0015
    schedule: Literal["constant", "cosine"] = "cosine"
    batch_size: PositiveInt = 8192
    """Ratings per step. They are all left out of that step's graph."""

    widths: Widths = (32, 32, 32, 32)
    """Of the R-GCN layers."""
    aggregation: Aggregation = "mean"
    """Eq. 8 divides by |N_r(i)|; `sqrt` by its root, and `sum` not at all.
    `degree` and `degree-sqrt` count the node's ratings of every level instead."""
    degree_inputs: bool = True
    """Whether, in the global scope, a node's input holds its counts of ratings."""
    hidden_width: Width = 128
    """Of W in Eq. 10."""
    levels: Levels = 10
    """The most relations for ratings. Finer scales are rounded to this many."""
    graphs: Literal["both", "structure", "features"] = "both"

    attribute_names: Annotated[tuple[str, ...], Listed] = ()
    """The attributes that describe items. By default, all but titles."""
    categories: Annotated[int, Field(ge=0, le=1024)] = 64
    """How many of their commonest values become features."""
    threshold: Share = 0.8
    """d of Eq. 7."""
    minkowski_p: Annotated[float, Field(ge=1, le=16)] = 2.0
    feature_neighbours: Annotated[int, Field(ge=1, le=1000)] = 10

    scope: Literal["global", "subgraph"] = "global"
    readout: Literal["concat", "sortpool"] = "concat"
    subgraph_nodes: Annotated[int, Field(ge=2, le=1000)] = 100
    """The most nodes on each side of a subgraph, its target included."""
    sorted_nodes: Annotated[int, Field(ge=10, le=2000)] = 30
    """k of SortPool."""

    bases: Annotated[int, Field(ge=0, le=100)] = 0
    """W_r is a polynomial in the rating level with this many terms; 0 is free."""
    id_width: Annotated[int, Field(ge=0, le=4096)] = 0
    """Of a trained vector per node, beside its features. New nodes get zeros."""
    feature_scale: PositiveFloat = 1.0
    """With `id_width`, what the node's other inputs are multiplied by."""
    id_dropout: Share = 0.0
    """The share of nodes that go without that vector in a step."""
    edge_dropout: Share = 0.0
    dropout: Share = 0.0
    """On the readout."""
    product: bool = False
    """Whether the readout also holds h_u ⊙ h_v."""
    shortcut: bool = False
    """Whether the output also reads the readout directly."""
    l2: NonNegativeFloat = 0.0
    """On every weight but the biases."""

    @model_validator(mode="after")
    def _options_fit_the_scope(self) -> Self:
        if self.scope == "global" and self.readout == "sortpool":
            raise ValueError(
                "readout=sortpool needs a graph per pair; set scope=subgraph"
            )
        if self.scope == "subgraph" and (self.id_width or self.edge_dropout):
            raise ValueError("scope=subgraph takes neither id_width nor edge_dropout")
        return self
