"""Sums, extremes and other summaries. Sums are accumulated in extended precision, as R's are."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import binary, unary
from rlite.engine.primitives.making import joined
from rlite.engine.primitives.operands import (
    as_type,
    bare_reals,
    count_in,
    plain_vector,
)
from rlite.values.core.constructors import counted
from rlite.values.core.memory import (
    DOUBLE,
    HAS_EXTENDED,
    INTEGER,
    LOGICAL,
    SHORT,
    Extended,
    double_at,
    fabs,
    flag_at,
    int_at,
    narrowed,
    set_double,
    set_int,
    size,
    sqrt,
    truncated,
    widened,
)
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    MAX_INT,
    NA_LGL,
    NA_REAL,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    new_vector,
    real_at,
    simplest,
    tag_of,
)
from rlite.values.short.operators import (
    ADD,
    EQUAL,
    GREATER,
    LESS,
    MULTIPLY,
    SUBTRACT,
    holds,
    operated,
)
from rlite.values.short.reading import holds_na
from rlite.values.short.selection import is_flat_index, positions_of, run_of, taken
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    has_only_names,
    is_number,
    is_real,
    move,
    names_in,
    number_of,
)


@cfunc
def _extended_sum(v: Vector) -> Extended:
    total: Extended = widened(0.0)
    for at in range(size(v)):
        total += real_at(v, at)
    return total


@cfunc
def _sum(values: Any) -> Any:
    total: Extended = widened(0.0)
    tag: int = INTEGER
    for x in typed(list[Any], values):
        v = bare_reals(x)
        if v is None or (v.tag == DOUBLE and not HAS_EXTENDED):
            return DECLINED
        total += narrowed(_extended_sum(v))
        tag = max(tag, v.tag)
    found = narrowed(total)
    if found != found or (tag == INTEGER and fabs(found) > MAX_INT):
        return DECLINED
    return as_type(found, tag)


@cfunc
def _product(values: Any) -> Any:
    v = bare_reals(values[0]) if len(values) == 1 and HAS_EXTENDED else None
    if v is None or holds_na(v):
        return DECLINED
    total: Extended = widened(1.0)
    for at in range(size(v)):
        total *= real_at(v, at)
    return narrowed(total)


@cfunc
def _centre(v: Vector) -> float:
    first: Extended = _extended_sum(v) / size(v)
    if v.tag != DOUBLE:
        return narrowed(first)
    residual: Extended = widened(0.0)
    for at in range(size(v)):
        residual += double_at(v, at) - first
    return narrowed(first + residual / size(v))


@cfunc
def _mean(x: Any) -> Any:
    v = bare_reals(x) if HAS_EXTENDED else None
    found = NA_REAL if v is None or size(v) == 0 else _centre(v)
    if found - found != 0:
        return DECLINED
    return found


@cfunc
def _spread(x: Any, takes_root: Any) -> Any:
    v = bare_reals(x) if HAS_EXTENDED and has_only_names(attributes_of(x)) else None
    if v is None or size(v) < 2:
        return DECLINED
    centre: Extended = widened(_centre(v if v.tag == DOUBLE else copy_as(v, DOUBLE)))
    squares: Extended = widened(0.0)
    for at in range(size(v)):
        squares += (real_at(v, at) - centre) * (real_at(v, at) - centre)
    found = narrowed(squares / (size(v) - 1))
    if found - found != 0:
        return DECLINED
    return sqrt(found) if takes_root else found


@cfunc
def _best_place(v: Vector, largest: bool) -> int:
    """-1 if there is no element, or if one is missing."""
    place: int = -1
    best = 0.0
    for at in range(size(v)):
        number = real_at(v, at)
        if number != number:
            return -1
        if place < 0 or (number > best if largest else number < best):
            place, best = at, number
    return place


@cfunc
def _extreme(values: Any, fixed: Any) -> Any:
    largest, best = typed(int, fixed) == 1, NA_REAL
    tag: int = INTEGER
    for x in typed(list[Any], values):
        if is_number(x):
            number = number_of(x)
        else:
            v = bare_reals(x)
            place = -1 if v is None else _best_place(v, largest)
            number = NA_REAL if v is None or place < 0 else real_at(v, place)
        if number != number:
            return DECLINED
        if best != best or (number > best if largest else number < best):
            best = number
        tag = max(tag, tag_of(x))
    return DECLINED if best != best else as_type(best, tag)


@cfunc
def _range(values: Any) -> Any:
    low = _extreme(values, 0)
    return DECLINED if low is DECLINED else joined([low, _extreme(values, 1)], None)


@cfunc
def _one_based(v: Vector, positions: Vector) -> Any:
    names = names_in(v)
    if names is not None and size(names) == size(v):
        positions.attrs = {"names": taken(names, positions)}
    for at in range(size(positions)):
        set_int(positions, at, int_at(positions, at) + 1)
    return simplest(positions)


@cfunc
def _which_extreme(x: Any, largest: Any) -> Any:
    v = bare_reals(x)
    place = -1 if v is None or not is_flat_index(v, None) else _best_place(v, largest == 1)
    return DECLINED if v is None or place < 0 else _one_based(v, counted(place, 1, 1))


@cfunc
def _which(x: Any) -> Any:
    if tag_of(x) != LOGICAL or count_of(x) > 16 * SHORT or has_class(x):
        return DECLINED
    v = as_vector(x)
    positions = positions_of(v, size(v), None) if is_flat_index(v, None) else None
    return DECLINED if positions is None else _one_based(v, positions)


@cfunc
def _decided(values: Any, fixed: Any) -> Any:
    """`any`, if the decisive flag is 1, and `all` if it is 0."""
    decisive, undecided = typed(int, fixed), False
    for x in typed(list[Any], values):
        if tag_of(x) != LOGICAL or count_of(x) > 16 * SHORT:
            return DECLINED
        v = as_vector(x)
        for at in range(size(v)):
            if flag_at(v, at) == decisive:
                return decisive == 1
            undecided = undecided or flag_at(v, at) == NA_LGL
    return DECLINED if undecided else decisive == 0


@cfunc
def _running(x: Any, op: Any) -> Any:
    """`cumsum` for ADD, `cumprod` for MULTIPLY, `cummax` for GREATER and `cummin` for LESS."""
    v, step = bare_reals(x), typed(int, op)
    if v is None or not has_only_names(v.attrs) or not HAS_EXTENDED or holds_na(v):
        return DECLINED
    out = new_vector(DOUBLE if step == MULTIPLY else max(v.tag, INTEGER), size(v))
    total: Extended = widened(0.0)
    for at in range(size(v)):
        number = real_at(v, at)
        if at == 0 or (step >= EQUAL and holds(step, number, narrowed(total))):
            total = widened(number)
        elif step < EQUAL:
            total = total + number if step == ADD else total * number
        if out.tag == DOUBLE:
            set_double(out, at, narrowed(total))
        elif fabs(narrowed(total)) <= MAX_INT:
            set_int(out, at, truncated(narrowed(total)))
        else:
            return DECLINED
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _parallel(values: Any, fixed: Any) -> Any:
    if len(values) != 2:
        return DECLINED
    a, b, largest = bare_reals(values[0]), bare_reals(values[1]), typed(int, fixed) == 1
    if a is None or b is None or holds_na(a) or holds_na(b):
        return DECLINED
    count = max(size(a), size(b))
    if min(size(a), size(b)) == 0 or count % min(size(a), size(b)):
        return DECLINED
    out = new_vector(max(a.tag, b.tag, INTEGER), count)
    for at in range(count):
        i, j = at % size(a), at % size(b)
        if real_at(b, j) > real_at(a, i) if largest else real_at(b, j) < real_at(a, i):
            move(out, at, b, j)
        else:
            move(out, at, a, i)
    out.attrs = (a.attrs or None) if size(a) == count else None
    return simplest(out)


@cfunc
def _differences(x: Any) -> Any:
    v = plain_vector(x)
    if v is None or size(v) < 2 or not is_real(v.tag):
        return DECLINED
    later, names = run_of(v, 1, size(v) - 1), names_in(v)
    later.attrs = None if names is None else {"names": run_of(names, 1, size(v) - 1)}
    return operated(SUBTRACT, later, run_of(v, 0, size(v) - 1))


@cfunc
def _tabulate(bins: Any, how_many: Any) -> Any:
    v = bare_reals(bins)
    count = count_in(_extreme([bins, 1], 1) if how_many is MISSING else how_many, -1)
    if v is None or v.tag == LOGICAL or not 0 <= count <= SHORT:
        return DECLINED
    out = new_vector(INTEGER, count)
    for at in range(count):
        set_int(out, at, 0)
    for at in range(size(v)):
        if fabs(real_at(v, at)) > MAX_INT:
            return DECLINED
        if 1 <= real_at(v, at) < count + 1:
            place = truncated(real_at(v, at)) - 1
            set_int(out, place, int_at(out, place) + 1)
    return simplest(out)


unary("sum", _sum, "...")
unary("prod", _product, "...")
unary("mean mean.default", _mean, "x")
binary("var", _spread, "x @fixed", 0)
binary("sd", _spread, "x @fixed", 1)
binary("max", _extreme, "... @fixed", 1)
binary("min", _extreme, "... @fixed", 0)
unary("range", _range, "...")
binary("which.max", _which_extreme, "x @fixed", 1)
binary("which.min", _which_extreme, "x @fixed", 0)
unary("which", _which, "x")
binary("any", _decided, "... @fixed", 1)
binary("all", _decided, "... @fixed", 0)
binary("cumsum", _running, "x @fixed", ADD)
binary("cumprod", _running, "x @fixed", MULTIPLY)
binary("cummax", _running, "x @fixed", GREATER)
binary("cummin", _running, "x @fixed", LESS)
binary("pmax", _parallel, "... @fixed", 1)
binary("pmin", _parallel, "... @fixed", 0)
unary("diff.default", _differences, "x")
binary("tabulate", _tabulate, "bin nbins")
