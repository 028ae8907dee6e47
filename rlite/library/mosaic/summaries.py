"""Summaries that take a formula: `mean(y ~ group, data = d)`, `favstats` and `tally`."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    evaluate,
    invoke,
    library_function,
    match_function,
    provides,
)
from rlite.library.base.language.evaluation import evaluation_env
from rlite.library.stats.models.formulas import environment_of
from rlite.syntax import deparse
from rlite.toolkit.wording import numbered
from rlite.values import (
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    inherits,
    is_call_to,
    is_data_frame,
    is_logical,
    is_numeric,
    length,
    logical,
    make_list,
    names_of,
    record,
    shaped,
    with_attr,
)

provides("mean median sd var min max sum prod range IQR iqr quantile fivenum cor cov")

Variables = dict[str, Any]


def _summands(expr: Value) -> list[Value]:
    if isinstance(expr, Call) and is_call_to(expr, "+", "&") and len(expr.args) == 2:
        return _summands(expr.args[0]) + _summands(expr.args[1])
    return [] if expr is None or expr == 1.0 else [expr]


def variables_of(context: Context, x: Promise, data: Value) -> tuple[Variables, Variables]:
    """What is summarised and what it is grouped by, from `y ~ g`, `~ y | g` or a plain `y`."""
    if data is None and is_data_frame(x.force()):
        raise RError("the first argument must be a formula or a variable; give the data as data =")
    scope = context.env if data is None else evaluation_env(data, context.env, context.env)
    value = x.force() if data is None else evaluate(x.expr, scope)
    groups = _summands(context.expr("groups"))
    if not isinstance(value, Call) or not inherits(value, "formula"):
        return {deparse(x.expr): value}, {deparse(g): evaluate(g, scope) for g in groups}
    *left, right = value.args
    if isinstance(right, Call) and is_call_to(right, "|"):
        groups, right = _summands(right.args[1]) + groups, right.args[0]
    subjects, groups = (
        (_summands(left[0]), _summands(right) + groups) if left else (_summands(right), groups)
    )
    scope = (
        evaluation_env(data, environment_of(value), context.env)
        if data is not None
        else environment_of(value)
    )
    first, second = (
        {deparse(e): evaluate(e, scope) for e in exprs} for exprs in (subjects, groups)
    )
    return first, second


def pieces_of(subjects: Variables, groups: Variables) -> list[tuple[str, Any]]:
    if len(subjects) != 1:
        raise RError("the formula must name one variable to summarise, as in y ~ group or ~ y")
    (values,) = subjects.values()
    return invoke("split", values, record(groups)).items() if groups else [("", values)]


def _by_group(groups: Variables, labels: list[str], rows: list[Any]) -> Value:
    names = names_of(rows[0]) or numbered(length(rows[0]), "V")
    columns = {
        name: invoke("unlist", make_list(box(row).element(at) for row in rows))
        for at, name in enumerate(names)
    }
    return data_frame({".".join(groups): character(labels)} | columns)


def _is_plain(context: Context, x: Promise) -> bool:
    return not (
        context.supplied("data") or context.supplied("groups") or inherits(x.force(), "formula")
    )


def _declare_summary(name: str) -> None:
    original = "IQR" if name == "iqr" else name

    def summarise(
        context: Context,
        x: Promise | None = None,
        dots: LazyDots = LazyDots(),
        data: Value = None,
        _groups: Promise | None = None,
    ) -> Value:
        if x is None:
            return invoke(original, dots)
        if _is_plain(context, x):
            return invoke(original, x, dots)
        if (
            data is None
            and len(dots)
            and dots.names[0] is None
            and is_data_frame(dots.args[0].force())
        ):
            data, dots = dots.args[0].force(), LazyDots(dots.args[1:], dots.names[1:])
        subjects, groups = variables_of(context, x, data)
        if name in ("cor", "cov"):
            return invoke(original, *(subjects | groups).values(), dots)
        labels, pieces = zip(*pieces_of(subjects, groups), strict=True)
        results = [invoke(original, piece, dots) for piece in pieces]
        if not groups:
            return results[0]
        if any(length(result) != 1 for result in results):
            return _by_group(groups, list(labels), results)
        return with_attr(invoke("unlist", make_list(results)), "names", character(labels))

    use = "y ~ x" if name in ("cor", "cov") else "~ y` or, for each group, `y ~ group"
    summarise.__doc__ = (
        f"The usual `{original}`, which here also takes `data` and a formula: `{use}`."
    )
    builtin(f"{name}(x, ..., data = NULL, groups = NULL)")(summarise)


for _name in (
    "mean",
    "median",
    "sd",
    "var",
    "min",
    "max",
    "sum",
    "prod",
    "range",
    "IQR",
    "iqr",
    "quantile",
    "fivenum",
    "cor",
    "cov",
):
    _declare_summary(_name)


def _favourites(x: Value, quantile_type: int) -> List:
    if not is_numeric(x) and not is_logical(x):
        raise RError("favstats needs a numeric variable; tally counts the levels of a factor")
    values = as_doubles(x)
    known = values[~np.isnan(values)]
    quartiles = as_doubles(invoke("quantile", known, type=quantile_type)).tolist()
    fields = dict(zip(("min", "Q1", "median", "Q3", "max"), quartiles, strict=True))
    return record(
        fields
        | {
            "mean": invoke("mean", known),
            "sd": invoke("sd", known),
            "n": len(known),
            "missing": len(values) - len(known),
        }
    )


@builtin("favstats(x, data = NULL, ..., groups = NULL, type = 7)")
def favourite_statistics(
    context: Context,
    x: Promise,
    data: Value,
    _dots: Ignored,
    _groups: Promise | None = None,
    quantile_type: int = 7,
) -> Value:
    """The quartiles, mean, standard deviation and count of a variable, in a row for each group."""
    subjects, groups = variables_of(context, x, data)
    labels, pieces = zip(*pieces_of(subjects, groups), strict=True)
    rows = [_favourites(piece, quantile_type) for piece in pieces]
    return _by_group(groups, list(labels), rows) if groups else data_frame(rows[0].items(), [""])


def counts_of(subjects: Variables, groups: Variables, missing: str) -> Any:
    truth = logical([True, False])
    variables = {
        name: invoke("factor", x, levels=truth) if is_logical(x) else x
        for name, x in (subjects | groups).items()
    }
    return invoke("table", record(variables), useNA=missing)


@builtin(
    """tally.default(x, data = NULL, format = c("count", "proportion", "percent", "data.frame"),
    margins = FALSE, useNA = "ifany", groups = NULL)"""
)
def tally(
    context: Context,
    x: Promise,
    data: Value,
    form: Choice,
    margins: bool,
    missing: str,
    _groups: Promise | None = None,
) -> Value:
    """Count cases: `~ a + b` crosses two variables, and `a ~ b` counts `a` within each `b`.

    Proportions and percentages add up within each group. TRUE is listed before FALSE.
    """
    subjects, groups = variables_of(context, x, data)
    table, within = counts_of(subjects, groups, missing), np.arange(1, len(subjects) + 1)
    if form == "data.frame":
        return invoke("as.data.frame", table)
    if form != "count":
        table = invoke(
            "proportions", table, np.arange(len(groups)) + len(subjects) + 1 if groups else None
        )
        table = invoke("*", table, 100.0) if form == "percent" else table
    if not margins:
        return table
    return invoke(
        "addmargins",
        table,
        within,
        record({"Total": library_function("sum")})
        if len(within) == 1
        else make_list([record({"Total": library_function("sum")})] * len(within)),
        quiet=True,
    )


def success_among(levels: list[str], success: Value) -> str:
    level = as_string(success) if success is not None else levels[levels == ["0", "1"]]
    if level not in levels:
        raise RError(f"'success' must be one of {', '.join(levels)}")
    return level


def _successes(context: Context, x: Promise, data: Value, success: Value, prefix: str) -> Value:
    subjects, groups = variables_of(context, x, data)
    table = counts_of(subjects, groups, "no")
    levels, *others = map(as_strings, dimnames_of(table))
    if not levels:
        raise RError("there are no values to count")
    level = success_among(levels, success)
    counts = shaped(table).reshape(len(levels), -1, order="F")
    scale = {"n": 1, "prop": counts.sum(0), "perc": counts.sum(0) / 100}[prefix]
    suffixes = [
        "".join(f".{part}" for part in reversed(parts))
        for parts in itertools.product(*reversed(others))
    ]
    return double(
        counts[levels.index(level)] / scale,
        names=[f"{prefix}_{level}{suffix}" for suffix in suffixes],
    )


@builtin("prop(x, data = NULL, success = NULL, groups = NULL)")
def proportion(
    context: Context, x: Promise, data: Value, success: Value, _groups: Promise | None = None
) -> Value:
    """The share of cases that are TRUE or 1, or at the first level, or at the level `success`."""
    return _successes(context, x, data, success, "prop")


@builtin("perc(x, data = NULL, success = NULL, groups = NULL)")
def percentage(
    context: Context, x: Promise, data: Value, success: Value, _groups: Promise | None = None
) -> Value:
    """As `prop`, in per cent."""
    return _successes(context, x, data, success, "perc")


@builtin("tally(x, ...)")
@builtin("count(x, ...)")
def count_cases(context: Context, x: Promise, dots: LazyDots) -> Value:
    """Count by a formula such as `~ a + b`; given a table first, it is dplyr's verb."""
    name = context.generic
    is_verb = "data" not in dots.names and is_data_frame(x.force())
    return apply_function(
        f"dplyr::{name}" if is_verb else f"mosaic::{name}.default",
        [x, *dots.args],
        [None, *dots.names],
        env=context.env,
    )


