"""Filling in missing values, roughly or by a forest's proximities."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.randomForest.fitting import predictor_table
from rlite.library.stats.models.frames import frame_of_call, model_response
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    double,
    integer,
    is_data_frame,
    is_factor,
    is_matrix,
    is_numeric,
    levels_of,
    names_attr,
    shaped,
    with_attr,
)

generic("na.roughfix(object, ...)", "Replace missing values by the median or the commonest level.")
generic("rfImpute(x, ...)", "Fill in missing predictors from the rows that a forest finds alike.")


def _absent(column: Value) -> Array:
    return as_integers(invoke("is.na", column)) > 0


def _filled(column: Value, absent: Array, values: Any) -> Value:
    """`values` are numbers, or the codes of levels."""
    data = np.array(as_doubles(column))
    data[absent] = values
    return (integer if is_factor(column) else double)(data, attrs_of(column))


def _rough_column(column: Value) -> Value:
    if not (is_numeric(column) or is_factor(column)):
        raise RError("na.roughfix only works for numeric or factor")
    if not (absent := _absent(column)).any() or absent.all():
        return column
    known = as_doubles(column)[~absent]
    usual = np.bincount(known.astype(int)).argmax() if is_factor(column) else np.median(known)
    return _filled(column, absent, usual)


@builtin("na.roughfix.data.frame(object, ...)")
@builtin("na.roughfix.default(object, ...)")
def rough_fix(x: Value, _dots: Ignored = None) -> Value:
    """Replace the missing values of each column by its median, or by its commonest level.

    > randomForest::na.roughfix(c(1, NA, 5, 6))
    [1] 1 5 5 6
    """
    if isinstance(x, List):
        return List([_rough_column(column) for column in x.data], x.attrs)
    if is_matrix(x) and is_numeric(x) and _absent(x).any():
        parts = [
            as_doubles(_rough_column(double(own)))
            for own in as_doubles(x).reshape(shaped(x).T.shape)
        ]
        return double(np.concatenate(parts), attrs_of(x))
    return _rough_column(x)


def _by_proximity(column: Value, absent: Array, proximity: Array) -> Value:
    near, known = proximity[np.ix_(absent, ~absent)], as_doubles(column)[~absent]
    if not is_factor(column):
        return _filled(column, absent, near @ known / (1e-8 + near.sum(1)))
    members = known[:, None] == np.arange(len(levels_of(column))) + 1
    nearness = np.where(members.any(0), near @ members / members.sum(0), -1)
    return _filled(column, absent, nearness.argmax(1) + 1)


@builtin("rfImpute.default(x, y, iter = 5, ntree = 300, ...)")
def impute(context: Context, x: Value, y: Value, rounds: int, count: int, dots: LazyDots) -> Value:
    """Start from `na.roughfix`, and `iter` times grow a forest and average over each row's neighbours."""
    table = invoke("as.data.frame", x)
    if _absent(y).any():
        raise RError("Can't have NAs in the response")
    gaps = [_absent(column) for column in table.data]
    if not any(map(np.any, gaps)):
        raise RError("No NAs found in the predictors")
    filled: Any = rough_fix(table)
    for _ in range(rounds):
        fit = invoke(
            "randomForest::randomForest",
            filled,
            y,
            dots,
            ntree=count,
            do_trace=count,
            proximity=True,
        )
        near = shaped(fit.get("proximity"))
        columns = [
            _by_proximity(column, absent, near) if absent.any() else column
            for column, absent in zip(filled.data, gaps, strict=True)
        ]
        filled = List(columns, filled.attrs)
    if not is_data_frame(x):
        return invoke("cbind", invoke("cbind", y=y), invoke("as.matrix", filled))
    result = data_frame([(context.label("y"), with_attr(y, "names", None)), *filled.items()])
    return with_attr(result, "row.names", attr(table, "row.names"))


@builtin("rfImpute.formula(x, data, ..., subset)")
def impute_by_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
) -> Value:
    """Fill in the missing predictors of a formula. The response comes first in the result."""
    frame = frame_of_call(context, formula, data, "na.pass", drop_unused=False)
    filled = invoke(
        "randomForest::rfImpute.default", predictor_table(frame), model_response(frame), dots
    )
    names = [as_strings(names_attr(frame))[0], *as_strings(names_attr(filled))[1:]]
    return with_attr(filled, "names", character(names))
