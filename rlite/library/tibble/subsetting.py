"""Taking and replacing parts of a tibble: no partial names, no dropping, no silent change of type."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from rlite.engine import Context, Subscripts, builtin, invoke
from rlite.library.rlang.conditions import abort, described, listed, warning
from rlite.library.tibble.printing import checked_frame
from rlite.library.vctrs.frames import frame_of, text_row_names
from rlite.library.vctrs.groups import is_grouped, is_rowwise, reconstructed
from rlite.library.vctrs.slices import assign, filled, is_list, is_vector, recycle, size, take
from rlite.library.vctrs.types import cast, is_unspecified
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    NA_LGL,
    Array,
    Call,
    Character,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_strings,
    attr,
    box,
    dim_of,
    is_character,
    is_data_frame,
    is_factor,
    is_matrix,
    length,
    names_of,
    row_count,
    row_labels,
    warn,
)

_OUT_OF_BOUNDS = ("vctrs_error_subscript_oob", "vctrs_error_subscript")


def like(x: List, names: Sequence[Any], columns: Sequence[Any], rows: int | None = None) -> List:
    """A frame of the class of `x`, with its groups, and its row names unless `rows` is given."""
    labels = (text_row_names(x) or row_count(x)) if rows is None else rows
    frame = frame_of(list(zip(names, columns, strict=True)), labels, x)
    return reconstructed(frame, x) if is_grouped(x) or is_rowwise(x) else frame


def _past_the_end(verb: str, unit: str, beyond: Array, count: int) -> NoReturn:
    places = [str(at + 1) for at in beyond[:5].tolist()]
    missing = (
        f"Locations {listed(places)} don't" if len(places) > 1 else f"Location {places[0]} doesn't"
    )
    there = f"is only 1 {unit}" if count == 1 else f"are only {count} {unit}s"
    abort(
        f"Can't {verb} {unit}s past the end.",
        ("i", f"{missing} exist."),
        ("i", f"There {there}."),
        classes=_OUT_OF_BOUNDS,
    )


def _positions(index: Any, count: int, unit: str, code: Any, verb: str = "subset") -> Array:
    """Zero-based positions, with -1 for NA, for numbers or flags. They may lie past the end."""

    def refuse(problem: str, *more: Any) -> NoReturn:
        label = deparse(code())
        bullets = [(mark, text.replace("{}", label)) for mark, text in (("x", problem), *more)]
        abort(f"Can't {verb} {unit}s with `{label}`.", *bullets)

    index = box(index)
    if index is None:
        return np.empty(0, np.intp)
    if isinstance(index, Logical):
        flags = index.data.repeat(count) if len(index) == 1 else index.data
        if len(flags) != count:
            refuse(f"Logical subscript `{{}}` must be size 1 or {count}, not {len(flags)}.")
        chosen = np.flatnonzero(flags)
        return np.where(flags[chosen] == NA_LGL, -1, chosen)
    if not isinstance(index, Integer | Double):
        refuse(f"`{{}}` must be logical, numeric, or character, not {described(index)}.")
    numbers = as_doubles(index)
    numbers = numbers[numbers != 0]
    whole = np.nan_to_num(numbers, posinf=0.5, neginf=0.5)
    if (whole != np.floor(whole)).any() or (np.abs(whole) > 2**31).any():
        refuse("Can't convert from `{}` <double> to <integer> due to loss of precision.")
    if not (whole < 0).any():
        return whole.astype(np.intp) - 1
    if (whole >= 0).any():
        place = int(np.argmax(whole >= 0)) + 1
        refuse(
            "Negative and positive locations can't be mixed.",
            ("i", f"Subscript `{{}}` has a positive value at location {place}."),
        )
    dropped = -whole.astype(np.intp) - 1
    if unit == "column" and dropped.max() >= count:
        _past_the_end("negate", unit, dropped[dropped >= count], count)
    return np.setdiff1d(np.arange(count), dropped)


def _rows(x: List, index: Any, code: Any, verb: str = "subset") -> Array:
    if not is_character(index):
        return _positions(index, row_count(x), "row", code, verb)
    known = row_labels(x).firsts()
    return np.array([known.get(name, -1) for name in as_strings(index)], np.intp)


def _columns(x: List, index: Any, code: Any, verb: str = "subset") -> tuple[list[int], list[str]]:
    """Positions, and the names with any that an assignment adds."""
    names, count = list(names_of(x) or ()), len(x)
    if index is MISSING:
        return list(range(count)), names
    if is_character(index) or is_factor(index):
        wanted = as_strings(index)
        new = [name for name in dict.fromkeys(wanted) if name not in names]
        if not all(wanted):
            abort(
                f"Can't {verb} columns with `{deparse(code())}`.",
                ("x", "Subscript can't contain missing values or the empty string."),
            )
        if new and verb != "assign":
            shown = listed([f"`{name}`" for name in new])
            detail = (
                f"Columns {shown} don't exist."
                if len(new) > 1
                else f"Column {shown} doesn't exist."
            )
            abort(f"Can't {verb} columns that don't exist.", ("x", detail), classes=_OUT_OF_BOUNDS)
        names += new
        return [names.index(name) for name in wanted], names
    at = _positions(index, count, "column", code, verb)
    if (at < 0).any():
        abort(
            f"Can't {verb} columns with `{deparse(code())}`.",
            ("x", "Subscript can't contain missing values."),
        )
    beyond = np.unique(at[at >= count])
    if len(beyond) and (verb != "assign" or beyond[-1] >= count + len(beyond)):
        _past_the_end(verb, "column", beyond, count)
    return at.tolist(), names + [f"...{place + 1}" for place in beyond.tolist()]


def _code(indices: Subscripts, at: int) -> Any:
    return lambda: indices.exprs[at]


def _two(indices: Subscripts) -> tuple[Any, Any]:
    if len(indices) > 2:
        abort("A tibble has only two dimensions.")
    i, j = [MISSING, MISSING, *indices.values][-2:]
    return i, j


@builtin("`[.tbl_df`(x, ..., drop = FALSE)")
def subset(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Rows are numbered afresh, and one column stays a tibble unless `drop = TRUE`."""
    frame, (i, j) = checked_frame(x), _two(indices)
    if len(indices) == 1 and is_matrix(j):
        return invoke("[", invoke("as.data.frame", frame), j)
    chosen, names = _columns(frame, j, _code(indices, -1))
    columns, count = [frame.data[at] for at in chosen], row_count(frame)
    if i is not MISSING:
        rows = _rows(frame, i, _code(indices, 0))
        rows = np.where(rows >= count, -1, rows)
        padded, count = bool((rows < 0).any()), len(rows)
        columns = [take(column, rows, padded) for column in columns]
    if drop and len(columns) == 1 and len(indices) == 2:
        return columns[0]
    return like(frame, [names[at] for at in chosen], columns, count)


