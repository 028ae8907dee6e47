"""Reaching into nested lists by a path of names, positions and functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rlite.engine import Context, LazyDots, builtin, closure, invoke
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.functions import as_function
from rlite.library.vctrs.slices import is_list
from rlite.values import (
    MISSING,
    Atomic,
    Environment,
    Expression,
    Function,
    List,
    Value,
    Vector,
    as_flag,
    as_number,
    as_strings,
    box,
    coerce,
    inherits,
    is_character,
    is_data_frame,
    is_numeric,
    is_object,
    length,
    names_of,
)


def _step(x: Any, index: Any, number: int, strict: bool) -> Any:
    """The element, or MISSING where there is none."""
    if isinstance(index, Function):
        return invoke(index, x)
    if length(index) != 1 or not (is_character(index) or is_numeric(index)):
        abort(f"Index {number} must be a single string or number, not {described(index)}.")
    x = box(x)
    if x is None:
        return abort(f"Can't pluck from NULL at level {number}.") if strict else MISSING
    if not isinstance(x, Vector | Environment):
        abort(f"Can't pluck from {described(x)} at level {number}.")
    if is_character(index):
        name = as_strings(index)[0]
        names: Any = x.vars if isinstance(x, Environment) else names_of(x) or ()
        if not name or name not in names:
            return abort(f"Can't find name `{name}` in vector.") if strict else MISSING
        if isinstance(x, Environment):
            return x.get(name)
        at = names.index(name)
    else:
        count, position = (0 if isinstance(x, Environment) else len(x)), as_number(index)
        if not 1 <= abs(position) <= count:
            problem = (
                f"Index {number} exceeds the length of plucked object ({position:g} > {count})."
            )
            return abort(problem) if strict else MISSING
        at = int(position) - 1 if position > 0 else count + int(position)
    return invoke("[[", x, at + 1) if is_object(x) and not is_data_frame(x) else x.element(at)


def _followed(x: Any, path: Sequence[Any], strict: bool = False) -> Any:
    for number, index in enumerate(path, 1):
        if (x := _step(x, index, number, strict)) is MISSING:
            break
    return x


def plucked(x: Any, path: Sequence[Any], default: Value = None) -> Any:
    found = _followed(x, path)
    return default if found is MISSING or found is None else found


def path_of(where: Value) -> list[Any]:
    return list(coerce(where, List).data) if isinstance(box(where), Vector) else [where]


@builtin("pluck(.x, ..., .default = NULL)")
def pluck(x: Value, dots: LazyDots, default: Value) -> Value:
    """The element at the end of a path of names, positions and functions; else `.default`."""
    return plucked(x, dynamic_dots(dots).values, default)


@builtin("chuck(.x, ...)")
def chuck(x: Value, dots: LazyDots) -> Value:
    """Like `pluck`, but an element that is not there is an error."""
    return _followed(x, dynamic_dots(dots).values, True)


@builtin("pluck_exists(.x, ...)")
def pluck_exists(x: Value, dots: LazyDots) -> Value:
    """Whether there is an element at the end of the path."""
    return _followed(x, dynamic_dots(dots).values) is not MISSING


def _assigned(x: Any, path: list[Any], value: Value) -> Value:
    if not path:
        abort("`where` must contain at least one element.")
    if path[1:]:
        value = _assigned(plucked(x, path[:1], List([])), path[1:], value)
    if inherits(value, "rlang_zap"):
        return invoke("[[<-", x, path[0], value=None)
    if value is None and isinstance(x, List):
        return invoke("[<-", x, path[0], value=List([None]))
    return invoke("[[<-", x, path[0], value=value)


@builtin("`pluck<-`(.x, ..., value)")
def set_plucked(x: Value, dots: LazyDots, value: Value) -> Value:
    """Replace the element at the end of the path."""
    return _assigned(x, dynamic_dots(dots).values, value)


@builtin("assign_in(x, where, value)")
def assign_in(x: Value, where: Value, value: Value) -> Value:
    """`x` with `value` at the end of the path `where`."""
    return _assigned(x, path_of(where), value)


@builtin("modify_in(.x, .where, .f, ...)")
def modify_in(ctx: Context, x: Value, where: Value, f: Value, dots: LazyDots) -> Value:
    """`.x` with `.f` applied to the element at the end of the path `.where`."""
    return assign_in(x, where, invoke(mapper(f, ctx.env), plucked(x, path_of(where)), dots))


@builtin("attr_getter(attr)")
def attr_getter(name: Value) -> Value:
    """A function that gives this attribute, for use in a path."""
    return closure("function(x) attr(x, name, exact = TRUE)", name=name)


def node_test(given: Value, env: Environment) -> Callable[[Any], bool]:
    """The test of whether to descend into a value, from an `is_node` argument."""
    if given is None:
        return lambda x: is_list(x) or isinstance(x, Expression)
    function = as_function(given, env, "is_node")
    return lambda x: as_flag(invoke(function, x))


def depth_of(x: Any, is_node: Callable[[Any], bool]) -> int:
    if is_node(x):
        return 1 + max((depth_of(each, is_node) for each in coerce(x, List).data), default=0)
    return int(isinstance(box(x), Atomic))


@builtin("pluck_depth(x, is_node = NULL)")
def pluck_depth(ctx: Context, x: Value, is_node: Value) -> Value:
    """How many levels deep `pluck` can go."""
    return depth_of(x, node_test(is_node, ctx.env))


def is_path(f: Value) -> bool:
    return isinstance(box(f), Vector)


def mapper(f: Value, env: Environment, default: Value = None, arg: str = ".f") -> Function:
    """A function, from a function, a formula or a path."""
    if not is_path(f):
        return as_function(f, env, arg)
    source = "function(x, ...) purrr::pluck(x, !!!path, .default = default)"
    return closure(source, path=List(path_of(f)), default=default)


def default_in(dots: LazyDots) -> Value:
    return dots.get(".default", dots.get(".null"))


@builtin("as_mapper(.f, ...)")
def as_mapper(ctx: Context, f: Value, dots: LazyDots) -> Value:
    """The function that a formula, a name or a position stands for in `map`."""
    return mapper(f, ctx.env, default_in(dots))
