"""Collecting printed output as text."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

from rlite.engine import Choice, Invisible, LazyDots, builtin, current
from rlite.engine.toplevel import print_value
from rlite.library.base.display.concatenation import write_to
from rlite.values import Value, character


def captured(run: Callable[[], Any], *, messages: bool = False) -> str:
    """What `run` writes to the output (or to the message stream)."""
    sinks, buffer = current().message_sinks if messages else current().sinks, io.StringIO()
    sinks.append(buffer)
    try:
        run()
    finally:
        if buffer in sinks:
            sinks.remove(buffer)
    return buffer.getvalue()


@builtin(
    'capture.output(..., file = NULL, append = FALSE, type = c("output", "message"), split = FALSE)'
)
def capture_output(
    dots: LazyDots, file: Value, append: bool, stream: Choice, split: bool
) -> Value | Invisible:
    """Evaluate code, and give what it prints as lines of text, or write that to `file`.

    > capture.output(1 + 1, cat("done"))
    [1] "[1] 2" "done"
    """
    session = current()

    def run() -> None:
        for arg in dots.args:
            session.visible = True
            value = arg.force()
            if session.visible:
                print_value(value)

    text = captured(run, messages=stream == "message")
    if split:
        session.write(text)
    if file is not None:
        write_to(file, text, append)
        return Invisible()
    return character(text.removesuffix("\n").split("\n") if text else [])
