import contextlib
import http.server
import threading
import time

import pytest


class Echo(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(302 if self.path == "/away" else 200)
        self.send_header("Location", "/there")
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(f"{self.path} {self.headers['Authorization']}\n".encode())
            for _ in range(100 * (self.path == "/slow")):
                self.wfile.write(b"drip\n")
                time.sleep(0.05)

    def log_message(self, *_details):
        pass


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("address", "seen"),
    [
        ("{}/donn\u00e9es%20a?q=\u00fc", "/donn%C3%A9es%20a?q=%C3%BC None"),
        ("ann:p%40ss@{}/a@b", "/a@b Basic YW5uOnBAc3M="),
        ("ann:secret@{}/away", "/there None"),
    ],
)
def test_accents_and_logins_reach_the_server(run, host, address, seen):
    assert run(f"cat(readLines('http://{address.format(host)}'))") == seen


def test_the_timeout_covers_the_whole_reply(run, host):
    code = f"tryCatch(readLines('http://ann:secret@{host}/slow'), warning = conditionMessage)"
    shown = run(f"options(timeout = 0.3); cat({code})")
    assert "Timeout of 0.3 seconds" in shown
    assert "secret" not in shown
