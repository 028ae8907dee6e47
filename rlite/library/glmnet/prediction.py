"""Coefficients, predictions and the printed path of a glmnet fit."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    evaluate,
    invoke,
    library_function,
)
from rlite.library.glmnet.fitting import FAMILIES
from rlite.library.Matrix.storage import labels_of, plain, sparse
from rlite.library.stats.models.families import Family
from rlite.numerics.elastic_net import interpolate, inverse_link
from rlite.numerics.multinomial_net import softmax
from rlite.syntax import deparse_lines
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_number,
    as_strings,
    character,
    data_frame,
    dim_of,
    dimnames_of,
    double,
    inherits,
    is_matrix,
    is_object,
    make_list,
    matrix,
    names_attr,
    names_of,
    to_value,
)


def _rows_of(x: Value) -> Array:
    """A vector is one row."""
    values = numeric_matrix(x, "newx")
    return values if is_object(x) or dim_of(x) else values.T


def family_of(fit: Value) -> str:
    return next(family for family, name in FAMILIES.items() if inherits(fit, name))


def _nonzero(slopes: Array, steps: list[str]) -> Value:
    chosen = (np.flatnonzero(column) + 1 for column in slopes.T)
    return make_list((to_value(each) if len(each) else None for each in chosen), names=steps)


def _refitted(context: Context, fit: List, penalties: Value, dots: LazyDots) -> List:
    """The fit again, with the wanted penalties on its path."""
    lambdas = as_doubles(fit.get("lambda"))
    if np.isin(as_doubles(penalties), lambdas).all():
        return fit
    call = fit.get("call")
    data = ("x", "y", "weights", "offset", "penalty.factor", "lower.limits", "upper.limits")
    needed = [name for name in data if name in call.names]
    if not set(needed) <= set(dots.names):
        raise RError(
            "used coef.glmnet() or predict.glmnet() with `exact=TRUE` so must in addition supply "
            f"original argument(s)  {' and '.join(needed)}  in order to safely rerun glmnet"
        )
    given = dots.evaluated()
    args = dict(zip(call.names, call.args, strict=True)) | dict(
        zip(given.names, given.values, strict=True)
    )
    args["lambda"] = to_value(np.union1d(lambdas, as_doubles(penalties)))
    return evaluate(
        Call(library_function("glmnet::glmnet"), list(args.values()), list(args)), context.env
    )


@builtin(
    """predict.glmnet(object, newx, s = NULL,
    type = c("link", "response", "coefficients", "nonzero", "class"), exact = FALSE, newoffset, ...)"""
)
def predict(
    context: Context,
    fit: List,
    x: Value = MISSING,
    penalties: Value = None,
    kind: Choice = "link",
    exact: bool = False,
    offset: Value = MISSING,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Predict for the rows of `newx`, with a column for each penalty in `s`."""
    if x is MISSING and kind not in ("coefficients", "nonzero"):
        raise RError("You need to supply a value for 'newx'")
    if exact and penalties is not None:
        fit = _refitted(context, fit, penalties, dots)
    classes = names_attr(fit.get("beta")) if inherits(fit, "multnet", "mrelnet") else None
    first = int(inherits(fit, "coxnet"))  # a Cox model has no intercept
    tables = fit.get("beta").data if classes else [fit.get("beta")]
    variables, steps = map(as_strings, labels_of(tables[0]).data)
    intercepts = as_doubles(fit.get("a0") or double(np.zeros(len(steps)))).reshape(
        1, len(tables), -1, order="F"
    )
    solutions = np.vstack([intercepts, np.stack([_rows_of(each) for each in tables], axis=1)])
    if penalties is not None:
        solutions = interpolate(as_doubles(fit.get("lambda")), solutions, as_doubles(penalties))
        steps = names_of(penalties) or [
            f"s={text}" for text in as_strings(invoke("format", penalties))
        ]
        steps = numbered(len(steps)) if first else steps
    if kind in ("coefficients", "nonzero"):
        parts = [
            _nonzero(each[1:], steps)
            if kind == "nonzero"
            else sparse(matrix(each[first:], ["(Intercept)", *variables][first:], steps))
            for each in solutions.swapaxes(0, 1)
        ]
        return make_list(parts, names=classes) if classes else parts[0]
    x = plain(x)
    values = _rows_of(x)
    if values.shape[1] != len(variables):
        raise RError(f"The number of variables in newx must be {len(variables)}")
    rows = dimnames_of(x)[0] if is_matrix(x) else None
    if classes:
        eta = np.tensordot(values, solutions[1:], 1) + solutions[0]
        if kind == "class" and inherits(fit, "multnet"):
            return matrix(classes.data[eta.argmax(1)], None, steps)
        return double(
            softmax(eta) if kind == "response" and inherits(fit, "multnet") else eta,
            array_attrs(eta.shape, (rows, classes, steps)),
        )
    eta = values @ solutions[1:, 0] + solutions[0]
    if as_flag(fit.get("offset")):
        if offset is MISSING:
            raise RError("No newoffset provided for prediction, yet offset used in fit of glmnet")
        eta += as_doubles(offset)[:, None]
    if kind == "response" and inherits(fit, "glmnetfit"):
        eta = Family(fit.get("family")).link.inverse(eta.ravel()).reshape(eta.shape)
    elif kind == "response":
        eta = np.exp(eta) if first else inverse_link(family_of(fit), eta)
    elif kind == "class" and inherits(fit, "lognet"):
        eta = fit.get("classnames").data[(eta > 0).astype(np.int64)]
    return matrix(eta, rows, steps)


