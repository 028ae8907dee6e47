"""Connections to Dask schedulers: starting and joining them, waiting for tasks, cancelling them."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

from rlite.engine import current
from rlite.library.parallel import nodes
from rlite.toolkit.progress import Progress
from rlite.values import RError

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 60  # for a scheduler that has no worker
_POLL_SECONDS = 0.2
_MOST_WORKERS = 128


def require_dask() -> None:
    if not all(map(importlib.util.find_spec, ("dask", "distributed"))):
        raise RError('this needs Dask; in rlite\'s folder, run: pip install ".[cluster]"')


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Scheduler:
    """A Dask client, and the process that holds its scheduler if this session started that."""

    def __init__(self, client: Any, host: subprocess.Popen[str] | None = None) -> None:
        self.client, self.host = client, host
        self.key = f"rlite-{uuid.uuid4().hex}"
        self.has_nodes = False
        self._shares: dict[str, float] = {}  # how far each running task says it has come

    @classmethod
    def join(cls, address: str, host: subprocess.Popen[str] | None = None) -> Scheduler:
        require_dask()
        from distributed import Client

        try:
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise RError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        joined = cls(client, host)
        client.subscribe_topic(joined.key, lambda event: joined._shares.update(event[1]["shares"]))
        return joined

    @classmethod
    def start(cls, workers: int, memory: str = "") -> Scheduler:
        require_dask()
        if workers > _MOST_WORKERS:
            raise RError(f"cannot start {workers} workers: rlite's limit is {_MOST_WORKERS}")
        host = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.host", str(workers), memory],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )
        try:
            importlib.import_module("distributed")  # meanwhile
            answer = host.stdout.readline().strip()  # type: ignore[union-attr]
            if not answer.startswith("tcp://"):
                raise RError(f"the workers did not start: {answer}")
            return cls.join(answer, host)
        except BaseException:
            host.communicate()
            raise

    def workers(self) -> list[str]:
        """The addresses of the workers. It waits a while for the first."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (found := self._present()):
            if time.monotonic() > deadline:
                raise RError("the Dask scheduler has no workers")
            time.sleep(_POLL_SECONDS)
        return sorted(found)

    def _present(self) -> Collection[str]:
        with contextlib.suppress(OSError, AttributeError):  # a client drops a lost `scheduler`
            if self.client.status == "running":
                return self.client.sync(
                    self.client.scheduler.ncores, callback_timeout=_PATIENCE_SECONDS
                )
        raise RError("the connection to the Dask scheduler is lost")

    def results(
        self,
        label: str,
        submit: Callable[[Any], Sequence[Any]],
        needed: Mapping[str, int] | None = None,
        subjects: Sequence[str] = (),
    ) -> list[Any]:
        """The results of the futures that `submit` makes with the client.

        `needed` numbers the workers that the tasks cannot do without, and `subjects` says what
        each task works on. Whatever ends the wait early, Ctrl-C included, stops the tasks too.
        """
        import dask

        self._present()
        futures: Sequence[Any] = ()
        try:
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
                futures = submit(self.client)
            self._wait(label, futures, needed or {})
            return self.client.gather(futures)
        except BaseException as error:
            pairs = zip(subjects, futures, strict=False)
            where = next((f" on {name}" for name, each in pairs if each.status == "error"), "")
            self._cancel(futures)
            if not isinstance(error, Exception):
                raise
            if not isinstance(error, RError):
                self._present()  # a lost connection is the plainer thing to report
                raise RError(f"the cluster failed{where}: {_described(error)}") from error
            own = RError(error.message, classes=error.classes)
            own.hint = error.hint
            raise own from None
        finally:
            self._shares.clear()

    def _wait(self, label: str, futures: Sequence[Any], needed: Mapping[str, int]) -> None:
        from distributed import wait

        with Progress(label, len(futures)) as bar:
            while True:
                with contextlib.suppress(TimeoutError), self.client.as_current():
                    wait(futures, _POLL_SECONDS)
                if failed := [each for each in futures if each.status in ("error", "cancelled")]:
                    failed[0].result()
                running = [each for each in futures if each.status != "finished"]
                if not running:
                    return
                present = self._present() if needed else self.workers()
                for address, number in needed.items():
                    if address not in present:
                        raise nodes.lost_node(number)
                left = sum(1 - self._shares.get(each.key, 0) for each in running)
                bar.advance(len(futures) - left - bar.done)

    def _cancel(self, futures: Sequence[Any]) -> None:
        keys = {each.key for each in futures}
        if keys and self.client.status == "running":
            with contextlib.suppress(Exception):  # the first error is the one to report
                self.client.cancel(futures)
                # Others may be using workers that this session did not start.
                self._tell_workers(nodes.interrupt, None if self.host else keys)

    def _tell_workers(self, order: Callable[..., Any], argument: Any) -> None:
        self.client.sync(
            self.client.run, order, argument, on_error="ignore", callback_timeout=_CONNECT_SECONDS
        )

    def close(self) -> None:
        try:
            with contextlib.suppress(OSError):
                if self.has_nodes and self.client.status == "running":
                    self._tell_workers(nodes.close_node, self.key)
            self.client.close()
        finally:
            if self.host:
                self.host.communicate()


def _described(error: Exception) -> str:
    from distributed import KilledWorker

    if isinstance(error, KilledWorker):
        return "every worker that ran one of the tasks died, perhaps for lack of memory"
    return f"{type(error).__name__}: {error}".strip()


class Schedulers:
    """A session's connections."""

    def __init__(self) -> None:
        self.clusters: dict[str, Scheduler] = {}  # those of `makeCluster`, oldest first
        self.default: Any = None  # the R value given to `setDefaultCluster`
        self._own: Scheduler | None = None
        self._own_size = 0
        self._borrowed: Scheduler | None = None

    def own(self, workers: int) -> Scheduler:
        """At least so many local workers, kept for the next call since they are slow to start."""
        if self._own and (self._own_size < workers or self._own.client.status != "running"):
            self._own.close()
            self._own = None
        if self._own is None:
            self._own, self._own_size = Scheduler.start(workers), workers
        return self._own

    def for_data(self) -> Scheduler:
        """The default cluster, the newest one, Python's Dask client, or else local workers."""
        if self.default is not None:
            return self.clusters[self.default.data[0].get("cluster")]
        if self.clusters:
            return next(reversed(self.clusters.values()))
        require_dask()
        from distributed import default_client

        try:
            client = default_client()
        except ValueError:
            return self.own(usable_cores())
        if self._borrowed is None or self._borrowed.client is not client:
            self._borrowed = Scheduler(client)
        return self._borrowed

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for scheduler in filter(None, (self._own, *self.clusters.values())):
                stack.callback(scheduler.close)


def schedulers() -> Schedulers:
    return current().state(Schedulers)
