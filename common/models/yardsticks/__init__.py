"""Simple models that show what a figure is worth."""

from common.models.entries import ModelEntry
from common.models.yardsticks.ease import EASE
from common.models.yardsticks.offsets import Biases, Mean, MostPopular

YARDSTICKS = (
    ModelEntry("mean", Mean, ("rating",)),
    ModelEntry("biases", Biases, ("rating",)),
    ModelEntry("mostpop", MostPopular, ("topn",)),
    ModelEntry("ease", EASE, ("topn",)),
)
