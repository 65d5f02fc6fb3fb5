"""Reproduce the EGCI and SFRRG papers. Start with `python run_experiments.py demo`."""

import sys

from common.cli.main import run

PAPERS = ("egci", "sfrrg")


def main() -> None:
    sys.exit(run(PAPERS))


if __name__ == "__main__":
    main()
