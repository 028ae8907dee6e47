"""The generated function that stands between one shape of call and a built-in's Python code."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rlite.engine import pyast as py
from rlite.engine.arguments import (
    CONVERSIONS,
    Context,
    Dots,
    LazyDots,
    Subscripts,
    match_function,
)
from rlite.engine.conditions import BUILTIN_FILE, fail
from rlite.engine.dispatch import call_method, choose, choose_for_operands, choose_implicit
from rlite.engine.evaluator import (
    DefaultPromise,
    Promise,
    as_promise,
    expression_of,
    force,
    is_missing_argument,
    missing_argument,
)
from rlite.engine.frames import current
from rlite.engine.matching import Match
from rlite.syntax import deparse
from rlite.values import (
    MAX_INT,
    MISSING,
    Call,
    Environment,
    List,
    RError,
    RObject,
    Symbol,
    Value,
    as_strings,
    identical,
    match_choice,
    old_class,
    to_value,
    unbox,
    unsupported,
)
from rlite.values.objects import Missing, implicit_generics
from rlite.values.vectors import UNBOXABLE

if TYPE_CHECKING:
    from rlite.engine.builtins import BuiltinCode, Parameter

NO_VALUE: Any = object()
MANY_ARGUMENTS = 12


class Invisible:
    """A built-in's result that is not printed at top level."""

    __slots__ = ("value",)

    def __init__(self, value: Any = None) -> None:
        self.value = value


def _finish(result: Any) -> Value:
    kind = type(result)
    if kind in UNBOXABLE:
        return result if result.attrs is not None or len(result.data) != 1 else result.element(0)
    if kind is int and -MAX_INT <= result <= MAX_INT:
        return result
    if kind is Invisible:
        current().visible = False
        result = result.value
    return unbox(result if isinstance(result, RObject) else to_value(result))


def _settle(arg: Any) -> Any:
    return MISSING if is_missing_argument(arg) else force(arg)


def _lazy(arg: Any, call: Call, position: int) -> Promise:
    return Promise(MISSING, None, MISSING) if arg is MISSING else as_promise(arg, call, position)


def _many_dots(kind: str, call: Call, args: tuple[Any, ...], match: Match) -> Dots | LazyDots:
    positions = match.dots
    if kind == "LazyDots":
        return LazyDots(
            [_lazy(args[at], call, at) for at in positions],
            tuple(match.names[at] for at in positions),
        )
    values = {at: _settle(args[at]) for at in positions}
    if kind != "Subscripts":
        for at in (at for at, value in values.items() if value is MISSING):
            _require_empty(args[at], call, at)
        values = {at: value for at, value in values.items() if value is not MISSING}
    names = tuple(match.names[at] for at in values)
    return (Subscripts if kind == "Subscripts" else Dots)(
        list(values.values()), names, (call, args, list(values))
    )


def _refuse(value: Value, name: str, default: Value) -> None:
    if default is NO_VALUE or not identical(value, default):
        shown = deparse(value)
        unsupported(f"{name} = {shown}" if len(shown) < 40 else f"the argument '{name}'")


def _missing_variable(arg: Any, call: Call, position: int) -> str | None:
    """The name that was written for a missing argument, unless its place was simply left empty."""
    expr = expression_of(as_promise(arg, call, position))
    if expr is MISSING and position < len(call.args):
        expr = call.args[position]
    return expr.name if type(expr) is Symbol and expr.name != "..." else None


def _absent(formal: str, arg: Any, call: Call, position: int) -> RError:
    return missing_argument(_missing_variable(arg, call, position) or formal)


def _require_empty(arg: Any, call: Call, position: int) -> None:
    if name := _missing_variable(arg, call, position):
        raise missing_argument(name)


def _default_scope(code: BuiltinCode, match: Match, args: tuple[Any, ...]) -> Environment:
    """Where a default that refers to other arguments is evaluated."""
    scope = Environment(current().library_env)
    for name, default in code.defaults.items():
        at = match.positions.get(name)
        if at is not None and not is_missing_argument(args[at]):
            scope.vars[name] = args[at]
        else:
            scope.vars[name] = default if default is MISSING else DefaultPromise(default, scope)
    return scope


