"""Confidence intervals, and paired tests corrected for their number."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from common.arrays import Floats
from common.experiments.lines import Line

LEVEL = 0.05
ENOUGH_SEEDS = 3
BY_USERS = "user groups"


@dataclass(frozen=True)
class Comparison:
    ours: Line
    rival: Line
    differences: Floats
    """Ours less the rival's, on the splits that both have."""
    unit: str
    p: float

    @property
    def means(self) -> tuple[float, float]:
        """Ours and the rival's, on the splits that both have, if there are any."""
        if not (seeds := _shared_seeds(self.ours, self.rival)):
            return self.ours.mean, self.rival.mean
        ours, rival = (
            float(np.mean([line.values[seed] for seed in seeds]))
            for line in (self.ours, self.rival)
        )
        return ours, rival

    @property
    def winner(self) -> Line | None:
        if not self.p < LEVEL:
            return None
        ahead = direction(self.ours.metric) * self.differences.mean() > 0
        return self.ours if ahead else self.rival


def direction(metric: str) -> int:
    """1 if more is better."""
    return -1 if metric.startswith(("RMSE", "MAE")) else 1


def margin(values: Sequence[float] | Floats) -> float:
    """Half the width of Student's 95% interval for the mean; NaN for one value."""
    if (count := len(values)) < 2:
        return np.nan
    error = np.std(values, ddof=1) / count**0.5
    return float(stdtrit(count - 1, 1 - LEVEL / 2) * error)


def p_value(differences: Floats) -> float:
    """Of the two-sided paired t-test."""
    if (count := len(differences)) < 2:
        return np.nan
    mean, error = differences.mean(), differences.std(ddof=1) / count**0.5
    if not error:
        return float(not mean)
    return float(2 * stdtr(count - 1, -abs(mean / error)))


def holm(p: Floats) -> Floats:
    """Holm's adjusted p-values. NaNs are no tests, and stay."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = p.copy()
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def compare(pairs: Sequence[tuple[Line, Line]]) -> list[Comparison]:
    """One family of tests, with adjusted p-values."""
    tests = [_paired(*pair) for pair in pairs]
    adjusted = holm(np.array([test.p for test in tests]))
    return [replace(test, p=p) for test, p in zip(tests, adjusted, strict=True)]


def against_the_best(tests: Sequence[Comparison]) -> Comparison:
    def lead(test: Comparison) -> float:
        ours, rival = test.means
        return direction(test.ours.metric) * (ours - rival)

    return min(tests, key=lead)


def _shared_seeds(ours: Line, rival: Line) -> list[int]:
    return sorted(ours.values.keys() & rival.values.keys())


def _paired(ours: Line, rival: Line) -> Comparison:
    """By seed or, with too few, by disjoint groups of the test users."""
    seeds = _shared_seeds(ours, rival)
    groups = [[_groups(line, seed) for seed in seeds] for line in (ours, rival)]
    sizes = {len(values) for side in groups for values in side}
    if len(seeds) < ENOUGH_SEEDS and len(sizes) == 1 and sizes != {0}:
        differences = np.subtract(groups[0], groups[1]).mean(axis=0)
        unit = BY_USERS
    else:
        differences = np.array([ours.values[n] - rival.values[n] for n in seeds])
        unit = "seeds"
    return Comparison(ours, rival, differences, unit, p_value(differences))


def _groups(line: Line, seed: int) -> list[float]:
    outcome = next(run.outcome for run in line.runs if run.seed == seed)
    return outcome.groups.get(line.mode, {}).get(line.metric, [])
