import hashlib
import http.server
import threading

import pytest

from rlite.library.polyreg import census
from rlite.values import RError

MADE_UP = b""""age" "cit" "educ" "occ" "sex" "wageinc" "wkswrkd" "yrentry"
"1" 50.3 1 14 102 2 75000 52 0
"2" 41.6 5 16 100 1 12300 20 1985
"3" 24.7 2 13 141 1 15400 52 0
"""


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Stands in for the file's home, and keeps the user's own cache out of it."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.requests += 1
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(self.server.content)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as home:
        home.requests, home.status, home.content = 0, 200, MADE_UP
        monkeypatch.setattr(census, "ADDRESS", f"http://127.0.0.1:{home.server_port}/prgeng.txt")
        monkeypatch.setattr(census, "SHA256", hashlib.sha256(MADE_UP).hexdigest())
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=home.serve_forever, args=(0.01,)).start()
        yield home
        home.shutdown()


def test_the_working_folder_comes_first(run, server, tmp_path):
    (tmp_path / "prgeng.txt").write_bytes(MADE_UP)
    assert run("polyreg::getPE()") == ""
    assert (
        run("cat(names(pe))")
        == "age sex wageinc wkswrkd yrentry ms phd cit1 cit2 cit3 cit4 occ1 occ2 occ3 occ4 occ5"
    )
    assert run("cat(unlist(pe[1, ]))") == "50.3 0 75000 52 1950 1 0 1 0 0 0 0 1 0 0 0"
    assert run("cat(unlist(pe[2, ]))") == "41.6 1 12300 20 1985 0 1 0 0 1 0 1 0 0 0 0"
    assert server.requests == 0


def test_it_downloads_once_and_says_so(run, server):
    assert run("polyreg::getPE(); polyreg::getPE(); cat(nrow(pe))") == "3"
    assert server.requests == 1
    assert run.session.stderr.getvalue().count(f"Downloading prgeng.txt from {census.ADDRESS}") == 1


@pytest.mark.parametrize(("status", "content"), [(404, b""), (200, b"<html>Sign in</html>")])
def test_a_failed_download_names_the_file_and_is_not_kept(run, server, status, content):
    server.status, server.content = status, content
    with pytest.raises(
        RError, match=f"prgeng.txt in the working folder; it is at {census.ADDRESS}"
    ):
        run("polyreg::getPE()")
    server.status, server.content = 200, MADE_UP
    assert run("polyreg::getPE(); cat(nrow(pe))") == "3"
