"""Linear models: `lm`, and the functions that fit a design matrix directly."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Promise, Unsupported, builtin, invoke
from rlite.library.base.language.callers import disregard
from rlite.library.stats.models.decomposition import Decomposition
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.routes import own_fitter
from rlite.numerics.design import Design
from rlite.numerics.least_squares import NotFinite, least_squares
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Atomic,
    Double,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    coerce,
    deferred,
    dim_of,
    dimnames_of,
    double,
    is_factor,
    is_matrix,
    is_numeric,
    length,
    matrix,
    other_attrs,
    record,
    row_count,
    shaped,
    warn,
)

NO_DOTS = Dots([], ())


def not_finite(error: NotFinite) -> RError:
    return RError(f"NA/NaN/Inf in '{error}'")


def with_na(coefficients: Array, rank: int) -> Array:
    """The solver marks aliased coefficients with NaN, and R with NA."""
    if rank == len(coefficients):
        return coefficients
    return np.where(np.isnan(coefficients), NA_REAL, coefficients)


def checked_weights(weights: Value) -> Array | None:
    if weights is None:
        return None
    if not is_numeric(weights):
        raise RError("'weights' must be a numeric vector")
    numbers = as_doubles(weights)
    if not numbers.min(initial=0.0) >= 0:
        raise RError("missing or negative weights not allowed")
    return numbers


def _empty_fit(y: Any, weights: Value, offset: Array | None) -> dict[str, Any]:
    fitted = np.zeros(len(y)) if offset is None else np.resize(offset, len(y))
    return {
        "coefficients": matrix(np.empty((0, len(y) // row_count(y))))
        if is_matrix(y)
        else double([]),
        "residuals": double(as_doubles(y) - fitted, y.attrs),
        "fitted.values": double(fitted, y.attrs),
        "weights": weights,
        "rank": 0,
        "df.residual": row_count(y) if weights is None else np.count_nonzero(as_doubles(weights)),
    }


def linear_fit(
    design: ModelDesign,
    response: Value,
    weights: Value = None,
    offset: Value = None,
    tolerance: float = 1e-7,
    singular_ok: bool = True,
) -> dict[str, Any]:
    """The elements of `lm.fit`'s result, or with weights of `lm.wfit`'s."""
    rows, y = design.columns.rows, box(response)
    if not rows:
        raise RError("0 (non-NA) cases")
    if row_count(y) != rows or (weights is not None and length(weights) != rows):
        raise RError("incompatible dimensions")
    if offset is not None and length(offset) not in (rows, len(y)):
        raise RError(
            f"number of offsets is {length(offset)}, should equal {rows} (number of observations)"
        )
    w = checked_weights(weights)
    if not design.columns.width or (w is not None and not w.any()):
        return _empty_fit(y, weights, None if offset is None else as_doubles(offset))
    attrs = y.attrs
    if is_factor(y):
        warn("\u2018-\u2019 not meaningful for factors")
        attrs = other_attrs(y, "levels", "class")
    observed = target = as_doubles(y).reshape(-1, rows).T
    if offset is not None:
        target = observed - as_doubles(offset).reshape((rows, -1), order="F")
    try:
        solution = least_squares(design.columns, target, w, tolerance)
    except NotFinite as error:
        raise not_finite(error) from None
    if solution.rank < design.columns.width and not singular_ok:
        raise RError("singular fit encountered")
    estimates, responses = with_na(solution.coefficients, solution.rank), None
    if observed.shape[1] > 1:
        responses = {"dimnames": List(dimnames_of(y))}
        coefficients: Value = matrix(estimates, design.names, dimnames_of(y)[1])
    else:
        coefficients = double(estimates, names=design.names)
    residuals = deferred(Double, len(y), lambda: solution.residuals().ravel("F"), attrs)

    def fitted() -> Array:
        explained = target.ravel("F") - residuals.data
        return explained if offset is None else explained + np.resize(as_doubles(offset), len(y))

    decomposition = Decomposition(design, solution, w, tolerance)
    effects = decomposition.effects(target, responses)
    means = deferred(Double, len(y), fitted, attrs)
    fields = {"coefficients": coefficients, "residuals": residuals}
    if w is None:
        fields |= {"effects": effects, "rank": solution.rank, "fitted.values": means}
    else:
        fields |= {"fitted.values": means, "effects": effects}
        fields |= {"weights": weights, "rank": solution.rank}
    fields["assign"], fields["qr"] = design.assign, decomposition.as_qr()
    fields["df.residual"] = decomposition.rows - solution.rank
    return fields


def _check_method(method: str) -> None:
    if method != "qr":
        warn(f"method = '{method}' is not supported. Using 'qr'")


def fit_frame(
    frame: List, call: Value, contrasts: Value = None, singular_ok: bool = True
) -> tuple[dict[str, Any], ModelDesign]:
    """The elements of an `lm` object for a model frame, and the design that was fitted."""
    terms, y, offset = attr(frame, "terms"), model_response(frame, "numeric"), model_offset(frame)
    design = design_of(frame, contrasts)
    weights = model_weights(frame)
    weights = weights and box(weights).with_attrs(None)
    fields = linear_fit(design, y, weights, offset, singular_ok=singular_ok)
    more = {
        "na.action": attr(frame, "na.action"),
        "offset": offset and box(offset).with_attrs(None),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "call": call,
        "terms": terms,
        "model": frame,
    }
    return fields | without_nulls(more), design


def linear_classes(fields: dict[str, Any]) -> list[str]:
    return ["mlm", "lm"] if is_matrix(fields["residuals"]) else ["lm"]


@builtin(
    """lm(formula, data, subset, weights, na.action, method = "qr", model = TRUE, x = FALSE,
    y = FALSE, qr = TRUE, singular.ok = TRUE, contrasts = NULL, offset, ...)"""
)
def lm(
    context: Context,
    formula: Value = MISSING,
    data: Value = None,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    method: str = "qr",
    keep_model: bool = True,
    keep_x: bool = False,
    keep_y: bool = False,
    keep_qr: bool = True,
    singular_ok: bool = True,
    contrasts: Value = None,
    _offset: Promise | None = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a linear model by least squares. `subset`, `weights` and `offset` may use the data.

    > round(coef(lm(mpg ~ wt + factor(am), data = mtcars)), 2)
    (Intercept)          wt factor(am)1
          37.32       -5.35       -0.02
    """
    formula = data if formula is MISSING else formula
    if fit := own_fitter(data, "lm", context.env):
        return fit(context, formula, data, na_action, contrasts, singular_ok, dots)
    frame = frame_of_call(context, formula, data, na_action, ("weights", "offset"))
    if method == "model.frame":
        return frame
    _check_method(method)
    disregard(dots.names, "lm.fit(x, y, offset = offset, singular.ok = singular.ok, ...)")
    fields, design = fit_frame(frame, context.matched_call(), contrasts, singular_ok)
    if not keep_model:
        del fields["model"]
    if keep_x:
        fields["x"] = design.as_matrix()
    if keep_y:
        fields["y"] = model_response(frame, "numeric")
    if not keep_qr:
        fields.pop("qr", None)
    return record(fields, linear_classes(fields))


