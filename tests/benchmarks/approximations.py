"""`paper`'s two approximations, beside the exact equations.

Both paths train the published architecture for the same epochs on the same rows, and
are measured on the tuning split's validation rows. It is meant for a GPU.
"""

from dataclasses import replace

import numpy as np

from common.data.splits import split_for_tuning
from egci.config import APPROXIMATE, EXACT
from tests.benchmarks.timing import arguments, learn, recipe_and_split

LEARNS = {"learning_rate": 5e-4, "l2": 4e-5}
CASES = [
    ("lastfm", "rating", LEARNS | {"learning_rate": 1e-3, "epochs": 8}),
    ("lastfm", "topn", LEARNS | {"epochs": 6, "validate_every": 3}),
    ("delicious", "rating", LEARNS | {"epochs": 5}),
    ("movielens-2k", "rating", {"epochs": 4}),
]


def main(words=None):
    extra = {"--repeats": {"type": int, "default": 3}}
    options = arguments(__doc__, [case[0] for case in CASES], words, extra)
    for name, task, settings in (c for c in CASES if c[0] in options.datasets):
        for path, changes in {"exact": EXACT, "paper": APPROXIMATE}.items():
            recipe, _ = recipe_and_split(
                "egci", name, options.data_dir, task, "paper", **settings | changes
            )
            data, figures = split_for_tuning(recipe.dataset, task, 0), []
            for seed in range(options.repeats):
                seeded = replace(recipe, origin=replace(recipe.origin, seed=seed))
                checks = [c["validation"] for c in learn(seeded, data).course.curve]
                figures.append(min(checks) if task == "rating" else max(checks))
            print(
                f"{name} {task}, {path}: {np.mean(figures):.4f} ± "
                f"{np.std(figures, ddof=1):.4f}",
                flush=True,
            )
