"""Simple models that show what a figure is worth."""

from common.papers import ModelEntry
from common.yardsticks.ease import EASE
from common.yardsticks.offsets import Biases, Mean, MostPopular

YARDSTICKS = (
    ModelEntry("mean", Mean, ("rating",)),
    ModelEntry("biases", Biases, ("rating",)),
    ModelEntry("mostpop", MostPopular, ("topn",)),
    ModelEntry("ease", EASE, ("topn",)),
)
