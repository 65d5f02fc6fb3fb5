"""The R-GCN layer of Eq. 8, on a batch of subgraphs."""

from typing import Any

from keras import ops

from common import nn
from common.arrays import Tensor
from sfrrg.layers import RelationalConv


@nn.register
class BlockRelationalConv(RelationalConv):
    """Eq. 8 on a batch of subgraphs, each a dense block of n users and n items.

    Input: x (batch, 2n, features), users first; each user's items and each item's
    users, (batch, n, levels, n); similar items, (batch, n, 1, n). With
    `targets_only`, just the first user and first item are updated.
    """

    def __init__(self, *args: Any, targets_only: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.targets_only = targets_only

    @property
    def config(self) -> dict[str, Any]:
        return super().config | {"targets_only": self.targets_only}

    def gather(self, x: Tensor, *graph: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        users, items = ops.split(x, 2, axis=1)
        if self.targets_only:
            graph = tuple(block[:, :1] for block in graph)
            x = ops.concatenate([users[:, :1], items[:, :1]], axis=1)

        def by_node(rated: Tensor, rated_by: Tensor, similar: Tensor) -> Tensor:
            of_users = ops.concatenate([rated, ops.zeros_like(similar)], axis=2)
            of_items = ops.concatenate([rated_by, similar], axis=2)
            return ops.concatenate([of_users, of_items], axis=1)

        sums = map(_block_product, graph, (items, users, items), strict=False)
        return x, by_node(*sums), by_node(*(ops.sum(block, axis=3) for block in graph))

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, ...]:
        return (None, 2 if self.targets_only else input_shape[0][1], self.channels)


def _block_product(block: Tensor, x: Tensor) -> Tensor:
    _, nodes, relations, others = block.shape
    product = ops.matmul(ops.reshape(block, (-1, nodes * relations, others)), x)
    return ops.reshape(product, (-1, nodes, relations, x.shape[-1]))
