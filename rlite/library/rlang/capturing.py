"""Capturing arguments as quosures, and the operators that inject into them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from rlite.engine import Dots, LazyDots, Promise, evaluate, invoke
from rlite.engine.core.promises import dots_element, dots_number, force
from rlite.library.rlang.conditions import abort
from rlite.library.rlang.quosures import DATA, Quosure, as_label, as_quosure, is_quosure
from rlite.syntax import parse_one
from rlite.values import (
    EMPTY_ENV,
    MISSING,
    Call,
    Environment,
    List,
    Symbol,
    Vector,
    as_string,
    box,
    extract_element,
    inherits,
    is_call_to,
    is_character,
    is_object,
    length,
    names_of,
    unbox,
)

_NOT, _BRACE, _ELEMENT, _DEFINE = (Symbol(name) for name in ("!", "{", "[[", ":="))
# The operators that bind tighter than `!`, but less tightly than `!!` should.
_LEVELS = {"+": 2, "-": 2, "*": 3, "/": 3, ":": 5} | dict.fromkeys(
    ["<", ">", "<=", ">=", "==", "!="], 1
)
_GLUED = re.compile(r"\{\{(.*?)\}\}|\{(.*?)\}")


def _inside(expr: Any, head: Symbol) -> Any:
    """The one argument of a call to `head`, else MISSING."""
    is_match = type(expr) is Call and expr.fn is head and len(expr.args) == 1
    return expr.args[0] if is_match else MISSING


def _unquoted(expr: Any) -> Any:
    return _inside(_inside(expr, _NOT), _NOT)


def _spliced(expr: Any) -> Any:
    return _inside(_unquoted(expr), _NOT)


def _injects(call: Call) -> bool:
    head = call.fn
    if head is _NOT or head is _BRACE:
        if _inside(_inside(call, head), head) is not MISSING:
            return True
    elif head is _ELEMENT:
        if call.args and call.args[0] is DATA:
            return True
    elif type(head) is Call and _injects(head):
        return True
    for arg in call.args:  # noqa: SIM110 - every captured argument comes through here
        if type(arg) is Call and _injects(arg):
            return True
    return False


def _level(expr: Any) -> int:
    if type(expr) is not Call or len(expr.args) != 2 or (head := expr.head) is None:
        return 0
    return 4 if head.startswith("%") else _LEVELS.get(head, 0)


def _attached(operation: Call, right: Any) -> Call:
    """`operation` with a new right side, which gives up its own left side if that binds closer."""
    if 0 < _level(right) <= _level(operation):
        return Call(right.fn, (_attached(operation, right.args[0]), right.args[1]))
    return Call(operation.fn, (operation.args[0], right))


def _regrouped(expr: Any) -> Any:
    """R reads `a * !!b + c` as `a * !!(b + c)`; this makes it `(a * !!b) + c`."""
    operand = _unquoted(expr)
    if _level(operand):
        left = _regrouped(Call(_NOT, (Call(_NOT, operand.args[:1]),)))
        return _regrouped(Call(operand.fn, (left, operand.args[1])))
    if _level(expr) and (right := _regrouped(expr.args[1])) is not expr.args[1]:
        return _attached(expr, right)
    return expr


def spliced_items(value: Any) -> list[tuple[str | None, Any]]:
    """The arguments that `!!!value` stands for."""
    value = box(value)
    if value is None:
        return []
    if is_call_to(value, "{"):
        return [(None, arg) for arg in value.args]
    if not isinstance(value, Vector):
        if not isinstance(value, Call | Symbol):
            abort(f"Can't splice an object of type <{value.type_name}> because it is not a vector.")
        return [(None, value)]
    if isinstance(value, List):
        items = list(value.data)
    elif is_object(value):
        items = list(invoke("as.list", value).data)
    else:
        items = [extract_element(value, [at + 1]) for at in range(len(value))]
    names = names_of(value)
    tags = [None] * len(items) if names is None else names
    return [(tag or None, item) for tag, item in zip(tags, items, strict=True)]


def injected(expr: Any, env: Environment) -> Any:
    """The code with `{{ }}`, `!!`, `!!!` and the subscript of `.data[[ ]]` filled in."""
    if type(expr) is not Call or not _injects(expr) or is_quosure(expr):
        return expr
    if _spliced(expr) is not MISSING:
        abort("Can't use `!!!` at top level.")
    expr = _regrouped(expr)
    bare = _inside(expr, Symbol("("))
    for candidate in (expr, bare):
        if (operand := _unquoted(candidate)) is not MISSING and not _level(operand):
            return unbox(evaluate(operand, env))
    embraced = _inside(_inside(expr, _BRACE), _BRACE)
    if type(embraced) is Symbol:
        return capture_variable(embraced.name, env).formula
    if expr.fn is _ELEMENT and len(expr.args) == 2 and expr.args[0] is DATA:
        subscript = as_quosure(injected(expr.args[1], env), env)
        return Call(_ELEMENT, (DATA, unbox(evaluate(*subscript))))
    pairs: list[tuple[str | None, Any]] = []
    for name, arg in zip(expr.names, expr.args, strict=True):
        if (operand := _spliced(arg)) is not MISSING:
            pairs += spliced_items(evaluate(operand, env))
        else:
            pairs.append((name, injected(arg, env)))
    args = [arg for _, arg in pairs]
    if expr.head == "$" and isinstance(args[-1], Call) and is_quosure(args[-1]):
        args[-1] = args[-1].args[0]
    return Call(injected(expr.fn, env), args, [name for name, _ in pairs], expr.attrs)


def _written(arg: Any) -> tuple[Any, Environment | None]:
    """An argument's code and environment; its value and None if that is all that is left."""
    while type(arg) is Promise:
        if arg.env is None:
            return (MISSING if arg.expr is MISSING else arg.value), None
        if type(arg.expr) is not Symbol or not (number := dots_number(arg.expr.name)):
            return arg.expr, arg.env
        arg = dots_element(arg.env, number)
    return force(arg), None


