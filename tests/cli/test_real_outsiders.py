"""Surprise's SVD and implicit's ALS, by both routes and by their own calculation."""

import implicit
import numpy as np
import pandas as pd
import pytest
import pytrec_eval
import scipy.sparse as sp
import surprise
from threadpoolctl import threadpool_limits

TREC = {"P": "P", "R": "recall", "NDCG": "ndcg_cut", "HR": "success"}


class SVD:
    def __init__(self, seed):
        self.model = surprise.SVD(n_factors=8, random_state=seed)

    def fit(self, train, validation):
        scale = surprise.Reader(rating_scale=(1, 5))
        self.model.fit(
            surprise.Dataset.load_from_df(train, scale).build_full_trainset()
        )

    def score(self, users, items):
        return [
            self.model.predict(*pair).est for pair in zip(users, items, strict=True)
        ]


class ALS:
    def __init__(self, seed):
        self.seed = seed

    def fit(self, train, validation):
        (users, self.users), (items, self.items) = (
            pd.factorize(train[key]) for key in ("user", "item")
        )
        self.matrix = sp.csr_matrix((np.ones(len(train)), (users, items)))
        with threadpool_limits(1):
            self.model = implicit.cpu.als.AlternatingLeastSquares(
                8, num_threads=1, random_state=self.seed
            )
            self.model.fit(self.matrix, show_progress=False)

    def score(self, users, items):
        users, items = self.users.get_indexer(users), self.items.get_indexer(items)
        scores = (self.model.user_factors[users] * self.model.item_factors[items]).sum(
            1
        )
        return np.where(items >= 0, scores, -np.inf)

    def lists(self, n):
        """implicit's own, which know nothing of the validation rows."""
        items, scores = self.model.recommend(np.arange(len(self.users)), self.matrix, n)
        return pd.DataFrame(
            {
                "user": self.users.repeat(n),
                "item": self.items[items.ravel()],
                "score": scores.ravel(),
            }
        )


def by_both_routes(cli, tables, model, task, predict):
    """Our figures for the file, which equal those for the class; and the rows."""
    tables[0].to_csv("own.csv", index=False)
    cli("split", "own.csv", "--out", "s", "--task", task)
    train, *held_out = (
        pd.read_csv(f"s/{x}.csv") for x in ("train", "validation", "test")
    )
    (fitted := model(0)).fit(train, held_out[0])
    (frame := predict(fitted, held_out[1])).to_csv("p.csv", index=False)
    shared = ("--dataset", "own.csv", "--task", task)
    assert cli("add", "results", "p.csv", "--name=file", "--seed=0", *shared)[0] == 0
    reference = f"class={__name__}:{model.__name__}"
    assert (
        cli("reproduce", "egci", "--model", reference, "--repeats=1", *shared)[0] == 0
    )
    results = pd.read_csv("results/results.csv").query("protocol == 'full'")
    figures = results.pivot(index="metric", columns="model", values="mean")
    assert figures["file"].tolist() == figures["class"].tolist()
    return figures["file"], frame, *held_out


def test_surprises_svd(cli, tables):
    def predict(model, test):
        return test.assign(prediction=model.score(test["user"], test["item"]))

    found, frame, *_ = by_both_routes(cli, tables, SVD, "rating", predict)
    theirs = [(*row, None) for row in frame.itertuples(index=False)]
    assert found["RMSE"] == pytest.approx(surprise.accuracy.rmse(theirs, False))
    assert found["MAE"] == pytest.approx(surprise.accuracy.mae(theirs, False))


def test_implicits_als_against_trec_eval(cli, tables):
    found, lists, validation, test = by_both_routes(
        cli, tables, ALS, "topn", lambda model, _: model.lists(15)
    )
    lists = lists.merge(validation[["user", "item"]], "left_anti")
    truth = {user: dict.fromkeys(x["item"], 1) for user, x in test.groupby("user")}
    for k in (5, 10):
        tops = lists.groupby("user", sort=False).head(k).groupby("user")
        run = {user: x.set_index("item")["score"].to_dict() for user, x in tops}
        names = {ours: f"{name}_{k}" for ours, name in TREC.items()} | {
            "MRR": "recip_rank"
        }
        judge = pytrec_eval.RelevanceEvaluator(truth, set(names.values()))
        means = pd.DataFrame(judge.evaluate(run)).mean(axis=1)
        for ours, theirs in names.items():
            assert found[f"{ours}@{k}"] == pytest.approx(means[theirs])
