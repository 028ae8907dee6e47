"""Predicting from additive models."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, closure, invoke
from rlite.library.mgcv.penalties import span_of
from rlite.library.mgcv.reports import gam_covariance
from rlite.library.mgcv.smooths import columns_of_smooth
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import delete_response, has_intercept, term_labels
from rlite.library.stats.models.frames import frame_for_prediction, model_offset
from rlite.library.stats.models.generics import padded
from rlite.toolkit.fields import numbers
from rlite.toolkit.fit_checks import fit_of_class
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    as_strings,
    attr,
    data_frame,
    double,
    length,
    matrix,
    names_attr,
    record,
    row_labels,
    shaped,
    with_attr,
)


def design_for(fit: List, frame: List) -> Array:
    design = design_of(frame, fit.get("contrasts"), delete_response(fit.get("pterms")))
    return np.hstack(
        [
            design.columns.matrix(),
            *(columns_of_smooth(each, frame) for each in fit.get("smooth").data),
        ]
    )


def errors_of(x: Array, covariance: Array) -> Array:
    return np.sqrt((x @ covariance * x).sum(axis=1).clip(0))


def term_errors(fit: List, own: Array, at: Array, covariance: Array, with_mean: bool) -> Array:
    """The standard errors of a term, and `with_mean` of the average of the rest too."""
    if not with_mean:
        return errors_of(own, covariance[np.ix_(at, at)])
    rows = np.tile(numbers(fit, "cmX"), (len(own), 1))
    rows[:, at] = own
    return errors_of(rows, covariance)


def _completed(fit: List, newdata: List, is_left_out: Callable[[str], bool]) -> Value:
    """New data with any value for the variables that only the smooths left out need."""
    columns, rows = dict(newdata.items()), length(newdata.data[0]) if len(newdata) else 1
    for smooth in fit.get("smooth").data:
        for term in as_strings(smooth.get("term")) * is_left_out(as_string(smooth.get("label"))):
            columns.setdefault(term, invoke("[", fit.get("model").get(term), np.ones(rows)))
    return data_frame(columns, attr(newdata, "row.names") and row_labels(newdata))


@builtin(
    """predict.gam(object, newdata, type = c("link", "response", "terms", "iterms", "lpmatrix"),
    se.fit = FALSE, terms = NULL, exclude = NULL, newdata.guaranteed = FALSE, na.action = na.pass,
    unconditional = FALSE, iterms.type = NULL, ...)"""
)
def predict_gam(
    x: Value,
    newdata: Value = None,
    kind: Choice = "link",
    se_fit: bool = False,
    terms: Value = None,
    exclude: Value = None,
    guaranteed: bool = False,
    na_action: Value = "na.pass",
    unconditional: bool = False,
    _iterms_type: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Predict the link, the mean or each term, or give the columns ("lpmatrix"); `exclude` zeroes terms."""
    fit = fit_of_class(x, "gam")
    if guaranteed and isinstance(newdata, List):
        newdata = _completed(
            fit,
            newdata,
            lambda label: (
                label in as_strings(exclude)
                or (terms is not None and label not in as_strings(terms))
            ),
        )
    frame = fit.get("model") if newdata is None else frame_for_prediction(fit, newdata, na_action)
    design, beta, labels = design_for(fit, frame), numbers(fit, "coefficients"), row_labels(frame)
    covariance, owners = (
        shaped(gam_covariance(fit, False, unconditional)),
        as_integers(fit.get("assign")),
    )
    parts = {
        name: np.flatnonzero(owners == at)
        for at, name in enumerate(["(Intercept)", *term_labels(fit.get("pterms"))])
    }
    parts |= {
        as_string(each.get("label")): np.arange(len(beta))[span_of(each)]
        for each in fit.get("smooth").data
    }
    for name in list(parts):
        if name in as_strings(exclude) or (terms is not None and name not in as_strings(terms)):
            design[:, parts.pop(name)] = 0
    parts.pop("(Intercept)", None)
    omitted = fit.get("na.action") if newdata is None else None
    if kind == "lpmatrix":
        columns = padded(omitted, matrix(design, labels, names_attr(fit.get("coefficients"))))
        return with_attr(columns, "model.offset", model_offset(frame) or 0.0)
    if kind.endswith("terms"):
        values = np.array([design[:, at] @ beta[at] for at in parts.values()]).reshape(
            -1, len(design)
        )
        errors = np.array(
            [
                term_errors(
                    fit,
                    design[:, at],
                    at,
                    covariance,
                    kind == "iterms" and at[0] >= as_int(fit.get("nsdf")),
                )
                for at in parts.values()
            ]
        ).reshape(values.shape)
        results = [
            padded(omitted, matrix(each.T, labels, list(parts))) for each in (values, errors)
        ]
    else:
        values, errors = (
            design @ beta + as_doubles(model_offset(frame) or 0.0),
            errors_of(design, covariance),
        )
        if kind == "response":
            link = Family(fit.get("family")).link
            values, errors = link.inverse(values), errors * np.abs(link.slope(values))
        results = [
            padded(omitted, double(each, array_attrs((len(each),), (labels,))))
            for each in (values, errors)
        ]
    result = record({"fit": results[0], "se.fit": results[1]}) if se_fit else results[0]
    if kind.endswith("terms") and has_intercept(fit.get("pterms")):
        result = with_attr(result, "constant", double(beta[:1], names=["(Intercept)"]))
    return result


@builtin("model.matrix.gam(object, ...)")
def gam_matrix(x: Value, _dots: Ignored) -> Value:
    """Give the parametric columns and those of the smooths."""
    return predict_gam(x, None, "lpmatrix")


@builtin('mroot(A, rank = NULL, method = "chol")')
def matrix_root(square: Value, rank: int | None = None, _method: Unsupported = None) -> Value:
    """Give a matrix B with as few columns as can be, such that B %*% t(B) is `A`."""
    root = invoke(closure("function(x) suppressWarnings(chol(x, pivot = TRUE, tol = 0))"), square)
    kept = rank or as_int(attr(root, "rank"))
    return matrix(shaped(root)[:kept, np.argsort(as_integers(attr(root, "pivot")))].T)


@builtin("rmvn(n, mu, V)")
def normal_draws(count: int, means: Value, covariance: Value) -> Value:
    """Draw `n` rows from a multivariate normal law, such as the posterior of a fit's coefficients."""
    root = shaped(matrix_root(covariance, length(means)))
    if len(root) != length(means):
        raise RError("mu dimensions wrong")
    draws = as_doubles(invoke("rnorm", count * len(root))).reshape(count, len(root))
    return invoke("drop", matrix(draws @ root.T + as_doubles(means)))
