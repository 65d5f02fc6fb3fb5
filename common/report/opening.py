"""What a report opens with: a line for each claim, and the figure that decides it."""

from common.experiments.lines import Line
from common.report.claims import Finding, findings_of, overall
from common.report.document import Entry, Table
from common.report.outline import Outline
from common.report.statistics import direction
from common.report.wording import counted, figure, is_truncated

PAPERS_OWN = ["paper", "paper searched"]


def claim_lines(outline: Outline, lines: list[Line], setups: list[str]) -> Table:
    """Empty if no claim has been measured with these presets."""
    rows = []
    for claim in outline.claims:
        findings = findings_of(claim, lines, setups)
        verdict = overall([finding.verdict for finding in findings])
        deciding = _deciding(outline, findings) or "No run tests it."
        rows.append(
            [Entry(claim.text), Entry(verdict, (), verdict, True), Entry(deciding)]
        )
    measured = [row for row in rows if row[1].text != "not measured"]
    shown = rows if measured and setups == PAPERS_OWN else measured
    return Table(["Claim", "Verdict", "Deciding figure"], shown, prose=[0, 2])


def _deciding(outline: Outline, findings: list[Finding]) -> str:
    """The case that goes worst for the claim."""
    if not (tested := [finding for finding in findings if finding.test]):
        return ""

    def standing(finding: Finding) -> tuple[bool, float]:
        assert finding.test
        ours, rival = finding.test.means
        lead = direction(finding.test.ours.metric) * (ours - rival)
        return finding.verdict != "fails", lead / max(abs(rival), 1e-12)

    test = min(tested, key=standing).test
    assert test
    ours, rival = test.ours, test.rival
    same = rival.model == ours.model
    other = rival.step or rival.mode if same else outline.name(rival.model)
    limits = [counted(min(ours.repeats, rival.repeats), "seed")]
    limits += ["searched"] * ours.searched + ["truncated"] * is_truncated(ours, rival)
    limits += [f"{len(tested)} of {len(findings)} cases run"] * (
        len(tested) < len(findings)
    )
    return (
        f"{outline.name(ours.dataset)} {ours.metric}: "
        f"{' against '.join(map(figure, test.means))} for {other} ({', '.join(limits)})"
    )
