"""Compiles R code to Python functions of one argument, the environment.

Control flow becomes Python's own, scalar arithmetic is done in line behind a type guard, and calls go
through their sites. What does not fit (a block or a loop used as an operand, or very deep nesting)
is left to `evaluate`, which compiles it separately once it is hot.
"""

from __future__ import annotations

import ast
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from rlite.engine import operators
from rlite.engine import pyast as py
from rlite.engine.analysis import assigned_names, needs_lazy_subscripts
from rlite.engine.assignment import assign_local, assign_outer, replacement_of
from rlite.engine.closures import ClosureCode, code_of
from rlite.engine.dispatch import dispatch_frame
from rlite.engine.evaluator import (
    READY,
    Promise,
    as_function,
    evaluate,
    find_function,
    is_constant,
    load,
    site_of,
)
from rlite.engine.frames import LoopJump, current
from rlite.engine.hot_spots import HotLoop, HotRecursion, hot_spot
from rlite.values import DOTS, Call, Closure, Environment, List, Symbol, Value
from rlite.values.objects import is_watched, rebinding_listeners, rebound_operators

_MAX_DEPTH = 40  # of nested expressions in one Python function
_MAX_LOOPS = 5  # Python allows 20 nested blocks, and a loop takes up to three
_MAX_INLINE_ARGUMENTS = 30

_ARITHMETIC = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div}
_OPERATIONS = _ARITHMETIC | {"^": ast.Mult, "%%": ast.Mod}
_COMPARISONS = {
    "==": ast.Eq,
    "!=": ast.NotEq,
    "<": ast.Lt,
    ">": ast.Gt,
    "<=": ast.LtE,
    ">=": ast.GtE,
}
_SIZES = {
    **dict.fromkeys(
        (*operators.BINARY, "&&", "||", "<-", "=", "<<-", "[[", "$", ":", "while"), (2,)
    ),
    "-": (1, 2),
    "!": (1,),
    "(": (1,),
    "[": (2, 3),
    "if": (2, 3),
    "for": (3,),
    "repeat": (1,),
    "break": (0,),
    "next": (0,),
    "return": (0, 1),
    "function": (2, 3),
}
_LOOPS = ("for", "while", "repeat")
_STATEMENTS = ("{", *_LOOPS, "break", "next", "return")
_HELPERS = {
    "READY": READY,
    "Promise": Promise,
    "REAL": frozenset({float, int}),
    "Closure": Closure,
    "LoopJump": LoopJump,
    "as_function": as_function,
    "assign_local": assign_local,
    "assign_outer": assign_outer,
    "current": current,
    "dispatch_frame": dispatch_frame,
    "evaluate": evaluate,
    "find_function": find_function,
    "load": load,
    **{
        helper.__name__: helper
        for helper in (
            operators.element,
            operators.flag_of,
            operators.loop_items,
            operators.minus,
            operators.negation,
            operators.range_items,
            operators.span,
            operators.subset,
            operators.subset_cell,
            operators.truth,
            operators.undecided,
        )
    },
}
_NONE, _TRUE, _FALSE = py.literal(None), py.literal(True), py.literal(False)

_compiled: weakref.WeakSet[Any] = weakref.WeakSet()


def _forget_compiled() -> None:
    for owner in list(_compiled):
        owner.run = owner.walk if isinstance(owner, ClosureCode) else None
    _compiled.clear()


rebinding_listeners.append(_forget_compiled)


def inlined_form(expr: Any) -> str | None:
    """The operator or keyword of a call that can be compiled in line."""
    if not isinstance(expr, Call) or expr.head in rebound_operators:
        return None
    head, args = expr.head, expr.args
    if head == "{":
        return head
    if len(args) not in _SIZES.get(head or "", ()) or any(expr.names) or DOTS in args:
        return None
    if needs_lazy_subscripts(expr):
        return None
    if head == "for" and not isinstance(args[0], Symbol):
        return None
    if head in ("<-", "=", "<<-") and not isinstance(args[0], Symbol | str | Call):
        return None
    return None if head == "function" and not isinstance(args[0], List | None) else head


def _is_plain_use_method(expr: Any) -> bool:
    named = isinstance(expr, Call) and expr.head == "UseMethod" and len(expr.args) == 1
    return named and type(expr.args[0]) is str and "UseMethod" not in rebound_operators


