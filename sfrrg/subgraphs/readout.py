"""From a pair's subgraph, through the R-GCN layers, to its representation g."""

from collections.abc import Callable

from common import nn
from common.arrays import Tensor
from common.memory import reserve_memory
from common.training import Lesson
from sfrrg.config import SFRRGConfig
from sfrrg.subgraphs.extraction import Subgraphs
from sfrrg.subgraphs.layers import BlockRelationalConv
from sfrrg.subgraphs.pooling import Targets, sorted_readout


def readout(
    config: SFRRGConfig, graphs: Subgraphs, pair: nn.Pair, join: Callable[..., Tensor]
) -> Tensor:
    """`join` is Eq. 9."""
    x, real, *blocks = graphs(list(pair))
    states = []
    for depth, width in enumerate(config.widths, 1):
        layer = BlockRelationalConv(
            width,
            len(graphs.levels) + 1,
            targets_only=depth == len(config.widths) and config.readout == "concat",
            **config.layer_options(depth),
        )
        states.append(x := layer([x, *blocks]))
    if config.readout == "sortpool":
        return sorted_readout(states, real, config.sorted_nodes)
    return join(config, *Targets(name="targets")(states))


def require_room(config: SFRRGConfig, graphs: Subgraphs, lesson: Lesson) -> None:
    batch, nodes = min(lesson.batch_size, len(lesson.rows)), config.subgraph_nodes
    reserve_memory(
        16 * batch * (len(graphs.levels) + 1) * nodes * (nodes + sum(config.widths)),
        f"a batch of {batch:,} subgraphs",
        "Set a smaller batch_size or subgraph_nodes.",
    )
