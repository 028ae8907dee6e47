"""Binding vectors and matrices side by side, or one above the other."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, apply_function, builtin, invoke, library_function
from rlite.engine.core.dispatch import choose
from rlite.library.base.vectors.combining import concatenate
from rlite.syntax import deparse
from rlite.values import (
    DOTS,
    Call,
    Character,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    array_attrs,
    as_strings,
    checked_length,
    coerce,
    common_kind,
    dim_of,
    dimnames_of,
    is_object,
    length,
    names_attr,
    old_class,
    recycled,
    warn,
)
from rlite.values.core.vectors import SCALAR_KINDS
from rlite.values.extraction import bare_matrix
from rlite.values.formal import is_formal


def vector_label(dots: Dots, exprs: list[Value], at: int, level: int) -> str:
    expr = exprs[at]
    if dots.names[at] or not level:
        return dots.names[at] or ""
    if isinstance(expr, Symbol):
        return expr.name
    text = deparse(expr) if level == 2 else ""
    return text if len(text) <= 10 else f"{text[:10]}..."


def _common_extent(values: list[Any], shapes: list[Any], across: int) -> int:
    """The number of rows for `cbind` (`across` is 0), of columns for `rbind`."""
    word = "columns" if across else "rows"
    extents = [(at, shape[across]) for at, shape in enumerate(shapes) if shape]
    for at, extent in extents:
        if extent != extents[0][1]:
            raise RError(f"number of {word} of matrices must match (see arg {at + 1})")
    size = extents[0][1] if extents else max(map(length, values))
    for at, (x, shape) in enumerate(zip(values, shapes, strict=True), 1):
        if not shape and length(x) and (length(x) > size or size % length(x)):
            warn(f"number of {word} of result is not a multiple of vector length (arg {at})")
            break
    return size


def _stacked(parts: list[Vector], counts: list[int], size: int, by_row: bool) -> Vector:
    """Parts of one type, each `counts` columns (or rows) of `size` elements."""
    kind = parts[0].kind
    if issubclass(kind, List):
        ends = np.cumsum([0, *map(len, parts)])
        indices: list[Vector] = [Integer(np.arange(a, b)) for a, b in itertools.pairwise(ends)]
        joined = concatenate(parts)
        assert joined is not None
        return joined.take(_stacked(indices, counts, size, by_row).data)
    blocks = [recycled(part.data, count * size) for part, count in zip(parts, counts, strict=True)]
    if not by_row:
        return kind(np.concatenate(blocks))
    rows = [block.reshape(size, count) for block, count in zip(blocks, counts, strict=True)]
    return kind(np.concatenate(rows, axis=1).ravel())


def _are_alike(values: list[Any]) -> bool:
    """Whether all are vectors of one atomic type and one length, without dimensions."""
    kind = type(values[0]) if values else None
    if kind in SCALAR_KINDS:
        return set(map(type, values)) == {kind}
    if kind not in (Double, Integer, Logical, Character) or not (size := len(values[0].data)):
        return False
    return all(
        type(x) is kind and len(x.data) == size and "dim" not in (x.attrs or ()) for x in values
    )


def _bind_alike(dots: Dots, by_row: bool, level: int) -> Value:
    values, exprs = dots.values, dots.exprs
    labelled = level == 2 or any(dots.names) or (level and Symbol in map(type, exprs))
    labels = labelled and [vector_label(dots, exprs, at, level) for at in range(len(values))]
    shared = next(filter(None, map(names_attr, values)), None)
    joined: Any = concatenate(values)
    block = joined.data.reshape(len(values), -1)
    step = -1 if by_row else 1
    shape = block.T.shape[::step]
    if shared or labels:
        attrs = array_attrs(shape, (shared, labels if labels and any(labels) else None)[::step])
    else:
        attrs = bare_matrix(*shape)
    return joined.kind(block.ravel("F" if by_row else "C"), attrs)


def bind(dots: Dots, by_row: bool, level: int = 1) -> Value:
    """`cbind` or `rbind` without dispatch."""
    if _are_alike(dots.values):
        return _bind_alike(dots, by_row, level)
    values = [x if isinstance(x, Vector | None) else List([x]) for x in dots]
    kind = common_kind(values)
    if kind is None:
        return None
    across = int(by_row)
    shapes = [dim if len(dim := dim_of(x) or ()) == 2 else None for x in values]
    size = _common_extent(values, shapes, across)
    exprs = dots.exprs if level and not all(shapes) else dots.values
    parts, counts = [], []
    labels: list[Any] = []
    shared = next(
        filter(None, (dimnames_of(x)[across] for x, s in zip(values, shapes, strict=True) if s)),
        None,
    )
    named = False
    for at, (x, shape) in enumerate(zip(values, shapes, strict=True)):
        if not shape and size and not length(x):
            continue
        parts.append(coerce(x, kind))
        counts.append(shape[1 - across] if shape else 1)
        if shape:
            own = dimnames_of(x)[1 - across]
            labels += [""] * counts[-1] if own is None else own.data.tolist()
            named = named or own is not None
        else:
            labels.append(vector_label(dots, exprs, at, level))
            named = named or labels[-1] != ""
            if shared is None and length(x) == size:
                shared = names_attr(x)
    checked_length(size * sum(counts))
    result = _stacked(parts, counts, size, by_row)
    step = -1 if by_row else 1
    result.attrs = array_attrs(
        (size, sum(counts))[::step], (shared, labels if named else None)[::step]
    )
    return result


def _bind_or_dispatch(context: Context, name: str, dots: Dots, level: int) -> Value:
    for x in filter(is_object, dots.values):
        chosen = choose(
            name, as_strings(invoke("is", x)) if is_formal(x) else old_class(x), context.env
        )
        if chosen is not None:
            args, names = dots.args, list(dots.names)
            if context.supplied("deparse.level"):
                args, names = [*args, level], [*names, "deparse.level"]
            call = Call(Symbol(name), (Symbol("deparse.level"), DOTS))
            return apply_function(chosen.function, args, names, env=context.env, call=call)
    if any(map(is_formal, dots.values)) and invoke("hasMethod", f"{name}2"):
        return invoke("Reduce", library_function(f"{name}2"), dots.as_list(), right=True)
    return bind(dots, name == "rbind", level)


@builtin("cbind(..., deparse.level = 1)")
def cbind(context: Context, dots: Dots, level: int) -> Value:
    """Put vectors, matrices or data frames side by side.

    > cbind(a = 1:2, b = 3:4)
         a b
    [1,] 1 3
    [2,] 2 4
    """
    return _bind_or_dispatch(context, "cbind", dots, level)


@builtin("rbind(..., deparse.level = 1)")
def rbind(context: Context, dots: Dots, level: int) -> Value:
    """Put vectors, matrices or data frames one above the other."""
    return _bind_or_dispatch(context, "rbind", dots, level)
