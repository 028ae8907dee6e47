"""Recursive elimination of predictors, judged by resampling (Guyon and others 2002)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    closure,
    invoke,
    library_function,
    variable,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.caret import control as controls
from rlite.library.caret.dummies import predictors_anew, predictors_of
from rlite.library.caret.learners.common import as_frame
from rlite.library.caret.plots import lattice_plot
from rlite.library.caret.reports import resampling_name
from rlite.library.caret.resampling import rows_of, score_columns, summarised
from rlite.library.stats.models.frames import frame_of_call, predictor_levels
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_string,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    is_data_frame,
    is_factor,
    length,
    levels_of,
    record,
    row_count,
    unsupported,
    warn,
)


def _functions(fit: str, predict: str, importance: str) -> Value:
    return record(
        {
            "summary": library_function("caret::defaultSummary"),
            "fit": closure(f"function(x, y, first, last, ...) {fit}"),
            "pred": closure(f"function(object, x) {predict}"),
            "rank": closure(f"function(object, x, y) caret::.rankedPredictors({importance})"),
            "selectSize": library_function("caret::pickSizeBest"),
            "selectVar": library_function("caret::pickVars"),
        }
    )


_WITH_RESPONSE = "data = cbind(as.data.frame(x), y = y)"
_WITH_CHANCES = (
    "if (is.factor(guess <- predict(object, x)){}) "
    'data.frame(pred = guess, predict(object, x, type = "prob")) else guess'
)


@variable("lmFuncs")
def by_least_squares() -> Value:
    """For `rfe`: linear models, which rank predictors by the size of their coefficients."""
    sizes = "cbind(abs(replace(coef(object), is.na(coef(object)), 0))[-1])"
    return _functions(f"lm(y ~ ., {_WITH_RESPONSE})", "predict(object, as.data.frame(x))", sizes)


@variable("rfFuncs")
def by_forest() -> Value:
    """For `rfe`: random forests, which rank predictors by the loss when each is permuted."""
    fit = "randomForest::randomForest(x, y, importance = TRUE, ...)"
    return _functions(fit, _WITH_CHANCES.format(""), "caret::varImp(object)")


@variable("ldaFuncs")
def by_discriminant() -> Value:
    """For `rfe`: linear discriminants, with predictors ranked by their areas under ROC curves."""
    predict = "with(predict(object, x), data.frame(pred = class, posterior))"
    return _functions("MASS::lda(x, y, ...)", predict, "caret::filterVarImp(x, y, TRUE)")


@variable("caretFuncs")
def by_train() -> Value:
    """For `rfe`: any method of `train`, with predictors ranked by `varImp`."""
    predict = _WITH_CHANCES.format(" && object$control$classProbs")
    return _functions(
        "caret::train(x, y, ...)", predict, "caret::varImp(object, scale = FALSE)$importance"
    )


@builtin(".rankedPredictors(importance)")
def ranked_predictors(table: Value) -> Value:
    """The predictors in order of their mean importance."""
    sizes, names, _ = labelled_matrix(table)
    ranking = data_frame({"Overall": sizes.mean(1), "var": names}, names)
    return rows_of(ranking, invoke("order", sizes.mean(1), decreasing=True))


@builtin("pickSizeBest(x, metric, maximize)")
def best_size(results: List, metric: str, maximize: bool) -> Value:
    """The number of predictors with the best value of `metric`."""
    return invoke("[", results.get("Variables"), controls.best(results, metric, maximize))


@builtin("pickSizeTolerance(x, metric, tol = 1.5, maximize)")
def tolerable_size(results: List, metric: str, percent: float, maximize: bool) -> Value:
    """The fewest predictors within `tol` percent of the best."""
    return invoke(
        "[", results.get("Variables"), controls.tolerance(results, metric, percent, maximize)
    )


@builtin("pickVars(y, size)", needs='all(c("Overall", "var") %in% names(y))')
def best_predictors(rankings: List, size: int) -> Value:
    """The names of the `size` predictors with the highest mean importance over the resamples."""
    means = invoke("tapply", rankings.get("Overall"), rankings.get("var"), "mean", na_rm=True)
    return invoke(
        "head", invoke("[", invoke("names", means), invoke("order", means, decreasing=True)), size
    )


@builtin(
    """rfeControl(functions = caret::caretFuncs, rerank = FALSE, method = "boot", saveDetails = FALSE,
    number = ifelse(method %in% c("cv", "repeatedcv"), 10, 25),
    repeats = ifelse(method %in% c("cv", "repeatedcv"), 1, number), verbose = FALSE,
    returnResamp = "final", p = 0.75, index = NULL, indexOut = NULL, timingSamps = 0, seeds = NA,
    allowParallel = TRUE)"""
)
def elimination_control(
    functions: List,
    rerank: bool,
    method: str,
    _details: Unsupported,
    count: float,
    repeats: float,
    is_verbose: bool,
    kept: str,
    share: float,
    index: List | None,
    index_out: List | None,
    _timing: Unsupported,
    _seeds: Unsupported,
    _parallel: Ignored,
) -> Value:
    """Choose the model's `functions` for `rfe`, how it resamples, and whether it ranks anew at each size."""
    if method not in ("boot", "cv", "repeatedcv", "LGOCV"):
        unsupported(f'method = "{method}" in rfeControl')
    fields = {
        "functions": functions, "rerank": rerank, "method": method, "number": count, "repeats": repeats,
        "returnResamp": kept, "verbose": is_verbose, "p": share, "index": index, "indexOut": index_out,
    }  # fmt: skip
    return record(fields)