def capture(promise: Any) -> Quosure:
    expr, env = _written(promise)
    if type(expr) is not Call:
        return Quosure(expr, env or EMPTY_ENV)
    return as_quosure(expr, EMPTY_ENV) if env is None else as_quosure(injected(expr, env), env)


def capture_variable(name: str, env: Environment) -> Quosure:
    """The argument that is bound to a name: `enquo`."""
    if number := dots_number(name):
        return capture(dots_element(env, number))
    home = env.where(name)
    if home is None:
        abort(f"object '{name}' not found")
    return capture(home.vars[name])


def glued_name(template: str, env: Environment) -> str:
    """Fill in `{value}` and `{{ argument }}`."""

    def fill(found: re.Match[str]) -> str:
        if found[1] is not None:
            return capture_variable(found[1].strip(), env).label
        value = evaluate(parse_one(found[2]), env)
        if isinstance(value, Symbol | Call):
            return as_label(value)
        if length(value) != 1:
            abort(f"The glue string must be size 1, not {length(value)}.")
        return as_string(invoke("paste", value))

    return _GLUED.sub(fill, template)


def _defined_name(target: Any, env: Environment) -> str:
    if type(target) is str:
        return glued_name(target, env)
    name = as_quosure(injected(target, env), env).expr
    if type(name) is not Symbol and not (is_character(name) and length(name) == 1):
        abort("The LHS of `:=` must be a string or a symbol.")
    return as_string(name)


def _keeps_empty(ignore_empty: str, is_last: bool) -> bool:
    return ignore_empty == "none" or (ignore_empty == "trailing" and not is_last)


def _arguments(
    dots: LazyDots, ignore_empty: str = "all"
) -> Iterator[tuple[str | None, Any, Environment | None, Any]]:
    """(name, code, environment, promise) after `:=` and `!!!`. A value has no environment."""
    for number, (name, arg) in enumerate(zip(dots.names, dots.args, strict=True), 1):
        expr, env = _written(arg)
        if type(expr) is Call and env is not None:
            if expr.fn is _DEFINE and len(expr.args) == 2:
                value = expr.args[1]
                yield _defined_name(expr.args[0], env), value, env, Promise(value, env)
                continue
            if expr.fn is _NOT and (operand := _spliced(expr)) is not MISSING:
                for tag, item in spliced_items(evaluate(operand, env)):
                    yield tag, item, env, None
                continue
        if expr is not MISSING or name or _keeps_empty(ignore_empty, number == len(dots)):
            yield name, expr, env, arg


def capture_dots(
    dots: LazyDots, named: bool = False, ignore_empty: str = "all"
) -> list[tuple[str | None, Quosure]]:
    captured: list[tuple[str | None, Quosure]] = []
    for name, expr, env, promise in _arguments(dots, ignore_empty):
        if env is not None and promise is not None:
            expr = injected(expr, env)
        quosure = as_quosure(expr, env or EMPTY_ENV)
        if name or quosure.expr is not MISSING or ignore_empty != "all":
            captured.append((name or (quosure.label if named else None), quosure))
    return captured


def dynamic_dots(dots: LazyDots) -> Dots:
    pairs: list[tuple[str | None, Any]] = []
    for name, expr, env, promise in _arguments(dots):
        value = expr if env is None or promise is None else promise.force()
        if isinstance(value, List) and value.attrs and inherits(value, "rlang_box_splice"):
            pairs += spliced_items(value.data[0])
        else:
            pairs.append((name, value))
    return Dots([value for _, value in pairs], tuple(name for name, _ in pairs))
