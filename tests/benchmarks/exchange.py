"""The commands for outside models and candidates, beside reading and scoring alone."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from tests.benchmarks.timing import SCRIPT, arguments, timed

MODEL = """
class Popular:
    def fit(self, train, validation):
        self.counts = train["item"].value_counts()

    def score(self, users, items):
        return self.counts.reindex(items).fillna(0)
"""
COMMANDS = [
    "split {data} --out rating --task rating",
    "split {data} --out topn --task topn",
    "split {data} --out other --task topn --split leave-one-out --k-core 10",
    "train rating/train.csv --model biases --out biases.keras",
    "evaluate biases.keras rating/test.csv",
    "predict biases.keras rating/test.csv --out predictions.csv",
    "add a predictions.csv --name x --dataset {data} --task rating --seed 0",
    "train topn/train.csv --model ease --set penalty=300 --out ease.keras",
    "evaluate ease.keras topn/test.csv",
    "recommend ease.keras -n 40 --out lists.csv",
    "recommend ease.keras --candidates topn/test.csv --out own.csv",
    "recommend ease.keras --candidates some.csv --out shared.csv",
    "add b lists.csv --name x --dataset {data} --task topn --seed 0",
    "reproduce egci --dataset {data} --model mostpop --repeats 1 --out c",
    "reproduce egci --dataset {data} --model mine:Popular --task topn --repeats 1",
]


def main(words=None):
    options = arguments(__doc__, ["ml-1m"], words)
    if options.data_dir:
        os.environ["EGCI_SFRRG_DATA"] = str(options.data_dir.resolve())
    for name in options.datasets:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mine.py").write_text(MODEL)
            for command in (text.format(data=name) for text in COMMANDS):
                if "some.csv" in command:
                    items = pd.read_csv(f"{folder}/topn/test.csv")[
                        "item"
                    ].drop_duplicates()
                    items[:500].to_csv(f"{folder}/some.csv", index=False)
                words = [sys.executable, SCRIPT, *command.split()]
                done, seconds = timed(
                    subprocess.run, words, cwd=folder, capture_output=True
                )
                assert done.returncode == 0, done.stderr.decode()
                print(f"{seconds:5.1f} s  {command}", flush=True)
