"""Subgraphs trained per second, extraction included, beside PyTorch Geometric.

Both sides run IGMC's network: node labels, four mean R-GCN layers of 32, Eq. 9.
"""

import time

import numpy as np
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.nn import RGCNConv

from tests.benchmarks.timing import (
    arguments,
    our_seconds_per_step,
    untrained,
)

NODES, BATCH, LEVELS = 100, 50, 5


class PeerNetwork(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(
            RGCNConv(n, 32, LEVELS) for n in (4, 32, 32, 32)
        )
        self.head = torch.nn.Sequential(
            torch.nn.Linear(256, 128), torch.nn.ReLU(), torch.nn.Linear(128, 1)
        )

    def forward(self, batch):
        x, states = batch.x, []
        for layer in self.layers:
            states.append(x := torch.tanh(layer(x, batch.edge_index, batch.edge_type)))
        h = torch.cat(states, dim=1)
        return self.head(torch.cat([h[batch.x[:, n] == 1] for n in (0, 1)], dim=1))[
            :, 0
        ]


def extractor(rows, rng):
    """The peer gets the same dense lookup as ours, which beats sparse slicing."""
    by_user, by_item = rows.matrix(), rows.transposed().matrix()
    ratings = rows.matrix(rows.ratings).toarray().astype(np.int8)

    def side(lists, node, target):
        others = lists.indices[lists.indptr[node] : lists.indptr[node + 1]]
        return np.append(target, rng.permutation(others[others != target])[: NODES - 1])

    def extract(row):
        user, item = rows.users[row], rows.items[row]
        users, items = side(by_item, item, user), side(by_user, user, item)
        block = ratings[np.ix_(users, items)]
        block[0, 0] = 0
        left, right = np.nonzero(block)
        edges = np.stack([left, right + len(users)])
        labels = np.repeat([0, 2, 1, 3], [1, len(users) - 1, 1, len(items) - 1])
        return Data(
            x=torch.eye(4)[labels],
            edge_index=torch.from_numpy(np.hstack([edges, edges[::-1]])),
            edge_type=torch.from_numpy(np.tile(block[left, right] - 1, 2)).long(),
            y=torch.tensor([rows.ratings[row]]),
        )

    return extract


def peer_seconds_per_step(rows, steps):
    rng = np.random.default_rng(0)
    network, extract = PeerNetwork(), extractor(rows, rng)
    optimizer, ends = torch.optim.Adam(network.parameters()), []
    for chosen in rng.integers(len(rows), size=(steps + 3, BATCH)):
        batch = Batch.from_data_list([extract(row) for row in chosen])
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(network(batch), batch.y).backward()
        optimizer.step()
        ends.append(time.perf_counter())
    return np.median(np.diff(ends[2:]))


def main(words=None):
    options = arguments(__doc__, ["ml-100k"], words)
    same_network = {"graphs": "structure", "categories": 0, "scope": "subgraph"}
    settings = same_network | {"subgraph_nodes": NODES, "batch_size": BATCH}
    for name in options.datasets:
        model = untrained(
            "sfrrg", name, options.data_dir, "rating", "paper", **settings
        )
        ours = BATCH / our_seconds_per_step(model, 100)
        peer = BATCH / peer_seconds_per_step(model.data.train, 30)
        print(f"{name}: ours {ours:,.0f}/s, PyG {peer:,.0f}/s, {ours / peer:.1f}x")
