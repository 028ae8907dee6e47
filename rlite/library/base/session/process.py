"""The running R itself: its version, arguments, clock and end."""

from __future__ import annotations

import os
import platform
import sys
import time

import numpy as np

from rlite.engine import Ignored, Invisible, Promise, alias, builtin, current, invoke, variable
from rlite.engine.jumps import Quit
from rlite.library.base.session.memory import collect_garbage
from rlite.values import (
    NA_REAL,
    RError,
    Value,
    as_doubles,
    character,
    double,
    matrix,
    record,
    with_class,
)
from rlite.version import __version__

_TIMES = ("user.self", "sys.self", "elapsed", "user.child", "sys.child")


class _Clock:
    def __init__(self) -> None:
        self.start = time.perf_counter() - time.process_time()


@builtin("proc.time()", primitive=True)
def proc_time() -> Value:
    """Processor and elapsed seconds so far."""
    elapsed, used = time.perf_counter() - current().state(_Clock).start, os.times()
    seconds = [
        time.process_time() - used.system,  # finer than `used.user`
        used.system,
        elapsed,
        used.children_user,
        used.children_system,
    ]
    return with_class(double(np.round(seconds, 3), names=_TIMES), "proc_time")


@builtin("system.time(expr, gcFirst = TRUE)")
def system_time(expr: Promise, _collect: Ignored) -> Value:
    """The processor and elapsed seconds that evaluating `expr` takes."""
    before = as_doubles(proc_time())
    expr.force()
    return with_class(
        double(np.round(as_doubles(proc_time()) - before, 3).clip(0), names=_TIMES), "proc_time"
    )


@builtin("summary.proc_time(object, ...)")
def summarise_times(x: Value, _dots: Ignored = None) -> Value:
    """User, system and elapsed seconds, with those of child processes counted in."""
    user, system, elapsed, child_user, child_system = as_doubles(x)
    return double(
        [user + child_user, system + child_system, elapsed], names=("user", "system", "elapsed")
    )


@builtin("print.proc_time(x, ...)")
def print_times(x: Value, _dots: Ignored) -> Invisible:
    """Print user, system and elapsed seconds."""
    invoke("print", summarise_times(x))
    return Invisible(x)


@builtin("Sys.sleep(time)")
def sleep(seconds: float) -> Invisible:
    """Wait for this many seconds."""
    if not seconds >= 0:
        raise RError("invalid 'time' value")
    current().stdout.flush()
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 0.05))  # short naps, so that a timeout can end it
    return Invisible()


@builtin("gc(verbose = FALSE, reset = FALSE, full = TRUE)")
def collect(_verbose: Ignored, _reset: Ignored, _full: Ignored) -> Value:
    """Free unreachable memory. rlite does not count cells as GNU R does, so the table holds NA."""
    collect_garbage()
    columns = ("used", "(Mb)", "gc trigger", "(Mb)", "max used", "(Mb)")
    return matrix(np.full((2, 6), NA_REAL), ("Ncells", "Vcells"), columns)


@builtin("commandArgs(trailingOnly = FALSE)")
def command_args(trailing_only: bool) -> Value:
    """The words of the command line; with `trailingOnly`, only those after the script's name."""
    words = current().arguments
    if trailing_only:
        return character(words[words.index("--args") + 1 :] if "--args" in words else [])
    return character(words or ["rlite"])


@builtin("interactive()", primitive=True)
def interactive() -> Value:
    """Whether a person is typing at the console."""
    return current().interactive


@builtin('quit(save = "default", status = 0, runLast = TRUE)')
def quit_(save: str, status: int, run_last: bool) -> Value:
    """End R, after calling any `.Last`. `save = "yes"` writes the workspace to .RData."""
    if run_last and (last := invoke("get0", ".Last", current().global_env, "function")):
        invoke(last)
    if save == "yes":
        invoke("save.image")
    raise Quit(status)


alias("q", "quit")


@builtin("R.Version()")
def r_version() -> Value:
    """The version of R that rlite is behaving as."""
    major, minor = current().r_version
    system = sys.platform
    return record(
        {
            "platform": f"{platform.machine()}-{system}",
            "arch": platform.machine(),
            "os": system,
            "system": f"{platform.machine()}, {system}",
            "status": "",
            "major": str(major),
            "minor": f"{minor}.0",
            "year": str((2014 if major == 3 else 2021) + minor),
            "language": "R",
            "version.string": f"R version {major}.{minor}.0 (rlite {__version__})",
        }
    )


@variable("R.version")
@variable("version")
def version() -> Value:
    """The version of R that rlite is behaving as."""
    return with_class(r_version(), "simple.list")


@variable("R.version.string")
def version_string() -> Value:
    """The version of R that rlite is behaving as, in one line."""
    return invoke("$", r_version(), "version.string")


@builtin("Sys.getpid()")
def process_id() -> Value:
    """The number of this process."""
    return os.getpid()


@builtin("Sys.info()")
def system_info() -> Value:
    """The operating system and machine."""
    import getpass

    names = (
        "sysname",
        "release",
        "version",
        "nodename",
        "machine",
        "login",
        "user",
        "effective_user",
    )
    about = platform.uname()
    return character(
        [
            about.system,
            about.release,
            about.version,
            about.node,
            about.machine,
            *[getpass.getuser()] * 3,
        ],
        names=names,
    )
