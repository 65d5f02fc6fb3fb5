"""SFRRG `paper` through the command line, from the start of Python to the report."""

import subprocess
import sys
import tempfile

from tests.benchmarks.timing import SCRIPT, arguments, timed


def main(words=None):
    options = arguments(__doc__, ["ml-100k"], words)
    for name in options.datasets:
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, SCRIPT, "reproduce", "sfrrg", "--model", "sfrrg"]
            command += ["--dataset", name, "--repeats", "1", "--out", out]
            command += ["--data-dir", options.data_dir] if options.data_dir else []
            _, seconds = timed(subprocess.run, command, check=True, capture_output=True)
        print(f"{name}: {seconds:.1f} s", flush=True)
