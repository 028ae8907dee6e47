"""Principal components and canonical correlations."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    current,
    evaluate,
    generic,
    invoke,
    library_function,
)
from rlite.library.base.display.cells import fewer_digits
from rlite.library.base.display.printer import print_value
from rlite.library.base.language.callers import disregard_dots
from rlite.library.base.matrices.spectra import symmetric_eigen
from rlite.numerics.solvers.brent import EPSILON
from rlite.numerics.summation import extended_sums
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered, write_call
from rlite.values import (
    DOTS,
    MISSING,
    NA,
    Array,
    Call,
    Double,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    dim_of,
    dimnames_of,
    double,
    is_character,
    is_data_frame,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    matrix,
    names_of,
    old_class,
    record,
    row_count,
    shaped,
    to_value,
    with_attr,
    with_class,
)


def formula_matrix(context: Context, formula: Value, data: Value) -> tuple[Value, List]:
    """The numeric variables of a one-sided formula as a matrix, and their model frame."""
    if isinstance(formula, Call) and len(formula.args) > 1:
        raise RError("response not allowed in formula")
    passed = {
        name: context.expr(name) for name in ("subset", "na.action") if context.supplied(name)
    }
    call = Call(
        library_function("model.frame"), [formula, data, *passed.values()], [None, "data", *passed]
    )
    frame = evaluate(call, context.env)
    terms = attr(frame, "terms")
    used: Any = as_doubles(attr(terms, "factors")).reshape((len(frame), -1), order="F").any(axis=1)
    if not all(
        is_numeric(column) for column, is_used in zip(frame.data, used, strict=True) if is_used
    ):
        raise RError("PCA applies only to numerical variables")
    return invoke("model.matrix", with_attr(terms, "intercept", 0), frame), frame


def with_frame(fit: List, frame: List, call: Call, scores: str) -> List:
    """A fit with its call, and with its scores padded for the rows that the frame left out."""
    fields, omitted = dict(fit.items()) | {"call": call}, attr(frame, "na.action")
    if omitted is not None:
        fields["na.action"] = omitted
        if scores in fields:
            fields[scores] = invoke("napredict", omitted, fields[scores])
    return record(fields, old_class(fit))


def _setting(value: Value, usual: Callable[[], Array], width: int, name: str) -> Array | None:
    if is_logical(value):
        return usual() if as_flag(value) else None
    if length(value) != width:
        raise RError(f"length of '{name}' must equal the number of columns of 'x'")
    return as_doubles(value)


generic("prcomp(x, ...)", "Principal components, from a singular value decomposition.")


@builtin(
    "prcomp.default(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL, rank. = NULL, ...)"
)
def prcomp(
    context: Context,
    x: Value,
    keep_scores: bool,
    center: Value,
    scale: Value,
    tolerance: float | None,
    rank: int | None,
    dots: LazyDots,
) -> Value:
    """The uncorrelated combinations of the columns of `x` that have the most variance.

    > round(prcomp(USArrests, scale. = TRUE)$sdev, 2)
    [1] 1.57 0.99 0.60 0.42
    """
    disregard_dots(context.call, "prcomp.default", dots)
    x = invoke("as.matrix", x)
    if is_character(x):
        raise RError("'x' must be numeric or complex")
    data, rows, columns = labelled_matrix(x)
    if not data.size:
        raise RError("a dimension is zero")
    (count, width), freedom = data.shape, max(1, len(data) - 1)
    means = _setting(center, lambda: extended_sums(data, 0, len(data)), width, "center")
    data = data if means is None else data - means
    scales = _setting(
        scale, lambda: np.sqrt(np.einsum("ij,ij->j", data, data) / freedom), width, "scale"
    )
    if scales is not None and (scales == 0).any():
        raise RError("cannot rescale a constant/zero column to unit variance")
    data = data if scales is None else data / scales
    if not np.isfinite(data).all():
        raise RError("infinite or missing values in 'x'")
    # LAPACK reduces a tall matrix in this way too, so the signs are the same.
    reduced = np.linalg.qr(data, mode="r") if count >= 2 * width else data
    _, singular, axes = np.linalg.svd(reduced, full_matrices=False)
    kept = min(
        rank or width,
        len(singular) if tolerance is None else int((singular > singular[0] * tolerance).sum()),
    )
    fields = {
        "sdev": singular / math.sqrt(freedom),
        "rotation": matrix(axes[:kept].T, columns, numbered(kept, "PC")),
        "center": False if means is None else double(means, names=columns),
        "scale": False if scales is None else double(scales, names=columns),
    }
    if keep_scores:
        fields["x"] = matrix((axes[:kept] @ data.T).T, rows, numbered(kept, "PC"))
    return record(fields, "prcomp")


@builtin("prcomp.formula(formula, data = NULL, subset, na.action, ...)")
def prcomp_formula(
    context: Context,
    formula: Value,
    data: Value,
    _subset: Promise | None = None,
    _na_action: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Principal components of the variables in a one-sided formula."""
    x, frame = formula_matrix(context, formula, data)
    call = Call(Symbol("prcomp.default"), (Symbol("x"), DOTS))
    fit = apply_function("prcomp.default", [x, *dots.args], [None, *dots.names], call=call)
    return with_frame(fit, frame, context.matched_call("prcomp"), "x")


