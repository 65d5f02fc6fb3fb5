"""Reading users' ratings, pairs and items, and writing results safely."""

from common.files.ids import as_ids
from common.files.names import Columns
from common.files.paths import atomic_path, check_output
from common.files.readers import read_items, read_pairs, read_ratings
from common.files.sources import Source
from common.files.writers import TABLE_SUFFIXES, write_table

__all__ = [
    "TABLE_SUFFIXES",
    "Columns",
    "Source",
    "as_ids",
    "atomic_path",
    "check_output",
    "read_items",
    "read_pairs",
    "read_ratings",
    "write_table",
]
