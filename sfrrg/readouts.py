"""From a graph, through the R-GCN layers, to a pair's representation g."""

from typing import Any

import keras

from common.arrays import Floats, Tensor
from common.memory import require_activations
from common.nn.layers import Embedding, SparseRows
from common.nn.matrix import Table
from sfrrg.config import SFRRGConfig
from sfrrg.graphs import Degrees, NodeFeatures, WholeGraph
from sfrrg.layers import BlockRelationalConv, RelationalConv
from sfrrg.pooling import Targets, sorted_readout
from sfrrg.subgraphs import Subgraphs


def global_readout(
    config: SFRRGConfig, graph: WholeGraph, features: Floats, user: Tensor, item: Tensor
) -> Tensor:
    edges, shape, relations = (
        graph([user, item]),
        graph.pairs.shape,
        len(graph.levels) + 1,
    )
    inputs = features.shape[1] + config.id_width + sum(config.widths[:-1])
    require_activations(sum(shape), relations * inputs + sum(config.widths), "nodes")
    x = NodeFeatures(Table.of(features), shape[0], name="x")(user)
    if config.degree_inputs:
        x = Degrees(relations, name="degrees")([x, *edges])
    if config.id_width:
        x = keras.layers.Rescaling(config.feature_scale, name="scaled_x")(x)
        x = keras.layers.Concatenate(name="x_with_ids")([x, _ids(config, shape, user)])
    states = []
    for depth, width in enumerate(config.widths, 1):
        layer = RelationalConv(width, relations, **_options(config, depth))
        states.append(x := layer([x, *edges]))
    h = keras.layers.Concatenate(name="h")(states)
    h_u, h_v = (
        SparseRows(name="e_u")([h, user]),
        SparseRows(shape[0], name="e_i")([h, item]),
    )
    return _concatenated(config, h_u, h_v)


def subgraph_readout(
    config: SFRRGConfig, subgraphs: Subgraphs, user: Tensor, item: Tensor
) -> Tensor:
    x, real, *blocks = subgraphs([user, item])
    states = []
    for depth, width in enumerate(config.widths, 1):
        layer = BlockRelationalConv(
            width,
            len(subgraphs.levels) + 1,
            targets_only=depth == len(config.widths) and config.readout == "concat",
            **_options(config, depth),
        )
        states.append(x := layer([x, *blocks]))
    if config.readout == "sortpool":
        return sorted_readout(states, real, config.sorted_nodes)
    return _concatenated(config, *Targets(name="targets")(states))


def _options(config: SFRRGConfig, depth: int) -> dict[str, Any]:
    shared = config.model_dump(include={"aggregation", "l2", "bases"})
    return shared | {"name": f"rgcn_{depth}"}


def _ids(config: SFRRGConfig, shape: list[int], user: Tensor) -> Tensor:
    sides = [
        Embedding(count, config.id_width, 0.1, config.l2, whole=True, name=name)(user)
        for count, name in zip(shape, ("user_ids", "item_ids"), strict=True)
    ]
    ids = keras.layers.Concatenate(axis=0, name="ids")(sides)
    return keras.layers.Dropout(config.id_dropout, (None, 1), name="id_dropout")(ids)


def _concatenated(config: SFRRGConfig, h_u: Tensor, h_v: Tensor) -> Tensor:
    product = (
        [keras.layers.Multiply(name="product")([h_u, h_v])] if config.product else []
    )
    return keras.layers.Concatenate(name="g")([h_u, h_v, *product])
