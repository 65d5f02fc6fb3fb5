"""Refusing a job before it allocates more memory than the machine has."""

import psutil

from common.errors import InputError


def available_memory() -> int:
    return psutil.virtual_memory().available


def require_memory(size: float, purpose: str, remedy: str) -> None:
    """Raise unless `size` bytes are available."""
    available = available_memory()
    if size > available:
        raise InputError(
            f"{purpose} needs about {size / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available. {remedy}"
        )


def require_activations(rows: int, width: int, kind: str) -> None:
    """For a step's layers over `rows` rows: values, gradients and scratch."""
    require_memory(
        16 * rows * width,
        f"A training step over {rows:,} {kind}, {width:,} wide in all,",
        "Set smaller widths or a smaller batch_size.",
    )
