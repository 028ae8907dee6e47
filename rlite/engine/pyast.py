"""Short constructors for Python's `ast`. Generated code never passes through source text."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

# Giving each node its position at birth is much cheaper than `ast.fix_missing_locations`.
AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}
_LOAD, _STORE = ast.Load(), ast.Store()

Operand = ast.expr | str  # a str names a variable


def node(operand: Operand) -> ast.expr:
    return ast.Name(operand, _LOAD, **AT) if isinstance(operand, str) else operand


def literal(value: Any) -> ast.expr:
    return ast.Constant(value, **AT)


def call(function: Operand, *args: Operand) -> ast.expr:
    return ast.Call(node(function), [node(arg) for arg in args], [], **AT)


def attribute(owner: Operand, name: str, *, store: bool = False) -> ast.expr:
    return ast.Attribute(node(owner), name, _STORE if store else _LOAD, **AT)


def item(owner: Operand, key: Any, *, store: bool = False) -> ast.expr:
    return ast.Subscript(node(owner), literal(key), _STORE if store else _LOAD, **AT)


def tuple_of(*items: Operand) -> ast.expr:
    return ast.Tuple([node(each) for each in items], _LOAD, **AT)


def list_of(*items: Operand) -> ast.expr:
    return ast.List([node(each) for each in items], _LOAD, **AT)


def spread(items: Operand) -> ast.expr:
    return ast.Starred(node(items), _LOAD, **AT)


def target(name: str) -> ast.Name:
    return ast.Name(name, _STORE, **AT)


def named(name: str, value: Operand) -> ast.expr:
    return ast.NamedExpr(target(name), node(value), **AT)


def compare(left: Operand, test: type[ast.cmpop], *rights: Operand) -> ast.expr:
    return ast.Compare(node(left), [test() for _ in rights], [node(r) for r in rights], **AT)


def same(left: Operand, *rights: Operand) -> ast.expr:
    return compare(left, ast.Is, *rights)


def type_in(value: Operand, types: Operand) -> ast.expr:
    return compare(call("type", value), ast.In, types)


def all_of(*tests: Operand) -> ast.expr:
    return ast.BoolOp(ast.And(), [node(t) for t in tests], **AT) if tests[1:] else node(tests[0])


def any_of(*tests: Operand) -> ast.expr:
    return ast.BoolOp(ast.Or(), [node(t) for t in tests], **AT) if tests[1:] else node(tests[0])


def choose(test: Operand, then: Operand, otherwise: Operand) -> ast.expr:
    return ast.IfExp(node(test), node(then), node(otherwise), **AT)


def assign(place: Operand, value: Operand) -> ast.stmt:
    return ast.Assign([target(place) if isinstance(place, str) else place], node(value), **AT)


def do(value: ast.expr) -> ast.stmt:
    return ast.Expr(value, **AT)


def give(value: Operand) -> ast.stmt:
    return ast.Return(node(value), **AT)


def when(test: Operand, then: list[ast.stmt], otherwise: Sequence[ast.stmt] = ()) -> ast.stmt:
    return ast.If(node(test), then or [ast.Pass(**AT)], list(otherwise), **AT)


def attempt(body: list[ast.stmt], caught: str, name: str, handler: list[ast.stmt]) -> ast.stmt:
    return ast.Try(body, [ast.ExceptHandler(node(caught), name, handler, **AT)], [], [], **AT)


def throw(error: Operand) -> ast.stmt:
    return ast.Raise(node(error), None, **AT)


class Namespace:
    """The globals of a generated function: runtime helpers, and the objects it refers to."""

    def __init__(self, helpers: dict[str, Any]) -> None:
        self.names = dict(helpers)

    def refer(self, value: Any) -> ast.expr:
        if (
            value is None
            or type(value) in (bool, int, str)
            or (type(value) is float and value == value)
        ):
            return literal(value)
        name = f"k{id(value):x}"
        self.names[name] = value
        return node(name)

    def function(
        self, file: str, parameters: Sequence[str], body: list[ast.stmt], rest: str | None = None
    ) -> Callable[..., Any]:
        signature = ast.arguments(
            [],
            [ast.arg(p, **AT) for p in parameters],
            ast.arg(rest, **AT) if rest else None,
            [],
            [],
            None,
            [],
        )
        definition = ast.FunctionDef(name="run", args=signature, body=body, decorator_list=[], **AT)
        exec(compile(ast.Module([definition], []), file, "exec"), self.names)
        return self.names.pop("run")
