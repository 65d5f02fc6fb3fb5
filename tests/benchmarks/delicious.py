"""Why EGCI ranks Delicious poorly: one suspect a row, on validation rows.

Every row has layers of 64, a linear head, batches of 1,024 and hardly any penalty, so
that it takes a few minutes.
"""

from dataclasses import replace

import numpy as np

from common.data.splits import split_for_tuning
from common.evaluation.checks import Check
from common.training import Lesson, Session, fit
from tests.benchmarks.timing import arguments, learn, recipe_and_split

BASE = {
    "widths": (64, 64, 64),
    "mlp_depth": 1,
    "batch_size": 1024,
    "learning_rate": 0.003,
    "l2": 1e-7,
    "epochs": 15,
    "validate_every": 5,
    "rare_values": True,
    "steps_per_pass": 1,
}
RATERS = {"attributes": 0}
HIDDEN = "targets hidden from features and graphs"
ROWS = {
    "three layers, tags": {},
    HIDDEN: {"epochs": 45, "validate_every": 15},
    "three layers, tags, no graph": {"graph": False},
    "one layer, tags": {"widths": (64,)},
    "three layers, raters": RATERS,
    "one layer, raters": RATERS | {"widths": (64,)},
    "one layer, raters, unit rows": RATERS | {"widths": (64,), "unit_rows": "all"},
}
GMF = {"negatives": 1, "epochs": 30, "validate_every": 15}
TARGET_SHARE = 0.3


def with_hidden_targets(recipe, data):
    """Built on some training rows, and trained on the others."""
    targets = np.random.default_rng(0).random(len(data.train)) < TARGET_SHARE
    visible = replace(data, train=data.train[~targets])
    model = recipe.model.create(recipe.config, visible, recipe.origin)
    config = recipe.config
    lesson = Lesson.of(replace(data, train=data.train[targets]), config.batch_size)
    objective = model.objective(lesson)
    model.course = fit(
        model, objective, lambda: Check(model.scorer(), data), config, 0, Session()
    )
    return model


def best_check(row, folder):
    model = ("egci", "paper", BASE | ROWS[row]) if row in ROWS else ("gmf", None, GMF)
    name, preset, settings = model
    recipe, _ = recipe_and_split(name, "delicious", folder, "topn", preset, **settings)
    data = split_for_tuning(recipe.dataset, "topn", 0)
    trained = (with_hidden_targets if row == HIDDEN else learn)(recipe, data)
    return max(trained.course.curve, key=lambda check: check["validation"])


def main(words=None):
    folder = arguments(__doc__, [], words).data_dir
    for row in (*ROWS, "GMF"):
        best = best_check(row, folder)
        print(f"{row}: loss {best['loss']:.3f}, NDCG@20 {best['validation']:.4f}")