@builtin("coef.glmnet(object, s = NULL, exact = FALSE, ...)")
def coefficients(
    context: Context, fit: List, penalties: Value, exact: bool, dots: LazyDots
) -> Value:
    """The coefficients, with a column for each penalty in `s`."""
    return predict(context, fit, MISSING, penalties, "coefficients", exact, MISSING, dots)


@builtin("deviance.glmnet(object, ...)")
def deviance(fit: List, _dots: Ignored) -> Value:
    """The deviance at each penalty."""
    return to_value((1 - as_doubles(fit.get("dev.ratio"))) * as_number(fit.get("nulldev")))


def _call_line(fit: List) -> str:
    return f"\nCall:  {' '.join(deparse_lines(fit.get('call')))} \n"


def write_call(fit: List) -> None:
    current().write(_call_line(fit) + "\n")


@builtin("family.glmnet(object, ...)")
@builtin("family.cv.glmnet(object, ...)")
def family(fit: List, _dots: Ignored) -> Value:
    """The name of the fit's family, or the family object that it was given."""
    fit = fit.get("glmnet.fit", fit)
    name = family_of(fit)
    return fit.get("family") or character([name], names=[FAMILIES[name]])


@builtin("print.glmnet(x, digits = max(3, getOption('digits') - 3), ...)")
def print_path(fit: List, digits: int, dots: LazyDots) -> Invisible:
    """For each penalty, the number of variables in the model and the deviance that they explain."""
    current().write(_call_line(fit) + ("Relaxed\n\n" if inherits(fit, "relaxed") else "\n"))
    lambdas, relaxed = as_doubles(fit.get("lambda")), {}
    if free := fit.get("relaxed"):
        shares = np.full(len(lambdas), NA_REAL)
        shares[np.isin(lambdas, as_doubles(free.get("lambda")))] = as_doubles(free.get("dev.ratio"))
        relaxed = {"%Dev R": invoke("round", shares * 100, 2)}
    columns = {
        "Df": fit.get("df"),
        "%Dev": invoke("round", as_doubles(fit.get("dev.ratio")) * 100, 2),
        **relaxed,
        "Lambda": invoke("signif", fit.get("lambda"), digits),
    }
    return Invisible(invoke("print", data_frame(columns, classes=("anova", "data.frame")), dots))
