"""What each release saved still opens, whole. `make.py` wrote the archives."""

import shutil
import tarfile
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest

import egci
import sfrrg
from tests.releases.make import behaviour

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def models_in(archive):
    with tarfile.open(archive) as files:
        return [Path(n).stem for n in files.getnames() if n.endswith(".keras")]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    for archive in ARCHIVES:
        shutil.unpack_archive(archive, folder / archive.name)
    return folder


def assert_behaves_as_saved(model, path):
    found = behaviour(model)
    with np.load(path) as expected:
        assert found.keys() == expected.keys()
        # bfloat16 products round differently from one processor to the next.
        tolerance = 2e-2 if "mixed" in path.name else 1e-4
        for mode, scores in found.items():
            np.testing.assert_allclose(scores, expected[mode], tolerance, tolerance)


@pytest.mark.parametrize(
    ("archive", "name"), [(a.name, name) for a in ARCHIVES for name in models_in(a)]
)
def test_a_saved_model_predicts_as_it_did(unpacked, archive, name):
    path = unpacked / archive / f"{name}.keras"
    package = (
        egci if any(name.startswith(f"{e.name}-") for e in egci.PAPER.models) else sfrrg
    )
    model = package.load(path)
    assert name.startswith(
        f"{model.origin.model}-{model.origin.preset}-{model.data.task}"
    )
    assert_behaves_as_saved(model, path.with_suffix(".npz"))


@pytest.mark.parametrize("name", ["egci-paper-rating", "egci-tuned-topn"])
def test_an_old_model_trains_further_and_saves_again(unpacked, name, tmp_path):
    path = unpacked / "a48c312.tar.xz" / f"{name}.keras"
    keras.saving.load_model(path).save(tmp_path / "again.keras")
    model = keras.saving.load_model(tmp_path / "again.keras")
    assert_behaves_as_saved(model, path.with_suffix(".npz"))
    rows = pd.DataFrame({"user": ["u1"], "item": ["i3"], "rating": [9.0]})
    assert np.diff(model.fit(rows, epochs=2, verbose=0).history["loss"]) != 0


@pytest.mark.parametrize("archive", [archive.name for archive in ARCHIVES])
def test_saved_records_give_the_results_that_they_gave(unpacked, archive, cli):
    study = unpacked / archive / "study"
    expected = pd.read_csv(study / "results.csv")
    assert cli("report", study)[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv(study / "results.csv"), expected)
