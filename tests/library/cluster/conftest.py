import io
import json
import subprocess
import sys
import time

import psutil
import pytest

from rlite import Interpreter


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """A client of a `dask scheduler` with two workers, started as docs/parallel.md says."""
    from distributed import Client

    folder = tmp_path_factory.mktemp("scheduler")
    file = folder / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", str(file)]
    commands = (
        ["scheduler", "--port", "0"],
        ["worker", "--nworkers", "2", "--nthreads", "1", "--local-directory", str(folder)],
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = [
        psutil.Popen([sys.executable, "-m", "dask", *command, *common], **quiet)
        for command in commands
    ]
    try:
        deadline = time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        with Client(json.loads(file.read_text())["address"], set_as_default=False) as client:
            yield client
    finally:
        for process in started:
            process.kill()  # the workers end with their parent
            process.wait()


@pytest.fixture
def r(scheduler, tmp_path):
    """An interpreter in an empty folder, whose `cl` has joined the scheduler."""
    scheduler.wait_for_workers(2, timeout=60)  # one that a test killed is started again
    with Interpreter(stderr=io.StringIO()) as interpreter:
        interpreter.call("setwd", str(tmp_path))
        interpreter["address"] = scheduler.scheduler.address
        interpreter.eval("library(parallel); library(arrow); cl <- makeCluster(address); NULL")
        yield interpreter
