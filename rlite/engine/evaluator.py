"""Evaluation: variables, promises and call sites. Cold code is walked; hot code is compiled."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from rlite.engine.frames import Frame, call_of, current
from rlite.engine.stack import run_deep
from rlite.values import (
    DOTS,
    KINDS,
    MISSING,
    Call,
    Closure,
    Environment,
    Function,
    RError,
    RObject,
    Symbol,
    Value,
)
from rlite.values.objects import Delayed, Tags

# Walking a call costs a few microseconds, and compiling it a few hundred.
HOT = 24

# Types that a variable's binding can be used as, with no further look at it.
READY = frozenset({float, int, bool, str, Closure, Environment, Frame, Call, *KINDS.values()})

_DOT_DOT = re.compile(r"\.\.([0-9]+)")
_FORCING: Any = object()


class Promise(Delayed):
    """An argument that is evaluated when it is first needed. `env` is None from then on."""

    __slots__ = ("env", "expr", "value")

    def __init__(self, expr: Value, env: Environment | None, value: Value = None) -> None:
        self.expr = expr
        self.env = env
        self.value = value

    def force(self) -> Any:
        env = self.env
        if env is None:
            return self.value
        if self.value is _FORCING:
            raise RError(
                "promise already under evaluation: "
                "recursive default argument reference or earlier problems?"
            )
        self.value = _FORCING
        try:
            expr = self.expr
            if env.starts_segment:  # a chain of promises may be as long as the calls that made it
                value = run_deep(functools.partial(evaluate, expr), env)
            else:
                value = load(env, expr.name) if type(expr) is Symbol else evaluate(expr, env)
            self.value = value
        except BaseException:
            self.value = None
            raise
        self.env = None
        return value


class DefaultPromise(Promise):
    """The default of a formal argument that was not supplied."""

    __slots__ = ()


class DotsBinding(RObject):
    """What `...` is bound to: promises or constants, and their names."""

    __slots__ = ("args", "names")
    type_name = "..."

    def __init__(self, args: Sequence[Any], names: Tags) -> None:
        self.args, self.names, self.attrs = args, names, None


def force(arg: Any) -> Any:
    """The value of an argument, which may be a promise."""
    return arg.force() if isinstance(arg, Delayed) else arg


def expression_of(arg: Any) -> Any:
    """The code of an argument."""
    return arg.expr if isinstance(arg, Promise) else arg


def as_promise(arg: Any, call: Call, position: int) -> Any:
    """Give an argument that was evaluated early its code back. It stood at `position` in `call`."""
    if arg is MISSING or isinstance(arg, Promise):
        return arg
    written = position < (call.site or site_of(call)).before_dots
    return Promise(call.args[position] if written else arg, None, arg)


def missing_argument(name: str, env: Environment | None = None) -> RError:
    message = f'argument "{name}" is missing, with no default'
    if env is None:
        return RError(message, classes=("evalError", "missingArgError"))
    return RError(message, call_of(env), classes=("evalError", "missingArgError"))


def find_dots(env: Environment) -> DotsBinding:
    home = env.where("...")
    dots = None if home is None else home.vars["..."]
    if not isinstance(dots, DotsBinding):
        raise RError("'...' used in an incorrect context")
    return dots


def dots_element(env: Environment, number: int) -> Any:
    args = find_dots(env).args
    if not 0 < number <= len(args):
        raise RError(f"the ... list contains fewer than {number} element{'s' * (number != 1)}")
    return args[number - 1]


def _unbound(env: Environment, name: str) -> Value:
    """The variables that R makes up: `..1` and its kin, and those that describe S3 dispatch."""
    if numbered := _DOT_DOT.fullmatch(name):
        return force(dots_element(env, int(numbered[1])))
    for scope in env.chain() if name in (".Generic", ".Method", ".Class", ".Group") else ():
        if isinstance(scope, Frame) and scope.dispatch is not None:
            return scope.dispatch.variable(name)
    raise RError(f"object '{name}' not found", call_of(env))


def load(env: Environment, name: str, may_be_missing: bool = False) -> Any:
    """The value of a variable."""
    scope: Any = env
    while name not in scope.vars:
        scope = scope.homes[name] if type(scope) is GlobalEnvironment else scope.parent
        if scope is None:
            return _unbound(env, name)
    value = scope.vars[name]
    if type(value) in READY:
        return value
    if type(value) is Promise:
        promise = value
        if promise.env is None:
            value = promise.value
        elif may_be_missing and type(promise.env) is Frame and is_missing_argument(promise):
            return MISSING
        else:
            value = promise.force()
        # Later reads skip the promise, unless the function looks at its arguments' code.
        if type(scope) is Frame and not scope.function.code.reflective:
            variables = scope.vars
            if type(variables) is dict and variables.get(name) is promise and value is not MISSING:
                variables[name] = value
        return value
    if value is MISSING and not may_be_missing:
        raise missing_argument(name, env)
    if type(value) is DotsBinding:
        raise RError("'...' used in an incorrect context", call_of(env))
    if not isinstance(value, Delayed):
        return value
    if value.is_constant:
        scope.vars[name] = value.force()
        return scope.vars[name]
    return value.force()


def is_missing_argument(arg: Any) -> bool:
    """Whether an argument is empty, or only passes on one that is."""
    while type(arg) is Promise and type(arg.expr) is Symbol and type(arg.env) is Frame:
        scope: Any = arg.env
        arg = scope.vars.get(arg.expr.name)
    return arg is MISSING


def lookup_function(env: Any, name: str) -> Any:
    """The nearest function of this name, or None."""
    while env is not None:
        if name in env.vars:
            value = env.vars[name]
            if type(value) is Closure:
                return value
            if value is MISSING:
                raise missing_argument(name, env)
            if isinstance(value, Delayed):
                value = value.force()
            if isinstance(value, Function):
                return value
        if type(env) is GlobalEnvironment:
            return env.attached[name]
        env = env.parent
    return None


class Remembered(dict[Any, Any]):
    """Remembers what a look-up gives for each key, also where it gives nothing."""

    def __init__(self, look_up: Callable[[Any], Any]) -> None:
        self.look_up = look_up

    def __missing__(self, key: Any) -> Any:
        found = self[key] = self.look_up(key)
        return found


class GlobalEnvironment(Environment):
    __slots__ = ("attached", "homes")
    parent: Environment

    def __init__(self, parent: Environment) -> None:
        super().__init__(parent)
        self.attached = Remembered(lambda name: lookup_function(self.parent, name))
        self.homes = Remembered(lambda name: self.parent.where(name))

    @property
    def label(self) -> str:
        return "<environment: R_GlobalEnv>"


def find_function(env: Environment, name: str, call: Call | None = None) -> Any:
    # Most calls are made at top level or from a function defined there, and name no local variable.
    scope = env if name in env.vars or type(env) is GlobalEnvironment else env.parent
    if type(scope) is GlobalEnvironment:
        function = scope.vars[name] if name in scope.vars else scope.attached[name]
        if isinstance(function, Function):
            return function
    function = lookup_function(env, name)
    if function is None:
        message = f'could not find function "{name}"'
        error = RError(message, call) if call else RError(message)
        error.hint = current().library.advice(name)
        raise error
    return function


def as_function(value: Value) -> Any:
    if not isinstance(value, Function):
        raise RError("attempt to apply non-function")
    return value


def is_constant(expr: Value) -> bool:
    return type(expr) is not Symbol and not isinstance(expr, Call)


class Site:
    """What one call remembers of the function it last called, so that it matches only once.

    A function is entered as `enter(function, call, env, dispatch, *args)`. An argument is a promise
    or, where that cannot change the result, a value; a value's code is then the call's own argument.
    """

    __slots__ = (
        "args",
        "before_dots",
        "call",
        "derived",
        "eager",
        "enter",
        "has_dots",
        "linked",
        "methods",
        "renamed",
    )
    enter: Callable[..., Value]

    def __init__(self, call: Call) -> None:
        self.call = call
        self.args = call.args
        if call.head in ("$", "@") and len(call.args) == 2 and isinstance(call.args[1], Symbol):
            self.args = (call.args[0], call.args[1].name)
        self.has_dots = DOTS in call.args
        self.before_dots = call.args.index(DOTS) if self.has_dots else len(call.args)
        self.methods: dict[Any, Any] = {}  # see `dispatch.dispatch_frame`
        self.linked: Any = None
        self.renamed: dict[str, Call] = {}  # the call as each S3 method sees it
        self.derived: Any = None  # what a special form has worked out from the call
        self.eager: Any = None  # the code, if it may be given values

    def apply(self, function: Function, env: Environment) -> Value:
        code, call = function.code, self.call
        if code.special is not None and not self.has_dots:
            return code.special(call, env)
        if self.has_dots:
            args, names = expand_arguments(self.args, call.names, env)
            return code.entry(names, call)(function, call, env, None, *args)
        if code is not self.linked:
            self.enter = code.entry(call.names, call)
            self.linked, self.eager = code, code if code.takes_values(call) else None
        args = [
            Promise(a, env) if type(a) is Symbol or isinstance(a, Call) else a for a in self.args
        ]
        return self.enter(function, call, env, None, *args)


def site_of(call: Call) -> Site:
    if call.site is None:
        call.site = Site(call)
    return call.site


def expand_arguments(
    exprs: Sequence[Value], tags: Tags, env: Environment
) -> tuple[list[Any], Tags]:
    """Promises for these arguments, with what `...` holds in its place."""
    args: list[Any] = []
    names: Tags = ()
    for expr, tag in zip(exprs, tags, strict=True):
        if expr is DOTS:
            dots = find_dots(env)
            args += dots.args
            names += dots.names
        else:
            args.append(expr if is_constant(expr) else Promise(expr, env))
            names += (tag,)
    return args, names


def walk(call: Call, env: Environment) -> Value:
    """Evaluate a call without compiling it."""
    head = call.fn
    if isinstance(head, Symbol):
        function = find_function(env, head.name, call)
    else:
        function = (
            find_function(env, head, call)
            if type(head) is str
            else as_function(evaluate(head, env))
        )
    return site_of(call).apply(function, env)


def evaluate(expr: Any, env: Environment) -> Any:
    """The value of any R expression. It leaves the session's `visible` flag as R would."""
    if isinstance(expr, Call):
        if expr.run is not None:
            return expr.run(env)
        expr.heat += 1
        if expr.heat < HOT:
            return walk(expr, env)
        from rlite.engine.compiler import compile_call

        return compile_call(expr)(env)
    current().visible = True
    if type(expr) is Symbol:
        return load(env, expr.name)
    return expr.force() if type(expr) is Promise else expr
