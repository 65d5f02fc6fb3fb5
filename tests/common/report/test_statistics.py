import numpy as np
import pytest
from scipy import stats

from common.report.claims import claims_table, overall
from common.report.contests import contests_table
from common.report.outline import outline_of
from common.report.selection import pick
from common.report.statistics import against_the_best, compare, holm, margin, p_value
from tests.common.report.records import lines, records


@pytest.mark.parametrize("seed", range(5))
def test_intervals_and_tests_agree_with_scipy(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, seed + 2))
    expected = stats.ttest_rel(a, b)
    assert p_value(a - b) == pytest.approx(expected.pvalue)
    assert (a - b).mean() + margin(a - b) == pytest.approx(
        expected.confidence_interval().high
    )


def test_holm_by_hand():
    found = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    np.testing.assert_allclose(found, [0.09, np.nan, 0.04, 0.09, 0.6])


def test_pairs_are_shared_seeds_or_else_groups_of_users():
    def compared(ours):
        rival = records("ncf", [1, 2, 3, 9], groups=[1, 2, 3, 4])
        found = pick(lines(rival, ours), metric="RMSE")
        (test,) = compare([(pick(found, model="egci")[0], pick(found, model="ncf")[0])])
        return test.unit, list(test.differences)

    assert compared(records("egci", [2, 4, 6])) == ("seeds", [1, 2, 3])
    few = records("egci", [2], groups=[1, 1, 1, 1])
    assert compared(few) == ("user groups", [0, -1, -2, -3])


@pytest.mark.parametrize(
    ("both", "verdict"),
    [
        ([0.80, 0.91, 1.0], "holds"),
        ([1.0, 1.11, 1.2], "fails"),
        ([0.7, 1.1, 1.1], "undecided"),
    ],
)
def test_a_claim_follows_the_records(both, verdict):
    ablation = {"paper": "sfrrg", "experiment": "ablation", "dataset": "ml-100k"}
    found = lines(
        records("sfrrg", both, variant="both", **ablation),
        records("sfrrg", [0.9, 1.0, 1.1], variant="structure only", **ablation),
    )
    rows = claims_table(outline_of("sfrrg").claims, found).rows
    assert [(row[1].text, row[2].text) for row in rows] == [
        ("", "not measured"),
        ("paper", verdict),
        ("", "not measured"),
    ]


def test_a_claim_needs_every_rival_to_hold_and_one_to_fail():
    def finding(*rivals):
        found = lines(records("egci", [0.5, 0.6, 0.7]), *rivals)
        evidence = claims_table(outline_of("egci").claims, found).rows[0][3]
        return evidence.details[1]

    weak = records("ncf", [0.9, 1.01, 1.1])
    assert "undecided" in finding(weak)
    assert "not run or collapsed: u-cfn" in finding(weak)
    assert "fails. 0.6000 against 0.2033 for adar" in finding(
        weak, records("adar", [0.1, 0.21, 0.3])
    )


def test_evidence_and_the_best_rival_rest_on_the_shared_seeds():
    found = lines(
        records("egci", [0.5, 0.9, 1.0], groups=[1, 2, 3]),
        records("ncf", [0.6], groups=[2, 1, 3]),
        records("adar", [0.52, 0.91, 1.03], groups=[2, 1, 3]),
        records("semrec", [0.51], groups=[2, 1, 3]),
    )
    ours = pick(found, model="egci", metric="RMSE")[0]
    rivals = [pick(found, model=name, metric="RMSE")[0] for name in ("ncf", "adar")]
    assert against_the_best(compare([(ours, x) for x in rivals])).rival.model == "adar"
    evidence = claims_table(outline_of("egci").claims, found).rows[0][3]
    assert "0.5000 against 0.5100 for semrec" in evidence.details[1]


def test_cases_combine():
    assert overall(["holds", "fails"]) == "mixed"
    assert overall(["holds", "not measured"]) == "holds in part"
    assert overall(["undecided", "fails"]) == "fails"


@pytest.mark.parametrize(
    ("seeds", "limits"), [(2, ["too few seeds in places"]), (3, [])]
)
def test_a_verdict_says_when_it_leaves_out_the_variance_of_training(seeds, limits):
    found = lines(
        records("egci", [0.5, 0.6, 0.7][:seeds], groups=[1, 2, 3]),
        records("ncf", [0.9, 1.01, 1.1], groups=[2, 3, 5]),
    )
    assert claims_table(outline_of("egci").claims, found).rows[0][2].details == limits


def test_a_collapsed_row_decides_no_claim_and_no_contest():
    def row(*found):
        return claims_table(outline_of("egci").claims, lines(*found)).rows[0]

    dead = {"collapsed": "dead units"}
    ours, rival = [0.9, 1.01, 1.1], records("ncf", [0.5, 0.6, 0.7])
    assert row(records("egci", ours), rival)[2].text == "fails"
    collapsed = records("egci", ours, outcome=dead)
    assert row(collapsed, rival)[2].text == "collapsed"
    assert not contests_table(lines(collapsed, rival)).rows
    weak = records("ncf", [0.5, 0.6, 0.7], outcome=dead)
    assert row(records("egci", ours), weak)[2].text == "not measured"


def test_searched_is_judged_beside_paper_and_not_in_its_place():
    found = lines(
        records("egci", [0.9, 1.01, 1.1], outcome={"collapsed": "dead units"}),
        records("egci", [0.9, 1.01, 1.1], variant="searched"),
        records("ncf", [0.5, 0.6, 0.7]),
    )
    rows = claims_table(outline_of("egci").claims, found).rows[:2]
    assert [(row[1].text, row[2].text) for row in rows] == [
        ("paper", "collapsed"),
        ("paper searched", "fails"),
    ]
