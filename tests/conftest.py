import io

import pytest

from rlite.engine import Session
from rlite.engine.toplevel import run_script
from rlite.library.catalog import CATALOG


@pytest.fixture
def run(tmp_path):
    """Run R code in one session, in an empty folder, and return what it printed."""
    stdout = io.StringIO()
    session = Session(CATALOG, stdout=stdout, stderr=io.StringIO())
    session.folder = str(tmp_path)

    def run_code(code):
        start = stdout.tell()
        with session.running():
            run_script(code, "case.R")
        return stdout.getvalue()[start:]

    run_code.session = session
    yield run_code
    session.close()
