import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from scipy.spatial.distance import cdist

import sfrrg
from common.data.generated import generate_tables
from common.data.levels import level_shares, nearest_level, rating_levels
from common.errors import InputError
from common.nn import ITEM, USER
from sfrrg.config import SFRRGConfig
from sfrrg.fast import by_nodes
from sfrrg.features import ItemFeatures, feature_graph
from tests.helpers import random_ratings, raw_scores, slow, training_data, untrained

QUICK = {"epochs": 15, "progress": False}


def test_jaccard_links_items_above_the_threshold():
    values = np.float32([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 0, 0]])
    graph = feature_graph(ItemFeatures(values, True), SFRRGConfig(threshold=0.5))
    assert list(zip(*graph.nonzero(), strict=True)) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("p", [1, 2, 3])
def test_minkowski_links_the_nearest_items_above_the_threshold(p):
    values = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)
    similarity = 1 / (1 + cdist(values, values, "minkowski", p=p)) - np.eye(40)
    expected = (similarity > 0.5) & (similarity >= np.sort(similarity)[:, [-2]])
    config = SFRRGConfig(threshold=0.5, minkowski_p=p, feature_neighbours=2)
    found = feature_graph(ItemFeatures(values, False), config)
    assert 10 < expected.sum() < 80
    np.testing.assert_array_equal(found.toarray(), expected)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sfrrg", {}),
        ("sfrrg", {"scope": "subgraph", "subgraph_nodes": 6}),
        ("f-eae", {}),
    ],
)
def test_the_rating_being_learned_is_not_in_the_graph(name, settings):
    ratings = random_ratings(0, (12, 10), 0.6)
    pair = {USER: np.int32([2]), ITEM: np.int32([3])}
    outputs = []
    for own, other in ((1, 1), (5, 1), (1, 5)):
        ratings[2, 3], ratings[2, :3], ratings[2, 4:] = own, other, other
        preset = "paper" if name == "sfrrg" else None
        model = untrained(name, training_data(ratings), preset, **settings)
        outputs.append(raw_scores(model, pair, training=True).numpy())
    assert outputs[0] == outputs[1] != outputs[2]


def test_levels_cover_half_stars_and_round_wide_scales():
    halves = np.arange(1, 11) / 2
    assert rating_levels(halves, 10) == halves.tolist()
    wide = np.arange(101.0)
    levels = rating_levels(wide, 5)
    assert levels == [0, 25, 50, 75, 100]
    assert nearest_level(np.array([-9, 12, 13, 200]), levels).tolist() == [0, 0, 1, 4]
    np.testing.assert_allclose(level_shares(wide, levels) @ levels, wide, atol=1e-4)


@pytest.mark.parametrize("scale", [0.5, 250])
def test_other_scales_are_learned(tables, scale):
    ratings = tables[0].copy()
    noise = np.random.default_rng(0).random(len(ratings)) if scale > 1 else 0
    ratings["rating"] = scale * (ratings["rating"] + noise)
    test = ratings.sample(frac=0.2, random_state=0)
    model = sfrrg.train(
        ratings.drop(test.index), items=tables[1], preset="paper", **QUICK
    )
    assert sfrrg.evaluate(model, test)["RMSE"] < 0.92 * test["rating"].std()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sfrrg", {"preset": "paper"}),
        ("sfrrg", {"preset": "tuned"}),
        slow(
            "sfrrg",
            {
                "preset": "paper",
                "scope": "subgraph",
                "subgraph_nodes": 8,
                "widths": (16, 8),
                "epochs": 5,
            },
        ),
        slow("f-eae", {"width": 16}),
    ],
)
def test_a_saved_model_scores_new_users_and_items_from_history(
    tmp_path, name, settings
):
    # Enough users to learn what they have in common, and not each one by heart.
    ratings, items = generate_tables()
    sfrrg.train(ratings, name, items=items, **QUICK | settings).save(
        tmp_path / "m.keras"
    )
    model = sfrrg.load(tmp_path / "m.keras")
    known_items, known_users = (
        [f"i{n}" for n in range(1, 16)],
        [f"u{n}" for n in range(15)],
    )
    history = pd.concat(
        [
            pd.DataFrame({"user": "fan", "item": known_items, "rating": 5}),
            pd.DataFrame({"user": "critic", "item": known_items, "rating": 1}),
            pd.DataFrame({"user": known_users, "item": "hit", "rating": 5}),
            pd.DataFrame({"user": known_users, "item": "flop", "rating": 1}),
        ]
    )
    described = pd.DataFrame(
        {"item": ["hit", "unrated"], "genre": ["genre1", "a new one"]}
    )
    wider = model.with_history(history, described)
    users, wanted = ["fan", "critic", "u20", "u20"], ["i0", "i0", "hit", "flop"]
    fan, critic, hit, flop = wider.score(users, wanted)
    assert min(fan - critic, hit - flop) > 0.3
    assert wider.knows(users, wanted).all()
    assert not model.knows(users, wanted).any()
    assert not set(wider.recommend("fan", 100)["item"]) & set(known_items)
    # A history that tells nothing new changes nothing.
    rows = model.data.train[:1]
    same = pd.DataFrame(
        {
            "user": model.data.user_ids[rows.users],
            "item": model.data.item_ids[rows.items],
            "rating": rows.ratings,
        }
    )
    np.testing.assert_allclose(
        model.with_history(same).score("u3", known_items),
        model.score("u3", known_items),
        rtol=1e-5,
    )


def test_other_models_refuse_a_history(tables):
    with pytest.raises(InputError, match="not inductive"):
        sfrrg.train(tables[0], "biases", progress=False).with_history(tables[0])


def test_multiplying_by_nodes_gives_the_networks_scores_and_gradients():
    model = untrained("sfrrg", training_data(random_ratings(0, (12, 10), 0.6)), "paper")
    model.get_layer("hidden").bias.assign(np.linspace(-1, 1, 128))
    pairs = {USER: np.int32([2, 2, 11, 0]), ITEM: np.int32([3, 9, 3, 0])}
    results = []
    for network in (model.network.up_to(model.network.raw), by_nodes(model)):
        with tf.GradientTape() as tape:
            scores = network(*pairs.values(), training=True)
            loss = tf.reduce_sum(scores**2)
        results.append([scores, *tape.gradient(loss, model.trainable_weights)])
    for expected, found in zip(*results, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-5)


def test_fitted_ids_start_at_the_offsets_and_the_planted_tastes():
    rng = np.random.default_rng(0)
    offsets, tastes = rng.normal(size=60), rng.choice([-1, 1], (2, 60))
    ratings = (9 + offsets[:, None] + np.outer(*tastes)) * (rng.random((60, 60)) < 0.6)
    model = untrained("sfrrg", training_data(ratings), "tuned", fitted_ids=True)
    users, items = (model.get_layer(f"{x}_ids").rows.numpy() for x in ("user", "item"))
    for found, planted in zip(
        (users[:, 0], users[:, 32], items[:, 32]), (offsets, *tastes), strict=True
    ):
        assert abs(np.corrcoef(found, planted)[0, 1]) > 0.9
