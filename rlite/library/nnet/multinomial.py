"""Multinomial logistic regression, fitted by BFGS from zero, and stopped where GNU R stops."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    invoke,
)
from rlite.library.nnet.fitting import Control, Network
from rlite.library.stats.models.design import design_for_prediction, design_of, design_of_fit
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    model_offset,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.generics import (
    chosen_parameters,
    interval_labels,
    log_likelihood,
    padded,
)
from rlite.library.stats.models.likelihood_ratios import ratio_tests
from rlite.library.stats.models.linear import NO_DOTS
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.wording import call_text, formatted, numbered, write
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Double,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    character,
    coerce,
    dimnames_of,
    double,
    is_matrix,
    length,
    levels_of,
    make_factor,
    matrix,
    record,
    replace_member,
    shaped,
    unsupported,
    warn,
)


def _log_probabilities(x: Array, coefficients: Array) -> Array:
    """A row for each class. The first is the baseline, and has no coefficients."""
    eta = np.zeros((len(coefficients) + 1, len(x)))
    np.matmul(coefficients, x.T, out=eta[1:])
    eta -= eta.max(0)
    return eta - np.log(np.exp(eta).sum(0))


def _responses(y: Value) -> tuple[Array, list[str], list[str] | None]:
    """The count of each class in each row, the classes' names, and a factor's levels."""
    if is_matrix(y):
        counts = shaped(coerce(y, Double)).T
        return (
            counts,
            as_strings(dimnames_of(y)[1]) or numbered(len(counts)),
            None,
        )
    declared, used = levels_of(y), levels_of(groups := invoke("factor", y))
    if empty := [f"‘{level}’" for level in declared if level not in used]:
        warn(
            f"group {empty[0]} is empty"
            if len(empty) == 1
            else f"groups {' '.join(empty)} are empty"
        )
    if len(used) < 2:
        raise RError("need two or more classes to fit a multinom model")
    return (as_integers(groups) == np.arange(1, len(used) + 1)[:, None]).astype(float), used, used


@builtin(
    """multinom(formula, data, weights, subset, na.action, contrasts = NULL, Hess = FALSE, summ = 0,
    censored = FALSE, model = FALSE, ...)"""
)
def fit(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    contrasts: Value = None,
    keep_hessian: bool = False,
    _summarise: Unsupported = None,
    _censored: Unsupported = None,
    keep_model: bool = False,
    dots: Dots = NO_DOTS,
) -> Value:
    """Model the log odds of each class against the first. The response is a factor or counts.

    `trace = FALSE` keeps it quiet; `maxit`, `abstol`, `reltol` and a ridge penalty `decay` may be set.

    > round(coef(nnet::multinom(Species ~ Sepal.Width, iris, trace = FALSE)), 1)
               (Intercept) Sepal.Width
    versicolor        18.9        -6.1
    virginica         13.0        -4.1
    """
    frame = frame_of_call(context, formula, data, na_action, ["weights"], drop_unused=False)
    if model_offset(frame) is not None or "Wts" in dots.names:
        unsupported("an offset or starting weights in multinom")
    terms, design = attr(frame, "terms"), design_of(frame, contrasts)
    x, (counts, labels, levels) = design.columns.matrix(), _responses(frame.data[0])
    if not np.isfinite(x).all() or not counts.sum(0).all():
        raise RError(
            "some case has no observations" if np.isfinite(x).all() else "missing values in 'x'"
        )
    shares = counts / counts.sum(0)
    weights = counts.sum(0) * (
        1 if model_weights(frame) is None else as_doubles(model_weights(frame))
    )
    shape, is_binary = (len(labels) - 1, x.shape[1]), len(levels or ()) == 2
    control = Control(
        decay := as_number(dots.get("decay", 0.0)),
        as_int(dots.get("maxit", 100)),
        as_number(dots.get("abstol", 1e-4)),
        as_number(dots.get("reltol", 1e-8)),
        as_flag(dots.get("trace", True)),
    )
    net = Network(shape[1], 0, len(labels) - is_binary, True, False, is_binary, not is_binary)
    if net.size > as_number(dots.get("MaxNWts", 1000)):
        raise RError(f"too many ({net.size}) weights")
    is_free = np.pad(np.ones(shape, bool), ((int(not is_binary), 0), (1, 0))).ravel()
    found = net.fit(np.zeros(net.size), is_free, x, shares[is_binary:].T, weights, control)
    fitted = net.predict(found.point, x)
    rank = int(np.linalg.matrix_rank(x / np.abs(x).max(0).clip(1e-300), rtol=1e-9))
    fields = {
        "decay": decay,
        "value": found.value,
        "wts": found.point,
        "convergence": found.status,
        "fitted.values": matrix(fitted, design.row_names, None if is_binary else labels),
        "residuals": matrix(
            shares[is_binary:].T - fitted, design.row_names, None if is_binary else labels
        ),
        "lev": levels and character(levels),
        "call": context.matched_call(),
        "terms": terms,
        "weights": matrix(weights[:, None], design.row_names),
        "deviance": 2 * found.value,
        "rank": rank,
        "lab": character(labels),
        "coefnames": design.names,
        "vcoefnames": design.names,
        "na.action": attr(frame, "na.action"),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "edf": float(rank * shape[0]),
        "AIC": 2 * found.value + 2 * rank * shape[0],
        "model": frame if keep_model else None,
    }
    model = record(without_nulls(fields), ["multinom", "nnet"])
    return replace_member(model, "Hessian", _information(model, x)) if keep_hessian else model


def _is_binary(model: List) -> bool:
    return length(model.get("lev")) == 2


def _coefficients(model: List) -> Array:
    return numbers(model, "wts").reshape(-1, length(model.get("vcoefnames")) + 1)[
        int(not _is_binary(model)) :, 1:
    ]


def _like_coefficients(model: List, table: Array) -> Value:
    names = model.get("vcoefnames")
    return (
        double(table, names=names)
        if _is_binary(model)
        else matrix(table, as_strings(model.get("lab"))[1:], names)
    )


def _information(model: List, x: Array) -> Any:
    p, weights = np.exp(_log_probabilities(x, _coefficients(model)))[1:], numbers(model, "weights")
    blocks = [
        [(x.T * (weights * p[a] * ((a == b) - p[b]))) @ x for b in range(len(p))]
        for a in range(len(p))
    ]
    names = as_strings(model.get("vcoefnames"))
    if not _is_binary(model):
        names = [f"{label}:{name}" for label in as_strings(model.get("lab"))[1:] for name in names]
    return matrix(np.block(blocks), names, names)


@builtin("coef.multinom(object, ...)")
def coefficients_of(model: List, _dots: Ignored) -> Value:
    """A row of coefficients for each class after the first."""
    return _like_coefficients(model, _coefficients(model))


@builtin("vcov.multinom(object, ...)")
def covariance(model: List, _dots: Ignored) -> Any:
    """The covariance matrix of the coefficients, class by class.

    As in R, it leaves out directions that the data barely fix, so scale very unequal predictors.
    """
    information = model.get("Hessian") or _information(
        model, design_of_fit(model, frame_of_fit(model)).columns.matrix()
    )
    return double(
        np.linalg.pinv(shaped(information), np.finfo(float).eps ** 0.5, hermitian=True),
        information.attrs,
    )


def _standard_errors(model: List) -> Array:
    return np.sqrt(shaped(covariance(model, None)).diagonal()).reshape(_coefficients(model).shape)


@builtin("predict.multinom(object, newdata, type = c('class', 'probs'), ...)")
def predict(
    model: List, newdata: Value = None, kind: Choice = "class", _dots: Ignored = None
) -> Value:
    """The likeliest class of each row, or the probabilities of all classes."""
    labels, is_binary = as_strings(model.get("lab")), _is_binary(model)
    if newdata is None:
        p = padded(model.get("na.action"), model.get("fitted.values"))
    else:
        design = design_for_prediction(model, newdata)[1]
        values = np.exp(_log_probabilities(design.columns.matrix(), _coefficients(model)))[
            is_binary:
        ].T
        p = matrix(values, design.row_names, None if is_binary else labels)
    if kind == "probs":
        return invoke("drop", p)
    if is_binary:
        return make_factor(np.where(np.isnan(p.data), NA_INT, 1 + (p.data > 0.5)), labels)
    return make_factor(as_integers(invoke("max.col", p)), labels)


def _write_report(
    model: List, sections: dict[str, Value], dots: LazyDots, **options: Value
) -> None:
    write(f"Call:\n{call_text(model.get('call'))}\n")
    for title, section in sections.items():
        write(f"\n{title}:\n")
        invoke("print", section, dots, **options)
    write(
        f"\nResidual Deviance: {formatted(model.get('deviance'))} \nAIC: {formatted(model.get('AIC'))} \n"
    )


@builtin("print.multinom(x, ...)")
def print_fit(model: List, dots: LazyDots) -> Invisible:
    """Print the coefficients, the deviance and the AIC."""
    _write_report(model, {"Coefficients": coefficients_of(model, None)}, dots)
    return Invisible(model)


@builtin(
    "summary.multinom(object, correlation = FALSE, digits = getOption('digits'), Wald.ratios = FALSE, ...)"
)
def summary(
    model: List, _correlation: Unsupported, digits: Value, with_ratios: bool, _dots: Ignored
) -> Value:
    """The fit with its `coefficients` and their `standard.errors`."""
    estimates, errors = _coefficients(model), _standard_errors(model)
    tables = {"coefficients": estimates, "standard.errors": errors} | (
        {"Wald.ratios": estimates / errors} if with_ratios else {}
    )
    own = {"is.binomial": _is_binary(model), "digits": digits} | {
        name: _like_coefficients(model, table) for name, table in tables.items()
    }
    return record(dict(model.items()) | own, "summary.multinom")


@builtin("print.summary.multinom(x, digits = x$digits, ...)")
def print_summary(x: List, digits: Value, dots: LazyDots) -> Invisible:
    """Print the coefficients with their standard errors."""
    tables = [
        x.get(name) for name in ("coefficients", "standard.errors", "Wald.ratios") if x.get(name)
    ]
    sections = dict(
        zip(("Coefficients", "Std. Errors", "Value/SE (Wald statistics)"), tables, strict=False)
    )
    if _is_binary(x):
        columns = np.column_stack([as_doubles(table) for table in tables])
        sections = {
            "Coefficients": matrix(
                columns, x.get("vcoefnames"), ["Values", "Std. Err.", "Value/SE"][: len(tables)]
            )
        }
    _write_report(x, sections, dots, digits=digits)
    return Invisible(x)


@builtin("confint.multinom(object, parm, level = 0.95, ...)")
def intervals(
    model: List, chosen: Value = MISSING, level: float = 0.95, _dots: Ignored = None
) -> Value:
    """Normal confidence intervals, in a table for each class after the first."""
    names, at = chosen_parameters(model.get("vcoefnames"), chosen)
    quantiles = as_doubles(invoke("qnorm", np.array([1 - level, 1 + level]) / 2))[:, None]
    ends = _coefficients(model).T[at, None] + _standard_errors(model).T[at, None] * quantiles
    labels = (names, interval_labels(level), as_strings(model.get("lab"))[1:])
    axes = 2 if _is_binary(model) else 3
    return double(ends, array_attrs(ends.shape[:axes], labels[:axes]))


@builtin("logLik.multinom(object, ...)")
def likelihood(model: List, _dots: Ignored) -> Value:
    """The log-likelihood."""
    return log_likelihood(
        -as_number(model.get("deviance")) / 2,
        as_number(model.get("edf")),
        nobs=numbers(model, "weights").sum().item(),
    )


@builtin("extractAIC.multinom(fit, scale, k = 2, ...)")
def criterion(model: List, _scale: Ignored = None, k: float = 2.0, _dots: Ignored = None) -> Value:
    """The number of coefficients, and the AIC."""
    size = as_number(model.get("edf"))
    return double([size, as_number(model.get("deviance")) + k * size])


@builtin("anova.multinom(object, ..., test = 'Chisq')")
def compare(model: List, others: Dots, _test: Unsupported) -> Value:
    """Compare nested fits by their likelihoods."""
    if not others:
        raise RError('anova is not implemented for a single "multinom" object')
    fits = [model, *others.values]
    sizes, deviances = (
        np.array([as_number(each.get(name)) for each in fits]) for name in ("edf", "deviance")
    )
    cells = length(model.get("weights")) * (length(model.get("lab")) - 1)
    return ratio_tests(
        "Multinomial",
        fits,
        {"Resid. df": cells - sizes, "Resid. Dev": deviances},
        deviances,
        "   Df",
    )
