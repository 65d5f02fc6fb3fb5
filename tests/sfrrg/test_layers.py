import numpy as np
import pytest
import scipy.sparse as sp
import spektral.layers
from spektral.layers.convolutional.conv import Conv

from sfrrg.graphs import WholeGraph
from sfrrg.layers import RelationalConv
from sfrrg.subgraphs.extraction import Subgraphs
from sfrrg.subgraphs.layers import BlockRelationalConv
from sfrrg.subgraphs.pooling import SortPool
from tests.helpers import interactions, random_ratings
from tests.processes import start_python

RATINGS = [[1, 1, 2], [0, 2, 0]]
SIMILAR = sp.csr_array(([1.0], ([0], [2])), (3, 3))
PAIR = [np.int32([0]), np.int32([1])]


@pytest.mark.parametrize(
    ("aggregation", "first_user"),
    [
        ("sum", 1 + 10 * (3 + 4) + 100 * 5),
        ("mean", 1 + 10 * (3 + 4) / 2 + 100 * 5),
        ("sqrt", 1 + 10 * (3 + 4) / 2**0.5 + 100 * 5),
        ("degree", 1 + (10 * (3 + 4) + 100 * 5) / 3),
    ],
)
def test_eq_8_by_hand_on_five_nodes(aggregation, first_user):
    graph = WholeGraph.of(interactions(RATINGS), SIMILAR, [1, 2], 0)(PAIR)
    layer = RelationalConv(1, 3, aggregation, activation=None)
    layer.build([(None, 1)])
    layer.set_weights([np.ones((1, 1)), np.array([[10], [100], [1000]]), np.zeros(1)])
    found = layer([np.float32([[1], [2], [3], [4], [5]]), *graph])[:, 0]
    second_item = 4 + (10 * 1 + 100 * 2) / (2 if aggregation == "degree" else 1)
    others = [2 + 100 * 4, 3 + 10 * 1 + 1000 * 5, second_item, 5 + 100 * 1]
    np.testing.assert_allclose(found, [first_user, *others], rtol=1e-6)


def test_two_bases_make_the_weights_linear_in_the_rating():
    rows = interactions([[1, 2, 3], [0, 3, 0]])
    graph = WholeGraph.of(rows, SIMILAR, [1, 2, 3], 0)(PAIR)
    outputs = []
    for bases, kernel in ((2, [10, 4, 1000]), (0, [6, 10, 14, 1000])):
        layer = RelationalConv(1, 4, activation=None, bases=bases)
        layer.build([(None, 1)])
        layer.set_weights([np.ones((1, 1)), np.array(kernel)[:, None], np.zeros(1)])
        outputs.append(layer([np.float32([[1], [2], [3], [4], [5]]), *graph]))
    np.testing.assert_allclose(*outputs, rtol=1e-6)


@pytest.mark.parametrize("aggregation", ["mean", "sum", "sqrt"])
def test_both_scopes_compute_the_same_layer(aggregation):
    """Here the pair's subgraph is the whole graph, less the pair's own edge."""
    ratings = random_ratings(0, (6, 5), 0.5)
    ratings[0], ratings[:, 1] = 2, 4
    rows, levels = interactions(ratings), [1, 2, 3, 4, 5]
    similar = sp.csr_array(np.eye(5, k=1) + np.eye(5, k=-2))
    extract = Subgraphs.of(rows, np.zeros((5, 0), np.float32), similar, levels, size=8)
    _, real, *blocks = extract(PAIR)
    users, items = extract.users(PAIR[::-1])[0].numpy(), extract.items(PAIR)[0].numpy()
    nodes, real = np.concatenate([users, items + 6]), real[0].numpy() > 0
    assert sorted(nodes[real]) == list(range(11))

    x = np.random.default_rng(0).normal(size=(11, 3)).astype(np.float32)
    whole = RelationalConv(4, 6, aggregation)
    graph = WholeGraph.of(rows, similar, levels, 0)(PAIR, training=True)
    expected = whole([x, *graph]).numpy()
    for targets_only, wanted in ((False, nodes[real]), (True, [0, 7])):
        layer = BlockRelationalConv(4, 6, aggregation, targets_only=targets_only)
        layer.build([(None, 16, 3)])
        layer.set_weights(whole.get_weights())
        found = layer([x[nodes][None], *blocks])[0].numpy()
        np.testing.assert_allclose(
            found if targets_only else found[real], expected[wanted], atol=1e-5
        )


def test_a_subgraph_holds_the_pairs_neighbours_with_their_labels():
    ratings = [[5, 3, 0], [4, 1, 2], [0, 2, 2]]
    features = np.float32([[7], [8], [9]])
    extract = Subgraphs.of(
        interactions(ratings), features, sp.csr_array((3, 3)), [1, 2, 3, 4, 5], 3
    )
    x, real, rated, *_ = (
        part[0].numpy() for part in extract([np.int32([0]), np.int32([0])])
    )
    x, real = x[real > 0], np.flatnonzero(real[:3])
    assert x.tolist() == [
        [1, 0, 0, 0, 0],
        [0, 0, 1, 0, 0],
        [0, 1, 0, 0, 7],
        [0, 0, 0, 1, 8],
    ]
    levels = np.einsum("ulj,l->uj", rated[real], np.arange(1, 6))
    assert [sorted(row[row > 0]) for row in levels] == [[3], [1, 4]]


@pytest.mark.parametrize("k", [2, 3, 6])
def test_sort_pool_keeps_negative_keys_and_pads_small_graphs(k):
    x = np.float32(
        [[[1, -0.5], [9, 9], [2, -0.2], [9, 0]], [[1, 0.1], [2, -3], [3, 0.7], [4, 0]]]
    )
    real = np.float32([[1, 0, 1, 0], [1, 1, 1, 1]])
    expected = np.zeros((2, 6, 2))
    expected[0, :2] = [[2, -0.2], [1, -0.5]]
    expected[1, :4] = [[3, 0.7], [1, 0.1], [4, 0], [2, -3]]
    np.testing.assert_allclose(SortPool(k)([x, real]), expected[:, :k], rtol=1e-6)


def test_the_layers_are_spektrals():
    assert issubclass(RelationalConv, Conv)
    assert issubclass(SortPool, spektral.layers.SortPool)


@pytest.mark.slow
def test_legacy_keras_is_refused():
    code = (
        "import spektral.layers.convolutional.conv as module;"
        "module.Conv = type('Conv', (), {}); import sfrrg"
    )
    assert "Unset TF_USE_LEGACY_KERAS" in start_python("-c", code).communicate()[1]
