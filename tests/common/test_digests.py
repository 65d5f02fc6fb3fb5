"""Which changes to the source make a finished run stale."""

import sys
from types import ModuleType

import pytest

from common.digests import code_digest


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("common/training/fitting.py", True),
        ("paper/model.py", True),
        ("common/report/tables.py", False),
    ],
)
def test_only_code_that_can_change_a_result_reruns_it(
    tmp_path, monkeypatch, edited, stale
):
    # A parent folder of the same name must not hide the whole source.
    root = tmp_path / "report"
    for name in ("common", "paper"):
        package = ModuleType(name)
        package.__file__ = str(root / name / "__init__.py")
        monkeypatch.setitem(sys.modules, name, package)
    path = root / edited
    path.parent.mkdir(parents=True)
    digests = []
    for text in ("width = 1", "width = 2"):
        path.write_text(text)
        digests.append(code_digest.__wrapped__("paper.model"))
    assert (digests[0] != digests[1]) == stale
