"""What both papers share: data, training, evaluation, experiments and commands."""

import os

# TensorFlow reads these once, on import. A user's own values win.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
