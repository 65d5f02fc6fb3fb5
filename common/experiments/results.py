"""`results.csv` and its terminal view, from records alone."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from common.experiments.lines import LABELS, Line

FIGURES = ("protocol", "metric", "mean", "std", "repeats", "published")
COLUMNS = (*LABELS, *FIGURES, "verdict", "note")


def tabulate(lines: Iterable[Line]) -> pd.DataFrame:
    rows = ([getattr(line, key) for key in COLUMNS] for line in lines)
    return pd.DataFrame(rows, columns=COLUMNS).astype({"published": float})


def render(results: pd.DataFrame) -> str:
    """A text table per experiment, dataset and task, with numbered notes."""
    tables = []
    for title, table in results.groupby(list(LABELS[:4]), sort=False):
        keys = ["model", "variant", "preset", "metric"]
        sampled = table[table["protocol"] == "sampled"].set_index(keys)["mean"]
        table = table[table["protocol"] == "full"]
        table = table[~table["metric"].str.match("MAE|NDCG")]
        notes = {
            note: f"[{n}]"
            for n, note in enumerate(filter(None, table["note"].unique()), 1)
        }
        view = table[keys].assign(
            measured=_figures(table["mean"]) + _figures(table["std"], " +- {:.4f}"),
            published=_figures(table["published"], "{:g}"),
            verdict=table["verdict"] + " " + table["note"].map(notes).fillna(""),
        )
        if len(sampled):
            beside = sampled.reindex(pd.MultiIndex.from_frame(table[keys]))
            view["sampled"] = _figures(beside).to_numpy()
        footnotes = [f"{mark} {note}" for note, mark in notes.items()]
        tables.append(
            "\n".join([" / ".join(title), view.to_string(index=False), *footnotes])
        )
    return "\n\n".join(tables)


def _figures(values: pd.Series, form: str = "{:.4f}") -> pd.Series:
    return values.map(lambda value: "" if np.isnan(value) else form.format(value))
