"""The half of the contract that runs in other processes: `ACTION FOLDER CASE...`."""

import random
import sys
from pathlib import Path

import keras
import numpy as np

import egci  # noqa: F401
import sfrrg  # noqa: F401
from tests.contract.cases import all_scores, train_case

if __name__ == "__main__":
    action, folder, *cases = sys.argv[1:]
    for case in reversed(cases):
        if action == "retrain":
            random.seed(case)  # No global generator may matter.
            model = train_case(case, other_test_rows=True)
        else:
            model = keras.saving.load_model(Path(folder, f"{case}.keras"))
        np.save(Path(folder, f"{case}.{action}.npy"), all_scores(model))