def design_of_matrix(x: Value, *, name_columns: bool = True) -> ModelDesign:
    if not (isinstance(x, Atomic) and is_matrix(x)):
        raise RError("'x' must be a matrix")
    columns: Any = dimnames_of(x)[1]
    if columns is None and name_columns:
        columns = character(numbered((dim_of(x) or ())[1], "x"))
    design = Design.of_matrix(shaped(coerce(x, Double)))
    return ModelDesign(design, columns, attr(x, "assign"), attr(x, "contrasts"), dimnames_of(x)[0])  # type: ignore[arg-type]


def _as_vector_if_one_column(y: Value) -> Value:
    if (dim_of(y) or ())[1:] != (1,):
        return y
    return double(as_doubles(y), names=dimnames_of(y)[0])


@builtin('lm.wfit(x, y, w, offset = NULL, method = "qr", tol = 1e-7, singular.ok = TRUE, ...)')
def lm_wfit(
    x: Value,
    y: Value,
    weights: Value,
    offset: Value,
    method: str,
    tolerance: float,
    singular_ok: bool,
    dots: Dots,
) -> Value:
    """Fit a response to the columns of a matrix by weighted least squares."""
    _check_method(method)
    disregard(dots.names, "lm.wfit(x, y, w, ...)")
    y = _as_vector_if_one_column(y)
    return record(linear_fit(design_of_matrix(x), y, weights, offset, tolerance, singular_ok))


