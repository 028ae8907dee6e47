"""Choosing glmnet's penalty by cross-validation."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    invoke,
)
from rlite.library.glmnet.fitting import WORTH_THREADS, Task, checked, most_relaxed, task_from
from rlite.library.glmnet.prediction import write_call
from rlite.library.glmnet.relaxed import best_blend, blended, checked_gammas
from rlite.library.Matrix.storage import is_sparse
from rlite.library.stats.models.families import Family
from rlite.numerics.elastic_net import (
    Moments,
    Path,
    interpolate,
    inverse_link,
    path_from_moments,
    unit_deviances,
)
from rlite.numerics.multinomial_net import softmax
from rlite.numerics.summation import extended_sums, total
from rlite.numerics.survival.concordance import concordance
from rlite.numerics.survival.cox_net import CoxDeviance
from rlite.numerics.survival.risk_sets import RiskSets
from rlite.numerics.threads import in_threads, one_blas_thread
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Symbol,
    Value,
    array_attrs,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    character,
    data_frame,
    double,
    integer,
    is_character,
    is_matrix,
    length,
    match_choice,
    matrix,
    record,
    unsupported,
    warn,
)

MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
    "poisson": ("deviance", "mse", "mae"),
    "mgaussian": ("mse", "deviance", "mae"),
    "cox": ("deviance", "C"),
    "GLM": ("deviance", "mse", "mae"),
}
TITLES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
    "gaussian": "Mean-squared Error",
    "binomial": "Binomial Deviance",
    "multinomial": "Multinomial Deviance",
    "poisson": "Poisson Deviance",
    "mgaussian": "Mean-squared Error",
    "cox": "Partial Likelihood Deviance",
    "C": "C-index",
    "GLM": "GLM Deviance",
}
_PASSED_ON = ("x", "y", "weights", "offset", "lambda", "control")
_OWN = ("type.measure", "nfolds", "foldid", "alignment", "grouped", "keep", "parallel", "gamma")


def _measure(family: str, wanted: str, rows_per_fold: float) -> str:
    allowed = MEASURES[family]
    if wanted == "auc" and wanted in allowed and rows_per_fold < 10:
        warn(
            "Too few (< 10) observations per fold for type.measure='auc' in cv.lognet; changed to "
            "type.measure='deviance'. Alternatively, use smaller value for nfolds"
        )
        return "deviance"
    if wanted not in (*allowed, "default"):
        warn(
            f"Only {', '.join(allowed)} available as type.measure for {family.title()} models; "
            f"{allowed[0]} used instead"
        )
    return wanted if wanted in allowed else allowed[0]


def _multinomial_losses(measure: str, y: Array, shares: Array) -> Array:
    if measure == "class":
        return 1 - np.take_along_axis(y, shares.argmax(1), 1)
    y = y[..., None]
    if measure == "deviance":
        return 2 * (y * np.log(np.where(y > 0, y, 1) / shares.clip(1e-5, 1 - 1e-5))).sum(1)
    return (np.abs(y - shares) ** (1 if measure == "mae" else 2)).sum(1)


def losses(family: str, measure: str, y: Array, eta: Array, model: Family | None) -> Array:
    if family == "multinomial":
        return _multinomial_losses(measure, y, softmax(eta))
    if family == "mgaussian":
        return (np.abs(y[..., None] - eta) ** (1 if measure == "mae" else 2)).sum(1)
    mean = (
        model.link.inverse(eta.ravel()).reshape(eta.shape) if model else inverse_link(family, eta)
    )
    if model and measure == "deviance":
        return np.column_stack(
            [model.distribution.deviances(y, each, np.ones(len(y))) for each in mean.T.copy()]
        )
    y = y[:, None]
    if measure == "class":
        return np.where(mean > 0.5, 1 - y, y)
    if measure == "deviance" and family != "gaussian":
        return unit_deviances(
            family, y, mean.clip(1e-5, 1 - 1e-5) if family == "binomial" else mean
        )
    # A binomial error counts once for each of the two classes.
    return (np.abs(y - mean) if measure == "mae" else (y - mean) ** 2) * (
        1 + (family == "binomial")
    )


def area_under_curve(y: Array, weights: Array, score: Array) -> float:
    rank = np.unique(score, return_inverse=True)[1]
    cases, controls = np.bincount(rank, weights * y), np.bincount(rank, weights * (1 - y))
    return cases @ (controls.cumsum() - controls / 2) / (cases.sum() * controls.sum())


def _weighted_means(rows: Array, weights: Array) -> Array:
    """With R's rounding, which decides between penalties whose error rates are equal."""
    return extended_sums(rows * weights[:, None], 0).astype(float) / total(weights)


