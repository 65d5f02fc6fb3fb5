"""Files of settings, as `--config` reads and `tune` writes them."""

import json
import tomllib
from pathlib import Path
from typing import Any

from common.config import Settings
from common.errors import InputError
from common.files import atomic_path


def read_settings(path: Path) -> dict[str, Any]:
    """The keys and values of a JSON file, or of a TOML file named `.toml`."""
    parse = tomllib.loads if path.suffix.lower() == ".toml" else json.loads
    try:
        settings = parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path}: cannot read settings ({error}). Give a JSON or .toml file."
        ) from None
    if not isinstance(settings, dict):
        raise InputError(f'{path}: settings must be keys and values: {{"epochs": 9}}.')
    return settings


def write_settings(path: Path, settings: Settings) -> None:
    """The reverse of `read_settings`. Flat JSON values are TOML values too."""
    if path.suffix.lower() == ".toml":
        text = "\n".join(f"{key} = {json.dumps(v)}" for key, v in settings.items())
    else:
        text = json.dumps(settings, indent=1)
    with atomic_path(path) as scratch:
        scratch.write_text(text + "\n", encoding="ascii")


def settings_for(model: str, settings: Settings) -> dict[str, Any]:
    """The contents of a config file, which may name the model that it is for."""
    settings = dict(settings)
    if (meant := settings.pop("model", model)) != model:
        raise InputError(
            f"The config file is for {meant}, not {model}. Change --model."
        )
    return settings
