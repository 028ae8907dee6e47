import io

import pytest

from rlite.engine import Session
from rlite.engine.jumps import Quit
from rlite.engine.toplevel import run_expression, run_script
from rlite.frontends.sessions import new_session


@pytest.fixture(autouse=True)
def faults(monkeypatch):
    """A Python exception inside rlite fails the test, even if R code has caught it."""
    met = []
    monkeypatch.setattr(Session, "note_fault", lambda _session, fault: met.append(fault))
    yield met
    assert [f"{fault.message} in {fault.call!r:.200}" for fault in met] == []


@pytest.fixture(autouse=True)
def own_library(monkeypatch, tmp_path):
    """No test sees the user's packages, or asks CRAN for any."""
    monkeypatch.setenv("RLITE_LIBS", str(tmp_path / "library"))
    monkeypatch.setenv("RLITE_CRAN", (tmp_path / "no-repository").as_uri())


def run_to_the_end(code):
    """A script may also end by `quit()`, with a status of zero."""
    try:
        run_script(code, "case.R")
    except Quit as ending:
        if ending.status:
            raise


@pytest.fixture
def new_run(tmp_path):
    """Each call starts a session in an empty folder, and gives a function that runs code in it."""
    sessions = []

    def start():
        stdout = io.StringIO()
        session = new_session(stdout=stdout, stderr=io.StringIO())
        session.folder = str(tmp_path)
        sessions.append(session)

        def run_code(code):
            before = stdout.tell()
            with session.running():
                if isinstance(code, str):
                    run_to_the_end(code)
                else:
                    for tree in code:
                        run_expression(tree)
            return stdout.getvalue()[before:]

        run_code.session = session
        return run_code

    yield start
    for session in sessions:
        session.close()


@pytest.fixture
def run(new_run):
    """Run R code in one session, and return what it printed."""
    return new_run()