def _solutions(path: Path, lambdas: Array, by_position: bool) -> Array:
    solutions = np.vstack([path.intercepts[None], path.slopes])
    if by_position:
        return solutions[..., np.arange(len(lambdas)).clip(max=len(path.lambdas) - 1)]
    return interpolate(path.lambdas, solutions, lambdas)


def _fit_folds(task: Task, folds: list[Array]) -> tuple[list[Path], list[Moments] | None]:
    """The path for all rows, then without each fold. Gaussian fits share one pass over the data."""
    rows, parts = len(task.y), None
    if task.family == "gaussian" and task.settings(rows).covariance:
        parts = Moments.of_groups(task.x, task.y - task.offsets(), task.weights, folds)
        whole = np.sum([part.products for part in parts], axis=0)

    def fit(fold: int | None) -> Path:
        left_out = np.empty(0, int) if fold is None else folds[fold]
        if parts is None:
            return task.path(np.delete(np.arange(rows), left_out))
        products = whole if fold is None else whole - parts[fold].products
        return path_from_moments(
            Moments(products, parts[0].origin), task.settings(rows - len(left_out))
        )

    def fit_all() -> list[Path]:
        each = in_threads if parts is None and task.x.size > WORTH_THREADS else map
        paths = itertools.chain([fit(None)], each(fit, range(len(folds))))
        return [
            path for path, _ in zip(paths, tracked(range(len(folds) + 1), "cv.glmnet"), strict=True)
        ]

    with one_blas_thread(task.x.size > WORTH_THREADS):
        return checked(fit_all), parts


def _cox_errors(task: Task, fold: Array, beta: Array, measure: str, grouped: bool) -> Array:
    """A fold's concordance, or its deviance for each unit of weight.

    A `grouped` deviance is what the fold adds to that of the rest, whose risk sets are large enough.
    """
    eta, y, weights = (task.x @ beta[1:]).T + task.offsets(), task.y, task.weights
    if measure == "C":
        sets = RiskSets(y[fold, :-1], y[fold, -1])
        return np.array([concordance(sets, -each[fold], weights[fold])[1] for each in eta])

    def deviances(rows: Array) -> Array:
        return np.array(list(map(CoxDeviance(y[rows], weights[rows], task.efron), eta[:, rows])))

    rows = np.arange(len(y))
    added = deviances(rows) - deviances(np.delete(rows, fold)) if grouped else deviances(fold)
    return added / weights[fold].sum()


def _held_out_errors(
    task: Task,
    folds: list[Array],
    solutions: list[Array],
    moments: list[Moments] | None,
    measure: str,
    grouped: bool,
) -> tuple[Array, Array, Array]:
    """The mean error and its standard error; and, unless `moments` spare them, the predictions."""
    weights = np.array([task.weights[fold].sum() for fold in folds])
    if moments and grouped and measure != "mae":
        eta = np.empty(0)
        errors = np.array(
            [m.mean_squared_error(b[0], b[1:]) for m, b in zip(moments, solutions, strict=True)]
        )
    else:
        eta = np.empty((len(task.y), *solutions[0].shape[1:]))
        for fold, beta in zip(folds, solutions, strict=True):
            eta[fold] = np.tensordot(task.x[fold], beta[1:], 1) + beta[0]
        eta += 0 if task.offset is None else task.offset[:, None]
        if task.family == "cox":
            pairs = zip(folds, solutions, strict=True)
            errors = np.array([_cox_errors(task, *pair, measure, grouped) for pair in pairs])
        elif measure == "auc":
            errors = np.array(
                [
                    [area_under_curve(task.y[f], task.weights[f], score) for score in eta[f].T]
                    for f in folds
                ]
            )
        elif grouped:
            each = losses(task.family, measure, task.y, eta, task.model)
            errors = np.array([_weighted_means(each[f], task.weights[f]) for f in folds])
        else:
            errors, weights = losses(task.family, measure, task.y, eta, task.model), task.weights
    mean = _weighted_means(errors, weights)
    error = np.sqrt(np.average((errors - mean) ** 2, 0, weights) / (len(errors) - 1))
    return mean, error, eta


