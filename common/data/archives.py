"""Finding a dataset's files, and downloading them from their publisher."""

import os
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pooch

from common.errors import InputError

DATA_DIR_VARIABLE = "EGCI_SFRRG_DATA"


@dataclass(frozen=True)
class Archive:
    """A published dataset. Without a checksum it must be downloaded by hand."""

    folder: str
    main_file: str
    url: str
    checksum: str | None = None


def search_path(data_dir: Path | None) -> list[Path]:
    """The user's own folder if there is one, then the download cache."""
    own = data_dir or os.environ.get(DATA_DIR_VARIABLE)
    if own and not Path(own).is_dir():
        raise InputError(
            f"The data folder {own} does not exist. Correct --data-dir or "
            f"{DATA_DIR_VARIABLE}."
        )
    return [*([Path(own)] if own else []), pooch.os_cache("egci-sfrrg")]


def find(archive: Archive, data_dir: Path | None) -> Path | None:
    """The folder of an existing copy. Archives may nest their files one deeper."""
    for root in search_path(data_dir):
        folder = root / archive.folder
        nested = sorted(folder.glob(f"*/{archive.main_file}"))
        for path in (folder / archive.main_file, *nested):
            if path.is_file():
                return path.parent
    return None


def fetch(archive: Archive, data_dir: Path | None) -> Path:
    """The folder of a copy, which is downloaded into the cache if there is none."""
    if folder := find(archive, data_dir):
        return folder
    roots = search_path(data_dir)
    by_hand = (
        f"Download {archive.url} and unpack it, so that "
        f"{roots[0] / archive.folder / archive.main_file} exists."
    )
    if archive.checksum is None:
        raise InputError(f"{archive.folder} cannot be fetched for you. {by_hand}")
    cache = roots[-1]
    try:
        zipped = pooch.retrieve(
            archive.url,
            archive.checksum,
            f"{archive.folder}.zip",
            cache,
            progressbar=True,
        )
    except (OSError, ValueError) as error:
        cause = "it is unreachable" if isinstance(error, OSError) else "bad checksum"
        raise InputError(
            f"Could not fetch {archive.folder} from its publisher: {cause}. {by_hand}"
        ) from None
    # Unpack beside the target, so that an interrupt leaves no half of a dataset.
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        with zipfile.ZipFile(zipped) as contents:
            contents.extractall(Path(scratch, "files"))
        if not (cache / archive.folder).exists():
            Path(scratch, "files").rename(cache / archive.folder)
    if folder := find(archive, data_dir):
        return folder
    raise InputError(f"{cache / archive.folder} is incomplete. {by_hand}")
