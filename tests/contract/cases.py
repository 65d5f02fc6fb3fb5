"""The models under contract, one line each, and the data that they train on."""

from dataclasses import replace

import numpy as np

from common.data.generated import generate
from common.data.splits import split
from tests.helpers import trained

FAST = {"epochs": 12, "learning_rate": 0.01, "validate_every": 6}
SMALL = FAST | {"widths": (16, 8)}
ROUNDS = {"steps_per_pass": 3, "tied_columns": True}
SUBGRAPHS = SMALL | {"scope": "subgraph", "subgraph_nodes": 8, "batch_size": 64}

CASES = {
    "mean": ("mean", "rating", None, {}),
    "biases": ("biases", "rating", None, {}),
    "mostpop": ("mostpop", "topn", None, {}),
    "ease": ("ease", "topn", None, {"penalty": (10, 100)}),
    "egci-paper-rating": ("egci", "rating", "paper", SMALL | {"batch_size": 64}),
    "egci-rounds-topn": ("egci", "topn", "paper", SMALL | ROUNDS),
    "egci-con-paper-topn": ("egci-con", "topn", "paper", SMALL),
    "egci-tuned-rating": ("egci", "rating", "tuned", FAST),
    "egci-tuned-topn": ("egci", "topn", "tuned", FAST),
    "ncf": ("ncf", "rating", None, FAST),
    "u-cfn": ("u-cfn", "rating", None, FAST | {"batch_size": 16}),
    "u-cfn++": ("u-cfn++", "rating", None, FAST | {"batch_size": 16}),
    "i-cfn": ("i-cfn", "rating", None, FAST | {"batch_size": 16}),
    "i-cfn++": ("i-cfn++", "rating", None, FAST | {"batch_size": 16}),
    "msda-cf": ("msda-cf", "rating", None, FAST),
    "semre-dcf": ("semre-dcf", "rating", None, FAST | {"batch_size": 16}),
    "semrec": ("semrec", "rating", None, {"penalty": 100}),
    "adar-rating": ("adar", "rating", None, FAST),
    "adar-topn": ("adar", "topn", None, FAST),
    "bpr-mf": ("bpr-mf", "topn", None, FAST),
    "gmf": ("gmf", "topn", None, FAST),
    "slim": ("slim", "topn", None, {"penalty": (10, 100)}),
    "neumf": ("neumf", "topn", None, FAST),
    "sfrrg-paper": ("sfrrg", "rating", "paper", SMALL),
    "sfrrg-tuned": ("sfrrg", "rating", "tuned", SMALL),
    "sfrrg-subgraph": ("sfrrg", "rating", "paper", SUBGRAPHS),
    "sfrrg-sortpool": (
        "sfrrg",
        "rating",
        "paper",
        SUBGRAPHS | {"readout": "sortpool", "sorted_nodes": 16, "learning_rate": 0.003},
    ),
    "gc-mc": ("gc-mc", "rating", None, {"epochs": 100, "hidden_width": 50}),
    "ngcf": ("ngcf", "rating", None, SMALL),
    "ngcf-topn": ("ngcf", "topn", None, SMALL),
    "f-eae": ("f-eae", "rating", None, FAST | {"width": 16}),
}


def planted_split(task, other_test_rows=False):
    dataset = generate(users=80, items=60, rows=2400)
    test = split(dataset, task, seed=0).test
    rows = dataset.rows[~np.isin(dataset.rows.keys(), test.keys())]
    if other_test_rows:
        test = replace(test, ratings=100 - test.ratings)[::2]
    return split(replace(dataset, rows=rows, fixed_test=test), task, seed=0)


def train_case(case, other_test_rows=False, **changes):
    name, task, preset, settings = CASES[case]
    data = planted_split(task, other_test_rows).data
    return trained(name, data, preset, **settings | changes)


def all_scores(model):
    """Users × items, through the public interface."""
    users, items = model.data.user_ids, model.data.item_ids
    scores = model.score(users.repeat(len(items)), np.tile(items, len(users)))
    return scores.reshape(model.data.shape)
