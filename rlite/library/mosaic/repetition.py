"""`do(n) * expression`: repeat something random, and collect the results in a data frame."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    closure,
    current,
    evaluate,
    invoke,
)
from rlite.library.stats.models.formulas import environment_of
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA,
    Atomic,
    Call,
    Environment,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    double,
    factor_labels,
    inherits,
    is_call_to,
    is_data_frame,
    is_factor,
    is_matrix,
    is_numeric,
    kept_attrs,
    length,
    make_call,
    make_list,
    match_choice,
    names_of,
    record,
    row_count,
    with_attr,
)

_CLASSES = ("do.data.frame", "data.frame")


@builtin("do(object, ..., cull = NULL)")
def do(given: Value, dots: LazyDots, cull: Value) -> Value:
    """`do(n) * expression` evaluates the expression `n` times, and gives a row for each run.

    A number goes in a column named after the function that gave it. A linear model gives its
    coefficients, then `sigma`, `r.squared`, `F`, `numdf` and `dendf`. `cull` is a function that
    picks something else from each result.
    """
    if is_data_frame(given):
        return invoke("dplyr::do", given, dots)
    if (runs := as_int(given)) < 1:
        raise RError("the number of runs must be at least 1")
    return record(
        {
            "n": runs,
            "cull": cull or (dots.args[0].force() if len(dots) and not dots.names[0] else None),
        },
        "repeater",
    )


@builtin("print.repeater(x, ...)")
def print_repeater(x: List, _dots: Ignored) -> Invisible:
    """Say how the object is used."""
    current().write(f"This repeats a command {as_int(x.get('n'))} times. Use with *.\n")
    return Invisible(x)


@functools.lru_cache(64)
def _column_names(labels: tuple[str, ...]) -> list[str]:
    plain = ["Intercept" if label == "(Intercept)" else label for label in labels]
    return as_strings(invoke("make.names", character(plain), unique=True))


def _named(values: Value, unnamed: str) -> dict[str, Any]:
    values = (
        factor_labels(values).with_attrs(kept_attrs(values, "names"))
        if is_factor(values)
        else box(values)
    )
    names = names_of(values)
    if names is None:
        names = [unnamed] if length(values) == 1 else numbered(length(values), "V")
    return dict(zip(_column_names(tuple(names)), values.elements(), strict=True))


def fit_statistics(fit: List) -> dict[str, float]:
    """What `summary` reports of a linear model as a whole, without its coefficient table."""
    residuals, fitted = as_doubles(fit.get("residuals")), as_doubles(fit.get("fitted.values"))
    weights = np.ones(len(fitted)) if fit.get("weights") is None else as_doubles(fit.get("weights"))
    intercept = as_int(attr(fit.get("terms"), "intercept"))
    if fit.get("offset") is not None:
        fitted = fitted - as_doubles(fit.get("offset"))
    between, within = as_int(fit.get("rank")) - intercept, as_int(fit.get("df.residual"))
    explained = (
        weights @ (fitted - intercept * (weights @ fitted) / weights.sum()) ** 2 * bool(between)
    )
    unexplained = weights @ residuals**2
    statistics = {
        "sigma": np.sqrt(unexplained / within),
        "r.squared": explained / (explained + unexplained),
    }
    if between:
        statistics |= {
            "F": explained / between / (unexplained / within),
            "numdf": between,
            "dendf": within,
        }
    return {name: float(value) for name, value in statistics.items()}


def _test_row(test: List) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name in ("statistic", "parameter", "p.value", "estimate"):
        row |= {} if test.get(name) is None else _named(test.get(name), name)
    if (interval := test.get("conf.int")) is not None:
        row |= {"conf.level": as_number(attr(interval, "conf.level"))}
        row |= dict(zip(("lower", "upper"), as_doubles(interval).tolist(), strict=True))
    return row | {name: test.get(name) for name in ("method", "alternative") if test.get(name)}


def _row(result: Value, unnamed: str) -> dict[str, Any] | None:
    """One run as the cells of a row; None if it has no such form."""
    if isinstance(result, float | int | str):
        return {unnamed: result}
    if isinstance(result, List) and inherits(result, "lm"):
        row = _named(result.get("coefficients"), unnamed)
        return row if inherits(result, "glm") else row | fit_statistics(result)
    if isinstance(result, List) and inherits(result, "htest"):
        return _test_row(result)
    if inherits(result, "cointoss"):
        heads, tosses = as_number(result), as_number(attr(result, "n"))
        return {"n": tosses, "heads": heads, "tails": tosses - heads, "prop": heads / tosses}
    if isinstance(result, List):
        cells = all(isinstance(box(item), Atomic) and length(item) == 1 for item in result.data)
        return _named(result, unnamed) if cells and not is_data_frame(result) else None
    return _named(result, unnamed) if isinstance(result, Atomic) and not is_matrix(result) else None


def _stacked(tables: list[Any]) -> Value:
    frames = [invoke("as.data.frame", table) for table in tables]
    sizes = [row_count(frame) for frame in frames]
    whole = invoke("rbind", Dots(frames, (None,) * len(frames)))
    positions = {
        ".row": np.concatenate([np.arange(1, size + 1) for size in sizes]),
        ".index": np.repeat(np.arange(1, len(sizes) + 1), sizes),
    }
    return data_frame([*whole.items(), *positions.items()], classes=_CLASSES)


def _result_name(expr: Value) -> str:
    if isinstance(expr, Call) and is_call_to(expr, "::"):
        return _result_name(Call(expr.args[1]))
    if isinstance(expr, Call) and isinstance(expr.fn, Call):
        return _result_name(expr.fn)
    name = expr.head if isinstance(expr, Call) else None
    return name if name and name[0].isalpha() and name not in ("c", "if") else "result"


@builtin("chooseOpsMethod.repeater(x, y, mx, my, cl, reverse)")
def takes_precedence(
    _x: Ignored, _y: Ignored, _own: Ignored, _other: Ignored, _call: Ignored, _reverse: Ignored
) -> Value:
    """Repeat also what has a `*` of its own, such as a data frame or a factor."""
    return True


@builtin("`*.repeater`(e1, e2)")
def repeat(context: Context, repeater: Value, first: Value) -> Value:
    """Evaluate the right side as often as `do` says."""
    runs = _collected(context, repeater, first)
    if not is_data_frame(runs):
        return runs
    return with_attr(runs, "lazy", evaluate(make_call("~", context.expr("e2")), context.env))


@builtin(
    "confint.do.data.frame(object, parm = NULL, level = 0.95, method = c('percentile', 'stderr'), ...)"
)
def bootstrap_intervals(
    runs: List, chosen: Value, level: float, method: Value, _dots: Ignored
) -> Value:
    """Intervals from the quantiles of bootstrap runs, or from their spread if `method = "stderr"`."""
    kinds = {
        "percentile": "percentile",
        "quantile": "percentile",
        "stderr": "stderr",
        "se": "stderr",
    }
    kind, source = kinds[match_choice(invoke("[", method, 1), list(kinds))], attr(runs, "lazy")
    original = {}
    if isinstance(source, Call):  # the same expression, without the resampling
        scope = Environment(environment_of(source), {"resample": closure("function(x, ...) x")})
        original = _row(evaluate(source.args[0], scope), _result_name(source.args[0])) or {}
    columns = {
        name: column
        for name, column in runs.items()
        if name in as_strings(chosen)
        or (
            chosen is None
            and is_numeric(column)
            and name not in ("numdf", "dendf", ".row", ".index")
        )
    }
    tails, ends = np.r_[1 - level, 1 + level] / 2, []
    for column in columns.values():
        centre, spread = (as_number(invoke(name, column, na_rm=True)) for name in ("mean", "sd"))
        by_spread = invoke("qnorm", tails, centre, spread)
        ends.append(
            as_doubles(
                by_spread if kind == "stderr" else invoke("quantile", column, tails, na_rm=True)
            )
        )
    (lower, upper), count = np.reshape(ends, (-1, 2)).T.copy(), len(columns)
    return data_frame(
        {
            "name": character(columns),
            "lower": lower,
            "upper": upper,
            "level": np.full(count, level),
            "method": character([kind] * count),
            "estimate": double([as_number(original.get(name, NA)) for name in columns]),
        }
    )


def _collected(context: Context, repeater: Value, first: Value) -> Value:
    if not isinstance(repeater, List) or not inherits(repeater, "repeater"):
        raise RError("do() must come first: write do(n) * expression")
    expr, cull = context.expr("e2"), repeater.get("cull")
    unnamed, rows, others = _result_name(expr), [], []
    for run in tracked(range(as_int(repeater.get("n"))), "do"):
        result = evaluate(expr, context.env) if run else first
        result = invoke(result) if isinstance(result, Function) else result
        result = result if cull is None else invoke(cull, result)
        row = _row(result, unnamed)
        if row is None:
            others.append(result)
        else:
            rows.append(row)
    if others and rows:
        raise RError("the runs gave results of different kinds, which do not fit in one data frame")
    if others:
        return (
            _stacked(others)
            if all(is_data_frame(x) or is_matrix(x) for x in others)
            else make_list(others)
        )
    absent = 0 if inherits(first, "table") else NA
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {
        name: invoke("unlist", make_list(row.get(name, absent) for row in rows), use_names=False)
        for name in names
    }
    return data_frame(columns, len(rows), _CLASSES)