def _single(index: Any, unit: str, verb: str, code: Any) -> None:
    if index is MISSING or length(index) != 1 or isinstance(box(index), Logical):
        label = "" if index is MISSING else deparse(code())
        problem = (
            f"size 1, not {length(index)}"
            if index is not MISSING and length(index) != 1
            else "numeric or character"
        )
        abort(
            f"Can't {verb} {unit} with `{label}`.", ("x", f"Subscript `{label}` must be {problem}.")
        )


@builtin("`[[.tbl_df`(x, ..., exact = TRUE)")
def element(x: Value, indices: Subscripts, exact: bool) -> Value:
    """One column, or with two subscripts one cell."""
    if not exact:
        warn("`exact` ignored.", None)
    frame, (i, j) = checked_frame(x), _two(indices)
    if type(j) is str and i is MISSING:
        return frame.get(j)
    _single(j, "column", "extract", _code(indices, -1))
    if is_character(j) and as_strings(j)[0] not in (names_of(frame) or ()):
        return None
    chosen = _columns(frame, j, _code(indices, -1), "extract")[0]
    if len(chosen) != 1:
        abort("Can't extract column: the subscript must be a positive location.")
    if i is MISSING:
        return frame.data[chosen[0]]
    _single(i, "row", "extract", _code(indices, 0))
    rows = _rows(frame, i, _code(indices, 0), "extract")
    if (rows >= row_count(frame)).any():
        _past_the_end("extract", "row", rows, row_count(frame))
    return take(frame.data[chosen[0]], rows, True)


@builtin("`$.tbl_df`(x, name)")
def column(x: List, name: str) -> Value:
    """The column of exactly this name."""
    found = x.get(name)
    if found is None:
        warning(f"Unknown or uninitialised column: `{name}`.")
    return found


def _refuse_value(
    context: Context, what: str, *bullets: Any, cause: RError, within: str
) -> NoReturn:
    cause.call = Call(Symbol(within))
    abort(
        f"Assigned data `{context.label('value')}` must be compatible with {what}.",
        *bullets,
        parent=cause,
        classes=("tibble_error",),
    )


def _fitted(context: Context, value: Any, count: int, row_code: Any = None) -> Any:
    if not is_vector(value):
        abort(f"Assigned data `{context.label('value')}` must be a vector.")
    try:
        return box(value) if size(value) == count else recycle(value, count)
    except RError as cause:
        rows = f"{count} row{'s' * (count != 1)}"
        _refuse_value(
            context,
            f"row subscript `{deparse(row_code())}`" if row_code else "existing data",
            ("x", f"{rows} must be assigned." if row_code else f"Existing data has {rows}."),
            ("x", f"Assigned data has {size(value)} rows."),
            ("i", "Only vectors of size 1 are recycled."),
            cause=cause,
            within="vectbl_recycle_rhs_rows",
        )


def _with_cells(context: Context, old: Any, name: str, rows: Array, value: Any, count: int) -> Any:
    if old is None or (is_unspecified(box(old)) and not isinstance(value, Logical)):
        old = filled(value, count)
    elif (have := size(old)) < count:
        old = take(old, np.r_[:have, np.full(count - have, -1)], True)
    try:
        return assign(old, rows, cast(value, box(old)))
    except RError as cause:
        _refuse_value(
            context,
            "existing data",
            ("i", f"Error occurred for column `{name}`."),
            cause=cause,
            within="vec_assign",
        )