@builtin("count.default(x, data = NULL, success = NULL, groups = NULL)")
def count(
    context: Context, x: Promise, data: Value, success: Value, _groups: Promise | None = None
) -> Value:
    """The number of cases that are TRUE or 1, or at the first level, or at the level `success`."""
    return _successes(context, x, data, success, "n")


def _difference(values: Any, name: str) -> Value:
    if len(values) != 2:
        raise RError(f"{name} needs exactly two groups")
    return double([values[1] - values[0]], names=[name])


@builtin("diffmean(x, data = NULL, ..., groups = NULL)")
def mean_difference(
    context: Context, x: Promise, data: Value, dots: LazyDots, _groups: Promise | None = None
) -> Value:
    """The mean of the second group minus that of the first."""
    pieces = pieces_of(*variables_of(context, x, data))
    return _difference([as_number(invoke("mean", piece, dots)) for _, piece in pieces], "diffmean")


@builtin("diffprop(x, data = NULL, success = NULL, groups = NULL)")
def proportion_difference(
    context: Context, x: Promise, data: Value, success: Value, _groups: Promise | None = None
) -> Value:
    """The proportion in the second group minus that in the first."""
    return _difference(as_doubles(_successes(context, x, data, success, "prop")), "diffprop")


@builtin("zscore(x, na.rm = FALSE)")
def standard_scores(x: Value, skip_missing: bool) -> Value:
    """Distances from the mean, in standard deviations."""
    return invoke(
        "/",
        invoke("-", x, invoke("mean", x, na_rm=skip_missing)),
        invoke("sd", x, na_rm=skip_missing),
    )


