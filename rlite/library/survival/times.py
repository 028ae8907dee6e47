"""`Surv` objects, and the functions that mark special terms of a formula."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, LazyDots, alias, builtin, invoke, provides
from rlite.toolkit.wording import call_text
from rlite.values import (
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    coerce,
    data_frame,
    dimnames_of,
    double,
    identical,
    inherits,
    integer,
    is_atomic,
    is_character,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    logical,
    make_factor,
    matrix,
    names_of,
    shaped,
    warn,
    with_attr,
    with_attrs,
    with_class,
)


def times_of(y: Value) -> Array:
    if not (inherits(y, "Surv") and is_matrix(y)):
        raise RError("Response must be a survival object")
    return shaped(coerce(y, Double))


def surv_object(table: Array, columns: Any, kind: Value, rows: Any = None) -> Value:
    return with_class(with_attr(matrix(table, rows, columns), "type", kind), "Surv")


def with_rows(y: Value, table: Array, rows: Any = None) -> Value:
    """Other survival times of the kind of `y`."""
    return with_attrs(
        double(table.ravel("F")), attrs_of(y) | attrs_of(matrix(table, rows, dimnames_of(y)[1]))
    )


def _status(event: Value) -> Array:
    if is_factor(event):
        return as_doubles(invoke("as.numeric", event)) - 1
    if not (is_numeric(event) or is_logical(event)):
        raise RError("Invalid status value, must be logical or numeric")
    status = as_doubles(event)
    if np.fmax.reduce(status, initial=0) == 2:
        status = status - 1
    invalid = (status != 0) & (status != 1) & ~np.isnan(status)
    if invalid.any():
        warn("Invalid status value, converted to NA")
    return np.where(invalid, NA_REAL, status)


def _interval(low: Array, high: Array, event: Value) -> list[Array]:
    if event is MISSING:
        has_low, has_high = np.isfinite(low), np.isfinite(high)
        cases = [~has_low & ~has_high, ~has_low, ~has_high, low == high]
        status = np.select(cases, [NA_REAL, 2, 0, 1], 3)
        low = np.where(status == 2, high, low)
    else:
        status = np.where(np.isin(as_doubles(event), range(4)), as_doubles(event), NA_REAL)
    if (backwards := (status == 3) & (low > high)).any():
        warn("Invalid interval: start > stop, NA created")
    return [low, np.where(status == 3, high, 1.0), np.where(backwards, NA_REAL, status)]


@builtin(
    """Surv(time, time2, event, type = c("right", "left", "interval", "counting", "interval2"),
    origin = 0)"""
)
def surv(
    time: Value, time2: Value = MISSING, event: Value = MISSING, kind: str = "", origin: float = 0.0
) -> Value:
    """Join follow-up times and event indicators (0/1, 1/2 or logical) into a model's response.

    Three vectors are the start, the stop and the event of intervals at risk. An event that is a
    factor names the state entered; its first level means censored.

    > survival::Surv(c(5, 8), c(1, 0))
    [1] 5  8+
    """
    if not (is_numeric(time) or inherits(time, "difftime")):
        raise RError("Time variable is not numeric")
    rest = [each for each in (time2, event) if each is not MISSING]
    if kind == "interval" and len(rest) == 2 and not (as_doubles(event) == 3).any():
        rest[0] = time  # no interval has a second end
    if any(length(each) != length(time) for each in rest):
        raise RError("Time and status are different lengths")
    kinds = ["right", "left", "interval", "counting", "interval2"]
    if kind == "mstate" and rest:
        kind, rest[-1] = "", invoke("as.factor", rest[-1])
    kind = as_string(invoke("match.arg", kind or kinds[3 * (len(rest) == 2)], character(kinds)))
    first = as_doubles(time) - origin
    if (len(rest) == 2) != (kind in ("interval", "counting")) or (kind != "right" and not rest):
        raise RError("Wrong number of args for this type of survival data")
    if kind in ("right", "left"):
        columns, names = [first, _status(rest[0]) if rest else np.ones(len(first))], ["time"]
    elif kind == "counting":
        stop = as_doubles(time2) - origin
        if (first >= stop).any():
            warn("Stop time must be > start time, NA created")
        columns = [np.where(first >= stop, NA_REAL, first), stop, _status(rest[1])]
        names = ["start", "stop"]
    else:
        columns = _interval(first, as_doubles(rest[0]) - origin, rest[1] if rest[1:] else MISSING)
        names, kind = ["time1", "time2"], "interval"
    y = surv_object(np.array(columns).T, [*names, "status"], kind)
    if not (rest and is_factor(rest[-1])):
        return y
    if kind not in ("right", "counting"):
        raise RError("Invalid status value, must be logical or numeric")
    censored, *states = as_strings(attr(rest[-1], "levels"))
    more = {"type": box(f"m{kind}"), "states": character(states), "clabel": box(censored)}
    return with_attrs(y, attrs_of(y) | more)


@builtin("is.Surv(x)")
def is_surv(x: Value) -> Value:
    """Say whether `x` was made by `Surv`."""
    return inherits(x, "Surv")


@builtin("as.character.Surv(x, ...)")
def surv_as_character(x: Value, dots: Dots) -> Value:
    """Write survival times, with + after those censored on the right and - on the left."""
    table, kind = times_of(x), as_string(attr(x, "type"))
    marks: Any = {"left": "- ", "counting": ["+", ""], "interval": ["+", "", "-", "]"]}.get(
        kind, "+ "
    )
    if attr(x, "states") is not None:
        marks = [f":{each}" for name in ("clabel", "states") for each in as_strings(attr(x, name))]
    ends = ["?" if np.isnan(each) else marks[int(each)] for each in table[:, -1]]
    columns = [as_strings(invoke("format", column.copy(), dots)) for column in table.T[:-1]]
    rows = zip(columns[0], columns[-1], ends, strict=True)
    if kind.endswith("counting"):
        return character([f"({a},{b}{end}]" for a, b, end in rows])
    texts = [f"[{a}, {b}]" if end == "]" else f"{a}{end}" for a, b, end in rows]
    return character([text.rstrip() for text in texts])


@builtin("format.Surv(x, ...)")
def format_surv(x: Value, dots: Dots) -> Value:
    """Write survival times at one width."""
    return invoke("format", surv_as_character(x, Dots([], ())), dots)


@builtin("print.Surv(x, quote = FALSE, ...)", visible=False)
def print_surv(x: Value, quote: bool, dots: Dots) -> Value:
    """Print survival times, with a mark on those that are censored."""
    invoke("print", surv_as_character(x, Dots([], ())), dots, quote=quote)
    return x


@builtin("as.matrix.Surv(x, ...)")
def surv_as_matrix(x: Value, _dots: Ignored) -> Value:
    """Give the times and the status as a plain matrix."""
    return matrix(times_of(x), *dimnames_of(x))


@builtin("`[.Surv`(x, i, j, drop = FALSE)")
def subset_surv(x: Value, i: Value = MISSING, j: Value = MISSING, drop: Value = MISSING) -> Value:
    """Choose rows, which stay survival times, or columns, which become plain numbers."""
    plain = matrix(times_of(x), *dimnames_of(x))
    if j is not MISSING:
        return invoke("[", plain, i, j, drop=drop is MISSING or drop)
    rows = invoke("[", plain, i, MISSING, drop=False)
    return with_rows(x, shaped(rows), dimnames_of(rows)[0])


@builtin("length.Surv(x)")
def surv_length(x: Value) -> Value:
    """Count the survival times."""
    return len(times_of(x))


@builtin("is.na.Surv(x)")
def surv_is_na(x: Value) -> Value:
    """Say which survival times lack a time or a status."""
    return logical(np.isnan(times_of(x)).any(axis=1))


@builtin("c.Surv(...)")
def join_surv(dots: Dots) -> Value:
    """Join survival times of one kind."""
    if not len(dots) or not all(inherits(each, "Surv") for each in dots):
        raise RError("all elements must be of class Surv")
    first = dots.values[0]
    if not all(
        identical(attr(y, name), attr(first, name)) for y in dots for name in ("type", "states")
    ):
        raise RError("all elements must be of the same Surv type")
    return with_rows(first, np.vstack([times_of(each) for each in dots]))


@builtin("xtfrm.Surv(x)")
def surv_ranks(x: Value) -> Value:
    """Rank survival times for sorting. A censored time follows an event at the same time."""
    table, kind = times_of(x), as_string(attr(x, "type"))
    if kind == "interval":
        middle = np.where(table[:, 2] == 3, table[:, :2].mean(axis=1), table[:, 0])
        keys = [np.select([table[:, 2] == 2, table[:, 2] == 0], [-1, 1]), middle]
    else:
        keys = [table[:, 0], table[:, -1] if kind == "left" else table[:, -1] == 0, table[:, -2]]
    return integer(np.where(np.isnan(table).any(axis=1), NA_INT, np.argsort(np.lexsort(keys)) + 1))


@builtin("levels.Surv(x)")
def surv_states(x: Value) -> Value:
    """Name the states of multi-state survival times."""
    return attr(x, "states")


@builtin("duplicated.Surv(x, ...)")
def surv_duplicated(x: Value, dots: Dots) -> Value:
    """Say which survival times repeat an earlier one."""
    return invoke("as.vector", invoke("duplicated", times_of(x), dots))


@builtin("unique.Surv(x, ...)")
def surv_unique(x: Value, dots: Dots) -> Value:
    """Leave out survival times that repeat an earlier one."""
    return subset_surv(x, invoke("!", surv_duplicated(x, dots)))


def _declare_by_row(name: str) -> None:
    def method(x: Value, dots: Dots) -> Value:
        return subset_surv(x, invoke(name, np.arange(len(times_of(x))) + 1, dots))

    method.__doc__ = f"Apply `{name}` to survival times, as to a vector."
    builtin(f"{name}.Surv(x, ...)")(method)


provides("rep.Surv rev.Surv head.Surv tail.Surv")
for _name in ("rep", "rev", "head", "tail"):
    _declare_by_row(_name)


@builtin("Ops.Surv(...)")
def refuse_arithmetic(_dots: Ignored) -> Value:
    """Refuse arithmetic, which would mix up the times and the status."""
    raise RError("Invalid operation on a survival time")


alias("Math.Surv", "Ops.Surv")
alias("Summary.Surv", "Ops.Surv")


@builtin("summary.Surv(object, ...)")
def summarise_surv(x: Value, dots: Dots) -> Value:
    """Summarise the times and the status."""
    return invoke("summary", surv_as_matrix(x, dots), dots)


@builtin("as.data.frame.Surv(x, ..., optional = FALSE)")
def surv_as_data_frame(x: Value, _dots: Ignored, optional: bool) -> Value:
    """Make a data frame whose one column is the survival times."""
    frame = data_frame({"x": x}, len(times_of(x)))
    return with_attr(frame, "names", None) if optional else frame


def crossed(variables: list[Value], labels: list[str] | None, sep: str = ", ") -> Value:
    """A factor of the combinations that occur. The first variable changes slowest."""
    if not variables or not all(is_atomic(each) and length(each) for each in variables):
        raise RError("all arguments must be vectors")
    if len(set(map(length, variables))) > 1:
        raise RError("all arguments must be the same length")
    factors = [each if is_factor(each) else invoke("factor", each) for each in variables]
    codes = np.column_stack([as_integers(each) for each in factors])
    known, key = (codes != NA_INT).all(axis=1), np.zeros(len(codes), np.int64)
    for column in codes.T:
        key = np.unique(
            key * (int(column.max(initial=0)) + 1) + column * known, return_inverse=True
        )[1]
    _, rows, found = np.unique(key[known], return_index=True, return_inverse=True)
    parts = []
    for at, (factor, column) in enumerate(zip(factors, codes[known][rows].T, strict=True)):
        prefix = f"{labels[at]}=" if labels and labels[at] else ""
        levels = [f"{prefix}{level}" for level in as_strings(attr(factor, "levels"))]
        width = max(map(len, levels), default=0) if at and labels else 0
        parts.append([levels[code - 1].ljust(width) for code in column])
    result = np.full(len(codes), NA_INT)
    result[known] = found + 1
    return make_factor(result, [sep.join(each) for each in zip(*parts, strict=True)])


@builtin('strata(..., na.group = FALSE, shortlabel, sep = ", ")')
def strata(
    dots: LazyDots, na_group: bool = False, short: bool | None = None, sep: str = ", "
) -> Value:
    """Mark the variables whose combinations each have their own baseline hazard or scale."""
    values = [each.force() if hasattr(each, "force") else each for each in dots.args]
    labels = [name or call_text(expr) for name, expr in zip(dots.names, dots.exprs, strict=True)]
    if len(values) == 1 and isinstance(values[0], List):
        values, labels = list(values[0].data), [str(name) for name in names_of(values[0]) or ()]
    if short is None:
        short = all(is_factor(each) or is_character(each) for each in values) and not any(
            dots.names
        )
    if na_group:
        values = [invoke("addNA", each, ifany=True) for each in values]
    return crossed(values, None if short else labels, sep)


@builtin("cluster(x)")
def cluster(x: Value) -> Value:
    """Mark the variable that groups correlated rows, for a robust variance."""
    return x
