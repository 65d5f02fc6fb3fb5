"""SFRRG: preprint 202302.0196, preprints.org, 2023."""

from typing import Any

import keras
import scipy.sparse as sp

from common.arrays import Tensor
from common.data.dataset import TrainingData
from common.memory import require_memory
from common.models.network import ITEM, USER
from common.models.scorers import PairScorer, Scorer
from common.nn.base import register
from common.nn.layers import Embedding, Rows
from common.nn.matrix import Table
from common.training.objectives import Objective, pointwise
from sfrrg.config import SFRRGConfig
from sfrrg.features import feature_graph, item_features
from sfrrg.graphs import Degrees, NodeFeatures, WholeGraph
from sfrrg.inductive import InductiveRecommender
from sfrrg.layers import BlockRelationalConv, RelationalConv
from sfrrg.pooling import Targets, sorted_readout
from sfrrg.subgraphs import Subgraphs

SUBGRAPHS_AT_ONCE = 64


@register
class SFRRG(InductiveRecommender):
    """R-GCN layers over the rating graph and the feature graph, then an MLP.

    | Layer    | Equations | Shape                                         |
    |----------|-----------|-----------------------------------------------|
    | `graph`  | 6-7       | the edges, less the ratings being learned     |
    | `rgcn_n` | 8         | (nodes, width), or (batch, nodes, width)      |
    | `g`      | 9         | (batch, twice the sum of the widths)          |
    | `r`      | 10        | (batch, 1)                                    |
    """

    config_class = SFRRGConfig
    uses_attributes = True

    @classmethod
    def wire(
        cls,
        config: SFRRGConfig,
        data: TrainingData,
        user: Tensor,
        item: Tensor,
        **given: Any,
    ) -> Tensor:
        like = given.get("like")
        levels = cls.levels_for(config.levels, data, like)
        trained_items = like.course.shape[1] if like else data.shape[1]
        features = item_features(config, data, trained_items)
        similar = sp.csr_array((data.shape[1],) * 2)
        if config.graphs != "structure":
            similar = feature_graph(features, config)
        rows = data.train[:0] if config.graphs == "features" else data.train

        if config.scope == "global":
            graph = WholeGraph.of(rows, similar, levels, config.edge_dropout)(
                [user, item]
            )
            x = NodeFeatures(Table.of(features.values), data.shape[0], name="x")(user)
            if config.degree_inputs:
                x = Degrees(len(levels) + 1, name="degrees")([x, *graph])
            g = _global_readout(
                config,
                data,
                _with_ids(config, data, x, user),
                graph,
                len(levels),
                [user, item],
            )
        else:
            subgraphs = Subgraphs.of(
                rows, features.values, similar, levels, config.subgraph_nodes
            )
            g = _subgraph_readout(config, subgraphs([user, item]), len(levels))
        if config.dropout:
            g = keras.layers.Dropout(config.dropout, name="dropout")(g)
        hidden = keras.layers.Dense(config.hidden_width, "relu", name="hidden")(g)
        return keras.layers.Dense(1, name="r")(hidden)

    def objective(self) -> Objective:
        config = self.settings
        if config.scope == "subgraph":
            batch = min(config.batch_size, len(self.data.train))
            nodes, relations = (
                config.subgraph_nodes,
                len(self.get_layer("graph").levels) + 1,
            )
            require_memory(
                16 * batch * relations * nodes * (nodes + sum(config.widths)),
                f"A batch of {batch:,} subgraphs",
                "Set a smaller batch_size or subgraph_nodes.",
            )
        return pointwise(self, config.batch_size, 0, xla=config.scope == "subgraph")

    def make_scorer(self, mode: str) -> Scorer:
        if self.settings.scope == "global":
            return super().make_scorer(mode)
        network = self.raw_network()
        return PairScorer(
            self.get_layer("prediction"),
            self.data.shape[1],
            lambda user, item: network({USER: user, ITEM: item}),
            SUBGRAPHS_AT_ONCE,
        )


def _with_ids(
    config: SFRRGConfig, data: TrainingData, x: Tensor, user: Tensor
) -> Tensor:
    if not config.id_width:
        return x
    sides = [
        Embedding(count, config.id_width, 0.1, config.l2, whole=True, name=name)(user)
        for count, name in zip(data.shape, ("user_ids", "item_ids"), strict=True)
    ]
    ids = keras.layers.Concatenate(axis=0, name="ids")(sides)
    if config.id_dropout:
        ids = keras.layers.Dropout(config.id_dropout, (None, 1), name="id_dropout")(ids)
    return keras.layers.Concatenate(name="x_with_ids")([x, ids])


def _global_readout(
    config: SFRRGConfig,
    data: TrainingData,
    x: Tensor,
    graph: list[Tensor],
    levels: int,
    pair: list[Tensor],
) -> Tensor:
    states = []
    for depth, width in enumerate(config.widths, 1):
        layer = RelationalConv(
            width, levels + 1, config.aggregation, name=f"rgcn_{depth}"
        )
        states.append(x := layer([x, *graph]))
    h = keras.layers.Concatenate(name="h")(states)
    h_u = Rows(name="e_u")([h, pair[0]])
    h_v = Rows(data.shape[0], name="e_i")([h, pair[1]])
    return _concatenated(config, h_u, h_v)


def _subgraph_readout(
    config: SFRRGConfig, subgraphs: list[Tensor], levels: int
) -> Tensor:
    x, real, *blocks = subgraphs
    states = []
    for depth, width in enumerate(config.widths, 1):
        last = depth == len(config.widths) and config.readout == "concat"
        layer = BlockRelationalConv(
            width,
            levels + 1,
            config.aggregation,
            targets_only=last,
            name=f"rgcn_{depth}",
        )
        states.append(x := layer([x, *blocks]))
    if config.readout == "sortpool":
        return sorted_readout(states, real, config.sorted_nodes)
    return _concatenated(config, *Targets(name="targets")(states))


def _concatenated(config: SFRRGConfig, h_u: Tensor, h_v: Tensor) -> Tensor:
    product = (
        [keras.layers.Multiply(name="product")([h_u, h_v])] if config.product else []
    )
    return keras.layers.Concatenate(name="g")([h_u, h_v, *product])
