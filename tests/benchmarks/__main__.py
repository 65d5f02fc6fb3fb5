"""Runs every benchmark, or one: `python -m tests.benchmarks [NAME] [--help]`."""

import sys

from tests.benchmarks.timing import apart, run_benchmark

NAMES = (
    "paths",
    "memory",
    "egci_step",
    "subgraphs",
    "races",
    "ranking",
    "rivals",
    "whole_run",
    "approximations",
    "delicious",
    "exchange",
)


if __name__ == "__main__":
    words = sys.argv[1:]
    if words[:1] in (["-h"], ["--help"]):
        sys.exit(f"{__doc__}\nNames: {', '.join(NAMES)}. All take --data-dir.")
    names = [words.pop(0)] if words and words[0] in NAMES else NAMES
    for name in names:
        print(f"\n# {name}", flush=True)
        apart(run_benchmark, name, words)
