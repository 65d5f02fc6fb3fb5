"""A verdict on each claim of a paper, for each preset that the records test it with."""

from collections.abc import Iterator

from common.experiments.lines import Line
from common.papers import BASELINE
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


def overall(findings: list[str]) -> str:
    """From each case's `holds`, `fails`, `undecided` or `not measured`."""
    if "fails" in findings:
        return "mixed" if "holds" in findings else "fails"
    if "holds" in findings:
        return "holds" if set(findings) == {"holds"} else "holds in part"
    return "undecided" if "undecided" in findings else "not measured"


def _rows(claim: Claim, lines: list[Line]) -> Iterator[list[Entry]]:
    cases = [claim.favourite | case for case in claim.cases]
    setups = {setup(line) for case in cases for line in pick(lines, **case)}
    for name in sorted(setups):
        usable = [x for x in lines if setup(x) == name or x.preset == BASELINE]
        contests = [_contest(claim, case, usable) for case in cases]
        tests = compare(
            [(ours, x) for ours, rivals, _ in contests if ours for x in rivals]
        )
        findings, evidence = [], []
        for case, (ours, _, missing) in zip(cases, contests, strict=True):
            finding, reason = _judge(
                ours, [t for t in tests if t.ours is ours], missing
            )
            findings.append(finding)
            evidence.append(f"{case['dataset']}, {case['metric']}: {finding}{reason}")
        verdict = overall(findings)
        yield [
            Entry(name),
            Entry(verdict, _limits(tests), verdict),
            Entry("", evidence),
        ]


def _limits(tests: list[Comparison]) -> list[str]:
    limits = {
        "some runs truncated": any(is_truncated(t.ours, t.rival) for t in tests),
        "too few seeds in places": any(test.unit == BY_USERS for test in tests),
    }
    return [text for text, applies in limits.items() if applies]


def _contest(
    claim: Claim, case: Selector, lines: list[Line]
) -> tuple[Line | None, list[Line], list[str]]:
    """The favourite, its rivals that have a figure, and the names of those not run."""
    found = {
        name: pick(lines, **case | {key: name})
        for key, names in claim.rivals.items()
        for name in names
        if name != case[key]
    }
    rivals = [line for group in found.values() for line in group if line.repeats]
    missing = [name for name, group in found.items() if not group]
    return next(iter(pick(lines, **case)), None), rivals, missing


def _judge(
    ours: Line | None, tests: list[Comparison], missing: list[str]
) -> tuple[str, str]:
    if ours is None or not tests:
        return "not measured", ""
    if not ours.repeats:
        return "fails", ", as it diverged"
    losses = [test for test in tests if test.winner is test.rival]
    test = against_the_best(losses or tests)
    rival = test.rival.model if test.rival.model != ours.model else test.rival.variant
    reason = (
        f". {' against '.join(map(figure, test.means))} for {rival}; "
        f"{significance(test)}{'; not run: ' * bool(missing)}{', '.join(missing)}"
    )
    if losses:
        return "fails", reason
    won = not missing and all(test.winner is ours for test in tests)
    return "holds" if won else "undecided", reason
