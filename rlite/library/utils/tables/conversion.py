"""Giving columns of text their types: `type.convert`, and `read.table`'s `colClasses`."""

from __future__ import annotations

from typing import Any

from rlite.engine import Choice, Ignored, LazyDots, builtin, generic, invoke, provides
from rlite.library.base.io.field_types import (
    Coded,
    Conventions,
    coded,
    distinct_texts,
    guessed,
    typed,
)
from rlite.values import (
    KINDS,
    MISSING,
    Character,
    List,
    RError,
    Value,
    Vector,
    as_flag,
    as_strings,
    attr,
    box,
    is_object,
    make_factor,
    shape_attrs,
    warn,
)

_BASIC_CLASSES = {"numeric": "double", "real": "double"} | {
    name: name for name in ("logical", "integer", "double", "complex", "character", "raw")
}


def _as_factor(column: Coded, rules: Conventions) -> Vector:
    distinct = box(invoke("factor", distinct_texts(column, rules.na_strings)))
    return make_factor(distinct.data[column.codes], attr(distinct, "levels"))


def converted(column: Coded, rules: Conventions, as_is: bool) -> Vector:
    """The column with the type that its fields suggest."""
    vector = guessed(column, rules)
    if vector is not None:
        return vector
    return typed(column, Character, rules) if as_is else _as_factor(column, rules)


def basic_kind(class_name: str | None) -> type[Vector] | None:
    return KINDS.get(_BASIC_CLASSES.get(class_name or "", ""))


def with_class_named(column: Coded, class_name: str, rules: Conventions) -> Any:
    if kind := basic_kind(class_name):
        return typed(column, kind, rules)
    if class_name == "factor":
        return _as_factor(column, rules)
    if class_name not in ("Date", "POSIXct"):
        raise RError(
            f"no method or default for coercing \u201ccharacter\u201d to \u201c{class_name}\u201d"
        )
    times = box(invoke(f"as.{class_name}", distinct_texts(column, rules.na_strings)))
    return times.take(column.codes).with_attrs(times.attrs)


generic(
    "type.convert(x, ...)",
    """Turn text into logical values or numbers if all of it reads as such.

    > type.convert(c("1", "2", "NA"), as.is = TRUE)
    [1]  1  2 NA
    """,
)


@builtin(
    'type.convert.default(x, na.strings = "NA", as.is, dec = ".", '
    'numerals = c("allow.loss", "warn.loss", "no.loss"), tryLogical = TRUE, ...)'
)
def type_convert(
    x: Value,
    na_strings: Value,
    as_is: Value = MISSING,
    dec: str = ".",
    numerals: Choice = "allow.loss",
    try_logical: bool = True,
    _dots: Ignored = None,
) -> Value:
    """What stays text becomes a factor, unless `as.is` is TRUE."""
    if as_is is MISSING:
        warn("'as.is' should be specified by the caller; using TRUE")
    rules = Conventions(frozenset(as_strings(na_strings)), dec, numerals, try_logical)
    texts = as_strings(invoke("as.character", x) if is_object(x) else x)
    result = converted(coded(texts), rules, as_is is MISSING or as_flag(as_is, "as.is"))
    return result.with_attrs((shape_attrs(x) or {}) | (result.attrs or {}))


def _convert_each(x: List, dots: LazyDots) -> Value:
    """Convert each element."""
    return List([invoke("type.convert", item, dots) for item in x.data], x.attrs)


provides("type.convert.list type.convert.data.frame")
for _class in ("list", "data.frame"):
    builtin(f"type.convert.{_class}(x, ...)")(_convert_each)
