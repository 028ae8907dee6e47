"""Subscripts as zero-based positions, and `[` and `[[` by them."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, pure, typed
from rlite.values.core.attributes import is_numeric
from rlite.values.core.constructors import box, counted
from rlite.values.core.memory import (
    DOUBLE,
    HAS_DIM,
    HAS_NAMES,
    INTEGER,
    LIST,
    LOGICAL,
    LONG,
    SHORT,
    TEXT,
    double_at,
    flag_at,
    int_at,
    items_of,
    ready,
    set_double,
    set_flag,
    set_int,
    size,
    text_at,
    traits_of,
    truncated,
)
from rlite.values.core.objects import MISSING, Attrs, Call
from rlite.values.core.vectors import (
    NA_LGL,
    NOT_A_VECTOR,
    Character,
    Integer,
    List,
    Span,
    Vector,
    as_vector,
    attributes_of,
    element_at,
    has_class,
    is_scalar,
    new_vector,
    position_of,
    real_at,
    simplest,
    tag_of,
    traits,
    vector_of,
)
from rlite.values.short.shapes import (
    DECLINED,
    count_of,
    dim_in,
    is_number,
    is_real,
    lone_number,
    lone_text,
    matrix_attrs,
    move,
    move_run,
    names_in,
    number_of,
    set_missing,
)


@pure
def offset_of(index: Any, count: int) -> int:
    """For one plain number from 1 to `count`; else -1."""
    if type(index) is int:
        at = typed(int, index)
        return at - 1 if 1 <= at <= count else -1
    if type(index) is float and 1 <= typed(float, index) < count + 1:
        return truncated(typed(float, index)) - 1
    return -1


@cfunc
def one_position(index: Any, count: int, names: Any) -> int:
    """For one number from 1 to `count`, or one of the names; else -1."""
    if is_number(index):
        return offset_of(index, count)
    if tag_of(index) == TEXT:
        text = lone_text(index)
        return position_of(names, text) if text else -1
    return -1 if tag_of(index) == LOGICAL else offset_of(lone_number(index), count)


@cfunc
def _flagged(flags: Vector, count: int) -> Vector | None:
    period, chosen = size(flags), 0
    if period > count or period == 0:
        return None
    for at in range(count):
        flag = flag_at(flags, at if at < period else at % period)
        if flag == NA_LGL:
            return None
        chosen += flag
    found, filled = new_vector(INTEGER, chosen), 0
    for at in range(count):
        if filled == chosen:
            break
        set_int(found, filled, at)  # without a branch, which would often be mispredicted
        filled += flag_at(flags, at if at < period else at % period)
    return found


@cfunc
def _all_but(numbers: Vector, count: int) -> Vector | None:
    kept = new_vector(LOGICAL, count)
    for at in range(count):
        set_flag(kept, at, 1)
    for at in range(size(numbers)):
        number = -real_at(numbers, at)
        if not number >= 0:
            return None
        if 1 <= number < count + 1:
            set_flag(kept, truncated(number) - 1, 0)
    return _flagged(kept, count)


@cfunc
def positions_of(index: Any, count: int, names: Any) -> Vector | None:
    """None unless each is one of `count` elements that exist."""
    if index is MISSING:
        return as_vector(counted(0, 1, count)) if count <= LONG else None
    tag = tag_of(index)
    if not (is_real(tag) or tag == TEXT) or count_of(index) > LONG or has_class(index):
        return None
    wanted = as_vector(index)
    if tag == LOGICAL:
        return _flagged(wanted, count) if count <= LONG else None
    if tag != TEXT and size(wanted) and real_at(wanted, 0) <= -1:
        return _all_but(wanted, count) if count <= LONG else None
    found = new_vector(INTEGER, size(wanted))
    for at in range(size(wanted)):
        if tag == TEXT:
            text = text_at(wanted, at)
            place = position_of(names, text) if text else -1
        else:
            number = real_at(wanted, at)
            place = truncated(number) - 1 if 1 <= number < count + 1 else -1
        if not 0 <= place < count:
            return None
        set_int(found, at, place)
    return found


@cfunc
def taken(v: Vector, positions: Vector) -> Vector:
    out = new_vector(v.tag, size(positions))
    if v.tag == DOUBLE:
        for at in range(size(positions)):
            set_double(out, at, double_at(v, int_at(positions, at)))
    else:
        for at in range(size(positions)):
            move(out, at, v, int_at(positions, at))
    return out


@cfunc
def has_lazy_names(v: Vector) -> bool:
    """Such names, as a fit's residuals have, should not be made only to take a few."""
    names = v.attrs.get("names") if v.attrs is not None and size(v) > SHORT else None
    return type(names) is Character and typed(Character, names).compute is not None


@cfunc
def taken_with_names(v: Vector, positions: Vector) -> Any:
    out, names = taken(v, positions), names_in(v)
    if names is not None and size(names) == size(v):
        out.attrs = {"names": taken(names, positions)}
    return simplest(out)


