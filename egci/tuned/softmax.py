"""A softmax over all items, in place of Eq. 11's sampled negatives."""

from collections.abc import Iterator

import numpy as np
from keras import ops

from common.arrays import Tensor
from common.memory import require_memory
from common.models.network import ITEM, USER, Network, part_of_graph
from common.training.objectives import Batch, Objective


def softmax_objective(model: Network) -> Objective:
    """Each step takes a group of users, and predicts a share of their items.

    Those pairs enter as the model's inputs, so `hide_targets` hides them.
    """
    config, rows = model.settings, model.data.train
    active = np.flatnonzero(rows.user_counts()).astype(np.int32)
    steps = -(-len(active) // config.batch_size)
    group = -(-len(active) // steps)
    targets = max(1, round(config.target_share * len(rows) / steps))
    require_memory(
        16 * group * rows.shape[1],
        f"A softmax over {rows.shape[1]:,} items for {group:,} users",
        "Set a smaller batch_size.",
    )
    item_of = rows.matrix()

    def batches(rng: np.random.Generator) -> Iterator[Batch]:
        for users in np.resize(rng.permutation(active), (steps, group)):
            pairs = item_of[users].tocoo()
            chosen = np.resize(rng.permutation(pairs.nnz), targets)
            lines = pairs.row[chosen].astype(np.int32)
            items = pairs.col[chosen].astype(np.int32)
            batch = {"group": users, "line": lines, USER: users[lines], ITEM: items}
            # Padded to a multiple of `targets`, so that few shapes are compiled.
            visible = np.zeros((-(-pairs.nnz // targets) * targets, 2), np.int32)
            visible[: pairs.nnz] = np.stack([pairs.row, pairs.col], axis=1)
            mask = np.where(np.arange(len(visible)) < pairs.nnz, np.float32(-1e4), 0)
            mask[chosen] = 0
            yield batch | {"visible": visible, "mask": mask}

    # Cut in behind the index lookups: the step's pairs are not the rows it scores.
    sides = model.outputs_of(*model.user_outputs, *model.item_outputs)
    lookups = model.outputs_of("nodes_u", "nodes_i")
    towers = part_of_graph(
        model.outputs_of("u", "i") | lookups, {k: sides[k] for k in ("e_u", "e_i")}
    )
    all_items = np.arange(rows.shape[1], dtype=np.int32)

    def loss(batch: Batch) -> Tensor:
        index = {"u": batch["group"], "i": ops.convert_to_tensor(all_items)}
        looked_up = {
            name: model.get_layer(name)(index[name[-1]])
            for name in (sides | lookups).keys() - {"e_u", "e_i"}
        }
        inputs = {"u": batch[USER], "i": batch[ITEM]}
        parts = towers(inputs | {k: looked_up[k] for k in lookups}, training=True)
        if config.dropout:
            parts["e_u"] = model.get_layer("dropout")(parts["e_u"], training=True)
        users, items = model.factors(looked_up | parts, "observed")
        logits = ops.matmul(users, ops.transpose(items))
        # Items that stay visible are neither targets nor fair negatives.
        if config.mask_visible:
            logits += ops.scatter(
                batch["visible"], batch["mask"], (group, len(all_items))
            )
        chosen = ops.take(users, batch["line"], axis=0) * ops.take(
            items, batch[ITEM], axis=0
        )
        normalisers = ops.take(ops.logsumexp(logits, axis=1), batch["line"])
        return ops.mean(normalisers - ops.sum(chosen, axis=1))

    return Objective(steps, batches, loss)
