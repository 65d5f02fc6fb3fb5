"""The table that `datasets` prints."""

from pathlib import Path

import pandas as pd

from common.data.archives import search_path
from common.data.registry import DATASETS, Counts, count
from common.data.sources import present
from common.errors import InputError


def overview(data_dir: Path | None, published: dict[str, Counts]) -> pd.DataFrame:
    """Our counts, with the paper's in brackets. Nothing is downloaded."""
    search_path(data_dir)  # A mistyped folder is an error, not nine incomplete sets.
    lines = []
    for name in DATASETS:
        try:
            dataset, status = present(name, data_dir), "absent"
        except InputError:
            dataset, status = None, "incomplete"
        line = {"dataset": name, "status": "present" if dataset else status}
        paper = published.get(name)
        for kind in Counts._fields:
            ours = f"{getattr(count(dataset, 'topn'), kind):,}" if dataset else "-"
            theirs = f" ({getattr(paper, kind):,})" if paper else ""
            line[f"{kind} (paper)"] = ours + theirs
        if dataset:
            users, _, rated = count(dataset, "rating")
            attributes = dataset.attributes_without(dataset.rows[:0])
            line |= {
                "rated rows": f"{rated:,}",
                "per user": f"{len(dataset.all_rows()) / users:.1f}",
                "attribute values": ", ".join(
                    f"{attribute.name} {len(attribute.values):,}"
                    for attribute in attributes
                    if not attribute.name.startswith(("title", "tag1", "tag2", "tag3"))
                ),
            }
        lines.append(line)
    return pd.DataFrame(lines).fillna("")
