"""Putting values together in vectors and lists, and flattening lists."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.engine.core.dots import names_attrs
from rlite.toolkit.wording import tag_names
from rlite.values import (
    Atomic,
    Character,
    Double,
    Expression,
    Integer,
    List,
    Pairlist,
    RError,
    Value,
    Vector,
    attr,
    box,
    character,
    checked_length,
    coerce,
    common_kind,
    inherits,
    is_factor,
    is_object,
    length,
    levels_of,
    make_factor,
    names_of,
    replace,
    set_attribute,
)
from rlite.values.coercion import scalar_text
from rlite.values.core.vectors import SCALAR_KINDS
from rlite.values.grouping import recoded

_NUMBERS = frozenset({float, int, bool})
# Mixtures of a vector type with the plain scalars that it holds as they are.
_WITH_SCALARS: dict[frozenset[type], Any] = {
    frozenset(types): types[0]
    for types in [(Double, float), (Double, int), (Double, float, int)]
    + [(kind, scalar) for scalar, kind in SCALAR_KINDS.items()]
}
_SCALARS = frozenset(SCALAR_KINDS)
_FEW = 30


def concatenate(values: Sequence[Any], types: set[type] | None = None) -> Vector | None:
    """The elements of all these values in one vector, without attributes."""
    types = types or set(map(type, values))
    if len(types) == 1:
        (only,) = types
        if only in SCALAR_KINDS:
            scalar = SCALAR_KINDS[only]
            return scalar(np.fromiter(values, scalar.dtype, len(values)))
        if only is Double or only is Integer or only is Character:
            return only(np.concatenate([value.data for value in values]))
    elif types <= _NUMBERS and types:
        number = Double if float in types else Integer
        return number(np.array(values, number.dtype))
    elif str in types and types <= _SCALARS and len(values) < _FEW:
        return Character(
            np.array([v if type(v) is str else scalar_text(v) for v in values], object)
        )
    elif kind := _WITH_SCALARS.get(frozenset(types)):
        if len(values) == 2 and type(values[1]) in _SCALARS:
            data = np.empty(len(values[0].data) + 1, kind.dtype)
            data[:-1], data[-1] = values[0].data, values[1]
            return kind(data)
        parts = [np.array((v,), kind.dtype) if type(v) in _SCALARS else v.data for v in values]
        return kind(np.concatenate(parts))
    present = [value for value in values if value is not None]
    if len(present) < len(values):
        return concatenate(present)
    kind = common_kind(present)
    if kind is None:
        return None
    checked_length(sum(len(value) for value in present if isinstance(value, Vector)))
    if issubclass(kind, List):
        items: list[Any] = []
        for value in present:
            items += value.elements() if isinstance(value, Vector) else (value,)
        return kind(items)
    return kind(np.concatenate([(v if type(v) is kind else coerce(v, kind)).data for v in present]))


def _leaves(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, List):
            yield from _leaves(value.data)
        else:
            yield value


def _has_names(value: Any, recursive: bool) -> bool:
    attrs = getattr(value, "attrs", None)
    if attrs and isinstance(value, Vector) and names_of(value) is not None:
        return True
    if not recursive or not isinstance(value, List) or _SCALARS.issuperset(map(type, value.data)):
        return False
    return any(_has_names(item, True) for item in value.data)


def _size(value: Any) -> int:
    return len(value) if isinstance(value, Vector) else int(value is not None)


def _untagged_count(value: Any, recursive: bool) -> int:
    """How many elements take their name from the tag above them alone."""
    if not (recursive and isinstance(value, List)):
        return _size(value)
    return sum(_untagged_count(item, True) for tag, item in value.items() if tag == "")


class _Namer:
    """Builds names such as `a1`, `a2` and `a.b`. Numbers run on through nested lists."""

    def __init__(self, recursive: bool) -> None:
        self.recursive = recursive
        self.names: list[str | None] = []

    def add(self, value: Any, tag: str | None, base: str | None, start: int, count: int) -> None:
        if tag != "":
            base = tag if base == "" else f"{_shown(base)}.{_shown(tag)}"
            start, count = len(self.names), _untagged_count(value, self.recursive)
        if self.recursive and isinstance(value, List):
            for inner, item in value.items():
                self.add(item, inner, base, start, count)
            return
        own = (names_of(value) if isinstance(value, Vector) else None) or [""] * _size(value)
        if base == "":
            self.names += own
            return
        first, stem = len(self.names) - start + 1, _shown(base)
        self.names += [
            f"{stem}.{_shown(name)}" if name != "" else base if count == 1 else f"{stem}{at}"
            for at, name in enumerate(own, first)
        ]


def _shown(name: str | None) -> str:
    return "NA" if name is None else name


def combine(
    values: Sequence[Any],
    tags: Sequence[str | None] | None = None,
    *,
    recursive: bool = False,
    use_names: bool = True,
) -> Vector | None:
    """R's `c` without dispatch. A tag is "" where there is none."""
    types = set(map(type, values))
    scalars = types <= _SCALARS
    recursive = recursive and not scalars and any(issubclass(kind, List) for kind in types)
    result = concatenate(list(_leaves(values))) if recursive else concatenate(values, types)
    if not use_names or result is None or not len(result):
        return result
    if scalars:
        if tags is not None:
            result.attrs = {"names": character(tags)}
    elif tags is not None or any(
        _has_names(value, recursive)
        for value in values
        if recursive or getattr(value, "attrs", None)
    ):
        namer = _Namer(recursive)
        for value, tag in zip(values, tags or [""] * len(values), strict=True):
            namer.add(value, tag, "", 0, 0)
        result.attrs = {"names": character(namer.names)}
    return result


