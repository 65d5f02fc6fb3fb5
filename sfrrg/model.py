"""SFRRG: preprint 202302.0196, preprints.org, 2023."""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import scipy.sparse as sp
from keras import ops

from common.arrays import Tensor
from common.data.dataset import TrainingData
from common.memory import require_memory
from common.models.network import ITEM, USER
from common.models.scorers import PairScorer, Scorer
from common.nn.base import l2_penalty, register
from common.nn.layers import sum_of_rows
from common.training.objectives import Objective, pointwise
from sfrrg.config import SFRRGConfig
from sfrrg.features import feature_graph, item_features
from sfrrg.graphs import WholeGraph
from sfrrg.inductive import InductiveRecommender
from sfrrg.readouts import global_readout, subgraph_readout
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
            graph = WholeGraph.of(rows, similar, levels, config.edge_dropout)
            g = global_readout(config, graph, features.values, user, item)
        else:
            size = config.subgraph_nodes
            subgraphs = Subgraphs.of(rows, features.values, similar, levels, size)
            g = subgraph_readout(config, subgraphs, user, item)
        if config.dropout:
            g = keras.layers.Dropout(config.dropout, name="dropout")(g)
        dense = partial(keras.layers.Dense, kernel_regularizer=l2_penalty(config.l2))
        hidden = dense(config.hidden_width, "relu", name="hidden")(g)
        if config.shortcut:
            hidden = keras.layers.Concatenate(name="shortcut")([hidden, g])
        return dense(1, name="r")(hidden)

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
            return pointwise(self, config.batch_size, 0, xla=True)
        plain = not (config.product or config.dropout or config.shortcut)
        network = self.by_nodes() if plain else None
        return pointwise(self, config.batch_size, 0, network=network)

    def by_nodes(self) -> Callable[..., Tensor]:
        """Eqs. 9-10 as W g = W_u h_u + W_v h_v, multiplied per node, not per pair."""
        states = keras.Model(self.input, self.get_layer("h").output)
        hidden, users = self.get_layer("hidden"), self.data.shape[0]

        def network(pairs: dict[str, Tensor], training: bool) -> Tensor:
            h_u, h_v = ops.split(states(pairs, training=training), [users])
            w_u, w_v = ops.split(hidden.kernel, 2)
            nodes = ops.concatenate([h_u @ w_u + hidden.bias, h_v @ w_v])
            sums = sum_of_rows(nodes, pairs[USER], pairs[ITEM] + users)
            return self.get_layer("r")(hidden.activation(sums))

        return network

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
