"""Finding where code spends its time, by looking at the running calls now and then."""

from __future__ import annotations

import re
import threading
import time
from collections import Counter
from typing import TextIO

import numpy as np

from rlite.engine import Session, Unsupported, builtin, current, invoke
from rlite.values import (
    RError,
    Value,
    as_string,
    as_strings,
    character,
    data_frame,
    record,
    with_attr,
)


class _Sampler:
    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self.stopping = threading.Event()

    def stop(self) -> None:
        if self.thread is not None:
            self.stopping.set()
            self.thread.join()
            self.stopping.clear()
            self.thread = None

    def sample(self, session: Session, file: TextIO, interval: float) -> None:
        """A look can be late, since it waits for the interpreter; it then counts several times."""
        with file:
            start, taken = time.monotonic(), 0
            while not self.stopping.wait(interval):
                names = "".join(
                    f'"{each.call.head or "<Anonymous>"}" ' for each in session.activations()[::-1]
                )
                due = int((time.monotonic() - start) / interval) - taken
                file.write(f"{names}\n" * due * bool(names))
                taken += due


@builtin(
    """Rprof(filename = "Rprof.out", append = FALSE, interval = 0.02, memory.profiling = FALSE,
    gc.profiling = FALSE, line.profiling = FALSE)""",
    visible=False,
)
def profile(
    name: str | None, append: bool, interval: float, _memory: Unsupported, _collections: Unsupported,
    _lines: Unsupported,
) -> None:  # fmt: skip
    """Write the running calls to a file every `interval` seconds, until `Rprof(NULL)`."""
    session = current()
    (sampler := session.state(_Sampler)).stop()
    if not 0.001 <= interval < 1e6:
        raise RError("'interval' must be at least 0.001")
    if name:
        invoke("cat", f"sample.interval={interval * 1e6:.0f}\n", file=name, append=append)
        file = open(as_string(invoke("normalizePath", name)), "a", 1, "utf-8")  # noqa: SIM115
        sampler.thread = threading.Thread(
            target=sampler.sample, args=(session, file, interval), daemon=True
        )
        sampler.thread.start()


@builtin('summaryRprof(filename = "Rprof.out", ...)')
def summarise_profile(name: Value, _dots: Unsupported) -> Value:
    """The time in each function itself, and with what it called, from the file that `Rprof` wrote."""
    lines = as_strings(invoke("readLines", name))
    if not lines or not (found := re.search(r"sample.interval=(\d+)", lines[0])):
        raise RError("the file is not from Rprof")
    interval = int(found[1]) / 1e6
    stacks = [re.findall('"[^"]*"', line) for line in lines if re.match('"[^"]*"', line)]
    counts = {
        "self": Counter(each[0] for each in stacks),
        "total": Counter(name for each in stacks for name in set(each)),
    }

    def table(first: str, second: str) -> Value:
        names = sorted(
            counts[first], key=lambda name: (-counts[first][name], -counts[second][name], name)
        )
        columns = {}
        for kind in first, second:
            samples = np.array([counts[kind][name] for name in names], float)
            columns[f"{kind}.time"] = (samples * interval).round(2 if interval >= 0.01 else 3)
            columns[f"{kind}.pct"] = (100 * samples / max(len(stacks), 1)).round(2)
        return with_attr(data_frame(columns), "row.names", character(names))

    fields = {"by.self": table("self", "total"), "by.total": table("total", "self")}
    return record(fields | {"sample.interval": interval, "sampling.time": len(stacks) * interval})
