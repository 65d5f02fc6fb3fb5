"""How one training run went."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Course:
    """One training run. `curve` has an entry per validation check."""

    shape: Sequence[int] = ()
    """The users and items that it trained on. A history may add more."""
    epochs: int = 0
    best_epoch: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    truncated: str = ""
    """Which cap stopped training while validation still improved, if one did."""
    collapsed: str = ""
    """Why the model learnt nothing, if it did not."""
