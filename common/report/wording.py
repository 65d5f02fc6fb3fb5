"""How figures are written."""

import math

from common.experiments.lines import Line
from common.report.statistics import Comparison


def figure(value: float, sign: str = "") -> str:
    digits = 4 if abs(value) < 10 else 1
    return "" if math.isnan(value) else f"{value:{sign}.{digits}f}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def measured(line: Line) -> str:
    """Mean ± standard deviation, and the repeats."""
    if not line.repeats:
        return "no figure"
    spread = f" ± {figure(line.std)}" if line.repeats > 1 else ""
    return f"{figure(line.mean)}{spread}, n={line.repeats}"


def significance(test: Comparison) -> str:
    if math.isnan(test.p):
        return "too few seeds to test"
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    return f"{p} over {len(test.differences)} {test.unit}"


def is_truncated(*lines: Line) -> bool:
    return any(run.outcome.truncated for line in lines for run in line.runs)
