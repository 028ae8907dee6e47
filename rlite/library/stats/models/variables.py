"""The variables of a model frame: their kinds, missing values and factor levels."""

from __future__ import annotations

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
    Environment,
    List,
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
from rlite.values.short.columns import any_holds_na, variable_class
from rlite.values.short.reading import uses_every_level

_DROPPING_ACTIONS = ("na.omit", "na.exclude")
_ACTIONS = (*_DROPPING_ACTIONS, "na.fail", "na.pass")


@builtin(".MFclass(x)")
def data_class(x: Value) -> str:
    """Name the kind of a variable, as a fit's `dataClasses` do."""
    return variable_class(x)


def _standard_name(action: Value) -> str | None:
    """Which of R's own actions it is, given by name or itself."""
    if is_character(action):
        return as_string(action)
    return next((name for name in _ACTIONS if action is library_function(name)), None)


def _without_time_base(column: Any) -> Any:
    if "tsp" not in attrs_of(column):
        return column
    return column.with_attrs(other_attrs(column, "tsp", "class"))


def handle_missing(frame: List, action: Value, env: Environment) -> List:
    if action is None:
        return frame
    name = action if type(action) is str else _standard_name(action)
    if name in _DROPPING_ACTIONS:
        for column in frame.data:
            if column.attrs and "tsp" in column.attrs:
                frame = List(list(map(_without_time_base, frame.data)), frame.attrs)
                break
    if name in _ACTIONS and not any_holds_na(frame.data):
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
    if uses_every_level(column, len(levels)):
        return column
    used = np.bincount(np.maximum(column.data, 0), minlength=len(levels) + 1)[1:] > 0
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
    elif len(column.attrs) == 2 and levels_of(column) == levels:
        return column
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
    first = as_strings(attr(terms, "dataClasses"))[:1]
    return first in (["factor"], ["ordered"]) and as_strings(attr(terms, "response")) == ["1"]


def default_action(data: Value) -> Value:
    own = attr(data, "na.action")
    return own if own is not None and not is_numeric(own) else option("na.action", "na.fail")


@builtin(".checkMFClasses(cl, m, ordNotOK = FALSE)", visible=False)
def check_classes(classes: Value, frame: List, order_matters: bool) -> None:
    """Refuse new data whose variables are of other types than those that were fitted."""
    fitted = dict(zip(names_of(classes) or (), as_strings(classes), strict=False))
    alike = {"factor", "character"} if order_matters else {"factor", "character", "ordered"}
    wrong = [
        (name, fitted[name], found)
        for name, column in frame.items()
        if fitted.get(name, found := variable_class(column)) != found
        and not {fitted[name], found} <= alike
    ]
    if len(wrong) == 1:
        name, old, new = wrong[0]
        message = f'variable \'{name}\' was fitted with type "{old}" but type "{new}" was supplied'
        raise RError(message, None)
    if wrong:
        listed = ", ".join(f"\u2018{name}\u2019" for name, _, _ in wrong)
        raise RError(f"variables {listed} were specified with different types from the fit", None)