@builtin("print.prcomp(x, print.x = FALSE, ...)")
def print_prcomp(x: List, with_scores: bool, dots: LazyDots) -> Invisible:
    """Print the standard deviations and the rotation."""
    current().write(f"Standard deviations (1, .., p={length(x.get('sdev'))}):\n")
    print_value(x.get("sdev"), dots)
    current().write("\nRotation (n x k) = ({} x {}):\n".format(*dim_of(x.get("rotation")) or ()))
    print_value(x.get("rotation"), dots)
    if with_scores and x.get("x") is not None:
        current().write("\nRotated variables:\n")
        print_value(x.get("x"), dots)
    return Invisible(x)


def _importance(fit: List, names: list[str], digits: int | None) -> Value:
    deviations = as_doubles(fit.get("sdev"))
    shares = deviations**2 / (deviations**2).sum()
    table = np.array([shares, shares.cumsum()])
    table = np.vstack([deviations, table if digits is None else table.round(digits)])
    return matrix(
        table, ["Standard deviation", "Proportion of Variance", "Cumulative Proportion"], names
    )


@builtin("summary.prcomp(object, ...)")
def summarise_prcomp(context: Context, fit: List, dots: LazyDots) -> Value:
    """Add the share of the variance that each component explains."""
    disregard_dots(context.call, "summary.prcomp", dots)
    kept = numbered(shaped(fit.get("rotation")).shape[1], "PC")
    importance = _importance(fit, kept + [""] * (length(fit.get("sdev")) - len(kept)), 5)
    return record(dict(fit.items()) | {"importance": importance}, "summary.prcomp")


@builtin('print.summary.prcomp(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_prcomp_summary(
    x: List, digits: int | None = None, dots: LazyDots | None = None
) -> Invisible:
    """Print the importance of the components."""
    kept, count = shaped(x.get("rotation")).shape[1], length(x.get("sdev"))
    which = f"first k={kept} (out of {count}) " if kept < count else ""
    current().write(f"Importance of {which}components:\n")
    table = invoke("[", x.get("importance"), True, np.arange(kept) + 1, drop=False)
    print_value(table, dots, digits=digits or fewer_digits(3))
    return Invisible(x)


def _projected(fit: List, axes: Value, newdata: Value) -> Value:
    if not (is_matrix(newdata) or is_data_frame(newdata)):
        raise RError("'newdata' must be a matrix or data frame")
    wanted, components = dimnames_of(axes)
    if wanted is not None:
        if not set(wanted.data) <= set(as_strings(invoke("colnames", newdata))):
            raise RError(
                "'newdata' does not have named columns matching one or more of the original columns"
            )
        newdata = invoke("[", newdata, MISSING, wanted, drop=False)
    data, rows, _ = labelled_matrix(invoke("scale", newdata, fit.get("center"), fit.get("scale")))
    if data.shape[1] != row_count(axes):
        raise RError("'newdata' does not have the correct number of columns")
    return matrix(data @ labelled_matrix(with_class(axes))[0], rows, components)


