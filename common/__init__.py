"""What both papers share: data, training, evaluation, experiments and commands."""

import os

PROJECT = "egci-sfrrg"
"""Tells this package from a user's own module of the same name."""

# TensorFlow reads these once, on import. A user's own values win.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
