"""Taking rows, columns and cells from a data frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    LazyDots,
    Promise,
    Subscripts,
    apply_function,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.engine.core.promises import is_missing_argument
from rlite.library.base.frames.naming import unique_names
from rlite.library.base.language.callers import disregard_dots
from rlite.library.base.language.evaluation import list_environment
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Atomic,
    Character,
    Environment,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    as_flag,
    attr,
    box,
    character,
    coerce,
    deferred,
    dimnames_of,
    extract,
    extract_element,
    is_data_frame,
    is_logical,
    is_matrix,
    is_object,
    length,
    names_attr,
    names_of,
    old_class,
    other_attrs,
    partial_match,
    row_count,
    row_labels,
    warn,
)
from rlite.values.core.constructors import compact_range
from rlite.values.core.vectors import UNBOXABLE, position_of
from rlite.values.short.frames import numbered_like, rebuilt
from rlite.values.short.library import short_positions, short_rows
from rlite.values.subscripts import select, select_one

_PLAIN_FACTORS = (["factor"], ["ordered", "factor"])
_FEW = 200


def one_based(positions: Array, padded: bool = False) -> Integer:
    """An R subscript from positions, in which -1 stands for NA if `padded`."""
    numbers = np.add(positions, 1, dtype=np.int32, casting="unsafe")
    return Integer(np.where(positions < 0, np.int32(NA_INT), numbers) if padded else numbers)


def is_plain_factor(column: Any) -> bool:
    attrs = column.attrs
    return bool(attrs) and len(attrs) == 2 and old_class(column) in _PLAIN_FACTORS


def column_rows(column: Any, positions: Array, padded: bool = False) -> Any:
    """These rows of a column, which may be a matrix or have a class."""
    column = box(column)
    if column is None:
        return None
    if not column.attrs:
        return column.take(positions, padded=padded)
    if is_plain_factor(column):
        taken = column.take(positions, padded=padded)
        taken.attrs = column.attrs
        return taken
    index = one_based(positions, padded)
    if is_matrix(column) or is_data_frame(column):
        return apply_function("[", (column, index, MISSING, False), (None, None, None, "drop"))
    return box(invoke("[", column, index)) if is_object(column) else extract(column, (index,))


def _has_repeats(positions: Array) -> bool:
    if len(positions) < _FEW:
        return len(set(positions.tolist())) < len(positions)
    seen = np.zeros(positions.max() + 1, bool)
    seen[positions] = True
    return int(np.count_nonzero(seen)) < len(positions)


def _taken_row_names(
    names: Vector, positions: Array, padded: bool, distinct: bool | None
) -> Vector:
    """`distinct` is None where it is not known whether the positions differ."""
    if not padded and (not _has_repeats(positions) if distinct is None else distinct):
        if (span := compact_range(names)) and span.start == span.step == 1:
            return numbered_like(one_based(positions), names)
        if isinstance(names, Character) and len(positions) > _FEW:
            return deferred(Character, len(positions), lambda: names.data[positions])
        return numbered_like(names.take(positions), names)

    def numbered() -> Array:
        labels = coerce(names.take(positions, padded=padded), Character).data.tolist()
        return character(unique_names(["NA" if x is None else x for x in labels])).data

    return deferred(Character, len(positions), numbered)


def take_rows(frame: Any, positions: Array, padded: bool = False, distinct: bool = False) -> List:
    """`frame[positions + 1, ]`. `distinct` promises that no position is repeated."""
    columns = [
        type(x)(x.data[positions])
        if type(x) in UNBOXABLE and not (padded or x.attrs)
        else column_rows(x, positions, padded)
        for x in frame.data
    ]
    names = _taken_row_names(box(frame.attrs["row.names"]), positions, padded, distinct or None)
    return rebuilt(frame, columns, row_names=names)


def is_position(index: Any, size: int) -> bool:
    """Whether a subscript is a single number that is within bounds."""
    return (type(index) is int or type(index) is float) and 1 <= index <= size


def _row_positions(frame: List, index: Any) -> tuple[Array, bool]:
    if isinstance(index, str | Character):
        labels = row_labels(frame).data.tolist()
        wanted = box(index).data.tolist()
        exact = dict(zip(labels, range(len(labels)), strict=True)) if len(wanted) > 1 else {}
        found = [exact[x] if x in exact else partial_match(x, labels) for x in wanted]
        return np.array([-1 if at is None else at for at in found], np.intp), None in found
    rows = len(frame.attrs["row.names"])  # type: ignore[index]
    if is_position(index, rows):
        return np.array((int(index) - 1,)), False
    positions, reach, padded, _ = select(index, rows)
    if reach > rows and positions.max(initial=-1) >= rows:
        return np.where(positions < rows, positions, -1), True
    return positions, padded


def _frame_rows(frame: Any, index: Value) -> List:
    names = box(frame.attrs["row.names"])
    if (found := short_rows(frame.data, index, len(names))) is None:
        return take_rows(frame, *_row_positions(frame, index), distinct=type(index) is Logical)
    columns, positions, distinct = found
    return rebuilt(frame, columns, None, _taken_row_names(names, positions.data, False, distinct))


def take_columns(frame: List, positions: list[int]) -> List:
    names, attrs = names_of(frame), {}
    if names is not None:
        attrs["names"] = character(unique_names([names[at] for at in positions]))
    attrs["row.names"], attrs["class"] = attr(frame, "row.names"), attr(frame, "class")
    return List([frame.data[at] for at in positions], attrs)


def column_position(frame: List, index: Any) -> int:
    """The position of the column that a single name or number means; otherwise -1."""
    if type(index) is str:
        return position_of(attr(frame, "names"), index) if index else -1
    return int(index) - 1 if is_position(index, len(frame.data)) else -1


def _column_positions(frame: List, index: Value) -> list[int] | None:
    """None if one of them does not exist."""
    if (at := column_position(frame, index)) >= 0:
        return [at]
    if (existing := short_positions(index, len(frame), names_attr(frame))) is not None:
        return existing.tolist()
    positions, _, padded, _ = select(index, len(frame), names_attr(frame))
    found = positions.tolist()
    return None if padded or max(found, default=-1) >= len(frame) else found


def _undefined() -> RError:
    return RError("undefined columns selected")


def _list_subset(x: List, index: Value) -> Value:
    if index is MISSING:
        return x
    if is_matrix(index):
        return invoke("[", invoke("as.matrix", x), index)
    columns = _column_positions(x, index)
    if columns is None:
        raise _undefined()
    return take_columns(x, columns)


def subset_frame(x: List, rows: Value, columns: Value, drop: Value = MISSING) -> Any:
    """`x[rows, columns, drop = drop]`; any of the three may be MISSING."""
    may_drop = drop is MISSING or as_flag(drop, "drop")
    found = None
    if columns is not MISSING and (found := _column_positions(x, columns)) is None:
        if rows is not MISSING and may_drop and length(columns) == 1 and not is_logical(columns):
            return None
        raise _undefined()
    if may_drop and len(x if found is None else found) == 1:
        column = box(x.data[found[0] if found else 0])
        if rows is MISSING:
            return column
        if column.attrs or isinstance(rows, str | Character):
            return column_rows(column, *_row_positions(x, rows))
        return extract(column, (rows,))
    if found is not None:
        x = take_columns(x, found)
    if rows is not MISSING:
        x = _frame_rows(x, rows)
    if drop is not MISSING and may_drop and row_count(x) == 1:
        return List(x.data, other_attrs(x, "class", "row.names"))
    return x


def _settled(arg: Any) -> Any:
    if not isinstance(arg, Promise):
        return arg
    return MISSING if is_missing_argument(arg) else arg.force()


@builtin("`[.data.frame`(x, ..., drop)")
def frame_subset(context: Context, x: List, _indices: Ignored, drop: Value = MISSING) -> Value:
    """`x[rows, columns]`, or `x[columns]`. One column comes as a vector unless `drop = FALSE`.

    > women[women$height > 70, ]
       height weight
    14     71    159
    15     72    164
    """
    # R evaluates the columns before the rows, which matters when both draw random numbers.
    values = [_settled(context.args[at]) for at in reversed(context.match.dots)]
    if len(values) == 3 and drop is MISSING:
        drop = values.pop(0)
    if len(values) == 2:
        columns, rows = values
        if drop is MISSING and (at := column_position(x, columns)) >= 0:
            column = x.data[at]
            if rows is MISSING:
                return column
            if (
                isinstance(column, Atomic)
                and not column.attrs
                and is_position(rows, len(column.data))
            ):
                return column.element(int(rows) - 1)
        return subset_frame(x, rows, columns, drop)
    if len(values) > 2:
        raise RError("incorrect number of dimensions")
    if drop is not MISSING:
        warn("'drop' argument will be ignored")
    return _list_subset(x, values[0]) if values else x


@builtin("`[[.data.frame`(x, ..., exact = TRUE)")
def frame_element(x: List, indices: Subscripts, exact: bool) -> Value:
    """`x[[column]]`, or the cell `x[[row, column]]`."""
    if len(indices) != 2:
        return extract_element(x, indices.values, exact=exact)
    row, column = indices.values
    if isinstance(row, str | Character):
        row = select_one(row, row_count(x), row_labels(x), exact=False) + 1
    return invoke("[[", extract_element(x, (column,), exact=exact), row)


def _definite(condition: Value) -> Logical:
    """A condition with FALSE for NA."""
    if not is_logical(condition):
        raise RError("'subset' must be logical")
    return Logical((box(condition).data == 1).view(np.int8))


def selected_columns(select: Promise | None, names: Any, env: Environment) -> Value:
    if select is None:
        return MISSING
    numbers = {name: at for at, name in reversed(list(enumerate(names or (), 1)))}
    return evaluate(select.expr, Environment(env, numbers))


generic(
    "subset(x, ...)",
    """The elements or rows for which a condition is TRUE, and the columns that `select` names.

    > subset(mtcars, hp > 300, select = mpg:disp)
                  mpg cyl disp
    Maserati Bora  15   8  301
    """,
)


@builtin("subset.data.frame(x, subset, select, drop = FALSE, ...)")
def subset_rows(
    context: Context,
    x: List,
    condition: Promise | None = None,
    select: Promise | None = None,
    drop: bool = False,
    dots: LazyDots | None = None,
) -> Value:
    """The rows for which `subset`, written in terms of the columns, is TRUE."""
    disregard_dots(context.call, "subset.data.frame", dots)
    rows: Value = Logical(np.ones(row_count(x), np.int8))
    if condition is not None:
        rows = _definite(evaluate(condition.expr, list_environment(x, context.env)))
    columns = selected_columns(select, names_of(x), context.env)
    if old_class(x) != ["data.frame"]:
        return invoke("[", x, rows, True if columns is MISSING else columns, drop=drop)
    if columns is MISSING and len(x.attrs or ()) > 3:  # choosing columns drops other attributes
        columns = True
    return subset_frame(x, rows, columns, drop)


@builtin("subset.matrix(x, subset, select, drop = FALSE, ...)")
def subset_matrix(
    context: Context,
    x: Value,
    condition: Value = True,
    select: Promise | None = None,
    drop: bool = False,
    _dots: Ignored = None,
) -> Value:
    """The rows of a matrix for which `subset` is TRUE."""
    names = dimnames_of(x)[1]
    columns = selected_columns(select, names and names.data.tolist(), context.env)
    rows = _definite(condition)
    return apply_function("[", (x, rows, columns, drop), (None, None, None, "drop"))


@builtin("subset.default(x, subset, ...)")
def subset_default(x: Value, condition: Value, _dots: Ignored) -> Value:
    """The elements for which `subset` is TRUE."""
    return invoke("[", x, _definite(condition))
