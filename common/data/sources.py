"""Opening a dataset by name, from a user's files, or from data frames."""

import logging
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from common.data import archives
from common.data.attributes import attributes_of_table
from common.data.dataset import Dataset
from common.data.generated import generate
from common.data.registry import DATASETS
from common.errors import InputError
from common.files import Columns, Source, read_items, read_ratings

GENERATED = "generated"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataOptions:
    """Where named datasets are, and how to read a user's own."""

    data_dir: Path | None = None
    items: Source | None = None
    columns: Columns = field(default_factory=Columns)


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
    if options.items is not None:
        raise InputError(f"{source} brings its own attributes. Leave out --items.")
    name = str(source)
    if name == GENERATED:
        return generate()
    if dataset := present(name, options.data_dir):
        return dataset
    archive, load = next(iter(DATASETS[name].items()))
    return load(name, archives.fetch(archive, options.data_dir))


def _own(source: Source, options: DataOptions) -> Dataset:
    name = Path(source).name if isinstance(source, str | Path) else "the data frame"
    if isinstance(source, str) and not Path(source).exists():
        for nearest in get_close_matches(source.lower(), DATASETS, n=1):
            raise InputError(
                f"{source} is neither a file nor a dataset. Did you mean {nearest!r}?"
            )
    rows = read_ratings(source, options.columns)
    if options.items is None:
        dataset = Dataset.of(name, rows)
    else:
        table = read_items(options.items, options.columns.for_items())
        if not table["item"].isin(rows["item"].unique()).any():
            raise InputError(
                f"None of the items with attributes (such as {table['item'].iloc[0]!r})"
                f" occurs in {name}. Check --items and --item-column."
            )
        dataset = Dataset.of(name, rows, table["item"])
        attributes = attributes_of_table(table, dataset.item_ids)
        dataset = replace(dataset, attributes=attributes)
    if repeats := len(rows) - len(dataset.rows):
        log.info("%s: %d rows repeat a pair; its last rating counts.", name, repeats)
    return dataset
