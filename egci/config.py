"""EGCI's settings. The defaults are the `paper` reading on MovieLens-2k."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from common.config import Around, Depth, Listed, Share, TrainingConfig, Width, Widths


class EGCIConfig(TrainingConfig):
    search: ClassVar = {
        "learning_rate": Around(3),
        "l2": Around(5),
        "input_dropout": [0.0, 0.2, 0.4],
    }

    widths: Widths = (300, 200, 150)
    """S_1 to S_L of Table 3. Their number is L, and the last is d."""
    l2: NonNegativeFloat = 2e-5
    """λ of Eqs. 10-11."""
    learning_rate: float = Field(2e-4, gt=0)
    batch_size: PositiveInt = 256
    """Pairs per step; with the softmax loss, users per step."""
    patience: PositiveInt = 3
    negatives: PositiveInt = 1
    """Per positive, in Eq. 11."""

    precision: Literal["float32", "mixed"] = "float32"
    """`mixed` multiplies by dense adjacency matrices in bfloat16."""

    normalised: bool = True
    """Whether A is D^-½ A D^-½. The paper prints no normalisation."""
    attributes: NonNegativeInt = 3
    """How many of the dataset's attributes make up F_i, from the first."""
    attribute_names: Annotated[tuple[str, ...], Listed] = ()
    """The attributes to use instead, by name."""
    encoding: Literal["raw", "standardised", "multi-hot"] = "standardised"
    popularity: Literal["linear", "log", "none"] = "linear"
    popularity_bins: Annotated[int, Field(ge=1, le=1000)] = 10
    """The most terms in the sum of Eq. 1."""
    interaction: Literal["product", "concatenation"] = "product"
    mlp_depth: Depth = 2
    """L of Eq. 9, which counts the output layer."""
    mlp_width: Width = 64
    """Of the first hidden layer. Each later one has half, but at least 8."""
    mlp_activation: Literal["relu", "leaky_relu"] = "relu"
    mlp_initializer: Literal["lecun_uniform", "he_uniform"] = "lecun_uniform"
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
    user_ids: bool = False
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
    fitted_biases: bool = False
    """With `biases` and ratings, whether they start at their least-squares values."""
    loss: Literal["pointwise", "softmax"] = "pointwise"
    """For top-N: Eq. 11, or a softmax over all items."""
    target_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    """With the softmax loss, the share of a user's items predicted in a step."""
    mask_visible: bool = False
    """With the softmax loss, whether the user's other items are left out of it."""
    score_filter: NonNegativeFloat = 0.0
    """With the softmax loss, the weight of A_u R + R A_iᵀ in a score."""
    filter_neighbours: Annotated[int, Field(ge=1, le=1000)] = 50

    @property
    def linear_head(self) -> bool:
        return self.mlp_depth == 1 and self.interaction == "product"

    @model_validator(mode="after")
    def _softmax_needs_a_linear_head(self) -> Self:
        if self.loss == "softmax" and not self.linear_head:
            raise ValueError(
                "loss=softmax needs mlp_depth=1 and interaction=product; set "
                "loss=pointwise for a deeper head"
            )
        if self.score_filter and self.loss != "softmax":
            raise ValueError("score_filter needs loss=softmax")
        return self
