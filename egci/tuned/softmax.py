"""A softmax over all items, in place of Eq. 11's sampled negatives."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from keras import ops

from common import nn
from common.arrays import Floats, Ints, Tensor
from common.memory import reserve_memory
from common.models import Recommender
from common.nn import ITEM, USER
from common.training import Batch, Lesson, Objective


def softmax_objective(model: Recommender, lesson: Lesson) -> Objective:
    """Each step takes a group of users, and predicts a share of their items.

    Those pairs enter as the model's inputs, so `hide_targets` hides them.
    """
    config, network, rows = model.settings, model.network, lesson.rows
    active = np.flatnonzero(rows.user_counts()).astype(np.int32)
    steps = -(-len(active) // lesson.batch_size)
    group = -(-len(active) // steps)
    targets = max(1, round(config.target_share * len(rows) / steps))
    width = min(config.softmax_items or rows.shape[1], rows.shape[1])
    sampled, appeal = width < rows.shape[1], (rows.item_counts() + 1) ** 0.75
    reserve_memory(
        16 * group * width,
        f"a softmax over {width:,} items for {group:,} users",
        "Set a smaller batch_size.",
    )
    # Entries of 2 may be targets. Those of 1, from earlier training, are only masked.
    item_of = rows.matrix() + lesson.seen.matrix()

    def batches(rng: np.random.Generator) -> Iterator[Batch]:
        for users in np.resize(rng.permutation(active), (steps, group)):
            pairs = item_of[users].tocoo()
            chosen = np.resize(rng.permutation(np.flatnonzero(pairs.data > 1)), targets)
            lines = pairs.row[chosen].astype(np.int32)
            items = pairs.col[chosen].astype(np.int32)
            batch = {"group": users, "line": lines, USER: users[lines], ITEM: items}
            columns, hidden = pairs.col, np.ones(pairs.nnz, bool)
            if sampled:
                batch["drawn"], batch["weights"] = draw_items(appeal, width, rng)
                places = np.full(rows.shape[1], -1)
                places[batch["drawn"]] = np.arange(width)
                columns = places[pairs.col]
                hidden = columns >= 0
            hidden[chosen] = False
            # Padded to a multiple of `targets`, so that few shapes are compiled.
            visible = np.zeros((-(-pairs.nnz // targets) * targets, 2), np.int32)
            visible[: pairs.nnz] = np.stack([pairs.row, columns.clip(0)], axis=1)
            mask = np.zeros(len(visible), np.float32)
            mask[: pairs.nnz][hidden] = -1e4
            yield batch | {"visible": visible, "mask": mask}

    # Cut in behind the index lookups: the step's pairs are not the rows it scores.
    nodes = [model.get_layer(f"nodes_{side}").output for side in "ui"]
    vectors = [network.user.vector, network.item.vector]
    towers = nn.between([*network.pair, *nodes], vectors)
    lookups = replace(
        network,
        user=network.user._replace(vector=nodes[0]),
        item=network.item._replace(vector=nodes[1]),
    ).sides()
    factors, all_items = (
        model.head("observed").factors,
        np.arange(rows.shape[1], dtype=np.int32),
    )
    assert factors, "The config allows a softmax only on a linear head."

    def loss(batch: Batch) -> Tensor:
        user, item = lookups(batch["group"], ops.convert_to_tensor(all_items))
        e_u, e_i = towers(
            batch[USER], batch[ITEM], user.vector, item.vector, training=True
        )
        if config.dropout:
            e_u = model.get_layer("dropout")(e_u, training=True)
        users, items = factors(user._replace(vector=e_u), item._replace(vector=e_i))
        if sampled:
            rivals = ops.take(items, batch["drawn"], axis=0)
            logits = ops.matmul(users, ops.transpose(rivals)) + batch["weights"]
        else:
            logits = ops.matmul(users, ops.transpose(items))
        # Items that stay visible are neither targets nor fair negatives.
        if config.mask_visible:
            logits += ops.scatter(batch["visible"], batch["mask"], (group, width))
        lines = ops.take(users, batch["line"], axis=0)
        chosen = ops.sum(lines * ops.take(items, batch[ITEM], axis=0), axis=1)
        excess = ops.take(ops.logsumexp(logits, axis=1), batch["line"]) - chosen
        # A target that was not drawn could otherwise gain without bound.
        return ops.mean(ops.softplus(excess) if sampled else excess)

    return Objective(steps, batches, loss)


def draw_items(
    appeal: Floats, count: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Items, and the logs of weights that make a sum over them stand for all.

    This is the priority sampling of Duffield, Lund and Thorup (2007).
    """
    priorities = appeal / (1 - rng.random(len(appeal)))
    order = np.argpartition(-priorities, count)
    drawn, threshold = order[:count], priorities[order[count]]
    weights = np.log(threshold / appeal[drawn]).clip(0)
    return drawn.astype(np.int32), weights.astype(np.float32)
