"""The settings that take SFRRG beyond its paper. At their defaults, none does."""

from typing import Annotated, ClassVar, Self

from pydantic import Field, PositiveFloat, model_validator

from common.config import LATER, Share, Space
from common.models.correction import CorrectionConfig
from sfrrg.config import SFRRGConfig


class TunedConfig(CorrectionConfig, SFRRGConfig):
    search: ClassVar[Space] = SFRRGConfig.search | {"dropout": [0.0, 0.1, 0.3]}

    bases: Annotated[int, Field(ge=0, le=100)] = 0
    """W_r is a polynomial in the rating level with this many terms; 0 is free."""
    id_width: Annotated[int, Field(ge=0, le=4096)] = 0
    """Of a trained vector per node, beside its features. New nodes get zeros."""
    feature_scale: PositiveFloat = 1.0
    """With `id_width`, what the node's other inputs are multiplied by."""
    fitted_ids: Annotated[bool, LATER] = False
    """Whether those vectors start from a factorisation of the ratings."""
    id_dropout: Share = 0.0
    """The share of nodes that go without that vector in a step."""
    dropout: Share = 0.0
    """On the readout."""
    product: bool = False
    """Whether the readout also holds h_u ⊙ h_v."""
    shortcut: bool = False
    """Whether the output also reads the readout directly."""

    @model_validator(mode="after")
    def _some_need_the_whole_graph(self) -> Self:
        for name in ("id_width", "correction"):
            if self.scope == "subgraph" and getattr(self, name):
                raise ValueError(f"scope=subgraph takes no {name}")
        return self
