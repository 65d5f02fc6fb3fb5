"""Judging a measured figure against a published one."""

from collections.abc import Sequence

from common.experiments.records import Record

BY_DISTANCE = ("reproduced", "better", "worse")
"""The verdicts that follow from the two figures alone."""
RMSE_TOLERANCE = 0.01
RANKING_TOLERANCE = 0.03
ROUNDING = 0.0005
"""Half a unit in the last published digit of precision and recall."""


def broken_bounds(published: dict[str, float], most_per_user: int) -> dict[str, str]:
    """The cells that break R@k ≥ P@k · k / max|T(u)|, with the arithmetic.

    The bound follows from EGCI's Eqs. 13-14 under any split. It cannot tell which
    of the two cells is wrong, so both are marked.
    """
    broken = {}
    for k in (5, 10):
        precision, recall = published.get(f"P@{k}"), published.get(f"R@{k}")
        if precision is None or recall is None:
            continue
        if recall + ROUNDING < (precision - ROUNDING) * k / most_per_user:
            broken[f"P@{k}"] = broken[f"R@{k}"] = (
                f"no user has more than {most_per_user} items, so P@{k} = {precision} "
                f"needs R@{k} >= {precision * k / most_per_user:.4f}; "
                f"the paper has {recall}"
            )
    return broken


def judge(
    records: Sequence[Record], metric: str, mean: float, published: float | None
) -> tuple[str, str]:
    """The first verdict that applies to one row's runs, and its reason."""
    first, outcomes = records[0], [record.outcome for record in records]
    if failures := [o.diverged for o in outcomes if o.diverged]:
        return "diverged", f"in {len(failures)} of {len(outcomes)} runs: {failures[0]}"
    if causes := [o.collapsed for o in outcomes if o.collapsed]:
        return "collapsed", f"in {len(causes)} of {len(outcomes)} runs, {causes[0]}"
    caps = [o.truncated for o in outcomes if o.truncated]
    cap = (
        f"{caps[0]} stopped {len(caps)} of {len(outcomes)} runs "
        "while validation improved"
        if caps
        else ""
    )
    if published is not None:
        for verdict, reason in (
            ("unattainable", first.unattainable.get(metric)),
            ("not comparable", first.incomparable),
        ):
            if reason:
                return verdict, "; ".join(filter(None, [reason, cap]))
    if cap:
        return "truncated", cap
    if published is None:
        return "", ""
    if metric == "RMSE":
        gain, tolerance, margin = published - mean, RMSE_TOLERANCE, f"{RMSE_TOLERANCE}"
    else:
        gain, tolerance = mean - published, RANKING_TOLERANCE * published
        margin = f"{RANKING_TOLERANCE:.0%}"
    if abs(gain) <= tolerance + 1e-12:
        return "reproduced", f"within {margin} of the published figure"
    return "better" if gain > 0 else "worse", f"over {margin} from the published figure"
