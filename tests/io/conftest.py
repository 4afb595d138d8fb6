import functools
import http.server
import threading

import pytest


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.server.requests.append(self.path)
        super().do_GET()

    def copyfile(self, source, target):
        data = source.read()
        target.write(self.server.faults.pop()(data) if self.server.faults else data)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A web server on loopback. It serves `root`, and passes replies through `faults`, if any."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root = tmp_path / "served"
    root.mkdir()
    handler = functools.partial(Handler, directory=root)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        running.root, running.url = root, f"http://127.0.0.1:{running.server_port}"
        running.requests, running.faults = [], []
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()
