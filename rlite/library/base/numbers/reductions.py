"""One number from many: the Summary group, `mean`, and the positions of extremes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.library.base.vectors.combining import combine, concatenate
from rlite.numerics import summation
from rlite.toolkit.wording import numbered
from rlite.values import (
    MAX_INT,
    NA,
    NA_CHARACTER,
    NA_INT,
    NA_INTEGER,
    NA_LGL,
    NA_REAL,
    Array,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    Vector,
    as_doubles,
    as_integers,
    as_logicals,
    box,
    coerce,
    dim_of,
    dimnames_of,
    integer,
    is_factor,
    is_logical,
    is_numeric,
    length,
    matrix,
    na_real_mask,
    names_attr,
    type_of,
    warn,
)
from rlite.values.collation import collation_keys
from rlite.values.core.constructors import compact_range
from rlite.values.subscripts import has_na_flag

_NUMBERS = (Double, Integer, Logical, Complex)
_SHORT = 100  # up to here Python's own loops are quicker than a call into numpy


def _operands(dots: Dots, kinds: tuple[type, ...]) -> list[Any]:
    operands = [x for x in dots if x is not None]
    for x in operands:
        if not isinstance(x, kinds):
            raise RError(f"invalid 'type' ({type_of(x)}) of argument")
    return operands


def present(x: Vector) -> Array:
    """The storage of `x` without its missing elements."""
    missing = x.is_na()
    return x.data[~missing] if missing.any() else x.data


def _whole_sum(x: Vector, na_rm: bool) -> int | None:
    """None stands for NA."""
    span = compact_range(x)
    if span is not None:
        return (span[0] + span[-1]) * len(span) // 2
    data = x.data
    if len(data) <= _SHORT:
        items = data.tolist()
        if x.na not in items:
            return sum(items)
    if len(data) and data.item(data.argmin()) == x.na:
        if not na_rm:
            return None
        data = present(x)
    return int(np.count_nonzero(data) if isinstance(x, Logical) else data.sum(dtype=np.int64))


def _missing_kind(numbers: Array, result: float) -> float:
    """A NaN result is NA if any operand is."""
    return NA_REAL if result != result and na_real_mask(numbers).any() else result


def _double_sum(x: Vector, na_rm: bool) -> float:
    data = present(x) if na_rm else x.data
    found = summation.total(data)
    return found if found == found else _missing_kind(data, found)


@builtin("sum(..., na.rm = FALSE)", dispatch="Summary")
def total(dots: Dots, na_rm: bool) -> Any:
    """The sum of all the values.

    > sum(1:10, 0.5)
    [1] 55.5
    """
    if len(dots.values) == 1:
        x = dots.values[0]
        if type(x) is Double:
            return _double_sum(x, na_rm)
        if type(x) is Logical and not has_na_flag(x.data):
            return int(np.count_nonzero(x.data))
    operands = _operands(dots, _NUMBERS)
    rank = max((x.rank for x in operands), default=0)
    if rank == Complex.rank:
        joined = coerce(concatenate(operands), Complex)
        return (present(joined) if na_rm else joined.data).sum(dtype=np.clongdouble).astype(complex)
    parts = [
        _double_sum(x, na_rm) if isinstance(x, Double) else _whole_sum(x, na_rm) for x in operands
    ]
    if None in parts:
        return NA_REAL if rank == Double.rank else NA_INTEGER
    if rank == Double.rank:
        return summation.total(np.array(parts, np.float64))
    whole = sum(parts)  # type: ignore[arg-type]
    return whole if abs(whole) <= MAX_INT else float(whole)


@builtin("prod(..., na.rm = FALSE)", dispatch="Summary")
def product(dots: Dots, na_rm: bool) -> Any:
    """The product of all the values."""
    operands = _operands(dots, _NUMBERS)
    x = operands[0] if list(map(type, operands)) == [Double] else concatenate([1.0, *operands])
    assert x is not None
    data = present(x) if na_rm else x.data
    if isinstance(x, Complex):
        return complex(data.prod(dtype=np.clongdouble))
    return _missing_kind(data, float(np.multiply.reduce(data, dtype=summation.EXTENDED)))


def _extreme_of(x: Any, largest: bool, na_rm: bool) -> Any:
    name = "max" if largest else "min"
    data = present(x) if na_rm else x.data
    if isinstance(x, Character):
        if not len(data):
            warn("no non-missing arguments, returning NA")
            return NA_CHARACTER
        texts = list(dict.fromkeys(data.tolist()))
        if None in texts:
            return NA_CHARACTER
        keys = collation_keys(texts)
        return texts[keys.index(max(keys) if largest else min(keys))]
    if not len(data):
        warn(f"no non-missing arguments to {name}; returning {'-Inf' if largest else 'Inf'}")
        return -math.inf if largest else math.inf
    # argmax has less overhead than max, and it too stops at NaN.
    found = data.item(data.argmax() if largest else data.argmin())
    if isinstance(x, Double):
        return _missing_kind(data, found)
    return NA_INTEGER if (data.item(data.argmin()) if largest else found) == x.na else found


def _extreme(dots: Dots, largest: bool, na_rm: bool) -> Value:
    values = dots.values
    if len(values) == 1:
        x = values[0]
        if type(x) is Double and len(data := x.data):
            found = data.item(data.argmax() if largest else data.argmin())
            if found == found:
                return found
    elif len(values) == 2:
        x, y = values
        if type(x) in (float, int) and type(y) in (float, int) and x == x and y == y:
            found = x if (x >= y if largest else x <= y) else y
            return found if type(x) is type(y) else float(found)
    operands = _operands(dots, (Double, Integer, Logical, Character))
    joined = operands[0] if len(operands) == 1 else concatenate(operands) or Double.filled(0)
    return _extreme_of(joined, largest, na_rm)


@builtin("max(..., na.rm = FALSE)", dispatch="Summary")
def maximum(dots: Dots, na_rm: bool) -> Value:
    """The largest of all the values."""
    return _extreme(dots, True, na_rm)


@builtin("min(..., na.rm = FALSE)", dispatch="Summary")
def minimum(dots: Dots, na_rm: bool) -> Value:
    """The smallest of all the values."""
    return _extreme(dots, False, na_rm)


@builtin("range(..., na.rm = FALSE, finite = FALSE)", dispatch="Summary")
@builtin("range.default(..., na.rm = FALSE, finite = FALSE)")
def value_range(dots: Dots, na_rm: bool, finite: bool) -> Value:
    """The smallest and the largest of all the values."""
    x = combine(dots.values, recursive=True, use_names=False) or Double.filled(0)
    if not isinstance(x, Double | Integer | Logical | Character):
        raise RError(f"invalid 'type' ({type_of(x)}) of argument")
    if finite and isinstance(x, Double):
        x = Double(x.data[np.isfinite(x.data)])
    return concatenate([_extreme_of(x, largest, na_rm or finite) for largest in (False, True)])


def _decide(dots: Dots, na_rm: bool, decisive: bool) -> Value:
    missing = False
    for x in dots.values:
        if type(x) is bool:
            if x is decisive:
                return decisive
            continue
        if not length(x):
            continue
        if type(x) is not Logical:
            if not isinstance(box(x), Vector):
                raise RError(f"invalid 'type' ({type_of(x)}) of argument")
            if type_of(x) not in ("integer", "logical"):
                warn(f"coercing argument of type '{type_of(x)}' to logical")
        flags = as_logicals(x).tobytes()
        if decisive in flags:
            return decisive
        missing = missing or NA_LGL % 256 in flags
    return NA if missing and not na_rm else not decisive


@builtin("any(..., na.rm = FALSE)", dispatch="Summary")
def any_true(dots: Dots, na_rm: bool) -> Value:
    """Whether at least one value is TRUE."""
    return _decide(dots, na_rm, True)


@builtin("all(..., na.rm = FALSE)", dispatch="Summary")
def all_true(dots: Dots, na_rm: bool) -> Value:
    """Whether every value is TRUE."""
    return _decide(dots, na_rm, False)


@builtin("mean(x, ...)", dispatch=True)
def mean_of_any(x: Value, dots: Dots) -> Any:
    """The arithmetic mean. `na.rm` leaves out missing values, and `trim` a fraction at each end.

    > mean(c(1, 2, 6))
    [1] 3
    """
    if not dots.names:
        return mean(x)
    if dots.names == ("na.rm",) and type(dots.values[0]) is bool:
        return mean(x, 0.0, dots.values[0])
    return invoke("mean.default", x, dots)


@builtin("mean.default(x, trim = 0, na.rm = FALSE, ...)")
def mean(x: Value, trim: Value = 0.0, na_rm: bool = False, _dots: Ignored = None) -> Any:
    """The arithmetic mean, after leaving out the fraction `trim` of the values at each end."""
    if type(x) is Logical and trim == 0.0 and len(x.data) and not has_na_flag(x.data):
        return int(np.count_nonzero(x.data)) / len(x.data)
    if type(x) is not Double:
        x = box(x)
        if not isinstance(x, _NUMBERS) or is_factor(x):
            warn("argument is not numeric or logical: returning NA")
            return NA_REAL
    if na_rm:
        x = x.kind(present(x))
    if trim != 0.0:
        if not is_numeric(trim) or length(trim) != 1:
            raise RError("'trim' must be numeric of length one")
        if (fraction := as_doubles(trim)[0]) > 0 and len(x):
            if x.is_na().any():
                return NA_REAL
            if fraction >= 0.5:
                return invoke("median", x)
            cut = math.floor(len(x) * fraction)
            x = x.kind(np.sort(x.data)[cut : len(x) - cut])
    if isinstance(x, Double):
        found = summation.mean(x.data)
        return found if found == found else _missing_kind(x.data, found)
    if isinstance(x, Complex):
        return complex(summation.mean(x.data.real), summation.mean(x.data.imag))
    whole = _whole_sum(x, False)
    return NA_REAL if whole is None else whole / len(x) if len(x) else math.nan


def _named_positions(x: Value, positions: Array) -> Integer:
    names = names_attr(x)
    result = Integer(np.add(positions, 1, dtype=np.int32, casting="unsafe"))
    if names is not None:
        result.attrs = {"names": names.take(positions)}
    return result


def _which_extreme(x: Value, largest: bool) -> Value:
    numbers = as_doubles(x)
    if not len(numbers):
        return Integer.filled(0)
    at = int(numbers.argmax() if largest else numbers.argmin())
    if math.isnan(numbers.item(at)):
        known = np.flatnonzero(~np.isnan(numbers))
        if not len(known):
            return Integer.filled(0)
        at = int(known[numbers[known].argmax() if largest else numbers[known].argmin()])
    return _named_positions(x, np.array([at])) if getattr(x, "attrs", None) else at + 1


@builtin("which.max(x)")
def which_max(x: Value) -> Value:
    """The position of the first largest element."""
    return _which_extreme(x, True)


@builtin("which.min(x)")
def which_min(x: Value) -> Value:
    """The position of the first smallest element."""
    return _which_extreme(x, False)


@builtin("which(x, arr.ind = FALSE, useNames = TRUE)")
def which(x: Value, by_dimension: bool, use_names: bool) -> Value:
    """The positions that are TRUE; with `arr.ind`, as rows and columns.

    > which(c(FALSE, TRUE, NA, TRUE))
    [1] 2 4
    """
    if not is_logical(x):
        raise RError("argument to 'which' is not logical")
    found = _named_positions(x if use_names else None, (box(x).data == 1).nonzero()[0])
    if by_dimension and dim_of(x):
        return array_indices(found, integer(dim_of(x)), invoke("dimnames", x), use_names)
    return found


@builtin("arrayInd(ind, .dim, .dimnames = NULL, useNames = FALSE)")
def array_indices(positions: Value, dim: Value, dimnames: Value, use_names: bool) -> Value:
    """Positions in an array, as a matrix with a column for each dimension."""
    extents, flat = as_integers(dim).astype(np.int64), as_integers(positions)
    strides = np.cumprod(np.append(1, extents[:-1]))
    cells = (flat[:, None].astype(np.int64) - 1) // strides % extents + 1
    cells[flat == NA_INT] = NA_INT
    if not use_names:
        return matrix(cells)
    shell = Logical(flat[:0], {"dim": box(dim), **({"dimnames": dimnames} if dimnames else {})})
    rows, axes = dimnames_of(shell)[0], names_attr(dimnames)
    columns = ["row", "col"] if len(extents) == 2 else numbered(len(extents), "dim")
    if axes is not None and any(axes.data):
        columns = axes.data.tolist()
    return matrix(cells, rows and rows.take(cells[:, 0] - 1), columns)
