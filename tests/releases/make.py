"""Saves what the code in the working folder writes, for later releases to open.

Run it in a checkout of the release: `python -m tests.releases.make ARCHIVE.tar.xz`.
The archive holds a tiny model of each name, task and preset, trained on generated
data, each with its predictions, and a folder of records with their `results.csv`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np

import egci
import sfrrg
from common.cli.main import run
from common.data.generated import generate_tables

TINY = {
    "epochs": 30,
    "learning_rate": 0.01,
    "widths": (6, 5, 4),
    "mlp_widths": (4, 4),
    "id_width": 4,
} | dict.fromkeys(
    ("width", "mlp_width", "mlp_embedding", "hidden_width", "side_width", "code_width"),
    5,
)
SUBGRAPHS = {"scope": "subgraph", "subgraph_nodes": 6, "epochs": 2}
OTHER_LAYERS = {
    "egci-paper-topn-mixed": {"precision": "mixed"},
    "egci-paper-rating-multi-hot": {"encoding": "multi-hot", "popularity": "log"},
    "egci-tuned-topn-popularity": {"popularity": "log", "user_ids": True},
    "sfrrg-paper-rating-subgraph": SUBGRAPHS,
    "sfrrg-paper-rating-sortpool": SUBGRAPHS
    | {"readout": "sortpool", "sorted_nodes": 10},
}
"""Settings that bring in other layers. A name starts with the case that it changes."""
REPRODUCE = (
    "reproduce all --dataset generated --model egci --model sfrrg --model ease "
    "--preset paper --preset literal --repeats 2 --set epochs=2 --set widths=4,4"
)


def cases():
    """Name → package, model, task, preset and settings."""
    found = {}
    for package in (egci, sfrrg):
        for entry in package.PAPER.models:
            keys = entry.model.config_class.model_fields
            for task in entry.tasks:
                for preset in entry.presets:
                    tiny = {key: value for key, value in TINY.items() if key in keys}
                    if preset != "tuned":
                        tiny.pop("id_width", None)
                    name = f"{entry.name}-{preset}-{task}"
                    found[name] = package, entry.name, task, preset, tiny
    for name, changes in OTHER_LAYERS.items():
        *head, tiny = found["-".join(name.split("-")[:3])]
        found[name] = *head, tiny | changes
    return found


def behaviour(model):
    """What a user can get from a model, through the public interface."""
    users, items = model.data.user_ids, model.data.item_ids
    pairs = users.repeat(len(items)), np.tile(items, len(users))
    return {
        mode: model.score(*pairs, mode=mode).astype(np.float32)
        for mode in model.modes(model.settings)
    }


def main(archive):
    ratings, items = generate_tables(users=30, items=36, rows=400)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, (package, model, task, preset, settings) in cases().items():
            options = {"task": task, "items": items, "preset": preset}
            trained = package.train(ratings, model, **options, **settings)
            trained.save(folder / f"{name}.keras")
            np.savez(folder / f"{name}.npz", **behaviour(trained))
        study = folder / "study"
        assert run(("egci", "sfrrg"), [*REPRODUCE.split(), "--out", str(study)]) == 0
        for path in study.iterdir():
            if path.name not in ("records", "results.csv"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        shutil.make_archive(archive.removesuffix(".tar.xz"), "xztar", folder)


if __name__ == "__main__":
    main(sys.argv[1])
