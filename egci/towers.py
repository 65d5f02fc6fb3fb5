"""The user tower (Eqs. 2-4) and the item tower (Eqs. 5-7)."""

from typing import Literal

import keras
import scipy.sparse as sp

from common.arrays import Tensor
from common.data.dataset import TrainingData
from common.memory import require_activations
from common.nn.base import l2_penalty
from common.nn.layers import Bias, Embedding, SparseRows
from common.nn.matrix import SparseTable, Table, matrix_of
from egci.config import EGCIConfig
from egci.features import attribute_features, rating_vectors
from egci.graphs import co_rating_graph, neighbour_graph
from egci.layers import Adjacency, Features, RatingFeatures


def tower(
    side: Literal["u", "i"],
    config: EGCIConfig,
    data: TrainingData,
    similar: sp.csr_array,
    own: Tensor,
    other: Tensor,
) -> Tensor:
    """e_u or e_i, (batch, d): Fⁿ = act(A Fⁿ⁻¹ Wⁿ⁻¹ + bⁿ⁻¹), at the rows `own`."""
    users = side == "u"
    rows = data.train if users else data.train.transposed()
    attributes = None if users else attribute_features(config, data)
    ids = config.user_ids if users else config.item_ids
    ratings = {}
    if users or config.item_ratings or (attributes is None and not ids):
        ratings = rating_vectors(rows, data.task, config.scaled_ratings)
    varying = config.scaled_ratings or config.hide_targets or config.input_dropout > 0
    # Members of a merged node pool their features, which must then be constant.
    merge = not (ids or (ratings and varying))
    if config.neighbours:
        graph = neighbour_graph(
            similar,
            config.neighbours,
            config.self_weight,
            data.friend_matrix() if users else None,
            config.friend_weight,
        )
    else:
        graph = co_rating_graph(rows.matrix(), config.normalised, merge, attributes)

    require_activations(graph.edges.shape[0], 2 * sum(config.widths), "nodes")
    width, cells, terms = config.widths[0], [own, other], []
    propagated = (
        not (ratings or ids) and attributes is not None and attributes.shape[1] <= width
    )
    if attributes is not None:
        pooled = graph.pooled(attributes)
        constant = graph.times(pooled.toarray()) if propagated else pooled
        name = "AF_i_W0" if propagated else "F_i_attributes_W0"
        terms.append(Features(matrix_of(constant), width, config.l2, name=name)(cells))
    for label, vectors in ratings.items():
        name = f"F_{side}_{label}_W0"
        if varying:
            options = (config.scaled_ratings, config.hide_targets, config.input_dropout)
            table = SparseTable.of(vectors)
            layer = RatingFeatures(table, width, config.l2, *options, name=name)
        else:
            layer = Features(
                matrix_of(graph.pooled(vectors)), width, config.l2, name=name
            )
        terms.append(layer(cells))
    if ids:
        name = f"F_{side}_ids_W0"
        embedding = Embedding(rows.shape[0], width, l2=config.l2, whole=True, name=name)
        terms.append(embedding(own))
    x = keras.layers.Add(name=f"F_{side}_W0")(terms) if len(terms) > 1 else terms[0]
    nodes = Table.of(graph.nodes, f"nodes_{side}")(own)
    floats = "bfloat16" if config.precision == "mixed" else "float32"
    adjacency = Adjacency.of(graph, f"A_{side}", floats)
    return _convolve(side, config, adjacency, x, nodes, propagated)


def _convolve(
    side: str,
    config: EGCIConfig,
    adjacency: Adjacency,
    x: Tensor,
    nodes: Tensor,
    propagated: bool,
) -> Tensor:
    """The layers, from x = F⁰ W⁰, or from A F⁰ W⁰ if that is `propagated` already."""
    rows = SparseRows(name=f"rows_{side}")
    # A batch larger than the graph would compute some rows many times.
    repeats = config.neighbours and config.batch_size > adjacency.edges.shape[0]
    for depth, width in enumerate(config.widths):
        last = depth == len(config.widths) - 1
        if depth == 0 and (propagated or repeats):
            x = x if propagated else adjacency(x)
            x = rows([x, nodes]) if last else x
        elif depth == 0:
            x = adjacency(x, nodes) if last else adjacency(x)
        else:
            weights = keras.layers.Dense(
                width,
                use_bias=False,
                kernel_initializer="lecun_uniform",
                kernel_regularizer=l2_penalty(config.l2),
                name=f"W{depth}_{side}",
            )
            x = weights(adjacency(x, nodes)) if last else adjacency(weights(x))
        x = Bias(
            config.activation, name=f"e_{side}" if last else f"F{depth + 1}_{side}"
        )(x)
    return x
