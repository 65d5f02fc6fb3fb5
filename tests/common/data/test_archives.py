import hashlib
import socket
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from common.data.archives import DATA_DIR_VARIABLE, Archive, fetch, find
from common.errors import InputError


@pytest.fixture(params=["rows.dat", "inner/rows.dat"])
def served(request, tmp_path):
    """An archive on a loopback server, with its files at the top or in a folder."""
    path = tmp_path / "toy.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(request.param, "content")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/toy.zip"
        yield Archive(
            "toy", "rows.dat", url, hashlib.sha256(path.read_bytes()).hexdigest()
        )
        server.shutdown()


def test_a_missing_dataset_is_downloaded_once_with_a_progress_bar(
    served, tmp_path, capsys
):
    assert find(served, None) is None
    assert (fetch(served, None) / "rows.dat").read_text() == "content"
    assert "100%" in capsys.readouterr().err
    (tmp_path / "toy.zip").unlink()
    assert (fetch(served, None) / "rows.dat").exists()


def test_a_wrong_checksum_leaves_nothing(served):
    with pytest.raises(InputError, match="bad checksum"):
        fetch(replace(served, checksum="0" * 64), None)
    assert find(served, None) is None


def test_offline_the_error_says_which_file_to_put_where(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/toy.zip"
        with pytest.raises(InputError) as error:
            fetch(Archive("toy", "rows.dat", url, "0" * 64), tmp_path)
    assert url in str(error.value)
    assert str(tmp_path / "toy" / "rows.dat") in str(error.value)


def test_the_variable_points_to_existing_copies(tmp_path, monkeypatch):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "rows.dat").touch()
    monkeypatch.setenv(DATA_DIR_VARIABLE, str(tmp_path))
    assert fetch(Archive("toy", "rows.dat", "nowhere"), None) == tmp_path / "toy"
    with pytest.raises(InputError, match="does not exist"):
        fetch(Archive("toy", "rows.dat", "nowhere"), tmp_path / "mistyped")
