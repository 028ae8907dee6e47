"""What runs on a Dask worker: R sessions, and batches of calls in them.

R values come and go as the bytes that `saveRDS` writes.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import io
import os
import threading
import time
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from rlite.engine import Dots, Session, caller, catching, current
from rlite.engine.jumps import Jump, Quit
from rlite.engine.stack import raise_in_thread
from rlite.engine.toplevel import take_warnings
from rlite.library.base.numbers.random import stream
from rlite.library.base.packages.libraries import Libraries, library_folders
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.parallel.jobs import packed, unpacked
from rlite.library.parallel.workspaces import restore
from rlite.toolkit.catalog import CATALOG
from rlite.values import List, RError, Value, length, record
from rlite.version import __version__

_REPORT_SECONDS = 0.5
_NEWS_SECONDS = 2


class Setting(NamedTuple):
    """What a new session takes over from the one that asks for it."""

    r_version: tuple[int, int]
    folder: str
    version: str
    libraries: list[str]

    @classmethod
    def here(cls) -> Setting:
        return cls(current().r_version, current().folder, __version__, library_folders())


class Reply(NamedTuple):
    outcomes: bytes  # for each group of calls, a list of their values or the error that ended it
    output: str
    messages: str


class Node(NamedTuple):
    session: Session
    lock: threading.Lock  # a worker may have several threads


class Cancelled(Jump):
    """Ends a task that nobody waits for any more. R code cannot catch it."""


class OnWorker:
    """Session state. Such a session does not start workers of its own for `mclapply`."""

    active = False


def new_session(setting: Setting) -> Session:
    if setting.version != __version__:
        raise RError(f"a worker has rlite {__version__}, but this is rlite {setting.version}")
    session = Session(
        CATALOG, r_version=setting.r_version, stdout=io.StringIO(), stderr=io.StringIO()
    )
    if os.path.isdir(setting.folder):
        session.folder = setting.folder
    session.state(OnWorker).active = True
    with session.running():
        session.state(Libraries).folders = setting.libraries
    return session


@contextlib.contextmanager
def passing_session(setting: Setting) -> Iterator[Session]:
    session = new_session(setting)
    with contextlib.closing(session), session.running():
        yield session


def _nodes(worker: Any = None) -> dict[str, Node]:
    """The sessions that a worker keeps, by the key of their cluster."""
    from distributed import get_worker

    return vars(worker or get_worker()).setdefault("rlite_nodes", {})


def lost_node(number: int | None = None) -> RError:
    return RError(
        f"{f'node {number}' if number else 'a node'} has died, and its variables are lost; "
        "call stopCluster() and makeCluster(), and export them again"
    )


def open_node(key: str, setting: Setting, workspace: bytes | None) -> int:
    session = new_session(setting)
    if workspace:
        with session.running():
            restore(from_bytes(workspace))
    _nodes()[key] = Node(session, threading.Lock())
    return os.getpid()


def close_node(key: str, dask_worker: Any) -> None:
    node = _nodes(dask_worker).pop(key, None)
    if node and node.lock.acquire(timeout=1):
        node.session.close()


async def interrupt(keys: Collection[str] | None, dask_worker: Any) -> None:
    """Stop these cancelled tasks, or all. Dask lets them run to their end, which may be never."""

    def running() -> list[Any]:
        return [task for task in dask_worker.state.executing if keys is None or task.key in keys]

    # Until the worker has heard of the cancellation, it would only go on to the next task.
    deadline = time.monotonic() + _NEWS_SECONDS
    while any(task.state != "cancelled" for task in running()) and time.monotonic() < deadline:
        await asyncio.sleep(0.01)
    stopped = {task.key for task in running()}
    with dask_worker.active_threads_lock:
        for thread, key in dask_worker.active_threads.items():
            if key in stopped:
                raise_in_thread(thread, Cancelled)


class _Reporter:
    """Tells the client now and then what share of a task's calls is done."""

    def __init__(self, topic: str | None, calls: int) -> None:
        self.topic, self.calls, self.done = topic, calls, 0
        self.due = time.monotonic() + _REPORT_SECONDS

    def advance(self) -> None:
        self.done += 1
        if self.topic and (now := time.monotonic()) > self.due:
            from distributed import get_worker

            self.due, worker = now + _REPORT_SECONDS, get_worker()
            shares = {worker.get_current_task(): self.done / self.calls}
            worker.log_event(self.topic, {"shares": shares})


def _drained(written: Any) -> str:
    text = written.getvalue()
    written.seek(0)
    written.truncate()
    return text


def _run(task: Any, groups: Any, topic: str | None) -> Reply:
    """`task` has the function, and each group the leading arguments of some calls to it."""
    session, more = current(), task.get("more")
    dots = Dots(more.data, tuple(name or None for name, _ in more.items()))
    names = [name or None for name, _ in task.get("varying").items()]
    reporter = _Reporter(topic, sum(map(length, groups.data)))

    def run_group(group: Value) -> Value:
        call = caller(task.get("function"), task.get("shown"), session.global_env, dots, names)
        values = []
        try:
            for arguments in unpacked(group):
                values.append(call(*arguments.data) if len(names) != 1 else call(arguments))
                reporter.advance()
        except Quit:
            raise RError("quit() was called on a worker", None) from None
        return packed(values)

    outcomes = []
    try:
        for group in groups.data:
            caught, value = catching(functools.partial(run_group, group), "error")
            outcomes.append(record({"values" if caught is None else "error": value}))
    finally:
        take_warnings()
        written = _drained(session.stdout), _drained(session.stderr)
    return Reply(to_bytes(List(outcomes)), *written)


def run_on_node(key: str, task: bytes, groups: bytes) -> Reply:
    node = _nodes().get(key)
    if node is None:
        raise lost_node()
    with node.lock, node.session.running():
        return _run(from_bytes(task), from_bytes(groups), key)


def run_in_copy(
    topic: str | None, setting: Setting, workspace: bytes, groups: bytes, seed: bytes | None
) -> Reply:
    """Run calls in a copy of the caller's session. Without a seed, its random numbers are fresh."""
    with passing_session(setting) as session:
        task = restore(from_bytes(workspace))
        if seed is None:
            stream().seed(None)
        else:
            session.global_env.set(".Random.seed", from_bytes(seed))
        return _run(task, from_bytes(groups), topic)
