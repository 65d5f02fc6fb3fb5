"""Telling a user's own source from libraries', and noticing when it changes."""

import hashlib
import inspect
import pickle
import sys
import sysconfig
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import cloudpickle

OURS = Path(__file__).resolve().parents[1]
STANDARD = Path(sysconfig.get_path("stdlib")).resolve()
LIBRARY_FOLDERS = ("site-packages", "dist-packages")


def is_the_users(file: str) -> bool:
    path = Path(file).resolve()  # Version managers reach Python through a link.
    inside = (path.is_relative_to(x) for x in (OURS, STANDARD))
    is_library = set(LIBRARY_FOLDERS) & set(path.parts) or file.startswith("<frozen")
    return not (is_library or any(inside) or path.suffix == ".pyx")


def code_digest(maker: Any) -> str:
    """Of its arguments, its module, and the modules beside it that this imports.

    Code without a file, as in a notebook, counts by value. That digest differs in
    each process, so its runs are then redone.
    """
    target = getattr(maker, "func", maker)  # Of a partial.
    module = inspect.getmodule(
        target if hasattr(target, "__qualname__") else type(target)
    )
    file = Path(getattr(module, "__file__", None) or "")
    sources = [path.read_bytes() for path in _files(file)] if file.is_file() else []
    try:
        state = pickle.dumps(maker) if sources else cloudpickle.dumps(maker)
    except pickle.PicklingError, AttributeError:
        state = cloudpickle.dumps(maker)
    return hashlib.sha256(b"\0".join([state, *sources])).hexdigest()[:12]


def _files(file: Path) -> list[Path]:
    folders = [entry for entry in sys.path if is_the_users(entry)]
    finder = ModuleFinder(folders, excludes=[OURS.name, "egci", "sfrrg"])
    root = next(
        (f for f in file.parents if not (f / "__init__.py").exists()), file.parent
    )
    parts = file.relative_to(root).with_suffix("").parts
    if len(parts) > 1 and is_the_users(str(file)):
        finder.import_hook(".".join(parts).removesuffix(".__init__"))
    elif is_the_users(str(file)):
        finder.load_file(str(file))
    found = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted({file, *map(Path, filter(None, found))})
