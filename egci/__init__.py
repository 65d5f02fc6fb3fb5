"""EGCI and its baselines. Importing this package registers their Keras classes."""

import common

if not hasattr(common, "PROJECT"):
    raise ImportError(f"Rename {common.__file__}: it hides our package `common`.")

from common.api.library import Library
from common.api.splitting import split
from common.experiments.papers import Paper
from common.files import Columns
from common.models import ModelEntry
from common.models.held_out import evaluate
from common.models.yardsticks import YARDSTICKS
from egci.baselines import BASELINES
from egci.config import literal, paper
from egci.model import EGCI
from egci.study.experiments import EXPERIMENTS
from egci.tuned.model import TunedEGCI
from egci.tuned.preset import tuned

__all__ = [
    "EGCI",
    "PAPER",
    "Columns",
    "evaluate",
    "load",
    "reproduce",
    "split",
    "train",
]

PRESETS = {"literal": literal, "paper": paper, "tuned": tuned}

PAPER = Paper(
    "egci",
    (
        ModelEntry("egci", TunedEGCI, presets=PRESETS),
        ModelEntry(
            "egci-con",
            TunedEGCI,
            fixed={"interaction": "concatenation"},
            presets=PRESETS,
            published_as="egci",
        ),
        *BASELINES,
        *YARDSTICKS,
    ),
    EXPERIMENTS,
    demo=("egci", "ease"),
)

_library = Library([__name__])
train, load, reproduce = _library.train, _library.load, _library.reproduce
