"""Training time to a peer's best validation score: BPR-MF, NeuMF, NGCF and GC-MC.

Validation is ours, on a tenth of the training rows. It is off the clock, as is a
peer's reading of files. Our clock includes building and compiling the model.
"""

import time
from contextlib import suppress
from functools import partial
from unittest import mock

from common.data.splits import split_for_tuning
from common.evaluation import checks
from common.evaluation.protocols import validation_score
from tests.benchmarks.peers import factors, networks
from tests.benchmarks.timing import arguments, learn, recipe_and_split

PATIENCE = 5
# Each peer's own batch size and rate, and larger ones, which suit a CPU better.
RACES = {
    ("bpr-mf", "topn"): {
        f"Cornac {rate} {l2}": partial(factors.ever_longer_bpr, rate=rate, l2=l2)
        for rate, l2 in ((0.05, 0.01), (0.05, 0.002), (0.1, 0.005))
    },
    ("neumf", "topn"): {
        "RecBole 2048": partial(networks.recbole, "NeuMF", batch_size=2048, rate=0.001),
        "RecBole 16384": partial(
            networks.recbole, "NeuMF", batch_size=16384, rate=0.005
        ),
        "Cornac 256": partial(networks.cornac_neumf, batch_size=256, rate=0.001),
        "Cornac 4096": partial(networks.cornac_neumf, batch_size=4096, rate=0.005),
    },
    ("ngcf", "topn"): {
        "RecBole 2048": partial(networks.recbole, "NGCF", batch_size=2048, rate=0.001),
        "RecBole 8192": partial(networks.recbole, "NGCF", batch_size=8192, rate=0.005),
    },
    ("gc-mc", "rating"): {"PyG": partial(networks.geometric_gcmc, rate=0.01)},
}
OUR_SETTINGS = {
    "bpr-mf": {"validate_every": 2, "patience": 20},
    "neumf": {"validate_every": 1, "patience": 6},
}


class Reached(Exception):
    pass


class Clock:
    """Called after an epoch with a way to get scores; true when it is time to stop."""

    def __init__(self, data, limit):
        self.data, self.limit, self.checks = data, limit, []
        self.restart()

    def restart(self):
        self.began = time.perf_counter()

    def __call__(self, scores):
        seconds = time.perf_counter() - self.began
        self.checks.append((validation_score(scores(), self.data), seconds))
        self.began = time.perf_counter() - seconds
        return seconds > self.limit or min(self.checks) not in self.checks[-PATIENCE:]

    def reaching(self, goal):
        return min((at for score, at in self.checks if score <= goal), default=None)


def ours(recipe, data, goal):
    clock = Clock(data, limit=0)

    def validate(scores, _):
        clock(lambda: scores)
        if clock.reaching(goal):
            raise Reached
        return clock.checks[-1][0]

    with mock.patch.object(checks, "validation_score", validate), suppress(Reached):
        learn(recipe, data)
    return clock


def race(model, task, name, options):
    settings = OUR_SETTINGS.get(model, {})
    recipe, _ = recipe_and_split(model, name, options.data_dir, task, **settings)
    data, best = split_for_tuning(recipe.dataset, task, seed=0), {}
    for label, train in RACES[model, task].items():
        train(data, clock := Clock(data, options.seconds))
        best[label] = min(clock.checks)
    clock = ours(recipe, data, min(best.values())[0])
    for label, (score, seconds) in best.items():
        outcome = (
            f"{reached:.1f} s, {seconds / reached:.1f}x"
            if (reached := clock.reaching(score))
            else f"stops at {abs(min(clock.checks)[0]):.4f}"
        )
        print(
            f"{name} {model}, {label}: {abs(score):.4f} in {seconds:.1f} s; "
            f"ours {outcome}",
            flush=True,
        )


def main(words=None):
    extra = {"--model": {"action": "append"}, "--seconds": {"type": int, "default": 40}}
    options = arguments(__doc__, ["ml-100k"], words, extra)
    for name in options.datasets:
        for model, task in RACES:
            if model in (options.model or [model]):
                race(model, task, name, options)
