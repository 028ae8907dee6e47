"""The program that holds a local Dask scheduler and its workers until its input is closed.

As a process of its own it is out of the reach of Ctrl-C, its workers do not import the user's main
module again, and it notices even when the interpreter is killed.
"""

from __future__ import annotations

import multiprocessing
import os
import shutil
import sys
import tempfile

_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Dask cannot spill R's variables, so a worker that paused for memory would never go on.
    "distributed.worker.memory.pause": False,
    # Trimming the heap after every array would double the time of vector arithmetic.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}


def serve(workers: int, memory: str) -> None:
    import dask
    from distributed import LocalCluster

    folder = tempfile.mkdtemp(prefix="rlite-cluster-")
    try:
        dask.config.set({**_SETTINGS, "temporary-directory": folder})
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or None,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
        )
        print(cluster.scheduler_address, flush=True)
        sys.stdin.read()
    except Exception as error:
        print(error.__cause__ or error, flush=True)
    finally:
        # An orderly stop would wait for the tasks that are still running.
        for worker in multiprocessing.active_children():
            worker.kill()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
