"""Splitting by groups, and summarising each group."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    builtin,
    caller,
    generic,
    invoke,
    library_function,
)
from rlite.library.base.groups.factors import as_factor, crossed, drop_levels
from rlite.library.base.vectors.attributes import size_of
from rlite.library.base.vectors.combining import concatenate
from rlite.numerics import summation
from rlite.numerics.cells import add_codes
from rlite.numerics.templates import run
from rlite.toolkit.shapes import column_labels
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    Array,
    Double,
    Function,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    box,
    checked_length,
    coerce,
    common_kind,
    data_frame,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_data_frame,
    is_matrix,
    is_numeric,
    is_object,
    length,
    levels_of,
    make_list,
    names_attr,
    names_of,
    recycled,
    row_count,
    warn,
    with_attrs,
)
from rlite.values.grouping import group_codes, group_runs, pieces
from rlite.values.ordering import sorted_codes
from rlite.values.short.reading import holds_na


def cell_codes(factors: Sequence[Vector]) -> Array:
    """The zero-based cell of each element in the table of these factors; negative for NA."""
    cells, stride = np.zeros(len(factors[0]), np.int64), 1
    for x in factors:
        levels = length(attr(x, "levels"))
        checked_length(stride * levels)
        run(add_codes, len(cells), cells, x.data.ravel(), levels, stride)
        stride *= levels
    return cells


def group_parts(x: Value, order: Array, sizes: Array) -> list[Any]:
    """`x` cut into the groups that `group_runs` describes."""
    x = box(x)
    if is_object(x) or not isinstance(x, Vector):
        rest = (MISSING,) if is_data_frame(x) else ()
        named = {"drop": False} if rest else {}
        return [invoke("[", x, at, *rest, **named) for at in pieces(order + 1, sizes)]
    names = names_attr(x)
    if names is None:
        return [x.kind(part) for part in pieces(x.take(order).data, sizes)]
    return [x.take(at).with_attrs({"names": names.take(at)}) for at in pieces(order, sizes)]


def _summaries_at_once(x: Value, order: Array, sizes: Array, function: Function) -> Vector | None:
    name = getattr(function.code, "name", None)
    if name not in ("length", "sum", "mean", "min", "max") or function is not library_function(
        name
    ):
        return None
    if is_object(x) or not isinstance(x, Double | Integer | Logical) or not len(order):
        return None
    if name == "length":
        return integer(sizes)
    if holds_na(x) or np.count_nonzero(sizes) < len(sizes):
        return None
    data = x.data.take(order)
    if isinstance(x, Double) and name in ("sum", "mean"):
        return Double(summation.run_sums(data, sizes, averages=name == "mean"))
    starts = sizes.cumsum() - sizes
    if name in ("min", "max"):
        found = (np.minimum if name == "min" else np.maximum).reduceat(data, starts)
        return Double(found) if isinstance(x, Double) else integer(found)
    totals = np.add.reduceat(data, starts, dtype=np.int64)
    if name == "mean":
        return Double(totals / sizes)
    return integer(totals) if np.abs(totals).max() <= MAX_INT else None


def apply_by_group(
    x: Value, order: Array, sizes: Array, function: Function, dots: Dots | LazyDots | None, env: Any
) -> list[Any]:
    """The result of `function` for each group that `group_runs` describes."""
    found = None if dots else _summaries_at_once(x, order, sizes, function)
    if found is not None:
        return list(found.elements())
    return list(map(caller(function, "FUN(X[[i]], ...)", env, dots), group_parts(x, order, sizes)))


def split_runs(
    size: int, by: Value, drop: bool = False, sep: str = ".", lexical: bool = False
) -> tuple[Array, Array, Any]:
    """The order, the sizes and the levels with which `split` cuts `size` elements."""
    if isinstance(by, List) and not inherits(by, "POSIXlt"):
        groups = crossed(by.data, drop, sep, lexical)
    else:
        groups = drop_levels(by) if drop else as_factor(by)
    if size and not len(groups):
        raise RError("group length is 0 but data length > 0")
    if len(groups) and size % len(groups):
        warn("data length is not a multiple of split variable")
    codes = np.subtract(recycled(groups.data, size), 1, dtype=np.intp)
    return *group_runs(codes, len(levels_of(groups))), attr(groups, "levels")


@builtin('split.default(x, f, drop = FALSE, sep = ".", lex.order = FALSE, ...)')
def split(x: Value, by: Value, drop: bool, sep: str, lexical: bool, _dots: Ignored) -> Value:
    """Divide a vector into groups, as a list with an element for each level of `f`.

    > split(1:4, c("a", "b", "a", "b"))$b
    [1] 2 4
    """
    if not isinstance(box(x), Vector):
        raise RError("first argument must be a vector")
    order, sizes, levels = split_runs(size_of(x), by, drop, sep, lexical)
    if is_data_frame(x):
        return make_list([invoke("[", x, at) for at in pieces(order + 1, sizes)], names=levels)
    return make_list(group_parts(x, order, sizes), names=levels)


generic("split(x, f, drop = FALSE, ...)", split.__doc__ or "")


@builtin("`split<-`(x, f, drop = FALSE, ..., value)", dispatch=True)
def replace_groups(x: Value, by: Value, drop: bool, dots: Dots, value: Value) -> Value:
    """Replace the elements of each group by the matching element of `value`."""
    rest = (MISSING,) if is_data_frame(x) else ()
    size = row_count(x) if rest else size_of(x)
    order, sizes, _ = split_runs(size, by, drop, dots.get("sep", "."))
    parts = coerce(value, List).data
    for at, positions in enumerate(pieces(order + 1, sizes)):
        x = invoke("[<-", x, positions, *rest, value=parts[at % len(parts)])
    return x


@builtin("unsplit(value, f, drop = FALSE)", needs="length(value) > 0")
def unsplit(parts: List, by: Value, drop: bool) -> Value:
    """Put the groups that `split` made back in their first order."""
    size, first = length(by.data[0] if isinstance(by, List) else by), parts.data[0]
    no_dots, blanks = Dots([], ()), Integer.filled(size)
    if not is_data_frame(first):
        return replace_groups(invoke("[", first, blanks), by, drop, no_dots, parts)
    frame = replace_groups(
        invoke("[", first, blanks, MISSING, drop=False), by, drop, no_dots, parts
    )
    row_names = unsplit(make_list(attr(part, "row.names") for part in parts.data), by, drop)
    return invoke("row.names<-", frame, value=row_names)


@builtin("tapply(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE)")
def tapply(
    context: Context,
    x: Value,
    index: Value,
    function: Function | None,
    dots: LazyDots,
    default: Value,
    simplify: bool,
) -> Value:
    """Call `FUN` on the values of each group, and lay the results out as a table.

    > tapply(c(1, 2, 3, 5), c("a", "a", "b", "b"), mean)
      a   b
    1.5 4.0
    """
    if is_data_frame(x) and inherits(index, "formula"):
        index = invoke("model.frame", index, x, na_action=None)
    listed = isinstance(index, List) and not inherits(index, "POSIXlt")
    factors = [as_factor(by) for by in (box(index).data if listed else [index])]
    if not factors:
        raise RError("'INDEX' is of length zero")
    if any(len(by) != (row_count(x) if is_data_frame(x) else size_of(x)) for by in factors):
        raise RError("arguments must have same length")
    cells, shape = cell_codes(factors), [len(levels_of(by)) for by in factors]
    if function is None:
        return integer(np.where(cells < 0, NA_INT, cells + 1))
    order, sizes = group_runs(cells, math.prod(shape))
    filled = sizes.nonzero()[0]
    results = apply_by_group(x, order, sizes[filled], function, dots, context.env)
    table: Any = List(results)
    blank: Vector = List([None])
    if simplify and set(map(length, results)) <= {1}:
        table = concatenate(results) or Logical.filled(0)
        kind = common_kind([table, default]) or Logical
        table, blank = coerce(table, kind), coerce(default, kind)
    if len(filled) < len(sizes):
        values, table = table, blank.take(np.zeros(len(sizes), np.intp))
        for at, value in zip(filled.tolist(), values.data, strict=True):
            table.data[at] = value
    labels = [attr(by, "levels") for by in factors]
    return table.with_attrs(array_attrs(shape, labels, names_of(index) if listed else None))


@builtin("rowsum.default(x, group, reorder = TRUE, na.rm = FALSE, ...)")
def rowsum(x: Value, group: Vector, reorder: bool, na_rm: bool, _dots: Ignored) -> Value:
    """The column sums of a matrix or data frame within each group of rows."""
    if is_data_frame(x):
        sums = [rowsum(column, group, reorder, na_rm, None) for column in box(x).data]
        columns = [(n, with_attrs(s, None)) for n, s in zip(names_of(x) or (), sums, strict=True)]
        return data_frame(columns, dimnames_of(sums[0])[0])
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    if len(dim_of(x) or ()) > 2:
        raise RError("invalid 'x'")
    if len(group) != row_count(x):
        raise RError("incorrect length for 'group'")
    if group.is_na().any():
        warn("missing values for 'group'")
    codes, firsts = (sorted_codes if reorder else group_codes)(group)
    count = (dim_of(x) or (0, 1))[-1] if is_matrix(x) else 1
    block = as_doubles(x).reshape(count, len(group))
    block = np.where(np.isnan(block), 0.0, block) if na_rm else block
    totals = double(np.ravel([np.bincount(codes, column, len(firsts)) for column in block]))
    labels = as_strings(invoke("as.character", invoke("[", group, firsts + 1)))
    shape = array_attrs((len(firsts), count), (labels, column_labels(x)))
    return coerce(totals, box(x).kind).with_attrs(shape)


generic("rowsum(x, group, reorder = TRUE, ...)", rowsum.__doc__ or "")
