"""The numbers that each behaviour version stands for.

Finished runs are keyed by versions and not by code, so code that gives other numbers
must raise its version. After that, `python -m tests.contract.golden` records them.
"""

import json
from pathlib import Path

import numpy as np

from common.data import splits
from common.data.generated import generate
from common.digests import digest
from common.evaluation.protocols import MEASURES_VERSION, measure, validation_score
from common.evaluation.scorer import Scorer
from common.models.recipes import behaviour_version
from tests.contract.cases import CASES, all_scores, train_case

PATH = Path(__file__).with_name("golden.json")
ROUNDING = 0.01
"""Of the scores' spread. Processors round differently, and training amplifies that."""


class Waves(Scorer):
    def pairs(self, users, items):
        return np.round(3 + np.sin(users * 0.7 + items * 1.3), 1)


def of_case(case):
    """After one epoch. Later, ReLUs turn a processor's rounding into another model."""
    model = train_case(case, **{"epochs": 1} if "epochs" in CASES[case][3] else {})
    scores = all_scores(model)
    # Fitted weights are results, which rounding may move, and not settings.
    settings = model.settings.identity() | {"correction_weights": None}
    version = [behaviour_version(type(model)), digest(settings)]
    return {"version": version, "numbers": scores.ravel()[::199].round(5).tolist()}


def of_splits():
    dataset, parts = generate(80, 60, 2400), []
    for split in (splits.split, splits.split_new_users):
        cut = split(dataset, "rating", 1)
        parts += [cut.data.validation, cut.test]
    for split in (splits.split_for_use, splits.split_for_tuning):
        parts.append(split(dataset, "topn", 1).validation)
    numbers = [int(rows.keys().sum()) for rows in parts]
    return {"version": splits.SPLITS_VERSION, "numbers": numbers, "exact": True}


def of_measures():
    numbers = []
    for task in ("rating", "topn"):
        cut = splits.split(generate(80, 60, 2400), task, 1)
        found = measure(Waves(60), cut.data, cut.test, 1)
        numbers += [value for figures in found.values() for value in figures.values()]
        numbers.append(validation_score(Waves(60), cut.data))
    version = [MEASURES_VERSION, splits.SPLITS_VERSION]
    return {"version": version, "numbers": np.round(numbers, 6).tolist(), "exact": True}


def same_numbers(found, recorded):
    ours, theirs = np.array(found["numbers"]), np.array(recorded["numbers"])
    allowed = 1e-6 + (0 if "exact" in found else ROUNDING * theirs.std())
    return ours.shape == theirs.shape and abs(ours - theirs).mean() <= allowed


def check(name, found):
    recorded = json.loads(PATH.read_text())[name]
    assert found["version"] == recorded["version"], f"Run python -m {__name__}."
    assert same_numbers(found, recorded), (
        f"{name} has other numbers: raise its version."
    )


def record():
    golden = json.loads(PATH.read_text())
    present = {"splits": of_splits(), "measures": of_measures()}
    present |= {case: of_case(case) for case in CASES}
    for name, found in present.items():
        if found["version"] == golden.get(name, {}).get("version"):
            check(name, found)
            present[name] = golden[name]
    lines = (f" {json.dumps(k)}: {json.dumps(v)}" for k, v in present.items())
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
