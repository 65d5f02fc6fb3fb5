"""`results.csv` and its terminal view, from records alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from common.evaluation.metrics import CUTOFFS
from common.experiments.records import Record, newest_recipe
from common.experiments.verdicts import judge

LABELS = ("paper", "experiment", "dataset", "task", "model", "variant", "preset")
FIGURES = ("protocol", "metric", "mean", "std", "repeats", "published")
COLUMNS = (*LABELS, *FIGURES, "verdict", "note")
_RANKING = [f"{name}@{k}" for name in ("P", "R", "NDCG") for k in CUTOFFS]
_STANDARD = {
    "rating": [("full", "RMSE"), ("full", "MAE")],
    "topn": [(protocol, m) for protocol in ("full", "sampled") for m in _RANKING],
}


def tabulate(records: Iterable[Record]) -> pd.DataFrame:
    """One line per row, mode, protocol and metric, over the seeds.

    Where data, code or settings changed, only runs like the newest one count.
    """
    rows = defaultdict(list)
    for record in records:
        rows[record["row"]].append(record)
    lines = [line for runs in rows.values() for line in _lines(newest_recipe(runs))]
    return pd.DataFrame(lines, columns=COLUMNS)


def _lines(runs: list[Record]) -> Iterator[dict[str, Any]]:
    first = runs[0]
    finished = [r["outcome"]["measures"] for r in runs if not r["outcome"]["diverged"]]
    metrics = dict.fromkeys(_STANDARD[first["task"]])
    if first["by_popularity"]:
        metrics |= {("full", m): None for f in finished for m in f["observed"]["full"]}
    named_by_mode = not first["variant"] and len(first["modes"]) > 1
    for mode in first["modes"] if named_by_mode else ["observed"]:
        for protocol, metric in metrics:
            found = [measures[mode][protocol] for measures in finished]
            values = [figures[metric] for figures in found if metric in figures]
            mean = float(np.mean(values)) if values else np.nan
            published = first["published"].get(metric) if protocol == "full" else None
            verdict, reason = judge(runs, metric, mean, published)
            yield {key: first[key] for key in LABELS} | {
                "variant": mode if named_by_mode else first["variant"],
                "protocol": protocol,
                "metric": metric,
                "mean": mean,
                "std": np.std(values, ddof=1) if len(values) > 1 else np.nan,
                "repeats": len(values),
                "published": np.nan if published is None else published,
                "verdict": verdict,
                "note": "; ".join(filter(None, [reason, *_remarks(first, published)])),
            }


def _remarks(record: Record, published: float | None) -> Iterator[str]:
    if record["dataset"] == "generated":
        yield "generated data"
    if record["reconstruction"]:
        yield "a reconstruction from the method's abstract"
    if record["derived"] and published is not None:
        yield "the published figure is derived from a percentage"
    if overrides := record["overrides"]:
        yield "with --set " + " ".join(f"{k}={v}" for k, v in overrides.items())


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
