"""Diverting output: `sink`."""

from __future__ import annotations

from rlite.engine import Choice, builtin, current
from rlite.engine.session import Writer
from rlite.library.base.io.connections import Connection, Console, FileConnection, connection_of
from rlite.values import RError, Value, as_int, as_string, inherits, is_character, warn

_MAX_SINKS = 20


class _Diversion:
    """Output on its way to a connection, and with `split` to where it went before as well."""

    def __init__(self, file: Value, append: bool, copy: Writer | None) -> None:
        self.file = file  # kept, so that the connection is not collected as unused
        self.copy = copy
        self.connection: Connection = (
            FileConnection(as_string(file)) if is_character(file) else connection_of(file)
        )
        self.opened_here = not self.connection.mode
        if self.opened_here:
            self.connection.open("at" if append else "wt")
        elif not self.connection.can_write:
            raise RError("cannot write to connection")
        self.target: Writer = self.connection
        if isinstance(self.connection, Console):
            session = current()
            self.target = _output() if self.connection.description == "stdout" else session.stderr

    def write(self, text: str, /) -> None:
        self.target.write(text)
        if self.copy:
            self.copy.write(text)

    def flush(self) -> None:
        self.target.flush()

    def finish(self) -> None:
        self.flush()
        if self.opened_here:
            self.connection.close()


class _OpenDiversions:
    """Finishes the files of sinks that a script never ended."""

    def close(self) -> None:
        while current().sinks:
            _end(current().sinks)


def _output() -> Writer:
    return current().sinks[-1] if current().sinks else current().stdout


def _end(sinks: list[Writer]) -> None:
    ended = sinks.pop()
    if isinstance(ended, _Diversion):
        ended.finish()


@builtin(
    'sink(file = NULL, append = FALSE, type = c("output", "message"), split = FALSE)', visible=False
)
def sink(file: Value, append: bool, stream: Choice, split: bool) -> None:
    """Send output to a file or a connection from now on; `sink()` ends the latest diversion."""
    session = current()
    if stream == "message":
        if file is not None and not inherits(file, "connection"):
            raise RError("'file' must be NULL or an already open connection")
        if split:
            raise RError("cannot split the message connection")
        if session.message_sinks:
            _end(session.message_sinks)
        if file is not None:
            session.message_sinks.append(_Diversion(file, append, None))
    elif file is None:
        if session.sinks:
            _end(session.sinks)
        else:
            warn("no sink to remove")
    elif not (is_character(file) or inherits(file, "connection")):
        raise RError("'file' must be NULL, a connection or a character string")
    elif len(session.sinks) >= _MAX_SINKS:
        raise RError("sink stack is full")
    else:
        session.sinks.append(_Diversion(file, append, _output() if split else None))
        session.state(_OpenDiversions)


@builtin('sink.number(type = c("output", "message"))')
def sink_number(stream: Choice) -> Value:
    """How many diversions of output there are, or the connection that messages go to."""
    if stream == "output":
        return len(current().sinks)
    files = [each.file for each in current().message_sinks if isinstance(each, _Diversion)]
    return as_int(files[-1]) if files else 2
