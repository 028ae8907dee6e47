"""Syntactic and unique names, and the row names of data frames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import builtin, generic, invoke
from rlite.values import (
    NA_INT,
    Character,
    Integer,
    List,
    RError,
    Value,
    Vector,
    as_flag,
    as_int,
    as_strings,
    attr,
    automatic_row_names,
    box,
    character,
    coerce,
    dim_of,
    has_automatic_row_names,
    integer,
    is_character,
    is_logical,
    is_object,
    length,
    names_attr,
    row_count,
    row_labels,
    set_attribute,
    warn,
    with_attr,
)
from rlite.values.core.constructors import compact_range

_RESERVED = frozenset(
    "if else repeat while function for next break TRUE FALSE NULL Inf NaN NA NA_integer_ "  # noqa: SIM905
    "NA_real_ NA_character_ NA_complex_ in".split()
)
_GOOD_START = re.compile(r"[^\W\d_]|\.(?![0-9])")
_BAD_CHARACTER = re.compile(r"[^\w.]")


def syntactic_name(name: str | None) -> str:
    if name is None:
        return "NA."
    if not (name.isascii() and name.isidentifier() and name[0] != "_"):
        name = _BAD_CHARACTER.sub(".", name if _GOOD_START.match(name) else "X" + name)
    return name + "." if name in _RESERVED else name


def unique_names(names: Sequence[Any], sep: str = ".") -> list[Any]:
    taken, result = set(names), list(names)
    if len(taken) == len(result):
        return result
    counts: dict[Any, int] = {}
    for at, name in enumerate(names):
        count = counts.get(name, 0)
        if count:
            while (fresh := f"{'NA' if name is None else name}{sep}{count}") in taken:
                count += 1
            taken.add(fresh)
            result[at] = fresh
        counts[name] = count + 1
    return result


def syntactic_names(names: Sequence[Any]) -> list[str]:
    """Valid and distinct names. Those that were valid already get first choice."""
    valid = [syntactic_name(name) for name in names]
    if len(set(valid)) < len(valid):
        order = sorted(range(len(valid)), key=lambda at: valid[at] != names[at])
        for at, name in zip(order, unique_names([valid[at] for at in order]), strict=True):
            valid[at] = name
    return valid


@builtin("make.names(names, unique = FALSE, allow_ = TRUE)")
def make_names(names: Value, unique: bool, allow_underscore: bool) -> Value:
    """Turn text into names that can be typed without backticks.

    > make.names(c("unit price", "2nd", "if"))
    [1] "unit.price" "X2nd"       "if."
    """
    texts = as_strings(names)
    if not allow_underscore:
        texts = [text and syntactic_name(text).replace("_", ".") for text in texts]
    return character(syntactic_names(texts) if unique else list(map(syntactic_name, texts)))


@builtin('make.unique(names, sep = ".")')
def make_unique(names: Value, sep: str) -> Value:
    """Number the repeats among `names`.

    > make.unique(c("a", "b", "a"))
    [1] "a"   "b"   "a.1"
    """
    if not is_character(names):
        raise RError("'names' must be a character vector")
    return character(unique_names(as_strings(names), sep))


def as_row_names(value: Value) -> Vector:
    """Row names are plain integers or text."""
    value = box(value)
    if is_object(value):
        value = box(invoke("as.character", value))
    return (value if isinstance(value, Integer) else coerce(value, Character)).with_attrs(None)


def is_numbered(frame: Value) -> bool:
    """Whether the row names are 1, 2, ..., automatic or not."""
    names = attr(frame, "row.names")
    if has_automatic_row_names(frame) or compact_range(names) == range(1, len(names) + 1):
        return True
    return isinstance(names, Integer) and np.array_equal(names.data, np.arange(1, len(names) + 1))


def row_names_from(labels: list[Any], sep: str = ".") -> Vector:
    """Integers if all the labels are distinct numbers; otherwise text, with repeats numbered."""
    if all(type(label) is int for label in labels) and len(set(labels)) == len(labels):
        return integer(labels)
    return character(unique_names(list(map(str, labels)), sep))


def repeated_labels(names: Vector) -> list[str]:
    """The labels that occur more than once."""
    labels = names.data.tolist()
    if len(set(labels)) == len(labels):
        return []
    seen: set[Any] = set()
    repeats = {str(label): None for label in labels if label in seen or seen.add(label)}  # type: ignore[func-returns-value]
    return list(repeats)


generic("row.names(x)", "The row names of a data frame or a matrix.")
generic("`row.names<-`(x, value)", "Set the row names; NULL numbers the rows afresh.")


@builtin("row.names.data.frame(x)")
def row_names(x: Value) -> Value:
    """The row names, as text."""
    return row_labels(x)


@builtin("row.names.default(x)")
def row_names_default(x: Value) -> Value:
    """The row names of a matrix."""
    return None if dim_of(x) is None else invoke("rownames", x)


@builtin("`row.names<-.default`(x, value)")
def set_row_names_default(x: Value, value: Value) -> Value:
    """Set the row names of a matrix."""
    return invoke("rownames<-", x, value=value)


@builtin("`row.names<-.data.frame`(x, value)")
def set_row_names(x: Value, value: Value) -> Any:
    """Set the row names, which must be distinct and not NA."""
    rows = row_count(x)
    if value is None:
        return with_attr(x, "row.names", automatic_row_names(rows))
    names = as_row_names(value)
    if isinstance(names, Integer) and len(names) == 2 and names.data[0] == NA_INT:
        return set_attribute(x, "row.names", names)
    if len(names) != rows and (rows or length(x)):
        raise RError("invalid 'row.names' length")
    if repeats := repeated_labels(names):
        shown = ", ".join(f"\u2018{label}\u2019" for label in sorted(repeats))
        warn(f"non-unique value{'s' * (len(repeats) > 1)} when setting 'row.names': {shown}")
        raise RError("duplicate 'row.names' are not allowed")
    if names.is_na().any():
        raise RError("missing values in 'row.names' are not allowed")
    return with_attr(x, "row.names", names)


@builtin(".row_names_info(x, type = 1L)")
def row_names_info(x: Value, kind: int) -> Value:
    """The number of rows, negated (for type 1) if the row names are automatic."""
    rows, automatic = length(attr(x, "row.names")), has_automatic_row_names(x)
    if kind == 0:
        return compact_row_names(rows) if automatic else attr(x, "row.names")
    return -rows if automatic and kind == 1 else rows


@builtin(".set_row_names(n)")
def compact_row_names(rows: int) -> Value:
    """The attribute that stands for automatic row names."""
    return integer([NA_INT, -rows] if rows else [])


@builtin("dim.data.frame(x)")
def dim(x: List) -> Value:
    """The numbers of rows and columns."""
    return integer((length(attr(x, "row.names")), len(x.data)))


@builtin("dimnames.data.frame(x)")
def dimnames(x: Value) -> Value:
    """The row and column names."""
    return List([row_labels(x), names_attr(x)])


@builtin("`dimnames<-.data.frame`(x, value)")
def set_dimnames(x: Value, value: Value) -> Value:
    """Set the row and column names."""
    if not isinstance(value, List) or list(map(length, value.data)) != [row_count(x), length(x)]:
        raise RError("invalid 'dimnames' given for data frame")
    rows = character(as_strings(value.data[0]))
    return set_attribute(set_row_names(x, rows), "names", value.data[1])


def cut_name(name: Any, limit: Value) -> Any:
    """A name no longer than `cut.names` allows: a number, or TRUE for 256."""
    most = (256 if as_flag(limit) else None) if is_logical(limit) else as_int(limit)
    if name is None or most is None or len(name) <= most:
        return name
    return f"{name[: max(most - 6, 0)]} ..."
