"""Running top-level expressions: auto-printing, and reporting warnings and errors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from rlite.engine import conditions
from rlite.engine.calling import labelled
from rlite.engine.core.invoking import invoke
from rlite.engine.core.promises import evaluate
from rlite.engine.core.signals import fail, make_condition
from rlite.engine.core.variables import find_function
from rlite.engine.dialogue import BackToPrompt
from rlite.engine.jumps import LoopJump, Return
from rlite.engine.locations import note_statement, place_in_function
from rlite.engine.running import current
from rlite.syntax import statements
from rlite.values import Environment, Expression, Function, RError, Value, is_object, option, unbox
from rlite.values.formal import is_formal

_LISTED_WARNINGS = 10
_GO_ON = ("signalCondition", "warning", "message")  # after signalling even an error


class TaskCallbacks(list[tuple[str, Any, list[Value]]]):
    """Each one's name, its function, and any further argument."""

    def run(self, expr: Value, value: Value, visible: bool) -> None:
        for callback in list(self):
            _, function, more = callback
            if unbox(invoke(function, expr, value, True, visible, *more)) is not True:
                self[:] = [each for each in self if each is not callback]


def print_value(value: Value) -> None:
    """What happens to a visible result at top level."""
    session = current()
    if is_formal(value):
        invoke("show", value)
        return
    printer = find_function(session.global_env, "print") if is_object(value) else "print"
    invoke(printer, labelled(value, "x"))


def run_expression(expr: Value, env: Environment | None = None, *, autoprint: bool = True) -> Value:
    """Evaluate as the top level does. Whatever goes wrong comes out as a signalled RError."""
    session = current()
    try:
        try:
            value = evaluate(expr, env or session.global_env)
        except Return:
            raise RError("no function to return from, jumping to top level", None) from None
        except LoopJump:
            raise RError("no loop for break/next, jump to top level", None) from None
        if visible := autoprint and session.visible:
            print_value(value)
        if env is None and (callbacks := session.state(TaskCallbacks)):
            callbacks.run(expr, value, visible)
    except Exception as error:
        raise fail(error, None) from None
    return value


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
def error_option() -> Iterator[None]:
    """Honour `options(error = )`: its code runs, and the error goes no further."""
    with suppress(BackToPrompt), conditions.handling([("error", _apply_error_option)]):
        yield


def run_script(text: str, file: str, *, echo: bool = False, first_line: int = 1) -> None:
    """Run each expression in turn, printing results and warnings, until the first error.

    After `options(error = )`, an error ends only its own expression.
    """
    session = current()
    text = text.replace("\r\n", "\n")
    lines, echoed = text.split("\n") if echo else [], 0
    keeps_value = ".Last.value" in text  # holding a value makes the next change to it copy it
    for expr, line, start, end in statements(text, file, first_line):
        if echo:
            first = line - first_line
            last = first + 1 + text.count("\n", start, end)
            for number in range(echoed, last):
                session.write(f"{'+' if number > first else '>'} {lines[number]}\n")
            echoed = last
        note_statement(expr, text[start:end], file, line)
        try:
            with nullcontext() if option("error") is None else error_option():
                if keeps_value:
                    session.base_env.set(".Last.value", run_expression(expr))
                else:
                    run_expression(expr)
        except RError as error:
            error.location = error.location or f"{file}:{line}"
            raise
        report_warnings()


def take_warnings() -> tuple[list[Value], int]:
    """The warnings that wait to be shown (at most 50), and how many there were."""
    session = current()
    taken = session.pending_warnings, session.warning_count
    if session.pending_warnings:
        session.last_warnings, session.pending_warnings, session.warning_count = taken[0], [], 0
    return taken


def list_warnings(warnings: list[Value]) -> str:
    if len(warnings) == 1:
        return f"Warning message:\n{conditions.describe(warnings[0])}\n"
    lines = [f"{number}: {conditions.describe(each)}\n" for number, each in enumerate(warnings, 1)]
    return "Warning messages:\n" + "".join(lines)


def report_warnings(prefix: str = "") -> None:
    warnings, count = take_warnings()
    if count > len(warnings):
        text = "There were 50 or more warnings (use warnings() to see the first 50)\n"
    elif count > _LISTED_WARNINGS:
        text = f"There were {count} warnings (use warnings() to see them)\n"
    elif count:
        text = list_warnings(warnings)
    else:
        return
    current().write_message(prefix + text)


def report_error(error: RError) -> None:
    session = current()
    session.last_error = error
    condition = error.condition or make_condition(error.message, None)
    session.last_error_message = conditions.describe(condition, "Error") + "\n"
    lines = [conditions.describe(condition, "Error"), error.hint]
    callers = [call.head or "<Anonymous>" for call in error.callers]
    if len(callers) > 1 and not session.interactive:
        shown = callers if len(callers) <= 8 else [callers[0], "...", *callers[-6:]]
        lines.append("Calls: " + " -> ".join(shown))
    lines.append(place_in_function(error))
    if error.location:
        lines.append(f"At {error.location}")
    session.write_message("".join(f"{line}\n" for line in lines if line))
    report_warnings("In addition: ")