def _assigned(
    context: Context,
    x: List,
    i: Any,
    row_code: Any,
    chosen: list[int],
    names: list[str],
    values: list[Any],
) -> List:
    columns, count = [*x.data, *[None] * (len(names) - len(x))], row_count(x)
    if i is MISSING:
        if not len(x) and not count and values and values[0] is not None:
            count = size(values[0])
        for at, value in zip(chosen, values, strict=True):
            columns[at] = None if value is None else _fitted(context, value, count)
    else:
        rows = _rows(x, i, row_code, "assign")
        if (rows < 0).any():
            if size(values[0] if values else None) > 1 or not isinstance(box(i), Logical):
                abort("Can't use NA as row index in a tibble for assignment.")
            rows = rows[rows >= 0]
        beyond = np.unique(rows[rows >= count])
        if len(beyond) and beyond[-1] >= count + len(beyond):
            abort(
                "Can't assign to rows beyond the end with non-consecutive locations.",
                ("i", f"Input has size {count}."),
                (
                    "x",
                    f"Subscript `{deparse(row_code())}` contains non-consecutive location {beyond[-1] + 1}.",
                ),
            )
        if len(beyond):
            longer = np.r_[:count, np.full(len(beyond), -1)]
            columns = [None if old is None else take(old, longer, True) for old in columns]
            count = len(longer)
        for at, value in zip(chosen, values, strict=True):
            fitted = _fitted(context, value, len(rows), row_code)
            columns[at] = _with_cells(context, columns[at], names[at], rows, fitted, count)
    kept = [at for at, value in enumerate(columns) if value is not None]
    return like(
        x,
        [names[at] for at in kept],
        [columns[at] for at in kept],
        None if count == row_count(x) else count,
    )


def _masked(context: Context, x: List, mask: Any, value: Value) -> List:
    if not isinstance(mask, Logical) or dim_of(mask) != (row_count(x), len(x)):
        abort("A matrix subscript must be logical, with the dimensions of the tibble.")
    if not is_vector(value) or size(value) != 1:
        abort(f"Subscript is a matrix, the data `{context.label('value')}` must have size 1.")
    flags = mask.data.reshape(len(x), row_count(x)) == 1
    columns = [
        _with_cells(context, old, name, np.flatnonzero(rows), box(value), len(rows))
        if rows.any()
        else old
        for (name, old), rows in zip(x.items(), flags, strict=True)
    ]
    return like(x, names_of(x) or [], columns)


@builtin("`[<-.tbl_df`(x, ..., value)")
def replace_part(context: Context, x: Value, indices: Subscripts, value: Value) -> Value:
    """Replace whole columns, or cells with values that their columns' types can hold."""
    frame, (i, j), value = checked_frame(x), _two(indices), box(value)
    if (
        len(indices) == 1
        and is_matrix(j)
        and not (isinstance(j, Character) or dim_of(j) == (len(frame), 1))
    ):
        return _masked(context, frame, j, value)
    chosen, names = _columns(frame, j, _code(indices, -1), "assign")
    if is_matrix(value):
        value = invoke("as.data.frame", value)
    values = list(value.data) if is_list(value) or is_data_frame(value) else [value]  # type: ignore[union-attr]
    if len(values) not in (1, len(chosen)):
        abort(
            f"Can't recycle `{context.label('value')}` (size {len(values)}) to size {len(chosen)}."
        )
    if isinstance(value, List) and not is_character(j):
        for at, name in zip(chosen, names_of(value) or (), strict=False):
            names[at] = name if at >= len(frame) and name else names[at]
    return _assigned(
        context,
        frame,
        i,
        _code(indices, 0),
        chosen,
        names,
        values * len(chosen) if len(values) == 1 else values,
    )


@builtin("`[[<-.tbl_df`(x, ..., value)")
def replace_element(context: Context, x: Value, indices: Subscripts, value: Value) -> Value:
    """Replace, add or (with NULL) remove one column, or replace one cell."""
    frame, (i, j) = checked_frame(x), _two(indices)
    _single(j, "column", "assign", _code(indices, -1))
    if i is not MISSING:
        _single(i, "row", "assign", _code(indices, 0))
    chosen, names = _columns(frame, j, _code(indices, -1), "assign")
    return _assigned(context, frame, i, _code(indices, 0), chosen, names, [value] * len(chosen))


@builtin("`$<-.tbl_df`(x, name, value)")
def replace_column(context: Context, x: Value, name: str, value: Value) -> Value:
    """Replace, add or (with NULL) remove the column of this name."""
    frame = checked_frame(x)
    return _assigned(
        context, frame, MISSING, None, *_columns(frame, name, lambda: name, "assign"), [value]
    )


@builtin("`row.names<-.tbl_df`(x, value)")
def set_row_names(x: Value, value: Value) -> Value:
    """Row names can be set, with a warning: most operations drop them."""
    if value is not None and is_character(value):
        warning("Setting row names on a tibble is deprecated.")
    plain = invoke("row.names<-.data.frame", checked_frame(x), value=value)
    return plain.with_attrs({**plain.attrs, "class": attr(x, "class")})
