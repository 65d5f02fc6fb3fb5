"""The command group, and the one place where errors become a line and a status."""

import logging
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from common.cli import exchange, experiments, training, using
from common.errors import CollapsedError, DivergedError, InputError

cli = click.Group(
    help="Reproduce the EGCI and SFRRG papers, or use their models on your own data.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 88},
    commands=[
        experiments.demo,
        experiments.datasets,
        experiments.reproduce,
        experiments.report,
        exchange.split,
        exchange.add,
        training.train,
        training.tune,
        using.evaluate,
        using.predict,
        using.recommend,
    ],
)


def main(packages: Sequence[str]) -> NoReturn:
    """A scheduler's SIGTERM ends a command as Ctrl-C does, so that it tidies up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(packages))


def run(packages: Sequence[str], arguments: Sequence[str] | None = None) -> int:
    """Run one command for the papers in these packages; return its exit status."""
    log, handler = logging.getLogger("common"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say(f"Warning: {message}")
            return cli.main(arguments, obj=tuple(packages), standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except (InputError, CollapsedError) as error:
        return _fail(str(error))
    except DivergedError as error:
        return _fail(f"The model diverged: {error}. Lower learning_rate with --set.")
    except (OSError, MemoryError) as error:
        return _fail(str(error) or "Out of memory.")
    except click.Abort:
        return _fail("Interrupted. The same command resumes.", 130)
    finally:
        log.removeHandler(handler)


def _fail(message: str, status: int = 1) -> int:
    _say(f"Error: {message}")
    return status


def _say(message: str) -> None:
    click.echo(" ".join(part.strip() for part in message.splitlines()), err=True)