def _columns(x: Value, rows: Any, names: list[str]) -> Value:
    return invoke("[", x, rows, character(names), drop=False)


def _eliminations(
    x: Value, y: Value, resample: int, sizes: list[int], control: List, dots: Dots
) -> Iterator[tuple[Value, Value]]:
    """For each size, from the largest down: the scores on the held-out rows, and the ranking."""
    (label, seen), held = (
        list(control.get("index").items())[resample],
        control.get("indexOut").data[resample],
    )
    functions, kept, ranking = control.get("functions"), as_strings(invoke("colnames", x)), None
    outcomes, classes = invoke("[", y, seen), attr(y, "levels")

    def step(name: str, size: str, *args: Any, **named: Any) -> Any:
        write(f"+(rfe) {name} {label} {size}\n" * as_flag(control.get("verbose")))
        found = invoke(functions.get("rank" if name == "imp" else name), *args, **named)
        write(f"-(rfe) {name} {label} {size}\n" * as_flag(control.get("verbose")))
        return found

    for size in sizes:
        kept = kept if ranking is None else as_strings(ranking.get("var"))[:size]
        part = _columns(x, seen, kept)
        model = step(
            "fit",
            f"size: {size:{len(str(sizes[0]))}} ",
            part,
            outcomes,
            dots,
            first=ranking is None,
            last=False,
        )
        guess = invoke(functions.get("pred"), model, _columns(x, held, kept))
        judged = invoke(
            "cbind",
            guess if is_data_frame(guess) else data_frame({"pred": guess}),
            obs=invoke("[", y, held),
        )
        if ranking is None or as_flag(control.get("rerank")):
            ranking = step("imp", "", model, part, outcomes)
        if (
            row_count(
                ranking := rows_of(ranking, invoke("%in%", ranking.get("var"), character(kept)))
            )
            < size
        ):
            raise RError(
                f"rfe is expecting {size} importance values but only has {row_count(ranking)}"
            )
        scores = invoke(functions.get("summary"), judged, lev=classes)
        yield scores, invoke("cbind", ranking, Variables=size, Resample=label)


