"""Calling a function on each element of a short vector, and cutting one into groups."""

from __future__ import annotations

from typing import Any

from rlite.compiled import ccall, cfunc, typed
from rlite.engine.core.callers import Caller
from rlite.engine.core.invoking import invoke
from rlite.engine.core.shortcuts import binary, quaternary, ternary
from rlite.engine.core.state import StandIns
from rlite.engine.primitives.making import joined
from rlite.engine.primitives.operands import plain_vector
from rlite.engine.primitives.searching import short_factor
from rlite.values.core.attributes import is_factor
from rlite.values.core.constructors import box
from rlite.values.core.memory import INTEGER, LIST, SHORT, TEXT, int_at, items_of, set_int, size
from rlite.values.core.objects import DOTS, MISSING, Attrs, Call, Function, Symbol, make_call
from rlite.values.core.vectors import (
    Integer,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    is_scalar,
    new_vector,
    tag_of,
    vector_of,
)
from rlite.values.short.selection import run_of, taken_with_names
from rlite.values.short.shapes import DECLINED, count_of

_ELEMENT: Call = make_call("[[", Symbol("X"), Symbol("i"))
_ELEMENT_CALL: Call = make_call("FUN", _ELEMENT, DOTS)
_FOLD_CALL: Call = make_call("f", Symbol("init"), make_call("[[", Symbol("x"), Symbol("i")))
_NAMED: Any = ("X", "FUN", None)
SAPPLY_FRAMES: Any = (Call(Symbol("lapply"), (Symbol("X"), Symbol("FUN"), DOTS), _NAMED),)


@cfunc
def _mappable(x: Any, function: Any) -> Vector | None:
    """A longer run may be worth machine code."""
    v = plain_vector(x)
    return v if v is not None and size(v) < 200 and isinstance(function, Function) else None


@cfunc
def _lapply(x: Any, function: Any, caller: Any) -> Any:
    v = _mappable(x, function)
    if v is None:
        return DECLINED
    apply = Caller(function, _ELEMENT_CALL, caller, None, (None,))
    results = [apply.on([element_at(v, at)]) for at in range(size(v))]
    return vector_of(LIST, results, v.attrs or None)


@cfunc
def _sapply(x: Any, function: Any, caller: Any) -> Any:
    v = _mappable(x, function)
    if v is None or size(v) == 0:
        return DECLINED
    with StandIns(SAPPLY_FRAMES):
        results: Vector = _lapply(x, function, caller)
    if v.tag == TEXT and results.attrs is None:
        results.attrs = {"names": v}
    flat = flattened(results)
    return invoke("simplify2array", results, higher=False) if flat is None else flat


@ccall
def flattened(results: Vector) -> Any:
    """A list of plain scalars as a vector, with the list's names; None for any other list."""
    for item in items_of(results):
        if not is_scalar(item):
            return None
    found = joined(items_of(results), results.attrs)
    return None if found is DECLINED else found


@cfunc
def _reduce(function: Any, x: Any, initial: Any, caller: Any) -> Any:
    v = plain_vector(x)
    if v is None or size(v) == 0 or not isinstance(function, Function):
        return DECLINED
    apply = Caller(function, _FOLD_CALL, caller, None, (None, None))
    done = element_at(v, 0) if initial is MISSING else initial
    for at in range(1 if initial is MISSING else 0, size(v)):
        done = apply.on([done, element_at(v, at)])
    return done


@cfunc
def _groups(x: Any, by: Any) -> Any:
    v, groups = plain_vector(x), by if is_factor(by) else short_factor(by)
    if v is None or type(groups) is not Integer or count_of(groups) != size(v):
        return DECLINED
    codes, levels = as_vector(groups), typed(Attrs, attributes_of(groups)).get("levels")
    if tag_of(levels) != TEXT or count_of(levels) * size(v) > 8 * SHORT or count_of(levels) == 0:
        return DECLINED
    parts: list[Any] = []
    positions = new_vector(INTEGER, size(v))
    for level in range(count_of(levels)):
        count: int = 0
        for at in range(size(v)):
            if int_at(codes, at) == level + 1:
                set_int(positions, count, at)
                count += 1
        parts.append(taken_with_names(v, run_of(positions, 0, count)))
    return vector_of(LIST, parts, {"names": box(levels)})


ternary("lapply", _lapply, "X FUN @env")
ternary("sapply", _sapply, "X FUN @env")
quaternary("Reduce", _reduce, "f x init @env")
binary("split split.default", _groups, "x f")
