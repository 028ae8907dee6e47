"""Functions written in R: binding their arguments and running their bodies."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from rlite.engine.analysis import forced_first, is_plain, is_reflective
from rlite.engine.conditions import fail
from rlite.engine.evaluator import (
    HOT,
    DefaultPromise,
    DotsBinding,
    Promise,
    as_promise,
    evaluate,
    is_constant,
    site_of,
)
from rlite.engine.frames import Frame, Return, call_of, current
from rlite.engine.matching import Match, match_arguments
from rlite.engine.stack import SEGMENT_DEPTH, run_deep
from rlite.values import MISSING, Call, Closure, Environment, List, Symbol, Value, box
from rlite.values.objects import Tags, note_binding

_NO_DOTS = DotsBinding((), ())


class ClosureCode:
    """A `function` expression, with all that is derived from it."""

    special = None

    def __init__(self, source: Call) -> None:
        self.source = source
        self.formals: List | None = box(source.args[0])
        self.body = source.args[1]
        self.defaults: dict[str, Value] = dict(self.formals.items()) if self.formals else {}
        self.parameters = tuple(self.defaults)
        for name in self.parameters:
            note_binding(name)
        self.reflective = is_reflective(source)
        self.entries: dict[Tags, Callable[..., Value]] = {}
        self.heat = 0
        self.hot_map: Any = None
        self.run: Callable[[Frame], Value] = self.walk

    def walk(self, frame: Frame) -> Value:
        self.heat += 1
        if self.heat >= HOT - 1:
            from rlite.engine.compiler import compile_body

            return compile_body(self, frame.call.head)(frame)
        return evaluate(self.body, frame)

    @functools.cached_property
    def strict(self) -> list[str]:
        return [] if self.reflective else forced_first(self.body, self.parameters)

    def takes_values(self, call: Call) -> bool:
        """Whether evaluating the arguments before the call, in order, is what would happen anyway."""
        match = match_arguments(self.parameters, call.names, call)
        lazy = [at for at, arg in enumerate(call.args) if not is_constant(arg)]
        forced = [match.positions.get(name) for name in self.strict]
        forced = [at for at in forced if at is None or at in lazy]
        return forced[: len(lazy)] == lazy and all(map(is_plain, call.args))

    def entry(self, names: Tags, call: Call) -> Callable[..., Value]:
        enter = self.entries.get(names)
        if enter is None:
            enter = self.entries[names] = _entry(
                self, match_arguments(self.parameters, names, call)
            )
        return enter


def _entry(code: ClosureCode, match: Match) -> Callable[..., Value]:
    template: dict[str, Any] = dict(code.defaults)
    if "..." in template:
        template["..."] = _NO_DOTS
    bound = tuple(match.positions.items())
    lazy_defaults = tuple(
        (name, default)
        for name, default in code.defaults.items()
        if name not in match.positions
        and default is not MISSING
        and (code.reflective or not is_constant(default))
    )
    defaulted = tuple((name, at) for name, at in bound if code.defaults[name] is not MISSING)
    dots, dots_names = match.dots, tuple(match.names[at] for at in match.dots)
    only = bound[0][0] if len(bound) == len(match.names) == 1 else None
    reflective = code.reflective
    simple = not (lazy_defaults or defaulted or dots or reflective)

    def enter(
        function: Closure, call: Call, caller: Environment, dispatch: Any, *args: Any
    ) -> Value:
        frame = Frame()  # type: ignore[call-arg]
        frame.vars = variables = template.copy()
        if only is not None:
            variables[only] = args[0]
        else:
            for name, at in bound:
                variables[name] = args[at]
        if not simple:
            if reflective:
                for name, at in bound:
                    variables[name] = as_promise(args[at], call, at)
            for name, default in lazy_defaults:
                variables[name] = DefaultPromise(default, frame)
            for name, at in defaulted:
                if args[at] is MISSING:
                    variables[name] = DefaultPromise(code.defaults[name], frame)
            if dots:
                passed = [
                    a if type(a := args[at]) is Promise else as_promise(a, call, at) for at in dots
                ]
                variables["..."] = DotsBinding(passed, dots_names)
        frame.parent = function.env
        frame.attrs = frame.on_exit = None
        frame.function = function
        frame.call = call
        frame.caller = caller
        frame.dispatch = dispatch
        frame.match = match
        frame.args = args
        frames = current().frames
        frames.append(frame)
        try:
            try:
                frame.starts_segment = is_deep = not len(frames) % SEGMENT_DEPTH
                return run_deep(code.run, frame) if is_deep else code.run(frame)
            except Exception as error:
                raise fail(error, call) from None
            finally:
                if frame.on_exit is not None:
                    run_exit_code(frame.on_exit, frame)
        except Return as jump:
            if jump.env is not frame:
                raise
            return jump.value
        finally:
            frames.pop()

    return enter


def run_exit_code(pending: list[Value], env: Environment) -> None:
    """Run what `on.exit` recorded. Each expression runs even if the one before it fails."""
    session = current()
    visible = session.visible
    if pending:
        try:
            evaluate(pending.pop(0), env)
        except Exception as error:
            raise fail(error, call_of(env)) from None
        finally:
            run_exit_code(pending, env)
    session.visible = visible


def code_of(source: Call) -> ClosureCode:
    """The shared code of a `function` expression."""
    site = site_of(source)
    if site.derived is None:
        site.derived = ClosureCode(source)
    return site.derived


def make_closure(formals: List | None, body: Value, env: Environment) -> Closure:
    return Closure(ClosureCode(Call(Symbol("function"), (formals, body, None))), env)
