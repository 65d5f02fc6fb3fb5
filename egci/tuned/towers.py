"""The two towers, with other graphs and further blocks of features."""

from typing import Any, Literal

import keras
import scipy.sparse as sp

from common import nn
from common.arrays import Tensor
from common.data import Interactions, Task, TrainingData
from common.memory import require_activations
from egci.fast.adjacency import Adjacency
from egci.fast.factors import Factors
from egci.features import attribute_features, rating_features
from egci.graphs import adjacency
from egci.layers import GraphConvolution
from egci.tuned.config import TunedConfig
from egci.tuned.graphs import neighbour_graph
from egci.tuned.layers import Features, ProjectedConvolution, RatingFeatures


def tower(
    side: Literal["u", "i"],
    config: TunedConfig,
    data: TrainingData,
    similar: sp.csr_array,
    own: Tensor,
    other: Tensor,
    like: Any,
) -> Tensor:
    """e_u or e_i, (batch, d), for the nodes `own` of the step's pairs.

    `like` is a trained model, whose features these must match.
    """
    rows = data.train if side == "u" else data.train.transposed()
    if config.neighbours and config.graph:
        edges = neighbour_graph(
            similar,
            config.neighbours,
            config.self_weight,
            data.friend_matrix() if side == "u" else None,
            config.friend_weight,
        )
        repeats = config.batch_size > edges.shape[0]
        graph = Adjacency.of(
            Factors(edges), f"A_{side}", config.floats, all_rows=repeats
        )
    else:
        graph = adjacency(config, rows, f"A_{side}")
    require_activations(graph.size, 2 * sum(config.widths), "nodes")
    blocks = _projected_blocks(side, config, data, rows, [own, other], like)
    f = keras.layers.Add(name=f"F_{side}_W0")(blocks) if len(blocks) > 1 else blocks[0]
    # The softmax objective cuts in here, to score other nodes than the step's pairs.
    nodes = keras.layers.Identity(name=f"nodes_{side}")(own)
    for n, width in enumerate(config.widths, 1):
        last = n == len(config.widths)
        kind = ProjectedConvolution if n == 1 else GraphConvolution
        name = f"e_{side}" if last else f"F{n}_{side}"
        f = kind(graph, width, config.l2, config.activation, last, name=name)(nodes, f)
    return f


def _projected_blocks(
    side: str,
    config: TunedConfig,
    data: TrainingData,
    rows: Interactions,
    cells: list[Tensor],
    like: Any,
) -> list[Tensor]:
    """F⁰ W⁰ for each block of F⁰: attributes, rating vectors and IDs."""
    users, width, blocks = side == "u", config.widths[0], []
    trained = (like.course if like else data).shape[1]
    attributes = None if users else attribute_features(config, data, trained)
    ids = config.user_ids if users else config.item_ids
    if attributes is not None:
        name = "F_i_attributes_W0"
        blocks.append(
            Features(nn.matrix_of(attributes), width, config.l2, name=name)(cells)
        )
    if like:  # An ID that came after training has no row of W⁰, and must not dilute.
        rows = rows[rows.items < like.course.shape[users]]
    if users or config.item_ratings or (attributes is None and not ids):
        options = (config.scaled_ratings, config.hide_targets, config.input_dropout)
        for label, vectors in _rating_vectors(config, rows, data.task, like).items():
            table, name = nn.SparseTable.of(vectors), f"F_{side}_{label}_W0"
            layer = RatingFeatures(table, width, config.l2, *options, name=name)
            blocks.append(layer(cells))
    if ids:
        name = f"F_{side}_ids_W0"
        embedding = nn.Embedding(
            rows.shape[0], width, l2=config.l2, whole=True, name=name
        )
        blocks.append(embedding(cells[0]))
    return blocks


def _rating_vectors(
    config: TunedConfig, rows: Interactions, task: Task, like: Any
) -> dict[str, sp.csr_array]:
    """Scaled ratings are two matrices: what was rated, and how far from the mean."""
    if task == "topn" or not config.scaled_ratings:
        return {"ratings": rating_features(config, rows, task)}
    deviations = (rows.ratings - rows.ratings.mean()) / (rows.ratings.std() or 1)
    if like:
        deviations = like.network.link.raw(rows.ratings)
    return {"rated": rows.matrix(), "ratings": rows.matrix(deviations)}