def _curve(path: Path, mean: Array, error: Array, sizes: Value) -> dict[str, Any]:
    return {
        "lambda": path.lambdas,
        "cvm": mean,
        "cvsd": error,
        "cvup": mean + error,
        "cvlo": mean - error,
        "nzero": sizes,
    }


def _fitting_task(context: Context, dots: LazyDots) -> Task:
    names = [name for name in _PASSED_ON if context.supplied(name)]
    args = [context.args[context.match.positions[name]] for name in names]
    exprs = [*map(context.expr, names), *dots.exprs]
    return task_from(Call(Symbol("glmnet"), exprs, [*names, *dots.names]), [*args, *dots.args])


@builtin(
    """cv.glmnet(x, y, weights = NULL, offset = NULL, lambda = NULL,
    type.measure = c("default", "mse", "deviance", "class", "auc", "mae", "C"), nfolds = 10,
    foldid = NULL, alignment = c("lambda", "fraction"), grouped = TRUE, keep = FALSE,
    parallel = FALSE, gamma = c(0, 0.25, 0.5, 0.75, 1), relax = FALSE, trace.it = 0,
    control = list(), ...)"""
)
def cross_validate(
    context: Context,
    x: Value,
    _y: Value,
    _weights: Value,
    _offset: Value,
    grid: Value,
    wanted: Choice,
    count: int,
    fold_ids: Value,
    alignment: Choice,
    grouped: bool,
    keep: bool,
    _parallel: Ignored,
    gammas: Value,
    relax: bool,
    _trace: Ignored,
    _control: Value,
    dots: LazyDots,
) -> Value:
    """Estimate the prediction error of `glmnet` at each penalty, by cross-validation.

    `lambda.min` has the least error; `lambda.1se` is the largest penalty within one standard error
    of that, and is what `coef` and `predict` use unless told otherwise.
    """
    if grid is not None and length(grid) < 2:
        raise RError("Need more than one value of lambda for cv.glmnet")
    task = _fitting_task(context, dots)
    rows = len(task.y)
    if fold_ids is None:
        fold_ids = invoke("sample", np.arange(rows) % max(count, 1) + 1)
    ids = as_integers(fold_ids)
    if len(ids) != rows:
        raise RError("'foldid' must have one value for each row of x")
    folds = [np.flatnonzero(ids == fold) for fold in np.unique(ids)]
    if len(folds) < 3:
        raise RError("nfolds must be bigger than 3; nfolds=10 recommended")
    measure = _measure(task.family, wanted, rows / len(folds))
    if grouped and rows / len(folds) < 3:
        warn("Option grouped=FALSE enforced in cv.glmnet, since < 3 observations per fold", None)
        grouped = False

    (path, *paths), moments = _fit_folds(task, folds)

    def assessed(paths: list[Path]) -> tuple[Array, Array, Array]:
        solutions = [_solutions(each, path.lambdas, alignment == "fraction") for each in paths]
        return _held_out_errors(task, folds, solutions, None if keep else moments, measure, grouped)

    mean, error, eta = assessed(paths)
    loss = -mean if measure in ("auc", "C") else mean
    best = int(np.argmin(loss))
    simplest = int(np.argmax(loss <= loss[best] + error[best]))

    call = context.matched_call()
    passed = [
        (name, arg) for name, arg in zip(call.names, call.args, strict=True) if name not in _OWN
    ]
    fit = task.as_fit(
        path, Call(Symbol("glmnet"), [arg for _, arg in passed], [name for name, _ in passed])
    )
    steps = [f"s{step}" for step in range(len(path.lambdas))]
    eta_axes = [task.classes] * (path.slopes.ndim == 3)
    sizes = np.ceil(np.median(np.atleast_2d(np.count_nonzero(path.slopes, axis=0)), axis=0))
    sizes += task.family == "mgaussian"  # glmnet counts the intercept here
    counts = (double if eta_axes else integer)(sizes, names=steps)
    if relax:
        fit = task.with_relaxed(fit, path, most := most_relaxed(dots))
    fields = _curve(path, mean, error, counts) | {
        "call": call,
        "name": character(
            [TITLES[task.family if measure == "deviance" else measure]], names=[measure]
        ),
        "glmnet.fit": fit,
    }
    if keep:
        fields |= {
            "fit.preval": double(
                eta,
                array_attrs(
                    eta.shape,
                    (
                        invoke("rownames", x) if is_sparse(x) or is_matrix(x) else None,
                        *eta_axes,
                        steps,
                    ),
                ),
            ),
            "foldid": fold_ids,
        }
    fields |= {
        "lambda.min": path.lambdas[best],
        "lambda.1se": path.lambdas[simplest],
        "index": matrix(np.array([[best + 1], [simplest + 1]]), ["min", "1se"], ["Lambda"]),
    }
    if not relax:
        return record(fields, "cv.glmnet")
    if keep:
        unsupported("keep = TRUE with relax = TRUE")
    freed = [
        task.relaxed(each, np.delete(np.arange(rows), fold), most)
        for each, fold in zip(paths, folds, strict=True)
    ]
    curves = {
        gamma: _curve(
            path,
            *assessed(
                [blended(each, free, gamma) for each, free in zip(paths, freed, strict=True)]
            )[:2],
            counts,
        )
        for gamma in checked_gammas(gammas)
    }
    fields["relaxed"] = best_blend(curves, -1 if measure in ("auc", "C") else 1)
    return record(fields, ["cv.relaxed", "cv.glmnet"])


