"""`results.csv` and its terminal view, from records alone."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from common.experiments.lines import LABELS, Line

FIGURES = ("protocol", "metric", "mean", "std", "repeats", "published")
COLUMNS = (*LABELS, *FIGURES, "verdict", "note")


def tabulate(lines: Iterable[Line]) -> pd.DataFrame:
    rows = (
        {key: getattr(line, key) for key in COLUMNS}
        | {"protocol": "; ".join(filter(None, [line.protocol, line.split]))}
        for line in lines
    )
    return pd.DataFrame(rows, columns=COLUMNS).astype({"published": float})


def render(results: pd.DataFrame, every_metric: bool) -> str:
    """A text table per experiment, dataset and task, with numbered notes."""
    if results.empty:
        return ""
    tables = []
    parts = (results["protocol"] + "; ").str.split("; ", n=1)
    results = results.assign(protocol=parts.str[0], split=parts.str[1].str[:-2])
    for title, whole in results.groupby([*LABELS[:4], "split"], sort=False):
        keys = ["model", "variant", "preset", "metric"]
        table = whole[whole["protocol"] == "full"]
        if not every_metric:
            table = table[~table["metric"].str.match("MAE|NDCG|HR|MRR")]
        notes = {
            note: f"[{n}]"
            for n, note in enumerate(filter(None, table["note"].unique()), 1)
        }
        view = table[keys].assign(
            measured=_figures(table["mean"]) + _figures(table["std"], " +- {:.4f}"),
            published=_figures(table["published"], "{:g}"),
            verdict=table["verdict"] + " " + table["note"].map(notes).fillna(""),
        )
        for name, sampled in whole[whole["protocol"] != "full"].groupby("protocol"):
            beside = sampled.set_index(keys)["mean"]
            beside = beside.reindex(pd.MultiIndex.from_frame(table[keys]))
            view[name] = _figures(beside).to_numpy()
        heading = " / ".join(filter(None, title))
        footnotes = [f"{mark} {note}" for note, mark in notes.items()]
        tables.append("\n".join([heading, view.to_string(index=False), *footnotes]))
    return "\n\n".join(tables)


def _figures(values: pd.Series, form: str = "{:.4f}") -> pd.Series:
    return values.map(lambda value: "" if np.isnan(value) else form.format(value))
