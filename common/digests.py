"""Short digests, by which finished runs and trials are recognised."""

import hashlib
import inspect
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


@cache
def code_digest(module: str) -> str:
    """Of `common` and a module's package, so that new code reruns old results.

    The report only reads results, so its code is left out.
    """
    packages = sorted({"common", module.split(".")[0]})
    folders = [Path(inspect.getfile(sys.modules[name])).parent for name in packages]
    files = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*.py"))
        if path.parent != folder / "report"
    ]
    return digest([path.read_text(encoding="utf-8") for path in files])