def _set_visible(flag: bool) -> ast.stmt:
    return py.assign(py.attribute(py.call("current"), "visible", store=True), py.literal(flag))


class _Compiler:
    """In generated code `env` is the environment and `v` its variables."""

    def __init__(self, local_names: set[str] | None, *, is_body: bool) -> None:
        self.local_names = local_names  # None where any variable may well be local
        self.is_body = is_body
        self.space = py.Namespace(_HELPERS)
        self.refer = self.space.refer
        self.own_name: str | None = None  # what the function being compiled was called by
        self.depth = 0
        self.loops = 0

    def function(self, body: list[ast.stmt]) -> Callable[[Any], Value]:
        return self.space.function(
            "<R>", ("env",), [py.assign("v", py.attribute("env", "vars")), *body]
        )

    # Statements. In tail position they return the value and settle its visibility.

    def statement(self, expr: Any, tail: bool) -> list[ast.stmt]:
        form = inlined_form(expr) if self.depth < _MAX_DEPTH else None
        self.depth += 1
        try:
            if form == "{":
                *leading, last = expr.args or (None,)
                compiled = [line for each in leading for line in self.statement(each, False)]
                return compiled + self.statement(last, tail)
            if form == "if":
                otherwise = (
                    self.statement(expr.args[2], tail) if expr.args[2:] else self.nothing(tail)
                )
                return [
                    py.when(self.condition(expr), self.statement(expr.args[1], tail), otherwise)
                ]
            if form in _LOOPS and self.loops < _MAX_LOOPS:
                return self.loop(expr) + self.nothing(tail)
            if form in ("break", "next") and self.loops:
                return [ast.Break(**py.AT) if form == "break" else ast.Continue(**py.AT)]
            if form == "return" and self.is_body:
                return self.statement(expr.args[0] if expr.args else None, True)
            if self.is_body and _is_plain_use_method(expr):
                return [py.give(py.call("dispatch_frame", py.literal(expr.args[0]), "env"))]
            if form in ("<-", "=", "<<-"):
                return self.assignment_statement(expr, tail)
            return self.result(expr, form) if tail else [py.do(self.value(expr))]
        finally:
            self.depth -= 1

    def nothing(self, tail: bool) -> list[ast.stmt]:
        return [_set_visible(False), py.give(_NONE)] if tail else []

    def result(self, expr: Value, form: str | None) -> list[ast.stmt]:
        if form is not None and form not in _STATEMENTS:
            return [py.assign("result", self.value(expr)), _set_visible(True), py.give("result")]
        return (
            [py.give(self.value(expr))]
            if isinstance(expr, Call)
            else [_set_visible(True), py.give(self.value(expr))]
        )

    def assignment_statement(self, call: Call, tail: bool) -> list[ast.stmt]:
        target = call.args[0]
        if tail:
            return [
                py.assign("result", self.assignment(call)),
                _set_visible(False),
                py.give("result"),
            ]
        if isinstance(target, Symbol) and call.head != "<<-" and not is_watched(target.name):
            return [py.assign(py.item("v", target.name, store=True), self.value(call.args[1]))]
        return [py.do(self.assignment(call))]

    def loop(self, call: Any) -> list[ast.stmt]:
        self.loops += 1
        body = self.statement(call.args[-1], False) or [ast.Pass(**py.AT)]
        self.loops -= 1
        # A `break` or `next` inside a promise, as in `tryCatch`, arrives as an exception.
        ours = py.same(py.attribute("jump", "env"), "env")
        leave = py.when(py.attribute("jump", "leaves"), [ast.Break(**py.AT)])
        body = [py.attempt(body, "LoopJump", "jump", [py.when(ours, [leave], [py.throw("jump")])])]
        runs = self.refer(hot_spot(HotLoop, call).items)
        if call.head != "for":
            test = self.condition(call) if call.head == "while" else _TRUE
            body.insert(0, py.when(test, [], [ast.Break(**py.AT)]))
            return [ast.For(py.target("_"), py.call(runs, "env", _NONE), body, [], **py.AT)]
        variable, sequence = call.args[:2]
        if (
            isinstance(sequence, Call)
            and sequence.head == ":"
            and len(sequence.args) == 2
            and ":" not in rebound_operators
        ):
            items = py.call(
                "range_items", *map(self.value, sequence.args), self.refer(sequence), "env"
            )
        else:
            items = py.call("loop_items", self.value(sequence), self.refer(call))
        items = py.call(runs, "env", items)
        return [ast.For(py.item("v", variable.name, store=True), items, body, [], **py.AT)]

    # Expressions.

    def condition(self, call: Call) -> ast.expr:
        unusual = py.all_of(
            py.compare("c", ast.IsNot, _FALSE), py.call("truth", "c", self.refer(call))
        )
        return py.any_of(py.same(py.named("c", self.value(call.args[0])), _TRUE), unusual)

    def variable(self, name: str, may_be_missing: bool = False) -> ast.expr:
        # No temporary holds the value, since a second reference would force a copy on assignment.
        loaded = py.call("load", "env", py.literal(name), *[_TRUE] * may_be_missing)
        if self.local_names is not None and name not in self.local_names:
            return loaded
        binding = py.call(py.attribute("v", "get"), py.literal(name))
        return py.choose(py.type_in(binding, "READY"), py.item("v", name), loaded)

    def argument(self, expr: Value) -> ast.expr:
        return self.variable(expr.name, True) if type(expr) is Symbol else self.value(expr)

    def value(self, expr: Any) -> ast.expr:
        if type(expr) is Symbol:
            return self.variable(expr.name)
        if not isinstance(expr, Call):
            return self.refer(expr) if type(expr) is not Promise else self.deferred(expr)
        form = inlined_form(expr)
        if form == "{" and len(expr.args) == 1:
            return self.value(expr.args[0])
        if self.depth >= _MAX_DEPTH or form in ("{", *_LOOPS):
            return self.deferred(expr)
        self.depth += 1
        try:
            return (
                self.call(expr)
                if form is None or form in _STATEMENTS
                else self.operation(expr, form)
            )
        finally:
            self.depth -= 1

    def deferred(self, expr: Any) -> ast.expr:
        return py.call("evaluate", self.refer(expr), "env")

    def operation(self, call: Call, form: str) -> ast.expr:
        args, site = site_of(call).args, (self.refer(call), "env")
        if form == "(":
            return self.value(args[0])
        if form == "function":
            return py.call("Closure", self.refer(code_of(call)), "env")
        if form == "if":
            return py.choose(
                self.condition(call),
                self.value(args[1]),
                self.value(args[2]) if args[2:] else _NONE,
            )
        if form in ("<-", "=", "<<-"):
            return self.assignment(call)
        if form in ("&&", "||"):
            left = f"a{self.depth}"
            flag = py.named(left, py.call("flag_of", self.value(args[0]), py.literal("x"), site[0]))
            rest = py.call("undecided", left, self.value(args[1]), site[0])
            return py.choose(py.same(flag, py.literal(form == "||")), left, rest)
        if form in ("[", "[[", "$"):
            helper = "element" if form != "[" else "subset" if len(args) == 2 else "subset_cell"
            return py.call(helper, self.value(args[0]), *map(self.argument, args[1:]), *site)
        if form == ":":
            return py.call("span", *map(self.value, args), *site)
        if len(args) == 1:
            return py.call("minus" if form == "-" else "negation", self.value(args[0]), *site)
        return self.binary(call, form)

    def binary(self, call: Call, form: str) -> ast.expr:
        general, site = self.refer(operators.BINARY[form]), (self.refer(call), "env")
        known = [type(arg) is float and arg == arg for arg in call.args]
        # Python's `%` and `*` give R's answer for a modest positive divisor, and for a square.
        squares = form == "^" and known[1] and call.args[1] == 2
        wraps = form == "%%" and known[1] and 0 < call.args[1] < 2**31  # type: ignore[operator]
        if not (form in _ARITHMETIC or form in _COMPARISONS or squares or wraps) or all(known):
            return py.call(general, *map(self.value, call.args), *site)
        operands: list[py.Operand] = []
        temporaries, bindings = [], []
        for letter, arg, is_known in zip("ab", call.args, known, strict=True):
            operands.append(self.refer(arg) if is_known else f"{letter}{self.depth}")
            if not is_known:
                temporaries.append(f"{letter}{self.depth}")
                bindings.append(py.named(temporaries[-1], self.value(arg)))
        if squares:
            guards = [py.same(py.call("type", bindings[0]), "float")]
        elif any(known):
            guards = [py.type_in(bindings[0], "REAL")]
        else:
            guards = [py.same(*(py.call("type", binding) for binding in bindings), "float")]
        if form in _COMPARISONS:
            guards += [py.compare(name, ast.Eq, name) for name in temporaries]
            fast = py.compare(operands[0], _COMPARISONS[form], operands[1])
        else:
            guards += [py.node(operands[1])] * (form == "/")
            fast = ast.BinOp(
                py.node(operands[0]), _OPERATIONS[form](), py.node(operands[not squares]), **py.AT
            )
        cleared = _NONE
        for name in temporaries:
            cleared = py.named(name, cleared)
        return py.choose(py.all_of(*guards), fast, py.call(general, *operands, *site, cleared))

    def assignment(self, call: Call) -> ast.expr:
        target, value = call.args[0], self.value(call.args[1])
        if not isinstance(target, Call):
            name = py.literal(target.name if isinstance(target, Symbol) else target)
            return py.call(
                "assign_outer" if call.head == "<<-" else "assign_local", "env", name, value
            )
        replacement = replacement_of(call)
        if not replacement.by_subscripts:
            return py.call(self.refer(replacement.run), "env", value)
        subscripts = [py.tuple_of(*map(self.argument, step.args)) for step in replacement.steps]
        return py.call(self.refer(replacement.operate), "env", value, *subscripts)

    def call(self, call: Call) -> ast.expr:
        general = self.general_call(call)
        if call.head is None or call.head != self.own_name:
            return general
        hot = self.refer(hot_spot(HotRecursion, call))
        patient = py.compare(py.attribute(hot, "patience"), ast.Gt, py.literal(0))
        attempt = py.named("r", py.call(py.attribute(hot, "attempt"), "env"))
        return py.choose(py.all_of(patient, py.compare(attempt, ast.IsNot, _NONE)), "r", general)

    def general_call(self, call: Call) -> ast.expr:
        name = call.fn if type(call.fn) is str else call.head
        if name is not None:
            function = py.call("find_function", "env", py.literal(name), self.refer(call))
        else:
            function = py.call("as_function", self.value(call.fn))
        site = site_of(call)
        apply = self.refer(site.apply)
        lazy = site.linked is not None and site.eager is None
        if lazy and site.linked.special is None and len(call.args) <= _MAX_INLINE_ARGUMENTS:
            promises = [
                self.refer(a) if is_constant(a) else py.call("Promise", self.refer(a), "env")
                for a in site.args
            ]
            return self.linked_call(call, function, "linked", promises)
        if (
            site.has_dots
            or lazy
            or len(call.args) > _MAX_INLINE_ARGUMENTS
            or name in ("quote", "~")
        ):
            return py.call(apply, function, "env")
        return self.linked_call(call, function, "eager", map(self.argument, site.args))

    def linked_call(
        self, call: Call, function: ast.expr, link: str, arguments: Iterable[ast.expr]
    ) -> ast.expr:
        """Enter the function directly if it is the one that the site knows under `link`."""
        site = self.refer(site_of(call))
        test = py.same(py.attribute(py.named("f", function), "code"), py.attribute(site, link))
        direct = py.call(
            py.attribute(site, "enter"), "f", self.refer(call), "env", _NONE, *arguments
        )
        return py.choose(test, direct, py.call(py.attribute(site, "apply"), "f", "env"))


def compile_call(call: Call) -> Callable[[Environment], Value]:
    compiler = _Compiler(None, is_body=False)
    call.run = compiler.function(compiler.statement(call, True))
    _compiled.add(call)
    return call.run


def compile_loop(call: Call) -> Callable[[Environment], Value]:
    """A loop is compiled the first time it runs, whatever name it was called by."""
    compiler = _Compiler(None, is_body=False)
    call.run = compiler.function(compiler.loop(call) + compiler.nothing(True))
    _compiled.add(call)
    return call.run


def compile_body(code: ClosureCode, name: str | None) -> Callable[[Any], Value]:
    compiler = _Compiler({*code.parameters, *assigned_names(code.body)}, is_body=True)
    compiler.own_name = name
    code.run = compiler.function(compiler.statement(code.body, True))
    _compiled.add(code)
    return code.run
