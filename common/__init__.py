"""What both papers share: data, training, evaluation, experiments and commands."""

import os

PROJECT = "egci-sfrrg"
"""Tells this package from a user's own module of the same name."""

# The backends read these once, on import. A user's own values win.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Otherwise the first process takes a GPU's whole memory, and `--jobs` cannot share it.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
