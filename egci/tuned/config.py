"""The settings that take EGCI beyond its paper. At their defaults, none does."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

from common.config import LATER, Penalties, Settings, Share, Space
from common.models.correction import CorrectionConfig
from egci.config import EXACT, EGCIConfig

UNSOLVED: Settings = {"solved_filter": False, "correction": False}
"""Leaves out what is solved after training, to show the network by itself."""


class TunedConfig(CorrectionConfig, EGCIConfig):
    search: ClassVar[Space] = EGCIConfig.search | {"input_dropout": [0.0, 0.2, 0.4]}

    mlp_activation: Literal["relu", "leaky_relu"] = "relu"
    """`relu` or `leaky_relu`."""
    mlp_initializer: Literal["lecun_uniform", "he_uniform"] = "lecun_uniform"
    """`lecun_uniform` or `he_uniform`."""
    mlp_penalty: NonNegativeFloat = 1.0
    """The multiple of λ that the MLP's weights bear."""

    neighbours: Annotated[int, Field(ge=0, le=1000)] = 0
    """Keep this many cosine-weighted neighbours; 0 is the binary graph of §4.3."""
    self_weight: Annotated[float, Field(ge=0, le=1)] = 0.5
    """With `neighbours`, a node's share of its own aggregate; 1 is no graph."""
    friend_weight: Annotated[float, Field(ge=0, le=1)] = 0.0
    """With `neighbours`, the friends' share of a user's neighbourhood."""
    activation: Literal["relu", "linear"] = "relu"
    """Of the graph convolutions."""
    item_ids: bool = False
    """Whether F_i also holds a one-hot ID."""
    user_ids: bool = False
    """Whether F_u also holds a one-hot ID."""
    item_ratings: bool = False
    """Whether F_i also holds the item's ratings. Without attributes it always does."""
    scaled_ratings: bool = False
    """Whether rating vectors are centred, and scaled by their number of entries."""
    hide_targets: bool = False
    """Whether a step's own pairs are removed from the rating vectors."""
    input_dropout: Share = 0.0
    """The share of further entries removed from the rating vectors in a step."""
    dropout: Share = 0.0
    """On h_0."""
    biases: bool = False
    """Whether the score has an offset for the user and one for the item."""
    fitted_biases: bool = False
    """With `biases` and ratings, whether they start at their least-squares values."""
    loss: Literal["pointwise", "softmax"] = "pointwise"
    """For top-N: Eq. 11, or a softmax over all items for `batch_size` users."""
    target_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    """With the softmax loss, the share of a user's items predicted in a step."""
    softmax_items: Annotated[NonNegativeInt, LATER] = 0
    """With the softmax loss, the items that a step draws to stand for all; 0 is all."""
    mask_visible: bool = False
    """With the softmax loss, whether the user's other items are left out of it."""
    score_filter: NonNegativeFloat = 0.0
    """With the softmax loss, the weight of A_u R + R A_iᵀ in a score."""
    filter_neighbours: Annotated[int, Field(ge=1, le=1000)] = 50
    """Per node, in the graphs of the score filter."""
    solved_filter: Annotated[bool, LATER] = False
    """With the softmax loss, whether scores gain a multiple of EASE's."""
    solved_penalty: Annotated[Penalties, LATER] = (40, 160, 640, 2560)
    """Of that regression. Of several, validation chooses one."""
    solved_weight: Annotated[Penalties, LATER] = (5, 15, 45)
    """That multiple. Of several, validation chooses one."""

    @model_validator(mode="after")
    def _softmax_needs_a_linear_head(self) -> Self:
        if self.loss == "softmax" and not self.linear_head:
            raise ValueError(
                "loss=softmax needs mlp_depth=1 and interaction=product; set "
                "loss=pointwise for a deeper head"
            )
        for name in ("score_filter", "solved_filter"):
            if getattr(self, name) and self.loss != "softmax":
                raise ValueError(f"{name} needs loss=softmax")
        return self

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Only the paper's towers have approximations, so extensions train exactly."""
        config = super().of(settings)
        return (
            config if config.narrowed(EGCIConfig) else config.model_copy(update=EXACT)
        )