@builtin("df_stats(formula, data = NULL, ..., groups = NULL)")
def statistics_frame(
    context: Context, x: Promise, data: Value, dots: LazyDots, _groups: Promise | None = None
) -> Value:
    """A data frame of statistics for each group: those of `favstats`, or the functions in `...`."""
    subjects, groups = variables_of(context, x, data)
    cells = invoke(
        "expand.grid",
        record({name: invoke("sort", invoke("unique", each)) for name, each in groups.items()}),
        stringsAsFactors=False,
    )
    rows = []
    for name, values in subjects.items():
        for at, (_, piece) in enumerate(pieces_of({name: values}, groups)):
            if not length(piece):
                continue
            found = dict(_favourites(piece, 7).items()) if not len(dots) else {}
            for label, expr, function in zip(dots.names, dots.exprs, dots.evaluated(), strict=True):
                result = invoke("as.list", invoke(match_function(function, context.env), piece))
                names = names_of(result) or numbered(len(result), label or deparse(expr))
                found |= dict(
                    zip(
                        [label or deparse(expr)] if len(result) == 1 else names,
                        result.data,
                        strict=True,
                    )
                )
            own = {key: invoke("[", each, at + 1) for key, each in cells.items()}
            rows.append(data_frame({"response": name, **own, **found}))
    return invoke("rbind", *rows)


@builtin("ntiles(x, n = 3)")
def quantile_groups(x: Value, count: int) -> Value:
    """Cut numbers into `n` groups of equal size, named "1st", "2nd" and so on."""
    ranks = invoke("rank", x, ties_method="first", na_last="keep")
    ends = {1: "st", 2: "nd", 3: "rd"}
    labels = [
        f"{at}{ends.get(at if at < 20 else at % 10, 'th')}"
        for at in range(1, min(count, length(x)) + 1)
    ]
    breaks = invoke("quantile", ranks, np.linspace(0, 1, len(labels) + 1), na_rm=True)
    return invoke("cut", ranks, breaks, character(labels), include_lowest=True, ordered_result=True)
