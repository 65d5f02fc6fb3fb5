"""The circumstances of one training run, as opposed to the model's settings."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm


@dataclass(frozen=True)
class Session:
    label: str = ""
    progress: bool = False
    checkpoint: Path | None = None
    """Where an interrupted run leaves its state. It is removed by the caller."""
    key: str = ""
    """Of the run; the checkpoint of another is not resumed."""
    use_all_rows: bool = False
    """Whether directly solved models finish on training and validation rows."""
    callbacks: Sequence[Any] = ()
    """The user's own Keras callbacks."""

    def bar(self, steps: Iterable[Any] | None, total: int, unit: str) -> tqdm:
        """A progress bar on standard error, sparing when that is a file."""
        return tqdm(
            steps,
            desc=self.label,
            total=total,
            unit=unit,
            disable=not self.progress,
            leave=False,
            mininterval=0.2 if sys.stderr.isatty() else 10,
        )
