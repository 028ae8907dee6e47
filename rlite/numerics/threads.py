"""Spreading blocks of array work over the cores.

The BLAS is held to one thread meanwhile. Its own threads wait for each other at every call, which
on a busy machine makes a narrow product a hundred times slower.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

_Block = TypeVar("_Block")
_Result = TypeVar("_Result")

_MOST_THREADS = 8


@functools.cache
def _controller(_has_scipy: bool) -> Any:
    """It knows the libraries that are loaded when it is made, and scipy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _OneBlasThread:
    """The limit is the whole process's, so it lasts until the last user has left."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _controller("scipy.linalg" in sys.modules).limit(
                    limits=1, user_api="blas"
                )
            self._users += 1

    def __exit__(self, *_error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()
_UNLIMITED = contextlib.nullcontext()


def one_blas_thread(wanted: bool = True) -> contextlib.AbstractContextManager[None]:
    return _ONE_BLAS_THREAD if wanted else _UNLIMITED


def in_threads(task: Callable[[_Block], _Result], blocks: Sequence[_Block]) -> Iterator[_Result]:
    """The task's result for each block, in order."""
    from concurrent.futures import ThreadPoolExecutor

    context = contextvars.copy_context()  # holds numpy's error state
    workers = min(os.cpu_count() or 1, len(blocks), _MOST_THREADS)
    with one_blas_thread(), ThreadPoolExecutor(workers) as pool:
        yield from pool.map(lambda block: context.copy().run(task, block), blocks)
