"""Opening a dataset by name, from a user's files, or from data frames."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from common.data import archives
from common.data.dataset import Dataset
from common.data.generated import generate
from common.data.own import read_dataset
from common.data.registry import DATASETS
from common.errors import InputError
from common.files import Columns, Source

GENERATED = "generated"


@dataclass(frozen=True)
class DataOptions:
    """Where named datasets are, and how to read a user's own."""

    data_dir: Path | None = None
    items: Source | None = None
    columns: Columns = field(default_factory=Columns)
    friends: Source | None = None


def is_named(source: Source) -> bool:
    return isinstance(source, str) and source in (*DATASETS, GENERATED)


def present(name: str, data_dir: Path | None) -> Dataset | None:
    """A named dataset, if a copy is at hand."""
    for archive, load in DATASETS[name].items():
        if folder := archives.find(archive, data_dir):
            return load(name, folder)
    return None


def open_dataset(source: Source, options: DataOptions) -> Dataset:
    if not is_named(source):
        return _own(source, options)
    if options.items is not None or options.friends is not None:
        raise InputError(
            f"{source} brings its own attributes. Leave out --items and --friends."
        )
    name = str(source)
    if name == GENERATED:
        return generate()
    if dataset := present(name, options.data_dir):
        return dataset
    archive, load = next(iter(DATASETS[name].items()))
    return load(name, archives.fetch(archive, options.data_dir))


def _own(source: Source, options: DataOptions) -> Dataset:
    if isinstance(source, str) and not Path(source).exists():
        for nearest in get_close_matches(source.lower(), DATASETS, n=1):
            raise InputError(
                f"{source} is neither a file nor a dataset. Did you mean {nearest!r}?"
            )
    return read_dataset(source, options.columns, options.items, options.friends)