@builtin("predict.prcomp(object, newdata, ...)")
def predict_prcomp(
    context: Context, fit: List, newdata: Value = None, dots: LazyDots | None = None
) -> Value:
    """The scores of new rows on the components."""
    disregard_dots(context.call, "predict.prcomp", dots)
    if newdata is None and fit.get("x") is None:
        raise RError("no scores are available: refit with 'retx=TRUE'")
    return fit.get("x") if newdata is None else _projected(fit, fit.get("rotation"), newdata)


generic("princomp(x, ...)", "Principal components, from the eigenvectors of a covariance matrix.")


@builtin(
    """princomp.default(x, cor = FALSE, scores = TRUE, covmat = NULL,
    subset = rep_len(TRUE, nrow(as.matrix(x))), fix_sign = TRUE, ...)"""
)
def princomp(
    context: Context,
    x: Value = None,
    standardise: bool = False,
    keep_scores: bool = True,
    covmat: Value = None,
    subset: Value = True,
    fix_sign: bool = True,
    dots: LazyDots | None = None,
) -> Value:
    """Principal components of data or of `covmat`. Variances have the divisor n."""
    disregard_dots(context.call, "princomp.default", dots)
    data = means = None
    count: Value = NA
    if x is not None:
        data, rows, columns = labelled_matrix(
            invoke("[", invoke("as.matrix", x), subset, True, drop=False)
        )
    if isinstance(covmat, List):
        covmat, count, means = (
            covmat.get("cov"),
            covmat.get("n.obs"),
            as_doubles(covmat.get("center")),
        )
    if covmat is not None:
        covariance, _, columns = labelled_matrix(covmat)
    elif data is None or len(data) < data.shape[1]:
        raise RError("'princomp' can only be used with more units than variables")
    elif not np.isfinite(data).all():
        raise RError("'x' must contain finite values only")
    else:
        count, means = len(data), extended_sums(data * (1 / len(data)), 0)
        covariance = (data - means).T @ (data - means) / len(data)
    scales = np.sqrt(covariance.diagonal()) if standardise else np.ones(len(covariance))
    if (scales == 0).any():
        raise RError("cannot use 'cor = TRUE' with a constant variable")
    values, vectors = symmetric_eigen(covariance / np.outer(scales, scales))
    if values[-1] < -9 * EPSILON * values[0]:
        raise RError("covariance matrix is not non-negative definite")
    vectors = vectors * np.where(vectors[0] < 0, -1, 1) if fix_sign else vectors
    names, scores = numbered(len(values), "Comp."), None
    if keep_scores and data is not None and means is not None:
        scores = matrix((data - means) / scales @ vectors, rows, names)
    fields = {
        "sdev": double(np.sqrt(np.maximum(values, 0)), names=names),
        "loadings": with_class(matrix(vectors, columns, names), "loadings"),
        "center": Double.filled(len(values)) if means is None else double(means, names=columns),
        "scale": double(scales, names=columns),
        "n.obs": count,
        "scores": scores,
        "call": context.matched_call("princomp"),
    }
    return record(fields, "princomp")


