"""Comparing trained models over the same resamples."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin, invoke, labelled
from rlite.library.caret.resampling import rows_of
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, numbered, write
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    data_frame,
    double,
    inherits,
    make_list,
    matrix,
    record,
    row_count,
    warn,
)


@builtin("resamples(x, modelNames = names(x), ...)")
def resamples(context: Context, fits: List, given: Value, _dots: Ignored) -> Value:
    """Gather the scores of each resample from a list of models that `train` made."""
    if len(fits) < 2 or not all(inherits(fit, "train") for fit in fits.data):
        raise RError("at least two train objects are needed")
    names, tables = as_strings(given) or numbered(len(fits), "Model"), []
    for name, fit in zip(names, fits.data, strict=True):
        if (table := fit.get("resample")) is None:
            raise RError(f"'{name}' has no scores by resample")
        if as_string(fit.get("control").get("returnResamp")) == "all":
            warn(
                f"'{name}' did not have 'returnResamp=\"final\"; the optimal tuning parameters are used"
            )
            table = invoke("merge", table, fit.get("bestTune"))
        tables.append(rows_of(table, invoke("order", table.get("Resample"))))
    if len({row_count(table) for table in tables}) > 1:
        raise RError("There are different numbers of resamples in each model")
    own = [set(as_strings(fit.get("perfNames"))) for fit in fits.data]
    if (shared := set.intersection(*own)) != set.union(*own):
        others = ", ".join(sorted(set.union(*own) - shared))
        warn(f"Some performance measures were not computed for each model: {others}")
    metrics = invoke("sort", character(list(shared)))
    values = {"Resample": tables[0].get("Resample")} | {
        f"{name}~{metric}": table.get(metric)
        for name, table in zip(names, tables, strict=True)
        for metric in as_strings(metrics)
    }
    timings = {
        title: np.array([numbers(fit.get("times"), part)[2] for fit in fits.data])
        for title, part in (
            ("Everything", "everything"),
            ("FinalModel", "final"),
            ("Prediction", "prediction"),
        )
    }
    fields = {
        "call": context.matched_call("resamples.default"),
        "values": data_frame(values),
        "models": character(names),
        "metrics": metrics,
        "timings": data_frame(timings, names),
        "methods": character([as_string(fit.get("method")) for fit in fits.data], names=names),
    }
    return record(fields, "resamples")


def scores_of(x: List, metric: str, models: list[str]) -> Array:
    """A column for each model."""
    if any(x.get("values").get(f"{name}~{metric}") is None for name in models):
        raise RError(f"there are no values of '{metric}' for these models")
    return np.column_stack([numbers(x.get("values"), f"{name}~{metric}") for name in models])


def _listed(x: List, name: str) -> str:
    return ", ".join(as_strings(x.get(name)))


def _print_heading(x: List) -> None:
    write(f"\nCall:\n{call_text(x.get('call'))}\n\n")


@builtin("print.resamples(x, ...)")
def print_resamples(x: List, _dots: Ignored) -> Invisible:
    """Print the models and the measures."""
    _print_heading(x)
    write(
        f"Models: {_listed(x, 'models')} \nNumber of resamples: {row_count(x.get('values'))} \n"
        f"Performance metrics: {_listed(x, 'metrics')} \n"
        "Time estimates for: everything, final model fit \n"
    )
    return Invisible(x)


@builtin("summary.resamples(object, metric = object$metrics, ...)")
def summary_resamples(context: Context, x: List, metrics: Value, _dots: Ignored) -> Value:
    """The quartiles and mean of each measure, for each model."""
    models, headings = (
        as_strings(x.get("models")),
        ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's"],
    )

    def table(metric: str) -> Value:
        rows = [
            [*as_doubles(invoke("summary", each.copy()))[:6], np.isnan(each).sum()]
            for each in scores_of(x, metric, models).T
        ]
        return matrix(np.array(rows), models, headings)

    fields = {
        "values": invoke("[", x.get("values"), -1),
        "call": context.matched_call(),
        "statistics": record({metric: table(metric) for metric in as_strings(metrics)}),
        "models": x.get("models"),
        "metrics": metrics,
        "methods": x.get("methods"),
    }
    return record(fields, "summary.resamples")


@builtin("print.summary.resamples(x, digits = NULL, ...)")
def print_summary(x: List, digits: Value, _dots: Ignored) -> Invisible:
    """Print a table for each measure."""
    _print_heading(x)
    write(
        f"Models: {_listed(x, 'models')} \nNumber of resamples: {row_count(x.get('values'))} \n\n"
    )
    for metric, table in x.get("statistics").items():
        write(f"{metric} \n")
        invoke("print", table, digits=digits)
        write("\n")
    return Invisible(x)


@builtin("as.matrix.resamples(x, metric = x$metric[1], ...)")
def resamples_matrix(x: List, metric: str, _dots: Ignored) -> Value:
    """One measure, with a row for each resample and a column for each model."""
    models = as_strings(x.get("models"))
    return matrix(scores_of(x, metric, models), x.get("values").get("Resample"), models)


@builtin(
    "as.data.frame.resamples(x, row.names = NULL, optional = FALSE, metric = x$metric[1], ...)"
)
def resamples_frame(
    x: List, _rows: Unsupported, _optional: Ignored, metric: str, _dots: Ignored
) -> Value:
    """One measure, with a column for each model and one that names the resample."""
    models = as_strings(x.get("models"))
    columns = dict(zip(models, scores_of(x, metric, models).T.copy(), strict=True))
    return data_frame(columns | {"Resample": x.get("values").get("Resample")})


@builtin("modelCor(x, metric = x$metric[1], ...)", needs='inherits(x, "resamples")')
def model_correlations(x: List, metric: str, dots: Dots) -> Value:
    """The correlations of the models' scores over the resamples."""
    return invoke("cor", resamples_matrix(x, metric, None), dots)