@builtin(
    """rfe(x, y = NULL, sizes = 2^(2:4), metric = NULL, maximize = NULL,
    rfeControl = caret::rfeControl(), ..., data = NULL)"""
)
def eliminate(
    context: Context, x: Value, y: Value, tried: Value, metric: str | None, maximize: bool | None,
    control: List, dots: Dots, data: Value,
) -> Value:  # fmt: skip
    """Drop the least important predictors down to each of `sizes`, and keep the size that predicts best."""
    coding = {}
    if isinstance(x, Call):
        frame = frame_of_call(context, x, y if data is None else data, "na.fail")
        x, y, terms = as_frame(predictors_of(frame)), frame.data[0], attr(frame, "terms")
        coding = {"terms": terms, "xlevels": predictor_levels(terms, frame)}
    if not (width := length(invoke("colnames", x))) or row_count(x) != length(y):
        raise RError("x must have column names, and as many rows as y has values")
    control, functions = controls.with_resamples(control, box(y), None), control.get("functions")
    sizes = sorted(
        {int(size) for size in as_doubles(tried) if 0 < size < width} | {width}, reverse=True
    )
    for _ in ("pred", "obs"):  # R first tries the summary function on random outcomes
        sample_positions(length(y), min(10, length(y)))
    invoke("runif", len(levels_of(y)) * min(10, length(y)))
    count = len(control.get("index"))
    found: list[tuple[Value, Value]] = []
    for at in tracked(range(count), "rfe"):
        found += _eliminations(x, y, at, sizes, control, dots)
    scores, owners = score_columns([each for each, _ in found]), np.tile(sizes, count)
    results = data_frame({"Variables": np.sort(sizes) * 1.0} | summarised(scores, owners))
    if (metric := metric or ("Accuracy" if is_factor(y) else "RMSE")) not in scores:
        warn(
            f"Metric '{metric}' is not created by the summary function; "
            f"'{next(iter(scores))}' will be used instead"
        )
        metric = next(iter(scores))
    maximize = metric not in controls.TO_MINIMISE if maximize is None else maximize
    rankings = invoke("rownames<-", invoke("rbind", *(each for _, each in found)), None)
    size = invoke(functions.get("selectSize"), x=results, metric=metric, maximize=maximize)
    chosen = invoke(functions.get("selectVar"), rankings, size)
    model = invoke(
        functions.get("fit"),
        _columns(x, MISSING, as_strings(chosen)),
        y,
        dots,
        first=False,
        last=True,
    )
    labels = invoke("rep", invoke("names", control.get("index")), each=len(sizes))
    by_resample = data_frame({"Variables": owners * 1.0} | scores | {"Resample": labels})
    kept = {"all": True, "final": owners == as_int(size)}.get(
        as_string(control.get("returnResamp"))
    )
    fields = {
        "variables": rankings,
        "results": results,
        "bestSubset": size,
        "fit": model,
        "optVariables": chosen,
        "optsize": size,
        "call": context.matched_call(),
        "control": control,
        "resample": None if kept is None else rows_of(by_resample, kept),
        "metric": metric,
        "maximize": maximize,
        "perfNames": character(list(scores)),
        "obsLevels": attr(y, "levels"),
    }
    return record(fields | coding, "rfe")


@builtin("print.rfe(x, top = 5, digits = max(3, getOption('digits') - 3), ...)")
def print_elimination(fit: List, top: int, digits: int, _dots: Ignored) -> Invisible:
    """Print the scores at each size, and the best predictors."""
    write(
        "\nRecursive feature selection\n\nOuter resampling method: "
        f"{resampling_name(fit.get('control'))} "
        "\n\nResampling performance over subset size:\n\n"
    )
    results, names = fit.get("results"), as_strings(fit.get("optVariables"))
    marks = invoke("ifelse", numbers(results, "Variables") == len(names), "*", "")
    invoke(
        "print",
        invoke("format", invoke("cbind", results, Selected=marks), digits=digits),
        row_names=False,
    )
    write(
        f"\nThe top {len(names[:top])} variables (out of {len(names)}):\n   {', '.join(names[:top])}\n\n"
    )
    return Invisible(fit)


@builtin("predict.rfe(object, newdata, ...)")
def predict_elimination(fit: List, newdata: Value, _dots: Ignored) -> Value:
    """Predict from the model on the chosen predictors."""
    if fit.get("terms") is not None:
        newdata = as_frame(
            predictors_anew(fit.get("terms"), fit.get("xlevels"), newdata, "na.omit")
        )
    used = _columns(newdata, MISSING, as_strings(fit.get("optVariables")))
    return invoke(fit.get("control").get("functions").get("pred"), fit.get("fit"), used)


@builtin("plot.rfe(x, metric = x$metric, ...)")
def plot_elimination(fit: List, metric: str, dots: Dots) -> Value:
    """Plot a score against the number of predictors."""
    data = {"score": fit.get("results").get(metric), "size": fit.get("results").get("Variables")}
    return lattice_plot("xyplot", "score ~ size", data, dots, xlab="Variables", ylab=metric)


@builtin("varImp.rfe(object, drop = FALSE, ...)")
def importance_of_elimination(fit: List, drop: bool, _dots: Ignored) -> Value:
    """The mean importance of each predictor, over the resamples, at the chosen size."""
    rows = rows_of(
        fit.get("variables"),
        numbers(fit.get("variables"), "Variables") == as_int(fit.get("optsize")),
    )
    if drop:
        rows = rows_of(rows, invoke("%in%", rows.get("var"), fit.get("optVariables")))
    means = invoke("as.matrix", invoke("tapply", rows.get("Overall"), rows.get("var"), "mean"))
    return invoke("[", ranked_predictors(means), "Overall")
