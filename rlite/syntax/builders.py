"""What each rule of the grammar makes of its parts: R's own language objects."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.syntax.lexer import PLACEHOLDER
from rlite.values import MISSING, Call, Pairlist, Symbol, Value, character, is_call_to

Argument = tuple[str | None, Value]

_NOTHING = object()
_EXTRACTORS = ("$", "[", "[[", "@")


class MalformedError(Exception):
    """The tokens fit the grammar, but do not make an R expression."""


def _with_arguments(fn: Value, leading: list[Argument], arguments: list[Argument]) -> Call:
    names, values = zip(*leading, *arguments, strict=True)
    return Call(fn, values, names)


def _call(fn: Value, _open: Value, arguments: list[Argument], _close: Value) -> Call:
    fn = Symbol(fn) if isinstance(fn, str) else fn
    if len(arguments) == 1 and arguments[0][0] is None and arguments[0][1] is MISSING:
        return Call(fn)
    return _with_arguments(fn, [], arguments)


def _substituted_head(target: Value, source: Value) -> Value:
    """`_$a[1]` with `source` for the placeholder; None if `target` is not of that form."""
    if target is PLACEHOLDER:
        return source
    if not isinstance(target, Call) or target.head not in _EXTRACTORS:
        return None
    head = _substituted_head(target.args[0], source)
    return None if head is None else Call(target.fn, (head, *target.args[1:]), target.names)


def _pipe(source: Value, _mark: Value, target: Value) -> Value:
    if not isinstance(target, Call):
        raise MalformedError("The pipe operator requires a function call as RHS")
    extraction = _substituted_head(target, source)
    if extraction is not None:
        return extraction
    if is_call_to(target, "function", "if", "for", "while", "repeat", "(", "{", "+", "-", "*", "/"):
        raise MalformedError(f"function '{target.head}' not supported in RHS call of a pipe")
    places = [at for at, arg in enumerate(target.args) if arg is PLACEHOLDER]
    if not places:
        return Call(target.fn, (source, *target.args), (None, *target.names))
    if len(places) > 1:
        raise MalformedError("pipe placeholder may only appear once")
    if target.names[places[0]] is None:
        raise MalformedError("pipe placeholder can only be used as a named argument")
    return Call(
        target.fn, [source if arg is PLACEHOLDER else arg for arg in target.args], target.names
    )


def _function(keyword: Symbol, _open: Value, *rest: Any) -> Call:
    formals = None
    if len(rest) == 3:
        names, defaults = zip(*rest[0], strict=True)
        for at, name in enumerate(names):
            if name in names[:at]:
                raise MalformedError(f"repeated formal argument '{name}'")
        formals = Pairlist(list(defaults), {"names": character(names)})
    return Call(keyword, (formals, rest[-1], None))


def _named(name: Value, _mark: Value = None, value: Value = MISSING) -> Argument:
    text = "NULL" if name is None else name.name if isinstance(name, Symbol) else str(name)
    if not text:
        raise MalformedError("attempt to use zero-length variable name")
    return text, value


def _more(items: list[Any], _mark: Value, item: Any) -> list[Any]:
    items.append(item)
    return items


BUILDERS: dict[str, Callable[..., Any]] = {
    "binary": lambda left, mark, right: Call(mark, (left, right)),
    "unary": lambda mark, operand: Call(mark, (operand,)),
    "right_assign": lambda value, mark, target: Call(
        Symbol("<-" if mark.name == "->" else "<<-"), (target, value)
    ),
    "group": lambda mark, inner, _close: Call(mark, (inner,)),
    "block": lambda mark, items, _close: Call(mark, [x for x in items if x is not _NOTHING]),
    "control": lambda keyword, *parts: Call(keyword, parts[1::2]),
    "index": lambda target, mark, args, *_close: _with_arguments(mark, [(None, target)], args),
    "call": _call,
    "pipe": _pipe,
    "function": _function,
    "named": _named,
    "positional": lambda value: (None, value),
    "empty_argument": lambda: (None, MISSING),
    "nothing": lambda: _NOTHING,
    "first": lambda item: [item],
    "more": _more,
}
