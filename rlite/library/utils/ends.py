"""The first and last parts of things: `head` and `tail`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, apply_function, builtin, generic, invoke, provides
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Function,
    RError,
    Value,
    array_attrs,
    as_doubles,
    attr,
    attrs_of,
    box,
    character,
    dim_of,
    dimnames_of,
    extract,
    inherits,
    integer_range,
    is_data_frame,
    is_logical,
    is_numeric,
    is_object,
    length,
    matrix,
    names_attr,
    names_of,
    row_count,
    shaped,
    unsupported,
    with_attr,
    with_attrs,
)
from rlite.values.core.vectors import UNBOXABLE

generic(
    "head(x, ...)",
    """The first `n` elements or rows; with a negative `n`, all but the last ones.

    > head(letters, 3)
    [1] "a" "b" "c"
    """,
)
generic(
    "tail(x, ...)",
    """The last `n` elements or rows; with a negative `n`, all but the first ones.

    > tail(letters, 3)
    [1] "x" "y" "z"
    """,
)


def _span(count: float, size: int, last: bool) -> range:
    kept = int(max(size + count, 0) if count < 0 else min(count, size))
    return range(size - kept + 1, size + 1) if last else range(1, kept + 1)


def _spans(x: Value, n: Value, last: bool) -> list[range | None]:
    """What to keep of each dimension; None for all of it."""
    counts = as_doubles(n).tolist() if is_numeric(n) or is_logical(n) else None
    if counts is None:
        raise RError("invalid 'n' - must be numeric, possibly NA.")
    if all(count != count for count in counts):
        raise RError("invalid 'n' - must contain at least one non-missing element, got none.")
    dim = (row_count(x), length(x)) if is_data_frame(x) else dim_of(x)
    if dim is None and len(counts) > 1:
        raise RError(f"invalid 'n' - must have length one when dim(x) is NULL, got {len(counts)}")
    dim = dim or (invoke("length", x) if is_object(x) else length(x),)
    if len(counts) > len(dim):
        raise RError(
            f"invalid 'n' - length(n) must be <= length(dim(x)), got {len(counts)} > {len(dim)}"
        )
    counts += [np.nan] * (len(dim) - len(counts))
    return [None if k != k else _span(k, size, last) for k, size in zip(counts, dim, strict=True)]


def _part(x: Value, spans: list[range | None]) -> Any:
    indices = [MISSING if span is None else integer_range(span) for span in spans]
    keep_shape = len(spans) > 1 or dim_of(x) is not None
    if not is_object(x):
        part = extract(x, indices, drop=not keep_shape)
        axes = names_attr(attr(x, "dim")) if len(spans) == 1 else None
        return with_attr(part, "dim", with_attr(attr(part, "dim"), "names", axes)) if axes else part
    if keep_shape:
        return apply_function("[", (x, *indices, False), (None,) * (len(spans) + 1) + ("drop",))
    return invoke("[", x, *indices)


def _numbered(part: Any, spans: list[range | None]) -> Value:
    """Label the rows and columns that have no names with the numbers they had."""
    labels = dimnames_of(part)
    for axis, span in enumerate(spans):
        if labels[axis] is None and span is not None:
            texts = [("[{},]", "[,{}]", "{}")[min(axis, 2)].format(at) for at in span]
            width = max(map(len, texts), default=0) if axis == 0 else 0
            labels[axis] = character([text.rjust(width) for text in texts])
    shape = array_attrs(dim_of(part) or (), labels, names_of(attr(part, "dimnames")))
    return with_attrs(part, attrs_of(part) | shape)


def _flat_table_end(x: Any, n: Value, last: bool) -> Value:
    """Rows of a flat table as text; under its heading if they start at the top."""
    text = invoke("format", x)
    cells, heading = shaped(text), row_count(text) - row_count(x)
    rows = _spans(x, n, last)[0] or range(0)
    cells = cells[(0 if rows.start == 1 else heading + rows.start - 1) : heading + rows.stop - 1]
    return invoke("noquote", matrix(cells, [""] * len(cells), [""] * cells.shape[1]))


def _end(x: Any, n: Any, *, last: bool, keep_numbers: bool = False) -> Value:
    if type(x) in UNBOXABLE and not x.attrs and type(n) in (int, float) and n == n:
        span = _span(n, len(x.data), last)
        return x.kind(x.data[span.start - 1 : span.stop - 1].copy())
    if isinstance(x, Function):
        lines = box(invoke("deparse", x))
        numbers = character(numbered(len(lines)))
        table = lines.with_attrs(array_attrs((len(lines), 1), (numbers, [""])))
        return invoke("noquote", _end(table, n, last=last))
    if inherits(x, "ftable"):
        return _flat_table_end(x, n, last)
    spans = _spans(x, n, last)
    part = _part(x, spans)
    return _numbered(part, spans) if keep_numbers and len(dim_of(part) or ()) > 1 else part


def _head(x: Value, n: Value, _dots: Ignored) -> Value:
    """The first elements, rows, or lines of code."""
    return _end(x, n, last=False)


def _tail(x: Value, n: Value, keep_numbers: bool, dots: LazyDots) -> Value:
    """The last elements, rows, or lines of code. `keepnums` numbers a matrix's rows."""
    if "addrownums" in dots.names and dim_of(x):
        unsupported("the deprecated 'addrownums'; use 'keepnums'")
    return _end(x, n, last=True, keep_numbers=keep_numbers)


provides("head.default head.matrix head.data.frame tail.default tail.matrix tail.data.frame")
for _class in ("default", "matrix", "data.frame"):
    builtin(f"head.{_class}(x, n = 6L, ...)")(_head)
    builtin(f"tail.{_class}(x, n = 6L, keepnums = TRUE, ...)")(_tail)
