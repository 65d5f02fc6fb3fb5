"""EGCI and its baselines. Importing this package registers their Keras classes."""

from pathlib import Path

from common import quiet_keras  # noqa: F401
from common.api import Library
from common.evaluation.held_out import evaluate
from common.files import Columns
from common.papers import ModelEntry, Paper
from common.yardsticks import YARDSTICKS
from egci.baselines import BASELINES
from egci.experiments import EXPERIMENTS
from egci.model import EGCI
from egci.presets import PRESETS

__all__ = ["EGCI", "PAPER", "Columns", "evaluate", "load", "train"]

PAPER = Paper(
    "egci",
    (
        ModelEntry("egci", EGCI, presets=PRESETS),
        ModelEntry(
            "egci-con",
            EGCI,
            fixed={"interaction": "concatenation"},
            presets=PRESETS,
            published_as="egci",
        ),
        *BASELINES,
        *YARDSTICKS,
    ),
    EXPERIMENTS,
    Path(__file__).with_name("published.csv"),
    demo=("egci", "ease"),
)

_library = Library([__name__])
train, load = _library.train, _library.load
