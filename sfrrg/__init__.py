"""SFRRG and its baselines. Importing this package registers their Keras classes."""

from pathlib import Path

import common

if not hasattr(common, "PROJECT"):
    raise ImportError(f"Rename {common.__file__}: it hides our package `common`.")

from common import quiet_keras  # noqa: F401
from common.api import Library
from common.evaluation.held_out import evaluate
from common.files import Columns
from common.papers import ModelEntry, Paper
from common.yardsticks import YARDSTICKS
from sfrrg.baselines import BASELINES
from sfrrg.model import SFRRG
from sfrrg.presets import PRESETS
from sfrrg.study.experiments import EXPERIMENTS

__all__ = ["PAPER", "SFRRG", "Columns", "evaluate", "load", "train"]

PAPER = Paper(
    "sfrrg",
    (ModelEntry("sfrrg", SFRRG, ("rating",), presets=PRESETS), *BASELINES, *YARDSTICKS),
    EXPERIMENTS,
    Path(__file__).with_name("study") / "published.csv",
    demo=("sfrrg",),
)

_library = Library([__name__])
train, load = _library.train, _library.load
