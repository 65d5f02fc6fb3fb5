"""SLIM: Ning and Karypis, "Sparse Linear Methods for Top-N Recommender Systems"."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Annotated, ClassVar

import numpy as np
import scipy.sparse as sp
import sklearn
from pydantic import Field, PositiveInt
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from common import nn
from common.arrays import Floats, Ints, ranges
from common.config import Around, Penalties
from common.data import TrainingData
from common.models import PenaltyConfig, SolvedRecommender, Wiring
from common.models.graphs import cosine, nearest


class SLIMConfig(PenaltyConfig):
    search: ClassVar = {"l1_ratio": Around(20), "candidates": [50, 100, 200, 400]}

    penalty: Penalties = (3, 10, 30, 100, 300, 1000)
    """α in ½‖x − X w‖² + α (l1_ratio ‖w‖₁ + ½ (1 − l1_ratio) ‖w‖²)."""
    l1_ratio: Annotated[float, Field(gt=0, le=1)] = 0.003
    """The share of the penalty that is L1."""
    candidates: Annotated[int, Field(ge=1, le=5000)] = 200
    """How many of an item's nearest items may have a weight (the paper's fsSLIM)."""
    epochs: PositiveInt = 100
    """The most sweeps of coordinate descent."""


@nn.register
class SLIM(SolvedRecommender):
    """scores = X W. A column of W is a non-negative elastic net on other items."""

    config_class = SLIMConfig
    sparse = True

    @classmethod
    def solve(cls, config: SLIMConfig, data: TrainingData) -> Iterator[Wiring]:
        """One warm-started path per item serves all the penalties."""
        columns = data.train.transposed().matrix()
        graph = nearest(columns, config.candidates, cosine)
        overlaps = _Overlaps(columns)
        penalties = np.unique(config.penalty)[::-1]
        weights = np.zeros((len(penalties), graph.nnz), np.float32)
        with (
            warnings.catch_warnings(),
            sklearn.config_context(skip_parameter_validation=True),
        ):
            warnings.simplefilter("ignore", ConvergenceWarning)
            for item in np.flatnonzero(np.diff(graph.indptr)):
                span = slice(*graph.indptr[item : item + 2])
                gram = overlaps.among(np.append(graph.indices[span], item))
                weights[:, span] = _path(gram, penalties, config)
        for penalty in config.penalty:
            values = weights[penalties == penalty][0]
            matrix = sp.csr_array(
                (values, graph.indices, graph.indptr), graph.shape, copy=True
            )
            matrix.eliminate_zeros()
            yield partial(_wire, data.train.matrix(), matrix)


def _wire(X: sp.csr_array, W_transposed: sp.csr_array, pair: nn.Pair) -> nn.Network:
    product = nn.RowProduct(nn.SparseTable.of(W_transposed), name="scores")
    return nn.of_rows(pair, product(nn.SparseTable.of(X, "X")(pair.user)), nn.Link())


class _Overlaps:
    """Small blocks of XᵀX, so that the whole is never formed."""

    def __init__(self, columns: sp.csr_array) -> None:
        self.columns = columns

    def among(self, items: Ints) -> Floats:
        starts = self.columns.indptr[items]
        counts = self.columns.indptr[items + 1] - starts
        users = self.columns.indices[ranges(starts, counts)]
        # A user with one of these items adds to the diagonal alone.
        shared = np.bincount(users) > 1
        kept = shared[users]
        block = np.zeros((len(items), shared.sum()), np.float32)
        block[
            np.repeat(np.arange(len(items)), counts)[kept],
            (np.cumsum(shared) - 1)[users[kept]],
        ] = 1
        gram = (block @ block.T).astype(np.float64)
        np.fill_diagonal(gram, counts)
        return gram


def _path(gram: Floats, penalties: Floats, config: SLIMConfig) -> Floats:
    """The last item regressed on the others, (penalties, others).

    With a Gram matrix, scikit-learn reads only X's shape and the norm of y.
    """
    others = len(gram) - 1
    _, weights, _ = enet_path(
        np.zeros((1, others), order="F"),
        np.sqrt(gram[-1, -1:]),
        l1_ratio=config.l1_ratio,
        alphas=penalties,
        precompute=np.ascontiguousarray(gram[:-1, :-1]),
        Xy=gram[-1, :-1].copy(),
        positive=True,
        check_input=False,
        max_iter=config.epochs,
        tol=1e-3,
    )
    return weights.T
