"""A verdict on each claim of a paper, for each preset that the records test it with."""

from collections.abc import Iterator
from dataclasses import dataclass

from common.config import BASELINE
from common.experiments.lines import Line
from common.report.document import Entry, Table
from common.report.outline import Claim, Selector
from common.report.selection import pick, setup
from common.report.statistics import BY_USERS, Comparison, against_the_best, compare
from common.report.wording import figure, is_truncated, significance


def claims_table(claims: list[Claim], lines: list[Line]) -> Table:
    rows = [
        [Entry(claim.name, [claim.text]), *row]
        for claim in claims
        for row in list(_rows(claim, lines))
        or [[Entry(), Entry("not measured"), Entry()]]
    ]
    return Table(["Claim", "Preset", "Verdict", "Evidence"], rows, prose=[0, 3])


@dataclass(frozen=True)
class Finding:
    """On one dataset of a claim."""

    verdict: str
    reason: str = ""
    test: Comparison | None = None
    """The one that decides it."""


def findings_of(claim: Claim, lines: list[Line], setups: list[str]) -> list[Finding]:
    """Each case is judged by the first of `setups` that learnt something there."""
    contests = []
    for case in (claim.favourite | case for case in claim.cases):
        options = [
            _contest(
                claim,
                case,
                [x for x in lines if setup(x) == name or x.preset == BASELINE],
            )
            for name in setups
        ]
        found = [option for option in options if option[0]] or options
        contests.append(next((x for x in found if x[1]), found[0]))
    tests = compare([(ours, x) for ours, rivals, _ in contests if ours for x in rivals])
    return [
        _judge(ours, [test for test in tests if test.ours is ours], missing)
        for ours, _, missing in contests
    ]


def overall(findings: list[str]) -> str:
    """From each case's `holds`, `fails`, `undecided`, `collapsed` or `not measured`."""
    if "fails" in findings:
        return "mixed" if "holds" in findings else "fails"
    if "holds" in findings:
        return "holds" if set(findings) == {"holds"} else "holds in part"
    return next(
        (f for f in ("undecided", "collapsed") if f in findings), "not measured"
    )


def _rows(claim: Claim, lines: list[Line]) -> Iterator[list[Entry]]:
    cases = [claim.favourite | case for case in claim.cases]
    setups = {setup(line) for case in cases for line in pick(lines, **case)}
    for name in sorted(setups):
        findings = findings_of(claim, lines, [name])
        evidence = [
            f"{case['dataset']}, {case['metric']}: {finding.verdict}{finding.reason}"
            for case, finding in zip(cases, findings, strict=True)
        ]
        verdict = overall([finding.verdict for finding in findings])
        limits = _limits([finding.test for finding in findings if finding.test])
        yield [Entry(name), Entry(verdict, limits, verdict), Entry("", evidence)]


def _limits(tests: list[Comparison]) -> list[str]:
    limits = {
        "some runs truncated": any(is_truncated(t.ours, t.rival) for t in tests),
        "too few seeds in places": any(test.unit == BY_USERS for test in tests),
    }
    return [text for text, applies in limits.items() if applies]


def _contest(
    claim: Claim, case: Selector, lines: list[Line]
) -> tuple[Line | None, list[Line], list[str]]:
    """The favourite, the rivals that can test it, and the names of the others."""
    found = {
        name: pick(lines, **case | {key: name})
        for key, names in claim.rivals.items()
        for name in names
        if name != case[key]
    }
    sound = {n: [x for x in group if not x.collapsed] for n, group in found.items()}
    rivals = [line for group in sound.values() for line in group if line.repeats]
    missing = [name for name, group in sound.items() if not group]
    ours = next(iter(pick(lines, **case)), None)
    return ours, [] if ours and ours.collapsed else rivals, missing


def _judge(ours: Line | None, tests: list[Comparison], missing: list[str]) -> Finding:
    if ours and ours.collapsed:
        return Finding("collapsed", ", so it tests nothing")
    if ours is None or not tests:
        return Finding("not measured")
    if not ours.repeats:
        return Finding("fails", ", as it diverged")
    losses = [test for test in tests if test.winner is test.rival]
    test = against_the_best(losses or tests)
    other = test.rival
    rival = other.model if other.model != ours.model else other.step or other.mode
    absent = f"; not run or collapsed: {', '.join(missing)}" if missing else ""
    reason = (
        f". {' against '.join(map(figure, test.means))} for {rival}; "
        f"{significance(test)}{absent}"
    )
    if losses:
        return Finding("fails", reason, test)
    won = not missing and all(test.winner is ours for test in tests)
    return Finding("holds" if won else "undecided", reason, test)
