"""Finding the line of a function on which an error arose. Nothing is worked out until then."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rlite.engine.running import current
from rlite.syntax import statements
from rlite.syntax.sources import Source
from rlite.values import Call, RError, Symbol, as_integers, attr


class _Definition(NamedTuple):
    expr: Any
    text: str
    file: str
    line: int


class Definitions:
    """The top-level statements that define functions, by the name that they assign."""

    def __init__(self) -> None:
        self.by_name: dict[str, _Definition] = {}


def note_statement(expr: Any, text: str, file: str, line: int) -> None:
    """`file` is empty for what was typed; its lines are then counted from the statement's first."""
    is_assignment = isinstance(expr, Call) and expr.head in ("<-", "=") and len(expr.args) == 2
    if is_assignment and "{" in text and isinstance(name := expr.args[0], Symbol):
        found = _Definition(expr, text, file, line if file else 1)
        current().state(Definitions).by_name[name.name] = found


def _parts(expr: Any, twin: Any, line: int) -> Iterator[tuple[Any, int]]:
    """Each part of `expr` with its statement's line, which `twin`, parsed with references, has."""
    pending = [(expr, twin, line)]
    while pending:
        expr, twin, line = pending.pop()
        yield expr, line
        if isinstance(expr, Call) and isinstance(twin, Call):
            kept = attr(twin, "srcref")
            lines = [as_integers(each)[0] for each in kept.data[1:]] if kept is not None else None
            pending += zip(expr.args, twin.args, lines or [line] * len(expr.args), strict=False)


def _lines(definition: _Definition) -> list[tuple[Any, int]]:
    text = definition.text
    twin = next(statements(text, source=Source(text, ""))).expr
    return list(_parts(definition.expr, twin, 1))


def place_in_function(error: RError) -> str | None:
    """Such as "In fit, at analysis.R:4", for the innermost of the user's own functions."""
    known = current().state(Definitions).by_name
    for depth in range(len(error.stack) - 1, -1, -1):
        name = error.stack[depth].head
        if name not in known:
            continue
        definition, parts = known[name], _lines(known[name])
        inner = [error.call, *error.stack[:depth:-1]]
        found = [line for call in inner for part, line in parts if part is call is not None][:1]
        # An unknown name has no call of its own, so it is placed only if it stands on one line.
        found = found or list(
            {
                line
                for part, line in parts
                if isinstance(part, Symbol) and error.message == f"object '{part.name}' not found"
            }
        )
        if len(found) == 1:
            line = definition.line + found.pop() - 1
            return f"In {name}, at {definition.file + ':' if definition.file else 'line '}{line}"
    return None
