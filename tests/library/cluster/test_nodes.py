import contextlib
import importlib.util
import io
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from rlite import Interpreter, RError


def test_joining_a_scheduler_gives_a_node_on_each_worker(r):
    pids = r.eval("unlist(clusterEvalQ(cl, Sys.getpid()))")
    assert len({*pids, os.getpid()}) == 3


def test_clusters_on_the_same_workers_share_no_variables(r):
    r.eval("x <- 1; clusterExport(cl, 'x'); other <- makeCluster(address); NULL")
    assert r.eval("unlist(clusterEvalQ(cl, exists('x')))").all()
    assert not r.eval("unlist(clusterEvalQ(other, exists('x')))").any()


def test_a_fork_cluster_begins_with_the_callers_variables(r):
    r.eval("x <- 21; forked <- makeCluster(address, 'FORK'); NULL")
    assert r.eval("parSapply(forked, 1:2, function(i) i * x)").tolist() == [21, 42]


def test_outfile_shows_what_nodes_print(r):
    assert r.capture("x <- clusterEvalQ(cl, print(1))") == ""
    assert (
        r.capture("x <- clusterEvalQ(makeCluster(address, outfile = ''), print(1))")
        == "[1] 1\n" * 2
    )


def test_an_error_keeps_its_class_and_fields(r):
    code = """tryCatch(
        parLapply(cl, 1:2, function(i) if (i == 2) stop(errorCondition("no", class = "mine", at = i))),
        mine = function(e) paste(e$at, conditionMessage(e)))"""
    assert r.eval(code) == "2 one node produced an error: no"


def test_cancelled_work_frees_the_workers_and_keeps_their_variables(r):
    r.eval("x <- 7; clusterExport(cl, 'x')")
    for endless in ("Sys.sleep(600)", "{ s <- 0; repeat s <- s + sqrt(2) }"):
        with pytest.raises(TimeoutError):
            r.eval(f"clusterEvalQ(cl, try({endless}))", timeout=1)
        assert r.eval("unlist(clusterEvalQ(cl, x))", timeout=30).tolist() == [7, 7]


def test_a_long_run_shows_progress_on_a_terminal(scheduler):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    screen = Terminal()
    with Interpreter(stderr=screen) as r:
        r["address"] = scheduler.scheduler.address
        r.eval("parallel::parLapply(parallel::makeCluster(address), rep(0.1, 40), Sys.sleep)")
    assert "cluster [=====" in screen.getvalue()


def test_a_dead_node_is_named(r):
    r.eval("x <- 1; clusterExport(cl, 'x')")
    os.kill(r.eval("cl[[2]]$pid"), signal.SIGKILL)
    with pytest.raises(RError, match="node 2 has died, and its variables are lost"):
        r.eval("clusterEvalQ(cl, x)", timeout=30)
    assert r.eval("clusterEvalQ(cl[1], x)[[1]]") == 1


def test_without_dask_the_error_gives_the_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with Interpreter() as r, pytest.raises(RError, match=r'pip install "\.\[cluster\]"'):
        r.eval("parallel::makeCluster(2)")


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_local_workers_listen_on_loopback_and_end_with_the_interpreter(tmp_path, ending, status):
    code = """cl <- parallel::makeCluster(1)
        parallel::clusterEvalQ(cl, { file.create("busy"); Sys.sleep(600) })"""
    command = [sys.executable, "-m", "rlite", "-e", code]
    process = psutil.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True)
    try:
        deadline = time.monotonic() + 60
        while not (tmp_path / "busy").exists():
            assert is_running(process) and time.monotonic() < deadline
            time.sleep(0.05)
        family = process.children(recursive=True)
        sockets = [each for member in (process, *family) for each in member.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        os.killpg(process.pid, ending)
        assert process.communicate(timeout=30)[1] == b""
        assert process.returncode == status
    finally:
        if is_running(process):
            process.kill()
    while any(map(is_running, family)):
        assert time.monotonic() < deadline, "a process outlived the interpreter"
        time.sleep(0.05)


def test_mclapply_runs_a_job_again_if_its_worker_dies(tmp_path):
    with Interpreter() as r:
        r.call("setwd", str(tmp_path))
        r["python_function"] = print  # cannot travel, and must not stop the other variables
        code = """k <- 10; unlist(parallel::mclapply(1:2, function(i) {
            if (i == 2 && dir.create("once", showWarnings = FALSE)) system(paste("kill -9", Sys.getpid()))
            i * k
        }))"""
        assert r.eval(code, timeout=60).tolist() == [10, 20]
    assert (tmp_path / "once").exists()
