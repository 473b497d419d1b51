"""Downloads, from a server on the loopback interface."""

import hashlib
import http.server
import io
import threading

import pytest

import wick
from wick import hub


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It gives a checkpoint for any path, and only half of it for one that starts with /short."""
    file = io.BytesIO()
    wick.save({"weight": wick.arange(3)}, file)
    body = file.getvalue()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            running.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if self.path.startswith("/short") else body)

    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.digest = 0, hashlib.sha256(body).hexdigest()
        running.url = f"http://127.0.0.1:{running.server_port}"
        thread = threading.Thread(target=running.serve_forever, args=(0.01,))
        thread.start()
        yield running
        running.shutdown()
        thread.join()


def test_weights_are_downloaded_once(server, tmp_path):
    name = f"net-{server.digest[:8]}.pth"
    for _ in range(2):
        assert hub.load_state_dict_from_url(f"{server.url}/{name}", check_hash=True)["weight"].tolist() == [0, 1, 2]
    assert server.requests == 1
    assert (tmp_path / "hub" / "checkpoints" / name).exists()


@pytest.mark.parametrize(("name", "reason"), [("net-00000000.pth", "hash"), ("short.pth", "ended after")])
def test_a_bad_download_leaves_nothing(server, tmp_path, name, reason):
    with pytest.raises(RuntimeError, match=reason):
        hub.load_state_dict_from_url(f"{server.url}/{name}", tmp_path, check_hash=True)
    assert not list(tmp_path.iterdir())


def test_a_local_folder_gives_its_models(tmp_path):
    (tmp_path / "hubconf.py").write_text("def double(x):\n    return 2 * x\n")
    assert hub.load(tmp_path, "double", 4, source="local") == 8