@cfunc
def is_flat_index(v: Vector, index: Any) -> bool:
    """Whether `v[index]` takes `v` as a plain vector."""
    dim = dim_in(v.attrs)
    return dim is None or (size(dim) > 1 and dim_in(attributes_of(index)) is None)


@cfunc
def subset_of(x: Any, index: Any) -> Any:
    """`x[index]`, for an `x` without a class."""
    if tag_of(x) == NOT_A_VECTOR or index is MISSING:
        return DECLINED
    if type(x) is Integer and typed(Integer, x).compute is not None and count_of(x) > LONG:
        return DECLINED
    v = as_vector(x)
    if v.attrs is None:
        if v.tag != LIST and offset_of(index, size(v)) >= 0:
            return element_at(v, offset_of(index, size(v)))
        if is_number(index) and -size(v) <= number_of(index) <= -1:
            return simplest(without(v, truncated(-number_of(index)) - 1))
        if type(index) is Integer and type(typed(Integer, index).compute) is Span:
            span: Span = typed(Integer, index).compute
            if span.step == 1 and span.first >= 1 and span.first + span.count <= size(v) + 1:
                return run_of(v, span.first - 1, span.count)
    elif not is_flat_index(v, index):
        return _from_array(v, index)
    elif has_lazy_names(v):
        return DECLINED
    elif traits(v) == HAS_NAMES and (type(index) is str or is_number(index)):
        names = names_in(v)
        at = one_position(index, size(v), names)
        if names is not None and 0 <= at < size(v) and size(names) == size(v):
            one = run_of(v, at, 1)
            one.attrs = {"names": vector_of(TEXT, [text_at(names, at)], None)}
            return one
    elif not traits_of(v.attrs) & HAS_NAMES and v.tag != LIST and offset_of(index, size(v)) >= 0:
        return element_at(v, offset_of(index, size(v)))
    positions = positions_of(index, size(v), names_in(v))
    return _padded(v, index) if positions is None else taken_with_names(v, positions)


@cfunc
def _from_array(v: Vector, index: Any) -> Any:
    """For an array of one dimension, which stays one, or for a matrix of cells."""
    dim, shape = typed(Vector, dim_in(v.attrs)), dim_in(attributes_of(index))
    if v.tag == LIST or has_class(v) or has_class(index) or traits(v) & HAS_NAMES:
        return DECLINED
    if shape is not None:
        is_cells = size(dim) > 1 and size(shape) == 2 and int_at(shape, 1) == size(dim)
        return _cells(v, dim, as_vector(index)) if is_cells and is_numeric(index) else DECLINED
    names = axis_names(v, 0)
    if type(names) is not Character or count_of(names) != size(v) or size(v) > SHORT:
        return DECLINED
    positions = positions_of(index, size(v), names)
    if positions is None or size(positions) == 0:
        return DECLINED
    out, labels = taken(v, positions), taken(as_vector(names), positions)
    if size(out) == 1:
        out.attrs = {"names": labels}
    else:
        titles = attributes_of(typed(Attrs, v.attrs)["dimnames"])
        out.attrs = {"dim": box(size(out)), "dimnames": vector_of(LIST, [labels], titles)}
    return out


@cfunc
def _cells(v: Vector, dim: Vector, cells: Vector) -> Any:
    count = size(cells) // size(dim)
    offsets = new_vector(INTEGER, count)
    for row in range(count):
        offset: int = 0
        for axis in range(size(dim) - 1, -1, -1):
            number = real_at(cells, row + axis * count)
            if not 1 <= number < int_at(dim, axis) + 1:
                return DECLINED
            offset = offset * int_at(dim, axis) + truncated(number) - 1
        if offset >= size(v):
            return DECLINED
        set_int(offsets, row, offset)
    return simplest(taken(v, offsets))


@cfunc
def _part_of_call(call: Call, index: Any) -> Any:
    at = offset_of(index, len(call.args) + 1)
    part = DECLINED if at < 0 else call.args[at - 1] if at else call.fn
    return DECLINED if part is MISSING else part


@cfunc
def _padded(v: Vector, index: Any) -> Any:
    """For positive numbers, of which some are NA or past the end."""
    if v.attrs is not None or not INTEGER <= tag_of(index) <= DOUBLE or has_class(index):
        return DECLINED
    if count_of(index) > SHORT:
        return DECLINED
    wanted = as_vector(index)
    out = new_vector(v.tag, size(wanted))
    for at in range(size(wanted)):
        number = real_at(wanted, at)
        if number < 1:
            return DECLINED
        if number < size(v) + 1:
            move(out, at, v, truncated(number) - 1)
        else:
            set_missing(out, at)
    return simplest(out)


@cfunc
def run_of(v: Vector, first: int, count: int) -> Vector:
    out = new_vector(v.tag, count)
    move_run(out, 0, v, first, count)
    return out