_HELPERS = {
    "MISSING": MISSING,
    "UNSETTLED": frozenset({Promise, DefaultPromise, Missing}),
    "FINISHED": frozenset({float, bool, str, List, type(None)}),
    "SCALARS": frozenset({float, int, bool, str, type(None)}),
    "Context": Context,
    "absent": _absent,
    "call_method": call_method,
    "choose": choose,
    "choose_for_operands": choose_for_operands,
    "choose_implicit": choose_implicit,
    "current": current,
    "default_scope": _default_scope,
    "fail": fail,
    "force": force,
    "finish": _finish,
    "is_missing": is_missing_argument,
    "lazy": _lazy,
    "many_dots": _many_dots,
    "match_choice": match_choice,
    "match_function": match_function,
    "missing_argument": missing_argument,
    "old_class": old_class,
    "refuse": _refuse,
    "require_empty": _require_empty,
    "settle": _settle,
}
_PROTOCOL = ("function", "call", "env", "dispatch")


class _Builder:
    """Argument k arrives as `a<k>`, and once it is evaluated is `x<k>`."""

    def __init__(self, code: BuiltinCode, match: Match, omitted: frozenset[int]) -> None:
        self.code, self.match, self.omitted = code, match, omitted
        self.space = py.Namespace(_HELPERS)
        self.args = [f"a{at}" for at in range(len(match.names))]
        self.body: list[ast.stmt] = []
        # Many arguments, as from `do.call`, arrive as one tuple, so that the code stays small.
        self.packed = len(match.dots) > MANY_ARGUMENTS
        self.everything = py.node("args") if self.packed else py.tuple_of(*self.args)
        for at in {*match.positions.values(), *match.dots[:1]} if self.packed else ():
            self.body.append(py.assign(f"a{at}", py.item("args", at)))
        self.evaluated: set[int] = set()
        self.has_scope = False

    def without(self, at: int) -> list[ast.stmt]:
        """Go on in the entry that treats this argument as not supplied."""
        entry = py.attribute(self.space.refer(self.code), "entry_without")
        omitted = self.space.refer(self.omitted | {at})
        return [
            py.give(
                py.call(
                    py.call(entry, self.space.refer(self.match), omitted),
                    *_PROTOCOL,
                    py.spread(self.everything),
                )
            )
        ]

    def evaluate(self, at: int, *, keep_empty: bool = False) -> str:
        arg, value = f"a{at}", f"x{at}"
        if at not in self.evaluated:
            self.evaluated.add(at)
            settle = [py.assign(value, py.call("settle" if keep_empty else "force", arg))]
            if not keep_empty:
                settle.insert(0, py.when(py.call("is_missing", arg), self.without(at)))
            self.body.append(py.when(py.type_in(arg, "UNSETTLED"), settle, [py.assign(value, arg)]))
        return value

    def dispatch(self) -> None:
        code, refer = self.code, self.space.refer
        first = self.match.positions.get(code.parameters[0], next(iter(self.match.dots), 0))
        both = code.group in ("Ops", "matrixOps")
        positions = range(len(self.args)) if both else [first]
        if not self.args or self.omitted.intersection(positions):
            return
        subjects = [self.evaluate(at) for at in positions]
        name, group = py.literal(code.generic_name), py.literal(code.group)
        if both:
            found = py.call("choose_for_operands", name, group, py.tuple_of(*subjects), "env")
        else:
            found = py.call("choose", name, py.call("old_class", subjects[0]), "env", group)
        has_attrs = [
            py.all_of(
                py.compare(py.call("type", x), ast.NotIn, "SCALARS"),
                py.attribute(x, "attrs"),
                py.compare(py.literal("class"), ast.In, py.attribute(x, "attrs")),
            )
            for x in subjects
        ]
        test = py.all_of(
            py.any_of(*has_attrs), py.same("dispatch", py.literal(None)), py.named("chosen", found)
        )
        passed = py.call(
            "call_method", "chosen", "call", "env", refer(self.match.names), self.everything
        )
        self.body.append(py.when(test, [py.give(passed)]))
        if not code.primitive:  # in R it calls UseMethod, which also tries implicit classes
            wanted = py.compare(name, ast.In, refer(implicit_generics))
            found = py.named("chosen", py.call("choose_implicit", name, subjects[0], "env"))
            self.body.append(
                py.when(
                    py.all_of(wanted, py.same("dispatch", py.literal(None)), found),
                    [py.give(passed)],
                )
            )

    def converted(self, parameter: Parameter, value: str) -> py.Operand:
        kind, name = parameter.kind, py.literal(parameter.name)
        result: py.Operand = value
        if kind == "Choice":
            choices = self.space.refer(tuple(as_strings(parameter.constant)))
            return py.call("match_choice", value, choices)
        if kind == "Unsupported":
            return py.call("refuse", value, name, self.space.refer(parameter.constant))
        if kind == "Function":
            result = py.call("match_function", value, "env")
        elif kind in CONVERSIONS:
            exact, convert = CONVERSIONS[kind]
            result = py.call(self.space.refer(convert), value, name)
            if exact is not None:
                result = py.choose(
                    py.same(py.call("type", value), self.space.refer(exact)), value, result
                )
        if parameter.optional and result is not value:
            result = py.choose(py.same(value, py.literal(None)), value, result)
        return result

    def dots(self, parameter: Parameter) -> py.Operand:
        refer = self.space.refer
        positions = tuple(at for at in self.match.dots if at not in self.omitted)
        names = tuple(self.match.names[at] for at in positions)
        if parameter.kind == "Ignored":
            return py.literal(None)
        if self.packed and parameter.kind != "Unsupported":
            return py.call(
                "many_dots", py.literal(parameter.kind), "call", "args", refer(self.match)
            )
        if self.packed:
            return py.call("refuse", py.literal(None), py.literal("..."), refer(NO_VALUE))
        if parameter.kind == "LazyDots":
            lazy = [py.call("lazy", f"a{at}", "call", py.literal(at)) for at in positions]
            return (
                py.call(refer(LazyDots), py.list_of(*lazy), refer(names))
                if lazy
                else refer(LazyDots())
            )
        for at in self.omitted.intersection(self.match.dots):
            self.body.append(py.do(py.call("require_empty", f"a{at}", "call", py.literal(at))))
        values = [self.evaluate(at, keep_empty=parameter.kind == "Subscripts") for at in positions]
        if parameter.kind == "Unsupported":
            refused = [
                py.call("refuse", value, py.literal(name or "..."), refer(NO_VALUE))
                for value, name in zip(values, names, strict=True)
            ]
            return py.tuple_of(*refused)
        origin = py.tuple_of("call", self.everything, refer(positions))
        kind = Subscripts if parameter.kind == "Subscripts" else Dots
        return py.call(refer(kind), py.list_of(*values), refer(names), origin)

    def default(self, parameter: Parameter, at: int | None) -> py.Operand:
        if parameter.fallback is not NO_VALUE:
            return self.space.refer(parameter.fallback)
        if parameter.default is MISSING:
            name = py.literal(parameter.name)
            error = py.call("missing_argument", name)
            if at is not None:
                error = py.call("absent", name, f"a{at}", "call", py.literal(at))
            self.body.append(py.throw(error))
            return py.literal(None)
        if not self.has_scope:
            self.has_scope = True
            code, match = self.space.refer(self.code), self.space.refer(self.match)
            self.body.append(
                py.assign("scope", py.call("default_scope", code, match, self.everything))
            )
        if parameter.kind == "Promise":
            return py.item(py.attribute("scope", "vars"), parameter.name)
        value = f"d{len(self.body)}"
        self.body.append(
            py.assign(value, py.call(py.attribute("scope", "get"), py.literal(parameter.name)))
        )
        return self.converted(parameter, value)

    def argument(self, parameter: Parameter) -> py.Operand:
        if parameter.name == "...":
            return self.dots(parameter)
        at = self.match.positions.get(parameter.name)
        if parameter.kind == "Ignored":
            return py.literal(None)
        if at is None or at in self.omitted:
            return self.default(parameter, at)
        if parameter.kind == "Promise":
            self.body.append(py.when(py.same(f"a{at}", "MISSING"), self.without(at)))
            return py.call("lazy", f"a{at}", "call", py.literal(at))
        return self.converted(parameter, self.evaluate(at))

    def build(self) -> Callable[..., Value]:
        code = self.code
        if code.dispatches:
            self.dispatch()
        # Arguments are evaluated in the order of the formals, as the body of an R function would.
        values = [self.argument(parameter) for parameter in code.python_parameters]
        if code.wants_context:
            match = self.space.refer(self.match)
            values.insert(0, py.call("Context", *_PROTOCOL, match, self.everything))
        self.body.append(
            py.assign("result", py.call(self.space.refer(code.implementation), *values))
        )
        if code.visible is not None:
            flag = py.attribute(py.call("current"), "visible", store=True)
            self.body.append(py.assign(flag, py.literal(code.visible)))
        self.body.append(
            py.give(
                py.choose(py.type_in("result", "FINISHED"), "result", py.call("finish", "result"))
            )
        )
        guarded = py.attempt(
            self.body, "Exception", "error", [py.throw(py.call("fail", "error", "call"))]
        )
        if self.packed:
            return self.space.function(BUILTIN_FILE, _PROTOCOL, [guarded], rest="args")
        return self.space.function(BUILTIN_FILE, (*_PROTOCOL, *self.args), [guarded])


def build_adapter(code: BuiltinCode, match: Match, omitted: frozenset[int]) -> Callable[..., Value]:
    return _Builder(code, match, omitted).build()
