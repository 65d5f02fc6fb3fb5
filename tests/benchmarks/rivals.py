"""Our models beside the strongest peers: test accuracy and time, on the same splits.

A peer with several settings gets the one that does best on the validation rows.
With `--task`, `tuned` meets its rivals on any named dataset or file.
"""

import numpy as np

from common.evaluation.protocols import measure, validation_score
from tests.benchmarks.peers import factors
from tests.benchmarks.timing import arguments, learn, recipe_and_split, timed

BPR_SETTINGS = [(0.05, 0.01), (0.05, 0.002), (0.02, 0.01), (0.02, 0.002)]
PEERS = {
    "cornac": (factors.cornac_bpr, BPR_SETTINGS),
    "implicit": (factors.implicit_bpr, BPR_SETTINGS),
    "surprise": (factors.surprise_svd, [(0.01, 0.1), (0.01, 0.05), (0.005, 0.05)]),
    "myfm": (factors.myfm_svdpp, [(16, 150)]),
}
CONTESTS = {
    "lastfm": ("topn", ["bpr-mf", "cornac", "implicit"]),
    "movielens-2k": ("rating", ["egci", "myfm", "surprise"]),
    "ml-100k-u1": ("rating", ["sfrrg", "egci", "myfm", "surprise"]),
    "ml-1m": ("rating", ["sfrrg", "myfm"]),
}
ON_ANY_DATA = {"topn": ["egci", "ease", "slim"], "rating": ["egci", "sfrrg", "myfm"]}


def contest(model, name, task, data_dir, seed):
    """The test figure, and the seconds that training took."""
    recipe, cut = recipe_and_split(
        "egci" if model in PEERS else model, name, data_dir, task, seed=seed
    )
    if model in PEERS:
        train, choices = PEERS[model]
        runs = [timed(train, cut.data.train, *settings) for settings in choices]
        scores, seconds = min(runs, key=lambda run: validation_score(run[0], cut.data))
    else:
        trained, seconds = timed(learn, recipe, cut.data)
        scores = trained.scorer()
    figures = measure(scores, cut.data, cut.test, seed)["full"]
    return figures["RMSE" if task == "rating" else "P@5"], seconds


def main(words=None):
    extra = {
        "--model": {"action": "append"},
        "--task": {"choices": list(ON_ANY_DATA)},
        "--repeats": {"type": int, "default": 1},
    }
    options = arguments(__doc__, list(CONTESTS), words, extra)
    for name in options.datasets:
        task = options.task or CONTESTS[name][0]
        models = ON_ANY_DATA[task] if options.task else CONTESTS[name][1]
        for model in options.model or models:
            seeds = range(options.repeats)
            runs = [contest(model, name, task, options.data_dir, s) for s in seeds]
            figures, seconds = np.transpose(runs)
            print(
                f"{name}, {model}: {figures.mean():.4f} of {figures.round(4)}, "
                f"trained in {seconds.mean():.1f} s",
                flush=True,
            )
