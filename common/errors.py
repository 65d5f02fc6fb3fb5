"""The errors that the command line reports in one line, without a traceback."""

import warnings
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A file, option or argument cannot be used; the message gives the remedy."""


class DivergedError(ArithmeticError):
    """Training produced a loss or a prediction that is not finite."""


class CollapsedError(ArithmeticError):
    """Training ended with a model that learnt nothing; the message says why."""

    def __str__(self) -> str:
        return (
            f"The model learnt nothing ({self.args[0]}). Lower learning_rate or the "
            "penalty (l2 or prior), or let `tune` choose them."
        )


class UnknownIdWarning(UserWarning):
    """Some scores are fallbacks, because the model has never met their IDs."""


def warn_of_unknown(message: str) -> None:
    """The warning points at the user's own line."""
    ours = str(Path(__file__).parent)
    warnings.warn(message, UnknownIdWarning, skip_file_prefixes=(ours,))


def warn_of_fallback(finding: str) -> None:
    warn_of_unknown(f"{finding}; they get the fallback.")


def unknown_name(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest valid one."""
    choices = list(dict.fromkeys(choices))
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(choices) or "none"
    return InputError(f"Unknown {kind} {name!r}.{hint} Choices: {listed}.")


def require_names(kind: str, wanted: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in wanted:
        if name not in known:
            raise unknown_name(kind, name, known)
