"""Training with drawn neighbours and tied columns, beside the exact equations.

All paths train for the same epochs on the same rows, and are measured on the tuning
split's validation rows. The larger sets get narrow layers and larger batches, without
which the exact path would take hours.
"""

from dataclasses import replace

import numpy as np

from common.data.splits import split_for_tuning
from tests.benchmarks.timing import arguments, learn, recipe_and_split

NARROW = {"widths": (64, 48, 32), "learning_rate": 0.001, "l2": 4e-5}
CASES = {
    "ml-100k": ("rating", {"epochs": 3}),
    "lastfm": ("rating", NARROW | {"epochs": 3, "batch_size": 256}),
    "delicious": ("rating", NARROW | {"epochs": 2, "batch_size": 512}),
    "movielens-2k": ("rating", NARROW | {"epochs": 1, "batch_size": 1024}),
}
PATHS = {
    "exact": {"drawn_neighbours": 0, "tied_columns": False},
    "tied": {"drawn_neighbours": 0, "tied_columns": True},
    "tied and drawn": {"drawn_neighbours": 1, "tied_columns": True},
}


def main(words=None):
    extra = {
        "--repeats": {"type": int, "default": 3},
        "--path": {"action": "append", "choices": PATHS},
    }
    options = arguments(__doc__, list(CASES), words, extra)
    for name in options.datasets:
        task, settings = CASES[name]
        for path in options.path or PATHS:
            changes = PATHS[path]
            recipe, _ = recipe_and_split(
                "egci", name, options.data_dir, task, "paper", **settings | changes
            )
            data, figures = split_for_tuning(recipe.dataset, task, 0), []
            for seed in range(options.repeats):
                seeded = replace(recipe, origin=replace(recipe.origin, seed=seed))
                course = learn(seeded, data).course
                figures.append(course.curve[course.best_epoch - 1]["validation"])
            print(
                f"{name} {task}, {path}: {np.mean(figures):.4f} ± "
                f"{np.std(figures, ddof=1):.4f}",
                flush=True,
            )
