"""SFRRG and its baselines. Importing this package registers their Keras classes."""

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
from sfrrg.baselines import BASELINES
from sfrrg.config import paper
from sfrrg.model import SFRRG
from sfrrg.study.experiments import EXPERIMENTS
from sfrrg.tuned.model import TunedSFRRG
from sfrrg.tuned.preset import tuned

__all__ = [
    "PAPER",
    "SFRRG",
    "Columns",
    "evaluate",
    "load",
    "reproduce",
    "split",
    "train",
]

PRESETS = {"paper": paper, "tuned": tuned}

PAPER = Paper(
    "sfrrg",
    (
        ModelEntry("sfrrg", TunedSFRRG, ("rating",), presets=PRESETS),
        *BASELINES,
        *YARDSTICKS,
    ),
    EXPERIMENTS,
    demo=("sfrrg",),
)

_library = Library([__name__])
train, load, reproduce = _library.train, _library.load, _library.reproduce
