"""SFRRG: preprint 202302.0196, preprints.org, 2023.

`wire` has Eqs. 6-10 in the paper's order, and in its symbols.
"""

from typing import Any

import keras
import scipy.sparse as sp

from common import nn
from common.arrays import Floats, Tensor
from common.data import TrainingData
from common.memory import require_activations
from common.models import Recommender
from common.training import Lesson, Objective, pointwise
from sfrrg.config import SFRRGConfig
from sfrrg.fast import by_nodes, by_products
from sfrrg.features import feature_graph, item_features
from sfrrg.graphs import Degrees, NodeFeatures, WholeGraph, levels_for
from sfrrg.layers import RelationalConv
from sfrrg.subgraphs import readout as subgraphs
from sfrrg.subgraphs.extraction import Subgraphs


# Files of format 1 hold a `TunedSFRRG` under the name SFRRG.
@keras.saving.register_keras_serializable(nn.PACKAGE, "PaperSFRRG")
class SFRRG(Recommender):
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
    def inductive(cls, config: Any) -> bool:
        return True

    @classmethod
    def wire(
        cls, config: Any, data: TrainingData, pair: nn.Pair, like: Any = None
    ) -> nn.Network:
        levels = levels_for(config.levels, data, like)
        features = item_features(config, data, (like.course if like else data).shape[1])
        similar = sp.csr_array((data.shape[1],) * 2)
        if config.graphs != "structure":
            similar = feature_graph(features, config)  # Eqs. 6-7.
        rows = data.train[:0] if config.graphs == "features" else data.train
        link = nn.Link.of(data, standardised=True)

        if config.scope == "subgraph":
            size = config.subgraph_nodes
            graphs = Subgraphs.of(rows, features.values, similar, levels, size)
            g = subgraphs.readout(config, graphs, pair, cls.concatenate)
            return nn.Network(pair, cls.predict_rating(config, g), link)
        graph = WholeGraph.of(rows, similar, levels, config.edge_dropout)
        h = cls.convolve(config, graph, features.values, pair)
        h_u = nn.SparseRows(name="e_u")([h, pair.user])
        h_v = nn.SparseRows(data.shape[0], name="e_i")([h, pair.item])
        r = cls.predict_rating(config, cls.concatenate(config, h_u, h_v))
        return nn.Network(pair, r, link, nn.Side(h_u), nn.Side(h_v))

    @classmethod
    def convolve(
        cls, config: Any, graph: WholeGraph, features: Floats, pair: nn.Pair
    ) -> Tensor:
        """Eq. 8 for each layer, and all their outputs side by side: (nodes, sum)."""
        edges, shape, relations = (
            graph(list(pair)),
            graph.pairs.shape,
            len(graph.levels) + 1,
        )
        x = NodeFeatures(nn.Table.of(features), shape[0], name="x")(pair.user)
        if config.degree_inputs:
            x = Degrees(relations, name="degrees")([x, *edges])
        x, states = cls.first_input(config, x, shape, pair), []
        inputs = x.shape[-1] + sum(config.widths[:-1])
        require_activations(
            sum(shape), relations * inputs + sum(config.widths), "nodes"
        )
        for depth, width in enumerate(config.widths, 1):
            layer = RelationalConv(width, relations, **config.layer_options(depth))
            states.append(x := layer([x, *edges]))
        return keras.layers.Concatenate(name="h")(states)

    @classmethod
    def first_input(
        cls, config: Any, x: Tensor, shape: list[int], pair: nn.Pair
    ) -> Tensor:
        """The paper's nodes have their features alone, so the model is inductive."""
        return x

    @classmethod
    def concatenate(cls, config: Any, h_u: Tensor, h_v: Tensor) -> Tensor:
        """Eq. 9: g = h_u ⊕ h_v."""
        return keras.layers.Concatenate(name="g")([h_u, h_v])

    @classmethod
    def predict_rating(cls, config: Any, g: Tensor) -> Tensor:
        """Eq. 10: r = wᵀ ReLU(W g)."""
        hidden = dense(config, config.hidden_width, "relu", "hidden")(g)
        return dense(config, 1, None, "r")(hidden)

    def objective(self, lesson: Lesson) -> Objective:
        if self.settings.scope == "subgraph":
            subgraphs.require_room(self.settings, self.get_layer("graph"), lesson)
            return pointwise(self.network, lesson)
        plain = self.settings.narrowed(SFRRGConfig)
        return pointwise(self.network, lesson, 0, by_nodes(self) if plain else None)

    def head(self, mode: str) -> nn.Head:
        return nn.Head(self.network.head(), grid=by_products(self))

    def uses_sparse_kernels(self) -> bool:
        return self.settings.scope == "global"


def dense(config: Any, units: int, activation: str | None, name: str) -> Any:
    penalty = nn.l2_penalty(config.l2)
    return keras.layers.Dense(units, activation, kernel_regularizer=penalty, name=name)
