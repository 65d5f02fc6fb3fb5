"""Output paths: checked before the work, and replaced in one step after it."""

import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from common.errors import InputError


@contextmanager
def atomic_path(path: str | os.PathLike) -> Iterator[Path]:
    """A temporary sibling with the same suffix, which replaces `path` on success."""
    target = Path(path).expanduser().resolve()  # Write through a link, not over it.
    # The caller creates the file, so it gets ordinary permissions, unlike mkstemp's.
    temporary = target.with_name(f".partial-{secrets.token_hex(8)}{Path(path).suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def check_output(
    path: str | os.PathLike, suffixes: Iterable[str], inputs: Iterable[object] = ()
) -> None:
    """Refuses an output path that would fail or destroy an input; makes its folder.

    Inputs that are not existing files, such as data frames or `None`, are skipped.
    """
    target = Path(path).expanduser()
    suffixes = [suffixes] if isinstance(suffixes, str) else list(suffixes)
    try:
        if target.is_dir():
            raise InputError(f"{path}: this is a folder. Give a file name.")
        if target.suffix not in suffixes:
            raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}.")
        if target.exists():
            if any(_is_same_file(target, source) for source in inputs):
                raise InputError(f"{path}: this is also an input. Choose another name.")
            if not os.access(target, os.W_OK):
                raise InputError(f"{path}: the file is read-only. Choose another name.")
        folder = target.resolve().parent
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise cannot_write(path, error) from None


def cannot_write(path: str | os.PathLike, error: OSError) -> InputError:
    reason = os.strerror(error.errno) if error.errno else type(error).__name__
    return InputError(f"{path}: cannot write there ({reason}). Choose another place.")


def _is_same_file(target: Path, source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    file = Path(source).expanduser()
    return file.exists() and file.samefile(target)
