"""The versions of saved models and records, and what a model file says it is."""

import json
import zipfile
from pathlib import Path

from common.errors import InputError

MODEL_VERSION, RECORD_VERSION = 2, 2


def check_version(version: int, newest: int, subject: object) -> None:
    if version > newest:
        raise InputError(
            f"{subject} has format version {version}, and this release reads up to "
            f"{newest}. Upgrade egci-sfrrg."
        )


def package_of(path: Path) -> str:
    """Of a saved model. It needs no Keras, so a wrong file is refused at once."""
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give a file that `train` wrote.")
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
    except OSError, ValueError, KeyError, zipfile.BadZipFile:
        raise InputError(
            f"{path} is truncated or not a .keras file. Copy or train it again."
        ) from None
    try:
        version = config["config"]["recommender"]["format_version"]
    except KeyError, TypeError:
        raise InputError(
            f"{path} is a Keras model from elsewhere. Give a file that `train` wrote."
        ) from None
    check_version(version, MODEL_VERSION, path)
    if path.suffix != ".keras":
        raise InputError(f"{path}: Keras needs the suffix .keras. Rename the file.")
    return config["module"].split(".")[0]