@builtin('lm.fit(x, y, offset = NULL, method = "qr", tol = 1e-7, singular.ok = TRUE, ...)')
def lm_fit(
    x: Value, y: Value, offset: Value, method: str, tolerance: float, singular_ok: bool, dots: Dots
) -> Value:
    """Fit a response to the columns of a matrix by least squares. No intercept is added.

    > lm.fit(cbind(1, cars$speed), cars$dist)$coefficients
            x1         x2
    -17.579095   3.932409
    """
    disregard(dots.names, "lm.fit(x, y, ...)")
    return lm_wfit(x, y, None, offset, method, tolerance, singular_ok, NO_DOTS)


@builtin(".lm.fit(x, y, tol = 1e-7)")
def bare_lm_fit(x: Value, y: Value, tolerance: float) -> Value:
    """Fit by least squares, and leave the coefficients unnamed and in pivoted order."""
    fit = linear_fit(design_of_matrix(x), y, tolerance=tolerance)
    qr, estimates = fit["qr"], fit["coefficients"]
    pivot = qr.get("pivot").data - 1
    pivoted = np.nan_to_num(estimates.data.reshape((len(pivot), -1), order="F")[pivot])
    shape = array_attrs(pivoted.shape) if is_matrix(estimates) else None
    return record({
        "qr": qr.get("qr").with_attrs(attrs_of(x)),
        "coefficients": double(pivoted, shape),
        "residuals": fit["residuals"],
        "effects": fit["effects"].with_attrs(attrs_of(y)),
        "rank": fit["rank"],
        "pivot": qr.get("pivot"),
        "qraux": qr.get("qraux"),
        "tol": tolerance,
        "pivoted": bool((np.diff(pivot) < 0).any()),
    })  # fmt: skip


@builtin("lsfit(x, y, wt = NULL, intercept = TRUE, tolerance = 1e-07, yname = NULL)")
def lsfit(
    x: Value, y: Value, weights: Value, intercept: bool, tolerance: float, _name: Unsupported
) -> Value:
    """Fit a response to one or more predictors by least squares, with an intercept by default."""
    given = coerce(invoke("as.matrix", x), Double)
    columns, observed = shaped(given), as_doubles(y)
    if len(observed) != len(columns):
        raise RError(
            f"'X' matrix has {len(columns)} cases (rows), 'Y' has {len(observed)} cases (rows)"
        )
    width = columns.shape[1]
    names = as_strings(dimnames_of(given)[1]) or [
        "X" + f"{at + 1}" * (width > 1) for at in range(width)
    ]
    if intercept:
        columns, names = np.column_stack([np.ones(len(columns)), columns]), ["Intercept", *names]
    w = np.ones(len(columns)) if weights is None else as_doubles(weights)
    used = ~np.isnan(columns.sum(axis=1) + observed + w)
    if not used.all():
        warn(f"{(~used).sum()} missing value{'s' * int((~used).sum() > 1)} deleted")
    design = design_of_matrix(matrix(columns[used], None, names))
    fit = linear_fit(design, double(observed[used]), weights and double(w[used]), None, tolerance)
    if fit["rank"] < len(names):
        warn("'X' matrix was collinear")
    residuals = np.full(len(used), NA_REAL)
    residuals[used] = fit["residuals"].data
    parts = {name: fit["qr"].get(name) for name in ("qr", "qraux", "rank", "pivot", "tol")}
    fields = {
        "coefficients": double(np.nan_to_num(fit["coefficients"].data), names=names),
        "residuals": residuals,
        "wt": weights,
        "intercept": intercept,
        "qr": record({"qt": fit["effects"].with_attrs(None), **parts}, "qr"),
    }
    return record(without_nulls(fields))
