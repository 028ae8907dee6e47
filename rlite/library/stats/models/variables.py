"""The variables of a model frame: their kinds, missing values and factor levels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    builtin,
    invoke,
    library_function,
    match_function,
)
from rlite.values import (
    NA_INT,
    Atomic,
    Double,
    Environment,
    Integer,
    List,
    Logical,
    RError,
    Value,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    inherits,
    is_character,
    is_factor,
    is_matrix,
    is_numeric,
    levels_of,
    make_factor,
    names_of,
    option,
    other_attrs,
    warn,
    with_attr,
    with_attrs,
)

_SHORT = 5000  # a longer dot product would wake the threads of the BLAS
_DROPPING_ACTIONS = ("na.omit", "na.exclude")
_PLAIN_ACTIONS = ("na.fail", "na.pass")


@builtin(".MFclass(x)")
def data_class(x: Value) -> str:
    """Name the kind of a variable, as a fit's `dataClasses` do."""
    if type(x) is Double and x.attrs is None:
        return "numeric"
    if isinstance(x, Logical | bool):
        return "logical"
    if is_factor(x):
        return "ordered" if inherits(x, "ordered") else "factor"
    if is_character(x):
        return "character"
    if not is_numeric(x) or inherits(x, "Date", "POSIXct", "difftime"):
        return "other"
    return f"nmatrix.{attr(x, 'dim').data[1]}" if is_matrix(x) else "numeric"


def _has_missing(column: Atomic) -> bool:
    data = column.data
    if not len(data):
        return False
    if isinstance(column, Double):
        # Either carries a NaN through, and infinities make neither NaN.
        return math.isnan(data.dot(data) if len(data) < _SHORT else data.min())
    if isinstance(column, Integer | Logical):
        return bool(data[data.argmin()] == column.na)
    return bool(column.is_na().any())


def _is_one_of(action: Value, names: Sequence[str]) -> bool:
    if is_character(action):
        return as_string(action) in names
    return any(action is library_function(name) for name in names)


def _without_time_base(column: Any) -> Any:
    if "tsp" not in column.attrs:
        return column
    return column.with_attrs(other_attrs(column, "tsp", "class"))


def handle_missing(frame: List, action: Value, env: Environment) -> List:
    if action is None:
        return frame
    if drops := _is_one_of(action, _DROPPING_ACTIONS):
        frame = List([_without_time_base(x) if x.attrs else x for x in frame.data], frame.attrs)
    if (drops or _is_one_of(action, _PLAIN_ACTIONS)) and not any(map(_has_missing, frame.data)):
        return frame
    kept = invoke(match_function(action, env), frame)
    if not isinstance(kept, List) or len(kept) != len(frame):
        raise RError("invalid result from na.action")
    # Taking rows strips what a basis such as poly() knows of itself.
    columns = [
        with_attrs(new, {**attrs_of(new), **(other_attrs(old, "names", "dim", "dimnames") or {})})
        for old, new in zip(frame.data, kept.data, strict=True)
    ]
    return List([box(column) for column in columns], kept.attrs)


def without_unused_levels(column: Any, name: str) -> Any:
    if not is_factor(column):
        return column
    levels = attr(column, "levels")
    for codes in (column.data[:_SHORT], column.data):  # the first rows usually settle it
        used = np.bincount(np.maximum(codes, 0), minlength=len(levels) + 1)[1:] > 0
        if np.count_nonzero(used) == len(used):
            return column
    if "contrasts" in column.attrs:
        warn(f"contrasts dropped from factor {name} due to missing levels", None)
    codes = np.append(NA_INT, np.cumsum(used)).take(column.data, mode="clip")
    return make_factor(codes, levels.data[used], ordered=inherits(column, "ordered"))


def with_levels(column: Any, name: str, levels: list[Any]) -> Any:
    """A variable of new data as a factor with the levels that it had in the fit."""
    if is_character(column):
        column = invoke("factor", column)
    if not is_factor(column):
        warn(f"variable '{name}' is not a factor")
        return column
    if "contrasts" in column.attrs:
        warn(f"contrasts dropped from factor {name}", None)
    present = without_unused_levels(with_attr(column, "contrasts", None), name)
    known = {level: code for code, level in enumerate(levels, 1)}
    new = [level for level in levels_of(present) if level not in known]
    if new:
        raise RError(
            f"factor {name} has new level{'s' * (len(levels_of(present)) > 1)} {', '.join(new)}"
        )
    recoded = np.array([known.get(None, NA_INT), *map(known.get, levels_of(present))])
    codes = recoded.take(present.data, mode="clip")
    return make_factor(codes, levels, ordered=inherits(column, "ordered"))


def has_factor_response(fit: List) -> bool:
    terms = fit.get("terms")
    kinds = as_strings(attr(terms, "dataClasses"))
    return as_strings(attr(terms, "response")) == ["1"] and kinds[:1] in (["factor"], ["ordered"])


def default_action(data: Value) -> Value:
    own = attr(data, "na.action")
    return own if own is not None and not is_numeric(own) else option("na.action", "na.fail")


@builtin(".checkMFClasses(cl, m, ordNotOK = FALSE)", needs="!is.null(names(cl))", visible=False)
def check_classes(classes: Value, frame: List, order_matters: bool) -> None:
    """Refuse new data whose variables are of other types than those that were fitted."""
    fitted = dict(zip(names_of(classes) or (), as_strings(classes), strict=True))
    alike = {"factor", "character"} if order_matters else {"factor", "character", "ordered"}
    wrong = [
        (name, fitted[name], found)
        for name, column in frame.items()
        if fitted.get(name, found := data_class(column)) != found
        and not {fitted[name], found} <= alike
    ]
    if len(wrong) == 1:
        name, old, new = wrong[0]
        message = f'variable \'{name}\' was fitted with type "{old}" but type "{new}" was supplied'
        raise RError(message, None)
    if wrong:
        listed = ", ".join(f"\u2018{name}\u2019" for name, _, _ in wrong)
        raise RError(f"variables {listed} were specified with different types from the fit", None)