def _penalties(fit: List, chosen: Value) -> Value:
    if not is_character(chosen):
        return chosen
    name = match_choice(chosen, ["lambda.1se", "lambda.min"])
    return double([as_number(fit.get(name))], names=[name])


@builtin("predict.cv.glmnet(object, newx, s = c('lambda.1se', 'lambda.min'), ...)")
def predict(
    fit: List,
    x: Value = MISSING,
    chosen: Value = "lambda.1se",
    dots: LazyDots = LazyDots(),
) -> Value:
    """Predict from the fit to all rows, at a penalty that cross-validation chose."""
    given = {} if x is MISSING else {"newx": x}
    return invoke("predict", fit.get("glmnet.fit"), dots, s=_penalties(fit, chosen), **given)


@builtin("coef.cv.glmnet(object, s = c('lambda.1se', 'lambda.min'), ...)")
def coefficients(fit: List, chosen: Value, dots: LazyDots) -> Value:
    """The coefficients at a penalty that cross-validation chose."""
    return invoke("coef", fit.get("glmnet.fit"), dots, s=_penalties(fit, chosen))


@builtin("print.cv.glmnet(x, digits = max(3, getOption('digits') - 3), ...)")
def print_validation(fit: List, digits: int, _dots: Ignored) -> Invisible:
    """The two chosen penalties, with their errors."""
    write_call(fit)
    current().write(f"Measure: {as_string(fit.get('name'))} \n\n")
    index = as_integers(fit.get("index"))
    sources = {
        "Lambda": "lambda",
        "Index": None,
        "Measure": "cvm",
        "SE": "cvsd",
        "Nonzero": "nzero",
    }
    columns = {
        title: as_doubles(fit.get(name))[index - 1] if name else index
        for title, name in sources.items()
    }
    return Invisible(
        invoke("print", data_frame(columns, ["min", "1se"], ("anova", "data.frame")), digits=digits)
    )
