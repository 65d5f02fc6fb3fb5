"""One figure of one row, over its seeds: what tables and reports are made of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from common.evaluation.metrics import CUTOFFS
from common.experiments.records import Record, newest_recipe
from common.experiments.verdicts import judge

LABELS = ("paper", "experiment", "dataset", "task", "model", "variant", "preset")
_KINDS = ("RMSE", "MAE", "P", "R", "NDCG", "HR", "MRR")


@dataclass(frozen=True, eq=False)
class Line:
    paper: str
    experiment: str
    dataset: str
    task: str
    model: str
    variant: str
    """The step of a sweep, or else the mode of a model that has several."""
    preset: str
    mode: str
    protocol: str
    metric: str
    runs: list[Record]

    @property
    def split(self) -> str:
        """Empty under the papers' protocol."""
        return self.runs[0].split

    @property
    def step(self) -> str:
        return "" if self.searched else self.runs[0].variant

    @property
    def searched(self) -> bool:
        return self.runs[0].searched

    @property
    def collapsed(self) -> bool:
        """Whether a run learnt nothing, so that the row tests no claim."""
        return any(run.outcome.collapsed for run in self.runs)

    def of_metric(self, metric: str) -> Self:
        return replace(self, metric=metric)

    @cached_property
    def values(self) -> dict[int, float]:
        """By seed, for the runs that have this figure."""
        found = {
            run.seed: run.outcome.measures[self.mode][self.protocol]
            for run in self.runs
            if not run.outcome.diverged
        }
        return {seed: f[self.metric] for seed, f in found.items() if self.metric in f}

    @property
    def repeats(self) -> int:
        return len(self.values)

    @cached_property
    def mean(self) -> float:
        return float(np.mean(list(self.values.values()))) if self.values else np.nan

    @property
    def std(self) -> float:
        values = list(self.values.values())
        return float(np.std(values, ddof=1)) if len(values) > 1 else np.nan

    @property
    def published(self) -> float | None:
        compared = self.protocol == "full"
        return self.runs[0].published.get(self.metric) if compared else None

    @property
    def verdict(self) -> str:
        return judge(self.runs, self.metric, self.mean, self.published)[0]

    @property
    def remarks(self) -> list[str]:
        """The verdict's reason, and whatever else a reader must know."""
        first = self.runs[0]
        derived = first.derived and self.published is not None
        overrides = " ".join(f"{k}={v}" for k, v in first.overrides.items())
        approximations = " ".join(first.outcome.approximations)
        remarks = [
            judge(self.runs, self.metric, self.mean, self.published)[1],
            self.dataset == "generated" and "generated data",
            first.reconstruction and "a reconstruction from the method's abstract",
            derived and "the published figure is derived from a percentage",
            self.searched
            and "searched replaces published settings with validated ones",
            approximations and f"trained with the approximations {approximations}",
            overrides and f"with --set {overrides}",
        ]
        return [remark for remark in remarks if remark]

    @property
    def note(self) -> str:
        return "; ".join(self.remarks)


def lines_of(records: Iterable[Record]) -> list[Line]:
    """One line per row, mode, protocol and metric.

    Where data, code or settings changed, only runs like the newest one count.
    """
    rows = defaultdict(list)
    for record in records:
        rows[record.row].append(record)
    return [line for runs in rows.values() for line in _lines(newest_recipe(runs))]


def _lines(runs: list[Record]) -> Iterator[Line]:
    first = runs[0]
    metrics = _metrics(runs)
    names = {"observed": first.variant}
    if first.searched:
        names |= {mode: f"{first.variant}, {mode}" for mode in first.modes[1:]}
    elif not first.variant and len(first.modes) > 1:
        names = {mode: mode for mode in first.modes}
    for mode, name in names.items():
        labels = {key: getattr(first, key) for key in LABELS} | {"variant": name}
        for protocol, metric in metrics:
            yield Line(**labels, mode=mode, protocol=protocol, metric=metric, runs=runs)


def _metrics(runs: list[Record]) -> list[tuple[str, str]]:
    """Protocols and metrics. Those of popularity bias appear only where asked for."""
    found = [
        (protocol, metric)
        for run in runs
        for protocol, figures in run.outcome.measures.get("observed", {}).items()
        for metric in figures
    ]
    if not found:  # Every run diverged.
        ranking = [f"{kind}@{k}" for kind in "PR" for k in CUTOFFS]
        found = [
            ("full", m) for m in (["RMSE"] if runs[0].task == "rating" else ranking)
        ]
    usual = [
        (protocol, metric)
        for protocol in dict.fromkeys(protocol for protocol, _ in found)
        for kind in _KINDS
        for within, metric in found
        if within == protocol and re.fullmatch(rf"{kind}(@\d+)?", metric)
    ]
    return list(dict.fromkeys([*usual, *found] if runs[0].by_popularity else usual))
