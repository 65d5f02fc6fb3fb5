"""Reproduce the EGCI and SFRRG papers. Start with `python run_experiments.py demo`."""

from common.cli import main as cli

PAPERS = ("egci", "sfrrg")


def main() -> None:
    cli.main(PAPERS)


if __name__ == "__main__":
    main()
