import pytest

from common.report.contests import contests_table
from common.report.figures import by_popularity
from common.report.outline import outline_of
from tests.common.report.records import lines, records

# The first split is easy, so the row with that seed alone has the lowest mean.
BASELINES = (records("ncf", [0.6]), records("adar", [0.52, 0.91, 1.03]))
OURS = records("egci", [0.5, 0.9, 1.0])


def test_the_popularity_figure_names_the_rival_that_the_table_names():
    found = lines(OURS, *BASELINES)
    assert contests_table(found).rows[0][3].text == "adar"
    assert (
        b"Last.fm, RMSE, against ADAR"
        in by_popularity(outline_of("egci"), found)[0].svg
    )


@pytest.mark.parametrize(
    ("rows", "title"), [([OURS], b"RMSE<"), (BASELINES, b"RMSE, against ADAR<")]
)
def test_the_popularity_figure_needs_only_one_kind_of_model(rows, title):
    assert title in by_popularity(outline_of("egci"), lines(*rows))[0].svg
