"""The part of a `.keras` file that is ours: IDs, interactions and attributes."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from common.data.attributes import Attribute
from common.data.dataset import TrainingData
from common.data.interactions import Interactions
from common.errors import InputError

FORMAT_VERSION = 2
_PARTS = ("train", "validation", "unrated")
_COLUMNS = ("users", "items", "ratings")


def check_version(version: int, subject: str = "This model") -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{subject} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade egci-sfrrg."
        )


def save_data(data: TrainingData, folder: Path) -> None:
    text = {
        "task": data.task,
        "users": data.user_ids.tolist(),
        "items": data.item_ids.tolist(),
        "attributes": {a.name: a.values for a in data.attributes},
    }
    arrays = {"friends": data.friends}
    for part in _PARTS:
        if (rows := getattr(data, part)) is not None:
            arrays |= {f"{part}_{name}": getattr(rows, name) for name in _COLUMNS}
    for number, attribute in enumerate(data.attributes):
        arrays[f"attribute_{number}"] = np.stack([attribute.items, attribute.codes])
    (folder / "data.json").write_text(json.dumps(text), encoding="ascii")
    np.savez(folder / "data.npz", allow_pickle=False, **arrays)


def load_data(folder: Path) -> TrainingData:
    text = json.loads((folder / "data.json").read_text(encoding="ascii"))
    with np.load(folder / "data.npz", allow_pickle=False) as file:
        arrays = dict(file)
    shape = (len(text["users"]), len(text["items"]))
    parts = {
        part: Interactions(
            shape=shape, **{name: arrays[f"{part}_{name}"] for name in _COLUMNS}
        )
        for part in _PARTS
        if f"{part}_users" in arrays
    }
    attributes = []
    for number, (name, values) in enumerate(text["attributes"].items()):
        items, codes = arrays[f"attribute_{number}"]
        attributes.append(Attribute(name, items, codes, tuple(values)))
    return TrainingData(
        task=text["task"],
        user_ids=pd.Index(text["users"], dtype="str"),
        item_ids=pd.Index(text["items"], dtype="str"),
        attributes=tuple(attributes),
        friends=arrays["friends"],
        **parts,
    )
