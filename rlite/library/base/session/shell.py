"""Running the operating system's commands."""

from __future__ import annotations

import contextlib
import math
import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time

from rlite.engine import Ignored, Invisible, builtin, current, invoke
from rlite.engine.time_limits import seconds_left
from rlite.values import RError, Value, as_strings, character, names_of, warn, with_attr

_NOT_FOUND, _TIMED_OUT = 127, 124


def _variables() -> dict[str, str]:
    values = invoke("Sys.getenv")
    return dict(zip(names_of(values) or (), as_strings(values), strict=True))


def _completed(command: str, text: str, timeout: float) -> subprocess.CompletedProcess[str]:
    # Only a group of its own lets all that a command starts be ended, but it loses the terminal.
    is_group = os.name == "posix" and bool(timeout or seconds_left())
    end = time.monotonic() + (timeout or math.inf)
    with tempfile.TemporaryFile() as given:
        given.write(text.encode("utf-8", "surrogateescape"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            shell=True,
            cwd=current().folder,
            env=_variables(),
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=is_group,
        )
    with process:
        try:
            while time.monotonic() < end:
                with contextlib.suppress(subprocess.TimeoutExpired):  # short waits can be ended
                    output, messages = process.communicate(timeout=0.05)
                    return subprocess.CompletedProcess(command, process.wait(), output, messages)
            raise subprocess.TimeoutExpired(command, timeout)
        except BaseException:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL) if is_group else process.kill()
            raise


def _run(
    command: str, collect: bool, wait: bool, lines: Value, timeout: float
) -> Value | Invisible:
    session = current()
    session.stdout.flush()
    try:
        done = _completed(
            command if wait or collect else f"{command} >/dev/null 2>&1 &",
            "".join(f"{line}\n" for line in as_strings(lines)),
            timeout,
        )
    except subprocess.TimeoutExpired:
        warn(f"command '{command}' timed out after {timeout:g}s")
        return with_attr(character([]), "status", _TIMED_OUT) if collect else Invisible(_TIMED_OUT)
    session.write_message(done.stderr)
    status = done.returncode
    if not collect:
        session.stdout.write(done.stdout)
        if status == _NOT_FOUND:
            warn("error in running command")
        return Invisible(status)
    if status == _NOT_FOUND:
        raise RError("error in running command")
    if status:
        warn(f"running command '{command}' had status {status}")
    return with_attr(character(done.stdout.splitlines()), "status", status or None)


@builtin(
    "system(command, intern = FALSE, ignore.stdout = FALSE, ignore.stderr = FALSE, wait = TRUE, "
    "input = NULL, show.output.on.console = TRUE, minimized = FALSE, invisible = TRUE, "
    "timeout = 0, receive.console.signals = wait)"
)
def system(
    command: str,
    intern: bool,
    no_output: bool,
    no_messages: bool,
    wait: bool,
    lines: Value,
    _on_console: Ignored,
    _minimized: Ignored,
    _invisible: Ignored,
    timeout: float,
    _signals: Ignored,
) -> Value | Invisible:
    """Run a shell command. Give its output as lines if `intern` is TRUE, or else its status."""
    command += " >/dev/null" * no_output + " 2>/dev/null" * no_messages
    return _run(command, intern, wait, lines, timeout)


def _redirection(operator: str, target: Value) -> list[str]:
    if target is None or target is False:
        return [f"{operator}/dev/null"]
    return [operator + shlex.quote(target)] if isinstance(target, str) and target else []


@builtin(
    'system2(command, args = character(), stdout = "", stderr = "", stdin = "", input = NULL, '
    "env = character(), wait = TRUE, minimized = FALSE, invisible = TRUE, timeout = 0, "
    "receive.console.signals = wait)"
)
def system2(
    command: str,
    args: Value,
    output: Value,
    messages: Value,
    source: str,
    lines: Value,
    settings: Value,
    wait: bool,
    _minimized: Ignored,
    _invisible: Ignored,
    timeout: float,
    _signals: Ignored,
) -> Value | Invisible:
    """Run a program. `stdout` and `stderr` are "", a file, FALSE to discard or TRUE to collect."""
    merged = messages is True or (messages == output and messages not in ("", False, None))
    words = [
        *as_strings(settings),
        shlex.quote(command),
        *as_strings(args),
        *_redirection(">", output),
        *(["2>&1"] if merged else _redirection("2>", messages)),
        *_redirection("<", source),
    ]
    return _run(" ".join(words), output is True or messages is True, wait, lines, timeout)


@builtin("Sys.which(names)", needs="!anyNA(names)")
def which_program(names: Value) -> Value:
    """Where each program is on the search path, or "" if it is not there."""
    programs, path = as_strings(names), _variables().get("PATH")
    return character([shutil.which(name, path=path) or "" for name in programs], names=programs)
