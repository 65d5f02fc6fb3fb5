"""Weights that change behind the scorer, and files that cannot be opened."""

import subprocess
import sys
import zipfile

import numpy as np
import pytest

import egci
from common.errors import InputError
from tests.contract.cases import planted_split
from tests.helpers import trained, untrained
from tests.processes import ROOT

PAIRS = {"user": ["u1", "u2"], "item": ["i3", "i7"]}


@pytest.mark.parametrize("route", ["frozen", "frozen layer", "constants", "file"])
def test_score_follows_the_weights_as_predict_does(route, tmp_path):
    data = planted_split("rating").data
    solved = route in ("constants", "file")
    model = trained("biases", data) if solved else untrained("ncf", data)
    model.trainable = False
    model.save_weights(tmp_path / "first.weights.h5")
    changed = [weight + 0.05 for weight in model.get_weights()]
    if route == "file":
        model.set_weights(changed)
    before = model.score(*PAIRS.values())
    if route == "file":
        model.load_weights(tmp_path / "first.weights.h5")
    elif route == "frozen layer":
        for layer in model.layers:
            layer.set_weights([weight + 0.05 for weight in layer.get_weights()])
    else:
        model.set_weights(changed)
    after = model.score(*PAIRS.values())
    assert abs(after - before).min() > 0.01
    np.testing.assert_allclose(after, model.predict(PAIRS, verbose=0)[:, 0], rtol=1e-5)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "m.keras"
    trained("biases", planted_split("rating").data).save(path)
    return path


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"settings": {', b'"settings": {"novel": 1, ', "Unknown setting 'novel'"),
        (b'Link"', b'Novel"', "Novel"),
    ],
)
def test_a_whole_file_from_a_newer_release_is_not_called_damaged(
    saved, tmp_path, old, new, cause
):
    with (
        zipfile.ZipFile(saved) as source,
        zipfile.ZipFile(tmp_path / "m.keras", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    with pytest.raises(InputError, match=f"is whole.*{cause}.*upgrade"):
        egci.load(tmp_path / "m.keras")


def test_a_file_with_lost_bytes_is_called_damaged(saved, tmp_path):
    (tmp_path / "m.keras").write_bytes(saved.read_bytes().replace(b"HDF", b"???"))
    with pytest.raises(InputError, match="is damaged"):
        egci.load(tmp_path / "m.keras")


@pytest.mark.parametrize("package", ["egci", "sfrrg"])
def test_a_users_own_common_is_named_as_the_clash(package, tmp_path):
    (tmp_path / "common.py").touch()
    code = f"import sys; sys.path.insert(1, {str(ROOT)!r}); import {package}"
    result = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert "common.py: it hides our package `common`" in result.stderr
