"""What the console and notebooks do alike with the code that a person types."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rlite.engine import current
from rlite.engine.locations import note_statement
from rlite.engine.toplevel import error_option
from rlite.library.base.language.debugger import Debugger
from rlite.syntax import statements
from rlite.syntax.sources import Source
from rlite.values import Value, as_flag, option


def typed_statements(text: str, name: str) -> Iterator[Value]:
    """Functions keep their text, so that they print as they were typed."""
    text = text.replace("\r\n", "\n")
    source = Source(text, "") if as_flag(option("keep.source") or False) else None
    for expr, line, start, end in statements(text, name, source=source):
        note_statement(expr, text[start:end], "", line)
        yield expr
        current().state(Debugger).reset()


@contextmanager
def watching_errors() -> Iterator[None]:
    """Honour `options(error = )`, and the debugger's `Q`."""
    try:
        with error_option():
            yield
    finally:
        current().state(Debugger).reset()
