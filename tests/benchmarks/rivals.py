"""BPR-MF beside Cornac's and implicit's, on one split and with one evaluation.

Each peer gets four settings, chosen on the validation rows.
"""

import time

import numpy as np
from cornac.data import Dataset
from cornac.models import BPR
from implicit.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from common.data.sources import DataOptions, open_dataset
from common.data.splits import split
from common.evaluation.protocols import measure, validation_score
from common.models.provenance import Origin
from common.papers import BASELINE, find_model
from common.training.session import Session
from tests.benchmarks.timing import arguments

WIDTH, EPOCHS = 64, 300
PEER_SETTINGS = [(0.05, 0.01), (0.05, 0.002), (0.02, 0.01), (0.02, 0.002)]


class Factors:
    def __init__(self, users, items):
        self.users, self.items = users, items

    def grid(self, users):
        return self.users[users] @ self.items.T


def with_cornac(rows, rate, l2):
    maps = [{n: n for n in range(size)} for size in rows.shape]
    triples = (rows.users, rows.items, np.ones(len(rows)))
    model = BPR(k=WIDTH, max_iter=EPOCHS, learning_rate=rate, lambda_reg=l2)
    model.fit(Dataset(*rows.shape, *maps, triples))
    users = np.column_stack([model.u_factors, np.ones(rows.shape[0], np.float32)])
    return Factors(users, np.column_stack([model.i_factors, model.i_biases]))


def with_implicit(rows, rate, l2):
    model = BayesianPersonalizedRanking(
        WIDTH, rate, l2, iterations=EPOCHS, random_state=0
    )
    model.fit(csr_matrix(rows.matrix()), show_progress=False)
    return Factors(model.user_factors, model.item_factors)


def timed(function, *parameters):
    began = time.perf_counter()
    return function(*parameters), time.perf_counter() - began


def main():
    options = arguments(__doc__, ["lastfm"])
    entry = find_model("bpr-mf", ["egci"])
    for name in options.datasets:
        dataset = open_dataset(name, DataOptions(options.data_dir))
        cut, config = (
            split(dataset, "topn", 0),
            entry.configure(BASELINE, dataset, "topn", {}),
        )
        origin = Origin(entry.name, BASELINE, 0)
        model, seconds = timed(entry.model.learn, config, cut.data, origin, Session())
        results = {"ours": (model.scorer(), seconds)}
        for peer, train in (("Cornac", with_cornac), ("implicit", with_implicit)):
            runs = [
                timed(train, cut.data.train, *settings) for settings in PEER_SETTINGS
            ]
            results[peer] = min(
                runs, key=lambda run, d=cut.data: validation_score(run[0], d)
            )
        for label, (scores, seconds) in results.items():
            precision = measure(scores, cut.data, cut.test, 0)["full"]["P@5"]
            print(f"{name}, {label}: P@5 {precision:.4f}, trained in {seconds:.1f} s")


if __name__ == "__main__":
    main()
