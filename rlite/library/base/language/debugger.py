"""Stopping in a function, and stepping through it."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    evaluate,
    invoke,
    python_function,
)
from rlite.engine.core.state import CLOSURE
from rlite.engine.dialogue import BackToPrompt, Dialogue
from rlite.engine.jumps import Return
from rlite.engine.toplevel import report_error, report_warnings, run_expression
from rlite.syntax import deparse_lines, statements
from rlite.values import (
    Atomic,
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
    box,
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
_LOOPS = ("for", "while", "repeat")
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


def _way_to(code: Any, part: Call) -> Iterator[Call]:
    """The calls from `code` down to `part`."""
    while _contains(code, part):
        yield code
        code = next((arg for arg in code.args if code is not part and _contains(arg, part)), None)


def _statement_place(block: Call, at: int) -> str:
    kept = attr(block, "srcref")
    return _place(kept.data[at + 1]) if isinstance(kept, List) else ""


def places_in(calls: list[Call], functions: list[Any]) -> list[str]:
    """Where among these functions each call is written, such as " at fit.R#3", if that is known."""

    def place(call: Call, function: Any) -> str:
        way = list(_way_to(function.code.body, call))
        found = [_place(attr(function, "srcref"))] * bool(way) + [
            _statement_place(block, [arg is inner for arg in block.args].index(True))
            for block, inner in itertools.pairwise(way)
            if block.head == "{"
        ]
        return "".join(found[-1:])

    kept = {id(each): each for each in functions if attr(each, "srcref") is not None}.values()
    return [next(filter(None, (place(call, each) for each in kept)), "") for call in calls]


def places(activations: list[Any]) -> list[str]:
    functions = [each.function for each in activations if each.kind == CLOSURE]
    return places_in([each.call for each in activations], functions)


def _announcement(code: Call, at: int) -> str | None:
    """What is about to run, unless GNU R does not stop for it."""
    part = code.args[at]
    if code.head != "{":
        if at == 0:
            return f"(while) {_shown(part)}" if code.head == "while" else None
        if code.head == "repeat" or (isinstance(part, Call) and part.head == "{"):
            return None
    return f"[1] {_shown(part)}" if isinstance(box(part), Atomic) else _shown(part)


@dataclass
class _Stepped:
    """A frame in which each statement waits for a command."""

    env: Environment
    running: Any  # its activation, or None at top level
    skipped: Call | None = None  # a loop that `f` lets run to its end
    place: str = ""  # of the statement that it last stopped at
    seen: list[Value] = field(default_factory=list)  # the statements that it has stopped at


class Debugger:
    def __init__(self) -> None:
        self.session = current()
        self.frames: list[_Stepped] = []
        self.flagged: list[tuple[Closure, bool]] = []  # and whether only for the next call
        self.is_stepping_in = False
        self.generics: list[Any] = []  # the running calls of marked generics
        self.depth = 0  # of prompts within prompts

    @property
    def steps_into(self) -> bool:
        """Whether to stop in the function that is starting: a marked generic's method is marked too."""
        if self.is_stepping_in or not self.generics:
            return self.is_stepping_in
        *outer, running = self.session.activations()
        return running.dispatch is not None and outer[-1] is self.generics[-1]

    def reset(self) -> None:
        self.frames, self.is_stepping_in, self.session.stepper = [], False, None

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
            active = [each for each in self.session.activations() if each.call.head != "browser"]
            calls = zip(places(active)[::-1], active[::-1], strict=True)
            lines = [f"where {n}{at}: {_shown(a.call)}\n" for n, (at, a) in enumerate(calls, 1)]
            self.session.write("".join(lines) + "\n")
        else:
            for statement in statements(typed, "<browser>"):
                run_expression(statement.expr, env)
                report_warnings()

    def watch(self) -> None:
        """Have the evaluator report its steps for as long as a frame waits for them."""
        session = self.session
        self.frames = [f for f in self.frames if session.activation_of(f.env) is f.running]
        self.is_stepping_in &= bool(self.frames)
        session.stepper = self if self.frames or self.generics else None

    def _frame_of(self, env: Environment) -> _Stepped | None:
        return next((each for each in self.frames if each.env is env), None)

    def pause(self, frame: _Stepped, blank: str = "n", within: Call | None = None) -> None:
        """`within` is the block, branch or loop in which the frame has stopped."""
        command, frame.skipped = self.converse(frame.env, blank), None
        if command in "fc" and within is not None and frame.running is not None:
            body = frame.running.function.code.body if frame.running.kind == CLOSURE else None
            loops = [each for each in _way_to(body, within) if each.head in _LOOPS]
            # As in GNU R, `c` too stops after a loop that was stepped into.
            if loops and (command == "f" or any(loops[-1] is each for each in frame.seen)):
                frame.skipped = loops[-1]
        goes_on = command in "ns" or frame.skipped is not None
        self.frames = [each for each in self.frames if each.env is not frame.env]
        self.frames += [frame] * goes_on
        self.is_stepping_in = command == "s"
        self.watch()

    def step(self, code: Call, at: int, env: Environment) -> None:
        """The evaluator is about to run the argument `at` of a block, a branch or a loop."""
        self.watch()
        frame = self._frame_of(env)
        if frame is None or _contains(frame.skipped, code):
            return
        if shown := _announcement(code, at):
            frame.place = _statement_place(code, at) if code.head == "{" else frame.place
            frame.seen.append(code.args[at])
            self.session.write(f"debug{frame.place}: {shown}\n")
            self.pause(frame, "s" if self.is_stepping_in else "n", code)

    def browse(self, env: Environment) -> None:
        running, frame = self.session.activation_of(env), self._frame_of(env)
        self.session.write(f"Called from: {_shown(running.call) if running else 'top level '}\n")
        self.pause(frame or _Stepped(env, running), "n" if frame or running else "c")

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
        if once is None and not self.steps_into:
            return evaluate(function.code.body, running.frame)
        if once:
            self.unflag(function)
        body, place = function.code.body, _place(attr(function, "srcref"))
        self.session.write(f"debugging in: {_shown(running.call)}\ndebug{place}: {_shown(body)}\n")
        blank = "s" if self.is_stepping_in else "n"
        is_generic = once is False and "UseMethod" in as_strings(invoke("all.names", body))
        outer, self.generics = self.generics, self.generics + [running] * is_generic
        try:
            self.pause(_Stepped(running.frame, running, place=place, seen=[body]), blank)
            value = evaluate(body, running.frame)
        except Return as leaving:
            if leaving.env is not running.frame:
                raise
            value = leaving.value
        finally:
            self.generics = outer
        farewell = f"exiting from: {_shown(running.call)}\n"
        leave = python_function("leave()", lambda: self.session.write(farewell))
        running.on_exit = [*(running.on_exit or ()), Call(leave, ())]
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
        ctx.session.state(Debugger).browse(ctx.env)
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
