"""What both papers share: data, training, evaluation, experiments and commands."""

import os
import platform

PROJECT = "egci-sfrrg"
"""Tells this package from a user's own module of the same name."""

# The backends read these once, on import. A user's own values win.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Otherwise the first process takes a GPU's whole memory, and `--jobs` cannot share it.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
# TensorFlow leaves oneDNN off on older processors, and then maps each large tensor
# afresh, which doubles a step's time.
if platform.machine() == "x86_64":
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
