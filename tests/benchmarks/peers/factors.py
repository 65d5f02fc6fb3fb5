"""Factor models of Cornac, implicit, Surprise and myFM."""

import cornac
import myfm
import numpy as np
import pandas as pd
import scipy.sparse as sp
import surprise
from implicit.bpr import BayesianPersonalizedRanking

from common.models.graphs import scale_rows

WIDTH, EPOCHS = 64, 300
BURN_IN = 5


class Factors:
    def __init__(self, users, items):
        self.users, self.items = users, items

    def grid(self, users):
        return self.users[users] @ self.items.T


class Pairs:
    def __init__(self, predict, rows):
        self.raw, self.scale = predict, (rows.ratings.min(), rows.ratings.max())

    def predict(self, users, items):
        return np.clip(self.raw(users, items), *self.scale)


def cornac_rows(rows):
    maps = [{n: n for n in range(size)} for size in rows.shape]
    triples = (rows.users, rows.items, np.ones(len(rows)))
    return cornac.data.Dataset(*rows.shape, *maps, triples)


def cornac_bpr(rows, rate, l2, epochs=EPOCHS):
    model = cornac.models.BPR(
        k=WIDTH, max_iter=epochs, learning_rate=rate, lambda_reg=l2
    ).fit(cornac_rows(rows))
    users = np.column_stack([model.u_factors, np.ones(rows.shape[0], np.float32)])
    return Factors(users, np.column_stack([model.i_factors, model.i_biases]))


def ever_longer_bpr(data, finished, rate, l2):
    """Cornac's has no hook for an epoch's end, so each length is trained afresh."""
    for epochs in (75, 150, 300, 600, 1200):
        finished.restart()
        scores = cornac_bpr(data.train, rate, l2, epochs)
        if finished(lambda scores=scores: scores):
            return


def implicit_bpr(rows, rate, l2):
    model = BayesianPersonalizedRanking(
        WIDTH, rate, l2, iterations=EPOCHS, random_state=0
    )
    model.fit(sp.csr_matrix(rows.matrix()), show_progress=False)
    return Factors(model.user_factors, model.item_factors)


def surprise_svd(rows, rate, l2):
    table = pd.DataFrame({"u": rows.users, "i": rows.items, "r": rows.ratings})
    reader = surprise.Reader(rating_scale=(rows.ratings.min(), rows.ratings.max()))
    model = surprise.SVD(n_epochs=50, lr_all=rate, reg_all=l2, random_state=0)
    model.fit(surprise.Dataset.load_from_df(table, reader).build_full_trainset())
    return Pairs(
        lambda users, items: [
            model.predict(*pair).est
            for pair in zip(users.tolist(), items.tolist(), strict=True)
        ],
        rows,
    )


def myfm_svdpp(rows, rank, sweeps):
    """Bayesian SVD++, with implicit feedback on both sides (Rendle et al., 2019)."""
    rated = rows.matrix()
    sides = [
        sp.csr_matrix(sp.hstack([sp.eye_array(x.shape[0]), scale_rows(x, 0.5)]))
        for x in (rated, rated.T)
    ]

    def relations(*indices):
        return list(map(myfm.RelationBlock, indices, sides, strict=False))

    model = myfm.MyFMRegressor(rank).fit(
        None,
        rows.ratings.astype(float),
        relations(rows.users, rows.items),
        n_iter=sweeps,
        n_kept_samples=sweeps - BURN_IN,
        group_shapes=[*rows.shape, *rows.shape[::-1]],
        callback=lambda *_: (False, None),
    )
    return Pairs(lambda *pairs: model.predict(None, relations(*pairs)), rows)
