"""Full-ranking evaluation of one factor model by us, by Cornac and by RecBole.

All three must find the same precision.
"""

import cornac
import numpy as np
import torch

from common.evaluation.metrics import ranking_metrics
from common.evaluation.protocols import rank
from tests.benchmarks.peers.factors import cornac_rows
from tests.benchmarks.peers.networks import recbole_parts
from tests.benchmarks.timing import arguments, learn, recipe_and_split, timed

REPEATS = 3


def with_ours(scorer, data, test):
    def precision():
        ranking = rank(scorer, np.unique(test.users), data.seen_matrix, 10, seed=0)
        return ranking_metrics(ranking, test)["P@5"]

    return precision


def with_cornac(users, items, data, test):
    model = cornac.models.BPR(k=users.shape[1], max_iter=0).fit(cornac_rows(data.train))
    model.u_factors, model.i_factors = users, items
    kinds = (cornac.metrics.Precision, cornac.metrics.Recall, cornac.metrics.NDCG)
    metrics = [kind(k) for k in (5, 10) for kind in kinds]
    parts = [cornac_rows(rows) for rows in (data.train, test, data.validation)]
    return lambda: cornac.eval_methods.ranking_eval(model, metrics, *parts)[0][0]


def with_recbole(users, items, data, test):
    model, trainer, loaders, inner = recbole_parts(
        "BPR",
        (data.train, data.validation, test),
        embedding_size=users.shape[1],
        metrics=["Precision", "Recall", "NDCG"],
        topk=[5, 10],
        eval_batch_size=2**22,  # Its default scores one user at a time.
    )
    tables = (model.user_embedding, model.item_embedding)
    for table, index, values in zip(tables, inner, (users, items), strict=True):
        table.weight.data[index] = torch.tensor(values)
    trainer.eval_collector.data_collect(loaders[0])
    return lambda: trainer.evaluate(loaders[2], load_best_model=False)["precision@5"]


def compare(name, data_dir):
    recipe, cut = recipe_and_split("bpr-mf", name, data_dir, "topn", epochs=3)
    scorer = learn(recipe, cut.data).scorer()
    evaluations = {
        "ours": with_ours(scorer, cut.data, cut.test),
        "Cornac": with_cornac(*scorer.factors, cut.data, cut.test),
        "RecBole": with_recbole(*scorer.factors, cut.data, cut.test),
    }
    found = {
        label: min((timed(run) for _ in range(REPEATS)), key=lambda timing: timing[1])
        for label, run in evaluations.items()
    }
    expected, ours = found.pop("ours")
    for label, (precision, seconds) in found.items():
        np.testing.assert_allclose(precision, expected, atol=1e-3, err_msg=label)
        print(
            f"{name}: ours {ours:.3f} s, {label} {seconds:.3f} s, "
            f"{seconds / ours:.1f}x",
            flush=True,
        )


def main(words=None):
    options = arguments(__doc__, ["lastfm", "ml-1m"], words)
    for name in options.datasets:
        compare(name, options.data_dir)
