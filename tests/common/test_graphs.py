import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import cdist

from common.models import graphs
from egci.fast.factors import co_rating_factors
from tests.helpers import random_ratings


@pytest.mark.parametrize("density", [0.01, 0.3])
@pytest.mark.parametrize("measure", ["cosine", "jaccard"])
def test_nearest_agrees_with_scipy(density, measure):
    rows = np.random.default_rng(0).random((120, 90)) < density
    rows[np.arange(120), np.arange(120) % 90] = True
    expected = 1 - cdist(rows, rows, measure)
    np.fill_diagonal(expected, 0)
    expected[expected <= 0.11] = 0
    found = graphs.nearest(
        sp.csr_array(rows, dtype=np.float32), 3, getattr(graphs, measure), 0.11
    )
    found = found.toarray()
    np.testing.assert_allclose(
        np.sort(found)[:, -3:], np.sort(expected)[:, -3:], atol=1e-6
    )
    np.testing.assert_allclose(found[found > 0], expected[found > 0], atol=1e-6)
    assert (found > 0).sum(axis=1).max() == 3


def test_large_sparse_graphs_take_little_memory():
    rows = (
        sp.random_array((100_000, 50_000), density=4e-5, rng=0, dtype=np.float32)
        .tocsr()
        .sign()
    )
    tracemalloc.start()
    edges = (
        graphs.nearest(rows, 5, graphs.cosine).nnz,
        co_rating_factors(rows, True).edges.nnz,
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert min(edges) > 50_000
    assert peak < 300e6


def test_very_many_overlapping_rows_search_within_groups(monkeypatch):
    monkeypatch.setattr(graphs, "GROUP_ROWS", 40)
    monkeypatch.setattr(graphs, "EXACT_WORK", 0)
    rows = np.random.default_rng(0).random((120, 30)) < 0.5
    found = graphs.nearest(sp.csr_array(rows, dtype=np.float32), 3, graphs.cosine)
    assert sp.csgraph.connected_components(found)[0] == 3
    assert np.diff(found.indptr).tolist() == [3] * 120
    expected = 1 - cdist(rows, rows, "cosine")
    np.testing.assert_allclose(
        found.tocoo().data, expected[found.tocoo().coords], atol=1e-6
    )


def test_the_strongest_of_many_neighbours_are_the_nearest_few():
    rows = sp.csr_array(random_ratings(0, (40, 30), 0.2) > 0, dtype=np.float32)
    found = graphs.strongest(graphs.nearest(rows, 20, graphs.cosine), 3)
    np.testing.assert_array_equal(
        found.toarray(), graphs.nearest(rows, 3, graphs.cosine).toarray()
    )
