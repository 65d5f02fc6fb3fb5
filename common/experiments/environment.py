"""The hardware that a run used."""

import os
import platform

from common.nn.backend import accelerators


def describe_device() -> str:
    cpu = f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}"
    return ", ".join([*accelerators(), cpu])