@builtin(
    """diff.resamples(x, models = x$models, metric = x$metrics, test = t.test, confLevel = 0.95,
    adjustment = "bonferroni", ...)"""
)
def differences(
    context: Context,
    x: List,
    chosen: Value,
    metrics: Value,
    test: Function,
    level: float,
    adjustment: str,
    dots: Dots,
) -> Value:
    """Test the paired differences in each measure between each two models."""
    models = as_strings(chosen)
    pairs = list(itertools.combinations(range(len(models)), 2))
    if not pairs or not as_strings(metrics):
        raise RError("at least two models and one metric are needed")
    names = [f"{models[first]}.diff.{models[second]}" for first, second in pairs]
    level = 1 - (1 - level) / len(pairs) if adjustment == "bonferroni" else level
    gaps, tests = {}, {}
    for metric in as_strings(metrics):
        scores = scores_of(x, metric, models)
        found = np.array([scores[:, first] - scores[:, second] for first, second in pairs])
        gaps[metric] = matrix(found.T, None, names)
        tested = [
            invoke(test, labelled(double(each), "x"), dots, conf_level=level) for each in found
        ]
        tests[metric] = make_list(tested, names=names)
    fields = {
        "call": context.matched_call(),
        "difs": record(gaps),
        "confLevel": level,
        "adjustment": adjustment,
        "statistics": record(tests),
        "models": chosen,
        "metric": metrics,
    }
    return record(fields, "diff.resamples")


@builtin("print.diff.resamples(x, ...)")
def print_differences(x: List, _dots: Ignored) -> Invisible:
    """Print which differences were tested."""
    _print_heading(x)
    write(
        f"Models: {_listed(x, 'models')} \nMetrics: {_listed(x, 'metric')} \nNumber of differences: "
        f"{len(x.get('statistics').data[0])} \np-value adjustment: {_listed(x, 'adjustment')} \n"
    )
    return Invisible(x)


@builtin("summary.diff.resamples(object, digits = max(3, getOption('digits') - 3), ...)")
def summary_differences(context: Context, x: List, digits: int, _dots: Ignored) -> Value:
    """For each measure, a table of mean differences above and adjusted p-values below."""
    models, tables = as_strings(x.get("models")), {}
    above = np.triu_indices(len(models), 1)
    for metric, tests in x.get("statistics").items():
        estimates, chances = (
            np.array([numbers(each, name)[0] for each in tests.data])
            for name in ("estimate", "p.value")
        )
        cells = np.full((len(models), len(models)), "", object)
        cells[above] = as_strings(invoke("format", estimates, digits=digits))
        adjusted = invoke("p.adjust", chances, x.get("adjustment"))
        cells[above[::-1]] = as_strings(invoke("format.pval", adjusted, digits=digits))
        tables[metric] = matrix(cells, models, models)
    fields = {
        "call": context.matched_call(),
        "adjustment": x.get("adjustment"),
        "table": record(tables),
    }
    return record(fields, "summary.diff.resamples")


@builtin("print.summary.diff.resamples(x, ...)")
def print_summary_differences(x: List, _dots: Ignored) -> Invisible:
    """Print the tables of differences."""
    _print_heading(x)
    write(
        f"p-value adjustment: {_listed(x, 'adjustment')} \nUpper diagonal: estimates of the "
        "difference\nLower diagonal: p-value for H0: difference = 0\n\n"
    )
    for metric, table in x.get("table").items():
        write(f"{metric} \n")
        invoke("print", table, quote=False)
        write("\n")
    return Invisible(x)


@builtin("compare_models(a, b, metric = a$metric[1])", needs='inherits(a, "train")')
def compare_models(first: Value, second: Value, metric: str) -> Value:
    """The paired t-test of two models' scores."""
    both = invoke("caret::resamples", make_list([first, second]))
    return invoke("diff", both, metric=metric).get("statistics").data[0].data[0]
