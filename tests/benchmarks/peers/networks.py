"""Neural models of RecBole, Cornac and PyTorch Geometric.

Each trains until `finished`, which it calls with its scores after every epoch.
"""

import contextlib
import sys
import tempfile
from pathlib import Path
from unittest import mock

import cornac
import numpy as np
import pandas as pd
import scipy.sparse as sp
import torch
from torch_geometric.nn import RGCNConv

from tests.benchmarks.peers.factors import Factors, Pairs, cornac_rows

# RecBole 1.2.1 uses a private method that SciPy has dropped, and an alias of NumPy 1.
np.float = float  # noqa: NPY001
sp.dok_matrix._update = lambda self, cells: self._dict.update(cells)


class TorchPairs:
    """Scores from a function of two index tensors."""

    def __init__(self, module, score, item_count):
        self.module, self.score, self.items = module, score, torch.arange(item_count)

    @torch.no_grad()
    def grid(self, users):
        self.module.eval()
        rows = [
            self.score(torch.full_like(self.items, user), self.items).ravel()
            for user in users
        ]
        self.module.train()
        return torch.stack(rows).numpy()


def recbole_parts(name, parts, **settings):
    """RecBole's model, trainer and loaders for training, validation and test rows."""
    from recbole.config import Config
    from recbole.data import create_dataset, data_preparation
    from recbole.utils import get_model, get_trainer, init_seed

    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        mock.patch.object(sys, "argv", sys.argv[:1]),
        # It means to restore NumPy 1's aliases, with names that NumPy 2 lacks.
        mock.patch.object(Config, "compatibility_settings"),
    ):
        Path("rows").mkdir()
        for number, rows in enumerate(parts):
            table = pd.DataFrame(
                {"user_id:token": rows.users, "item_id:token": rows.items}
            )
            table.to_csv(f"rows/rows.{number}.inter", sep="\t", index=False)
        sides = {"user": parts[0].shape[0], "item": parts[0].shape[1]}
        for side, count in sides.items():
            table = pd.DataFrame({f"{side}_id:token": range(count)})
            table.to_csv(f"rows/rows.{side}", index=False)
        columns = {"inter": ["user_id", "item_id"]} | {s: [f"{s}_id"] for s in sides}
        base = {
            "data_path": scratch,
            "benchmark_filename": ["0", "1", "2"],
            "load_col": columns,
            "use_gpu": False,
        }
        config = Config(name, "rows", config_dict=base | settings)
        init_seed(0, reproducibility=False)
        dataset = create_dataset(config)
        loaders = data_preparation(config, dataset)
        model = get_model(name)(config, loaders[0].dataset)
        trainer = get_trainer(config["MODEL_TYPE"], name)(config, model)
        trainer.tensorboard.close()
    inner = [
        torch.as_tensor(dataset.token2id(f"{side}_id", list(map(str, range(count)))))
        for side, count in sides.items()
    ]
    return model, trainer, loaders, inner


def recbole(name, data, finished, batch_size, rate):
    model, trainer, (train, _, _), (users, items) = recbole_parts(
        name,
        (data.train, data.validation, data.validation),
        train_batch_size=batch_size,
        learning_rate=rate,
        train_neg_sample_args={
            "distribution": "uniform",
            "sample_num": 4 if name == "NeuMF" else 1,
        },
    )

    @torch.no_grad()
    def scores():
        if name == "NeuMF":
            return TorchPairs(model, lambda u, i: model(users[u], items[i]), len(items))
        model.eval()
        left, right = model.forward()
        return Factors(left[users].numpy(), right[items].numpy())

    finished.restart()
    while True:
        trainer._train_epoch(train, 0)
        if finished(scores):
            return


def cornac_neumf(data, finished, batch_size, rate):
    model = cornac.models.NeuMF(
        num_factors=32,
        layers=(128, 64, 32),
        num_epochs=1000,
        batch_size=batch_size,
        lr=rate,
        backend="pytorch",
        early_stopping={},
        verbose=False,
        seed=0,
    )
    model.early_stop = lambda *_: finished(
        lambda: TorchPairs(model.model, model.model, data.shape[1])
    )
    model.fit(cornac_rows(data.train))


class GeometricGCMC(torch.nn.Module):
    """PyTorch Geometric has no GC-MC. This is ours, built on its featureless R-GCN."""

    def __init__(self, nodes, levels):
        super().__init__()
        self.convolutions = torch.nn.ModuleList(
            RGCNConv(nodes, 500 // levels, 1, root_weight=False, bias=False)
            for _ in range(levels)
        )
        self.dense = torch.nn.Sequential(
            torch.nn.ReLU(), torch.nn.Dropout(0.7), torch.nn.Linear(500, 75, bias=False)
        )
        self.bases = torch.nn.Linear(75, 2 * 75, bias=False)
        self.logits = torch.nn.Linear(2, levels, bias=False)

    def forward(self, edges, users, items):
        hidden = []
        for convolution, level in zip(self.convolutions, edges, strict=True):
            if self.training:
                kept = torch.rand(convolution.in_channels) > 0.7
                level = level[:, kept[level[0]]]
            hidden.append(convolution(None, level, torch.zeros_like(level[0])))
        z = self.dense(torch.cat(hidden, dim=1))
        left = self.bases(z).view(-1, 2, 75)[users]
        return self.logits((left * z[items, None]).sum(dim=2))


def geometric_gcmc(data, finished, rate):
    rows, offset = data.train, data.shape[0]
    levels, classes = map(torch.as_tensor, np.unique(rows.ratings, return_inverse=True))
    pairs = torch.as_tensor(np.stack([rows.users, rows.items + offset])).long()
    edges = [
        torch.cat([pairs[:, classes == n], pairs[:, classes == n].flip(0)], dim=1)
        for n in range(len(levels))
    ]
    torch.manual_seed(0)
    model = GeometricGCMC(sum(data.shape), len(levels))
    average = torch.optim.swa_utils.AveragedModel(
        model, multi_avg_fn=torch.optim.swa_utils.get_ema_multi_avg_fn(0.95)
    ).eval()
    optimizer = torch.optim.Adam(model.parameters(), rate)

    @torch.no_grad()
    def predict(users, items):
        logits = average(edges, torch.tensor(users), torch.tensor(items + offset))
        return (logits.softmax(dim=1) @ levels).numpy()

    while True:
        for _ in range(25):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(edges, *pairs), classes).backward()
            optimizer.step()
            average.update_parameters(model)
        if finished(lambda: Pairs(predict, rows)):
            return