@builtin("c(..., recursive = FALSE, use.names = TRUE)", dispatch=True, primitive=True)
def c(dots: Dots, recursive: bool, use_names: bool) -> Value:
    """Combine values into one vector, of the type that holds them all.

    > c(1, c(2, 3), TRUE)
    [1] 1 2 3 1
    """
    values = dots.values
    if any(dots.names):
        if use_names and (types := set(map(type, values))) <= _SCALARS:
            result: Any = concatenate(values, types)
            result.attrs = names_attrs(dots.names)
            return result
    elif not recursive:
        for value in values:
            if type(value) not in _SCALARS and getattr(value, "attrs", None):
                break
        else:
            return concatenate(values)
    return combine(values, tag_names(dots.names), recursive=recursive, use_names=use_names)


def _joined_factors(factors: Sequence[Value], names: Any, *, ordered: bool = False) -> Value:
    levels = list(dict.fromkeys(level for factor in factors for level in levels_of(factor)))
    numbers = {level: code for code, level in enumerate(levels, 1)}
    codes = [recoded(box(x).data, [numbers[level] for level in levels_of(x)]) for x in factors]
    joined = make_factor(np.concatenate(codes), levels, ordered=ordered)
    return set_attribute(joined, "names", names)


@builtin("c.factor(..., recursive = TRUE)")
def combine_factors(dots: Dots, recursive: bool) -> Value:
    """Combine factors into one, whose levels are those of them all."""
    plain = combine(dots.values, tag_names(dots.names), recursive=recursive)
    parts = [x for x in dots.values if x is not None]
    if not all(map(is_factor, parts)):
        return plain
    ordered = all(inherits(x, "ordered") and levels_of(x) == levels_of(parts[0]) for x in parts)
    return _joined_factors(parts, attr(plain, "names"), ordered=ordered)


@builtin("list(...)", primitive=True)
def new_list(dots: Dots) -> Value:
    """Make a list, whose elements may be of any type."""
    return dots.as_list()


@builtin("pairlist(...)")
def new_pairlist(dots: Dots) -> Value:
    """Make a pairlist, the kind of list that holds a function's formal arguments."""
    items = dots.as_list()
    return Pairlist(items.data, items.attrs) if len(items) else None


@builtin("unlist(x, recursive = TRUE, use.names = TRUE)", dispatch=True)
def unlist(x: Value, recursive: bool = True, use_names: bool = True) -> Any:
    """Flatten a list into a vector.

    > unlist(list(a = 1, b = list(c = 2, d = 3)))
      a b.c b.d
      1   2   3
    """
    if not isinstance(x, List):
        return x
    result = combine(x.data, names_of(x), recursive=recursive, use_names=use_names)
    leaves = _leaves if recursive else iter
    if isinstance(result, Integer) and all(map(is_factor, leaves(x.data))):
        return _joined_factors(list(leaves(x.data)), attr(result, "names"))
    if isinstance(x, Expression) and isinstance(result, List):
        return Expression(result.data, result.attrs)
    return result


@builtin("append(x, values, after = length(x))")
def append(x: Value, values: Value, after: float | None = None) -> Value:
    """Insert `values` into `x`, at the end unless `after` gives a position.

    > append(1:4, 0L, after = 2)
    [1] 1 2 0 3 4
    """
    if x is None and is_factor(values):
        return values
    if after is None and not is_object(x):
        return combine([x, values])
    if after is None or after >= length(x):
        return invoke("c", x, values)
    if not after:
        return invoke("c", values, x)
    front, back = np.split(np.arange(1, length(x) + 1), [int(after)])
    return invoke("c", invoke("[", x, front), values, invoke("[", x, back))


@builtin("replace(x, list, values)")
def replace_values(x: Value, index: Value, values: Value) -> Value:
    """A copy of `x` with the elements that `list` selects replaced by `values`."""
    return invoke("[<-", x, index, value=values) if is_object(x) else replace(x, (index,), values)


@builtin("lengths(x, use.names = TRUE)", dispatch=True)
def lengths(x: Value, use_names: bool) -> Value:
    """The length of each element of a list."""
    x = box(x)
    if isinstance(x, List):
        sizes = [
            1 if type(v) in _SCALARS else invoke("length", v) if is_object(v) else length(v)
            for v in x.data
        ]
    elif x is None or isinstance(x, Atomic):
        sizes = [1] * length(x)
    else:
        raise RError("'x' must be a list or atomic vector")
    kept = ("dim", "names", "dimnames") if use_names else ("dim",)
    attrs = {name: attr(x, name) for name in kept if attr(x, name) is not None}
    return Integer(np.array(sizes, np.int32), attrs or None)
