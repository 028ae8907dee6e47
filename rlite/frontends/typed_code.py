"""What the console and notebooks do alike with the code that a person types."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rlite.engine import conditions, current, evaluate, invoke
from rlite.engine.dialogue import BackToPrompt
from rlite.engine.locations import note_statement
from rlite.engine.toplevel import report_error
from rlite.library.base.language.debugger import Debugger
from rlite.syntax import statements
from rlite.syntax.sources import Source
from rlite.values import Expression, Function, RError, Value, as_flag, option

_GO_ON = ("signalCondition", "warning", "message")  # after signalling even an error


def typed_statements(text: str, name: str) -> Iterator[Value]:
    """Functions keep their text, so that they print as they were typed."""
    text = text.replace("\r\n", "\n")
    source = Source(text, "") if as_flag(option("keep.source") or False) else None
    for expr, line, start, end in statements(text, name, source=source):
        note_statement(expr, text[start:end], "", line)
        yield expr
        current().state(Debugger).reset()


def _apply_error_option(condition: Value) -> None:
    """It runs while the calls that failed are still active."""
    session, action = current(), option("error")
    calls = [running.call for running in session.activations()]
    if action is None or (calls and calls[-1].head in _GO_ON):
        return
    error = RError(conditions.condition_message(condition), invoke("conditionCall", condition))
    error.condition, error.stack = condition, calls
    report_error(error)
    if isinstance(action, Function):
        invoke(action)
    else:
        for expr in action.data if isinstance(action, Expression) else [action]:
            evaluate(expr, session.global_env)
    raise BackToPrompt


@contextmanager
def watching_errors() -> Iterator[None]:
    """Honour `options(error = )`, and the debugger's `Q`."""
    try:
        with conditions.handling([("error", _apply_error_option)]):
            yield
    except BackToPrompt:
        pass
    finally:
        current().state(Debugger).reset()
