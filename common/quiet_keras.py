"""Imports Keras without TensorFlow's start-up notices. Import this module first.

They are written before TensorFlow reads its log level, straight to descriptor 2.
"""

import importlib
import logging
import os
from pathlib import Path

_standard_error = os.dup(2)
try:
    with Path(os.devnull).open("wb") as _nowhere:
        os.dup2(_nowhere.fileno(), 2)
    keras = importlib.import_module("keras")
finally:
    os.dup2(_standard_error, 2)
    os.close(_standard_error)

# Every model traces its own functions once, which TensorFlow mistakes for retracing.
logging.getLogger("tensorflow").addFilter(
    lambda record: "triggered tf.function retracing" not in str(record.msg)
)
