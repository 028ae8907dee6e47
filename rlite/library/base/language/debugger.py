"""Stopping in a function, and stepping through it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    evaluate,
    python_function,
)
from rlite.engine.core.state import CLOSURE
from rlite.engine.dialogue import BackToPrompt, Dialogue
from rlite.engine.jumps import Return
from rlite.engine.toplevel import report_error, report_warnings, run_expression
from rlite.syntax import deparse_lines, statements
from rlite.values import (
    Call,
    Closure,
    Environment,
    Function,
    List,
    RError,
    Value,
    as_integers,
    as_strings,
    attr,
    unsupported,
    warn,
)

_HELP = """\
n          next
s          step into
f          finish
c or cont  continue
Q          quit
where      show stack
help       show help
<expr>     evaluate expression
"""
_STEPS = {"n": "n", "s": "s", "f": "f", "c": "c", "cont": "c"}


def _shown(code: Value) -> str:
    return "\n".join(deparse_lines(code))


def _place(reference: Value) -> str:
    file = attr(reference, "srcfile")
    if not isinstance(file, Environment):
        return ""
    name = "".join(filter(None, as_strings(file.get("filename"))))
    return f" at {os.path.basename(name)}#{as_integers(reference)[0]}"


def _contains(code: Any, block: Call) -> bool:
    return code is block or (isinstance(code, Call) and any(_contains(a, block) for a in code.args))


def _loop_around(code: Any, block: Call) -> Call | None:
    """The innermost loop in `code` that holds `block`."""
    loop = None
    while code is not block and _contains(code, block):
        loop = code if code.head in ("for", "while", "repeat") else loop
        code = next(arg for arg in code.args if _contains(arg, block))
    return loop


@dataclass
class _Stepped:
    """A frame in which each statement waits for a command."""

    env: Environment
    running: Any  # its activation, or None at top level
    skipped: Call | None = None  # a loop that `f` lets run to its end


class Debugger:
    def __init__(self) -> None:
        self.session = current()
        self.frames: list[_Stepped] = []
        self.flagged: list[tuple[Closure, bool]] = []  # and whether only for the next call
        self.steps_into = False
        self.depth = 0  # of prompts within prompts

    def reset(self) -> None:
        self.frames, self.steps_into, self.session.stepper = [], False, None

    def converse(self, env: Environment, blank: str) -> str:
        """Run what is typed until it is a command to go on. An empty line stands for `blank`."""
        session, read = self.session, self.session.state(Dialogue).read_code
        if read is None:
            return "c"
        outer = self.frames, session.stepper, session.handlers
        self.depth += 1
        try:
            while True:
                self.reset()
                session.handlers = ()
                session.stdout.flush()
                try:
                    typed = read(f"Browse[{self.depth}]> ").strip() or blank
                    if typed in _STEPS:
                        return _STEPS[typed]
                    self._obey(typed, env)
                except EOFError:
                    return "c"
                except RError as error:
                    report_error(error)
                except KeyboardInterrupt:
                    session.write_message("\n")
        finally:
            self.depth -= 1
            self.frames, session.stepper, session.handlers = outer

    def _obey(self, typed: str, env: Environment) -> None:
        if typed == "Q":
            raise BackToPrompt
        if typed == "help":
            self.session.write(_HELP)
        elif typed == "where":
            calls = [
                each.call for each in self.session.activations() if each.call.head != "browser"
            ]
            lines = [f"where {n}: {_shown(call)}\n" for n, call in enumerate(calls[::-1], 1)]
            self.session.write("".join(lines) + "\n")
        else:
            for statement in statements(typed, "<browser>"):
                run_expression(statement.expr, env)
                report_warnings()

    def pause(self, env: Environment, blank: str = "n", block: Call | None = None) -> None:
        command = self.converse(env, blank)
        running = self.session.activation_of(env)
        frame = _Stepped(env, running)
        if command == "f" and block is not None and running is not None and running.kind == CLOSURE:
            frame.skipped = _loop_around(running.function.code.body, block)
        goes_on = command in ("n", "s") or frame.skipped is not None
        self.frames = [each for each in self.frames if each.env is not env] + [frame] * goes_on
        self.steps_into = command == "s"
        self.session.stepper = self._before_statement if self.frames else None

    def _before_statement(self, block: Call, at: int, env: Environment) -> None:
        session = self.session
        self.frames = [f for f in self.frames if session.activation_of(f.env) is f.running]
        frame = next((each for each in self.frames if each.env is env), None)
        if not self.frames:
            self.reset()
        elif frame is None and self.steps_into and self._is_starting(block, at, env):
            running = session.activation_of(env)
            farewell = f"exiting from: {_shown(running.call)}\n"
            leave = python_function("leave()", lambda: session.write(farewell))
            running.on_exit = [*(running.on_exit or ()), Call(leave, ())]
            self._announce(running)
            self._before_statement(block, at, env)
        elif frame is not None and not _contains(frame.skipped, block):
            kept = attr(block, "srcref")
            place = _place(kept.data[at + 1]) if isinstance(kept, List) else ""
            session.write(f"debug{place}: {_shown(block.args[at])}\n")
            self.pause(env, "s" if self.steps_into else "n", block)

    def _is_starting(self, block: Call, at: int, env: Environment) -> bool:
        running = self.session.activation_of(env)
        is_closure = running is not None and running.kind == CLOSURE
        return is_closure and at == 0 and running.function.code.body is block

    def _announce(self, running: Any) -> None:
        place, body = _place(attr(running.function, "srcref")), running.function.code.body
        self.session.write(f"debugging in: {_shown(running.call)}\ndebug{place}: {_shown(body)}\n")
        self.pause(running.frame)

    def flag(self, function: Closure, *, once: bool) -> None:
        self.unflag(function)
        self.flagged.append((function, once))
        function.code.on_entry = _enter

    def unflag(self, function: Closure) -> None:
        self.flagged = [each for each in self.flagged if each[0] is not function]
        if not any(other.code is function.code for other, _ in self.flagged):
            function.code.on_entry = None

    def enter(self, running: Any) -> Value:
        function = running.function
        # Functions made by one `function` expression share their code, but not their flags.
        once = next((once for each, once in self.flagged if each is function), None)
        if once is None:
            return evaluate(function.code.body, running.frame)
        if once:
            self.unflag(function)
        self._announce(running)
        try:
            value = evaluate(function.code.body, running.frame)
        except Return as leaving:
            if leaving.env is not running.frame:
                raise
            value = leaving.value
        self.session.write(f"exiting from: {_shown(running.call)}\n")
        return value


def _enter(running: Any) -> Value:
    return current().state(Debugger).enter(running)


@builtin('browser(text = "", condition = NULL, expr = TRUE, skipCalls = 0L)', primitive=True)
def browser(
    ctx: Context, _text: Ignored, _condition: Ignored, stops: bool, _skip: Unsupported
) -> Invisible:
    """Stop here, if `expr` is TRUE, and run what is typed among the function's own variables.

    `n` runs the next statement, `s` steps into a function, `f` finishes the loop or function, and
    `c` continues. `where` lists the active calls, and `Q` gives up. A script runs on.
    """
    if stops:
        running = ctx.session.activation_of(ctx.env)
        ctx.session.write(f"Called from: {_shown(running.call) if running else 'top level '}\n")
        debugger = ctx.session.state(Debugger)
        is_stepping = any(frame.env is ctx.env for frame in debugger.frames)
        debugger.pause(ctx.env, "n" if is_stepping or running else "c")
    return Invisible()


def _closure(function: Function) -> Closure:
    if not (isinstance(function, Closure) and hasattr(function.code, "on_entry")):
        unsupported("stepping through a built-in function")
    return function


@builtin('debug(fun, text = "", condition = NULL, signature = NULL)', visible=False)
def debug(function: Function, _text: Ignored, _condition: Ignored, _methods: Unsupported) -> None:
    """Stop at the start of each call of `fun`, until `undebug`. `?browser` lists the commands."""
    current().state(Debugger).flag(_closure(function), once=False)


@builtin('debugonce(fun, text = "", condition = NULL, signature = NULL)', visible=False)
def debug_once(
    function: Function, _text: Ignored, _condition: Ignored, _methods: Unsupported
) -> None:
    """Stop at the start of the next call of `fun`. `?browser` lists the commands."""
    current().state(Debugger).flag(_closure(function), once=True)


@builtin("isdebugged(fun, signature = NULL)")
def is_debugged(function: Function, _methods: Unsupported) -> bool:
    """Whether `debug` has marked `fun`."""
    return any(each is function and not once for each, once in current().state(Debugger).flagged)


@builtin("undebug(fun, signature = NULL)", visible=False)
def undebug(function: Function, _methods: Unsupported) -> None:
    """Let `fun` run without stopping again."""
    if is_debugged(function, None):
        current().state(Debugger).unflag(_closure(function))
    else:
        warn("argument is not being debugged")