@builtin("princomp.formula(formula, data = NULL, subset, na.action, ...)")
def princomp_formula(
    context: Context,
    formula: Value,
    data: Value,
    _subset: Promise | None = None,
    _na_action: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """Principal components of the variables in a one-sided formula."""
    x, frame = formula_matrix(context, formula, data)
    return with_frame(
        invoke("princomp.default", x, dots), frame, context.matched_call("princomp"), "scores"
    )


@builtin("predict.princomp(object, newdata, ...)")
def predict_princomp(fit: List, newdata: Value = None, _dots: Ignored = None) -> Value:
    """The scores of new rows on the components."""
    return fit.get("scores") if newdata is None else _projected(fit, fit.get("loadings"), newdata)


@builtin("print.princomp(x, ...)")
def print_princomp(x: List, dots: LazyDots) -> Invisible:
    """Print the call and the standard deviations."""
    write_call(x, after="\n\nStandard deviations:\n")
    print_value(x.get("sdev"), dots)
    current().write(
        f"\n {length(x.get('scale'))}  variables and  {as_string(x.get('n.obs'))} observations.\n"
    )
    return Invisible(x)


@builtin("summary.princomp(object, loadings = FALSE, cutoff = 0.1, ...)")
def summarise_princomp(fit: List, with_loadings: bool, cutoff: float, _dots: Ignored) -> Value:
    """Mark a fit to be printed with the importance of its components."""
    return record(
        dict(fit.items()) | {"cutoff": cutoff, "print.loadings": with_loadings}, "summary.princomp"
    )


def _write_loadings(loadings: Value, digits: int, cutoff: float, dots: LazyDots | None) -> None:
    values, rows, columns = labelled_matrix(with_class(loadings))
    cells = shaped(invoke("format", values.round(digits))).copy()
    cells[np.abs(values) < cutoff] = " " * len(cells[0, 0])
    current().write("\nLoadings:\n")
    print_value(matrix(cells, rows, columns), dots, quote=False)


@builtin(
    "print.summary.princomp(x, digits = 3L, loadings = x$print.loadings, cutoff = x$cutoff, ...)"
)
def print_princomp_summary(
    x: List,
    digits: int,
    with_loadings: bool | None = None,
    cutoff: float | None = None,
    dots: LazyDots | None = None,
) -> Invisible:
    """Print the importance of the components, and their loadings if asked."""
    current().write("Importance of components:\n")
    print_value(_importance(x, names_of(x.get("sdev")) or [], None), dots)
    if as_flag(x.get("print.loadings")) if with_loadings is None else with_loadings:
        _write_loadings(
            x.get("loadings"),
            digits,
            as_number(x.get("cutoff")) if cutoff is None else cutoff,
            dots,
        )
    return Invisible(x)


@builtin("loadings(x, ...)")
def loadings(x: List, _dots: Ignored) -> Value:
    """The loadings of a `princomp` or `factanal` fit."""
    return x.get("loadings")


@builtin("print.loadings(x, digits = 3L, cutoff = 0.1, sort = FALSE, ...)")
def print_loadings(x: Value, digits: int, cutoff: float, sort: bool, dots: LazyDots) -> Invisible:
    """Print loadings with the small ones blank, and the variance that each column explains."""
    values, _, columns = labelled_matrix(shown := with_class(x))
    if sort:
        sizes = np.abs(values)
        order = np.argsort(
            np.where(sizes.max(axis=1) < 0.5, sizes.shape[1], sizes.argmax(axis=1)), kind="stable"
        )
        shown = invoke("[", shown, order + 1, True, drop=False)
    _write_loadings(shown, digits, cutoff, dots)
    squares = (values**2).sum(axis=0)
    table = {"SS loadings": squares, "Proportion Var": squares / len(values)}
    if len(squares) > 1:
        table["Cumulative Var"] = (squares / len(values)).cumsum()
    current().write("\n")
    print_value(matrix(np.array(list(table.values())).round(digits), list(table), columns))
    return Invisible(x)


@builtin("cancor(x, y, xcenter = TRUE, ycenter = TRUE)")
def cancor(x: Value, y: Value, x_center: Value, y_center: Value) -> Value:
    """Canonical correlations: the combinations of `x` and of `y` that are most correlated."""

    def decomposed(value: Value, center: Value) -> tuple[Array, Array, Any, Value]:
        data, _, names = labelled_matrix(value)
        means = _setting(center, lambda: data.mean(axis=0), data.shape[1], "center")
        qr = invoke("qr", data if means is None else data - means)
        rank = as_int(qr.get("rank"))
        kept = names and names.take(as_integers(qr.get("pivot"))[:rank] - 1)
        centre = np.zeros(data.shape[1]) if means is None else double(means, names=names)
        return (
            shaped(invoke("qr.Q", qr))[:, :rank],
            shaped(invoke("qr.R", qr))[:rank, :rank],
            kept,
            to_value(centre),
        )

    if row_count(x) != row_count(y):
        raise RError("unequal number of rows in 'cancor'")
    (qx, rx, x_names, x_means), (qy, ry, y_names, y_means) = (
        decomposed(x, x_center),
        decomposed(y, y_center),
    )
    u, correlations, vt = np.linalg.svd(qx.T @ qy)
    x_coef, y_coef = (
        matrix(np.linalg.solve(rx, u), x_names),
        matrix(np.linalg.solve(ry, vt.T), y_names),
    )
    return record(
        {
            "cor": correlations,
            "xcoef": x_coef,
            "ycoef": y_coef,
            "xcenter": x_means,
            "ycenter": y_means,
        }
    )