@cfunc
def without(v: Vector, at: int) -> Vector:
    out = new_vector(v.tag, size(v) - 1)
    move_run(out, 0, v, 0, at)
    move_run(out, at, v, at + 1, size(out) - at)
    return out


@cfunc
def element_of(x: Any, index: Any) -> Any:
    """`x[[index]]`, for an `x` without methods."""
    if tag_of(x) == NOT_A_VECTOR:
        if isinstance(x, Call):
            return _part_of_call(typed(Call, x), index)
        return None if x is None else DECLINED
    v = as_vector(x)
    if v.attrs is None or is_number(index):
        at = one_position(index, size(v), None)
    elif traits_of(v.attrs) & HAS_DIM:
        dim = dim_in(v.attrs)
        if dim is None or size(dim) != 1 or v.tag == LIST:
            return DECLINED
        at = one_position(index, size(v), axis_names(v, 0))
    else:
        at = one_position(index, size(v), v.attrs.get("names"))
    if 0 <= at < size(v):
        return element_at(v, at)
    return None if v.tag == LIST and type(index) is str else DECLINED


@cfunc
def axis_names(v: Vector, axis: int) -> Any:
    dimnames = v.attrs.get("dimnames") if v.attrs is not None and len(v.attrs) > 1 else None
    if type(dimnames) is not List or axis >= ready(typed(List, dimnames)):
        return None
    return items_of(typed(List, dimnames))[axis]


@cfunc
def cell_offset(v: Vector, indices: list[Any]) -> int:
    """Where an array keeps the one cell that these subscripts name; -1 if they name none."""
    dim = dim_in(v.attrs)
    if dim is None or size(dim) != len(indices):
        return -1
    offset: int = 0
    stride: int = 1
    for axis in range(len(indices)):
        index = indices[axis]
        at = one_position(
            index, int_at(dim, axis), None if is_number(index) else axis_names(v, axis)
        )
        if not 0 <= at < int_at(dim, axis):
            return -1
        offset += at * stride
        stride *= int_at(dim, axis)
    return offset if offset < size(v) else -1


@cfunc
def block_offsets(v: Vector, rows: Vector, columns: Vector, height: int) -> Vector | None:
    if size(rows) * size(columns) > LONG:
        return None
    offsets = new_vector(INTEGER, size(rows) * size(columns))
    for j in range(size(columns)):
        start = int_at(columns, j) * height
        if start + height > size(v):
            return None
        for i in range(size(rows)):
            set_int(offsets, j * size(rows) + i, start + int_at(rows, i))
    return offsets


@cfunc
def _kept_names(names: Any, index: Any, positions: Vector, extent: int) -> Any:
    if tag_of(names) != TEXT or count_of(names) != extent or size(positions) == 0:
        return None
    return names if index is MISSING else taken(as_vector(names), positions)


@cfunc
def block_of(x: Any, indices: list[Any], drop: bool) -> Any:
    """`x[i, j]`, or one cell of any array, for an `x` without a class."""
    if tag_of(x) >= LIST or is_scalar(x):
        return DECLINED
    v = as_vector(x)
    dim = dim_in(v.attrs)
    if dim is None or v.attrs is None:
        return DECLINED
    labels = v.attrs.get("dimnames") if len(v.attrs) > 1 else None
    if drop and labels is None and cell_offset(v, indices) >= 0:
        return element_at(v, cell_offset(v, indices))
    if size(dim) != 2 or len(indices) != 2:
        return DECLINED
    height, width = int_at(dim, 0), int_at(dim, 1)
    row_names, column_names = axis_names(v, 0), axis_names(v, 1)
    if type(row_names) is Character and typed(Character, row_names).compute is not None:
        return DECLINED
    rows = positions_of(indices[0], height, row_names)
    columns = positions_of(indices[1], width, column_names)
    if rows is None or columns is None or size(rows) * size(columns) > 8 * SHORT:
        return DECLINED
    offsets = block_offsets(v, rows, columns, height)
    if offsets is None:
        return DECLINED
    out = taken(v, offsets)
    if labels is not None:
        row_names = _kept_names(row_names, indices[0], rows, height)
        column_names = _kept_names(column_names, indices[1], columns, width)
    if drop and (size(rows) == 1 or size(columns) == 1):
        if size(out) == 1:
            names = (
                column_names if row_names is None else row_names if column_names is None else None
            )
        else:
            names = column_names if size(rows) == 1 else row_names
        out.attrs = None if names is None else {"names": box(names)}
        return simplest(out)
    out.attrs = matrix_attrs(size(rows), size(columns))
    if labels is not None:
        if row_names is None and column_names is None:
            return DECLINED
        kept = vector_of(LIST, [box(row_names), box(column_names)], attributes_of(labels))
        out.attrs["dimnames"] = kept
    return out
