"""The part of a `.keras` file that is ours: settings, parts, IDs and rows."""

import json
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd

from common.data import Attribute, Interactions, TrainingData
from common.errors import InputError
from common.files import atomic_path, check_output
from common.formats import MODEL_VERSION, check_version
from common.nn import Network
from common.nn.base import sharing_parts
from common.training import Course

_PARTS = ("train", "validation", "unrated")
_COLUMNS = ("users", "items", "ratings")


@dataclass(frozen=True)
class Origin:
    model: str
    preset: str
    seed: int


def target(path: Path, overwrite: bool) -> AbstractContextManager[Path]:
    check_output(path, (".keras",))
    if not overwrite and path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    return atomic_path(path)


def description(model: keras.Model) -> dict[str, Any]:
    return {
        "format_version": MODEL_VERSION,
        "settings": model.settings.as_json(),
        "origin": asdict(model.origin),
        "course": asdict(model.course),
        "parts": model.network.layer_names(model),
    }


def rebuilt[Model: keras.Model](build: Callable[[], Model], saved: Any) -> Model:
    """From a function that builds the layers, and the model's `description`."""
    version = saved["format_version"]
    check_version(version, MODEL_VERSION, "This model")
    with sharing_parts():
        model = build()
    parts = saved.get("parts") or _parts_of_version_1([x.name for x in model.layers])
    model.adopt(
        Network.of_layers(model, parts),
        model.config_class.of(model.migrated(saved["settings"], version)),
        Origin(**saved["origin"]),
        Course(**saved["course"]),
    )
    return model


def _parts_of_version_1(names: list[str]) -> dict[str, Any]:
    """Version 1 declared no parts, but gave their layers fixed names."""

    def named(name: str) -> str | None:
        return name if name in names else None

    def side(x: str) -> dict[str, Any]:
        pattern = rf"(filter|W|decoder_\d)_{x}"
        main = {"vector": f"e_{x}", "bias": f"b_{x}", "scale": f"p_{x}"}
        others = [name for name in names if re.fullmatch(pattern, name)]
        return {part: named(name) for part, name in main.items()} | {"others": others}

    return {"user": side("u"), "item": side("i"), "row": named("scores")}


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
