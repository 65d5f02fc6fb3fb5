"""SFRRG's settings. The paper publishes none; the defaults are `paper`'s."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from common.config import (
    Around,
    Listed,
    Settings,
    Share,
    Space,
    TrainingConfig,
    Width,
    Widths,
)
from common.data import Dataset, Task

STEPS = 1440
SUBGRAPHS = {"scope": "subgraph", "batch_size": 50, "epochs": 6, "learning_rate": 0.001}

Aggregation = Literal["mean", "sum", "sqrt", "degree", "degree-sqrt"]
Levels = Annotated[int, Field(ge=2, le=100)]


class SFRRGConfig(TrainingConfig):
    search: ClassVar[Space] = {
        "learning_rate": Around(3),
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
    """`both`, `structure` or `features`."""

    attribute_names: Annotated[tuple[str, ...], Listed] = ()
    """The attributes that describe items. By default, all but titles."""
    categories: Annotated[int, Field(ge=0, le=1024)] = 64
    """How many of their commonest values become features."""
    threshold: Share = 0.8
    """d of Eq. 7."""
    minkowski_p: Annotated[float, Field(ge=1, le=16)] = 2.0
    """p of Eq. 6."""
    feature_neighbours: Annotated[int, Field(ge=1, le=1000)] = 10
    """The most similar items that each is linked to."""

    scope: Literal["global", "subgraph"] = "global"
    """`global` convolves the whole graph, and `subgraph` one for each pair."""
    readout: Literal["concat", "sortpool"] = "concat"
    """Eq. 9 (`concat`), or the sort pooling of §3.3.2 (`sortpool`)."""
    subgraph_nodes: Annotated[int, Field(ge=2, le=1000)] = 100
    """The most nodes on each side of a subgraph, its target included."""
    sorted_nodes: Annotated[int, Field(ge=10, le=2000)] = 30
    """k of SortPool."""

    edge_dropout: Share = 0.0
    """The share of ratings that a step drops from the graph."""
    l2: NonNegativeFloat = 0.0
    """On every weight but the biases."""

    def layer_options(self, depth: int) -> dict[str, Any]:
        """Of an R-GCN layer. Only `tuned`'s settings have `bases`."""
        shared = self.model_dump(include={"aggregation", "l2", "bases"})
        return shared | {"name": f"rgcn_{depth}"}

    @model_validator(mode="after")
    def _options_fit_the_scope(self) -> Self:
        if self.scope == "global" and self.readout == "sortpool":
            raise ValueError(
                "readout=sortpool needs a graph per pair; set scope=subgraph"
            )
        if self.scope == "subgraph" and self.edge_dropout:
            raise ValueError("scope=subgraph takes no edge_dropout")
        return self


def whole_graph_schedule(
    rows: int, batch_size: int, most_per_epoch: int, steps: int = STEPS
) -> Settings:
    """About that many steps, each of which convolves the whole graph once.

    An epoch has a bounded number, so its time grows in proportion to the ratings.
    """
    per_epoch = min(max(rows // batch_size, 12), most_per_epoch)
    epochs = steps // per_epoch
    return {
        "batch_size": -(-rows // per_epoch),
        "epochs": epochs,
        "validate_every": max(1, epochs // 20),
        "patience": 10,
    }


def paper(dataset: Dataset, task: Task, given: Settings) -> Settings:
    if given.get("scope") == "subgraph" or given.get("readout") == "sortpool":
        return SUBGRAPHS
    return whole_graph_schedule(len(dataset.rows.usable(task)), 16_384, 50)
