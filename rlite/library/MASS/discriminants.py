"""Linear and quadratic discriminant analysis, as in chapter 12 of Venables and Ripley (2002)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    alias,
    builtin,
    current,
    evaluate,
    generic,
    invoke,
)
from rlite.library.stats.models.design import design_for_prediction, design_of, design_of_fit
from rlite.library.stats.models.formulas import has_intercept
from rlite.library.stats.models.frames import frame_of_call, frame_of_fit, predictor_levels
from rlite.numerics.householder import triangle_of
from rlite.syntax import deparse_lines
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Call,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    dim_of,
    dimnames_of,
    double,
    inherits,
    integer,
    is_data_frame,
    levels_of,
    make_factor,
    matrix,
    names_of,
    old_class,
    record,
    shaped,
    unsupported,
    warn,
)

generic(
    "lda(x, ...)",
    """Linear discriminant analysis: classify by normal densities that share one covariance matrix.

    > fit <- MASS::lda(Species ~ ., iris)
    > mean(predict(fit)$class == iris$Species)
    [1] 0.98
    """,
)
generic("qda(x, ...)", "Quadratic discriminant analysis: each class has its own covariance matrix.")


class _Groups(NamedTuple):
    x: Array
    codes: Array  # from 0, among the groups that have members
    counts: Array
    means: Array
    prior: Array
    names: list[str]
    levels: list[str]
    dimnames: list[Any]

    def fields(self) -> dict[str, Any]:
        return {
            "prior": double(self.prior, names=self.names),
            "counts": integer(self.counts, names=self.names),
            "means": matrix(self.means, self.names, self.dimnames[1]),
        }


def _checked_prior(prior: Value, size: int) -> Array:
    shares = as_doubles(prior)
    if (shares < 0).any() or round(shares.sum(), 5) != 1:
        raise RError("invalid 'prior'")
    if len(shares) != size:
        raise RError("'prior' is of incorrect length")
    return shares


def _groups(x: Value, grouping: Value, prior: Value) -> _Groups:
    values = as_doubles(x).reshape(dim_of(x) or (), order="F")
    if not np.isfinite(values).all():
        raise RError("infinite, NA or NaN values in 'x'")
    factor = invoke("as.factor", grouping)
    if len(values) != len(as_integers(factor)):
        raise RError("nrow(x) and length(grouping) are different")
    if (as_integers(factor) < 0).any():
        raise RError("'grouping' has missing values")
    present, codes, counts = np.unique(
        as_integers(factor) - 1, return_inverse=True, return_counts=True
    )
    levels = levels_of(factor)
    names = [levels[at] for at in present]
    if empty := [level for level in levels if level not in names]:
        warn(
            f"group {empty[0]} is empty"
            if len(empty) == 1
            else f"groups {' '.join(empty)} are empty"
        )
    shares = counts / len(codes) if prior is None else _checked_prior(prior, len(levels))[present]
    means = np.array([values[codes == code].mean(0) for code in range(len(names))])
    return _Groups(values, codes, counts, means, shares, names, levels, dimnames_of(x))


def _classified(scores: Array, names: list[str], levels: list[str], rows: Any) -> dict[str, Any]:
    """Classes and posterior probabilities, from log densities that include the prior."""
    posterior = np.exp(scores - scores.max(1, keepdims=True))
    posterior /= posterior.sum(1, keepdims=True)
    best = as_integers(invoke("max.col", posterior))
    codes = np.array([NA_INT, *(levels.index(name) + 1 for name in names)]).take(best, mode="clip")
    return {"class": make_factor(codes, levels), "posterior": matrix(posterior, rows, names)}


def _linear_left_out(groups: _Groups, sphering: Array, df: int) -> Array:
    """Log densities of each row under the fit to the others, by a rank-one update."""
    points, centres, rows = groups.x @ sphering, groups.means @ sphering, np.arange(len(groups.x))
    own = points - centres[groups.codes]
    distances = np.column_stack([((points - centre) ** 2).sum(1) for centre in centres])
    overlaps = np.column_stack([((points - centre) * own).sum(1) for centre in centres])
    inflation = (groups.counts / (groups.counts - 1))[groups.codes]
    distances += overlaps**2 / (df / inflation - (own**2).sum(1))[:, None]
    distances[rows, groups.codes] *= inflation**2
    return np.log(groups.prior) - distances * (df - 1) / df / 2


def _linear(groups: _Groups, tolerance: float, unbiased: bool, left_out: bool) -> dict[str, Any]:
    within, size = groups.x - groups.means[groups.codes], len(groups.names)
    spread, rows = within.std(0, ddof=1), len(within)
    if len(constant := np.flatnonzero(spread < tolerance) + 1):
        listed = " ".join(as_strings(invoke("format", constant)))
        subject = (
            f"variable {listed} appears" if len(constant) == 1 else f"variables {listed} appear"
        )
        raise RError(f"{subject} to be constant within groups")
    df = rows - size * unbiased
    _, lengths, axes = np.linalg.svd(within / spread / np.sqrt(df), full_matrices=False)
    kept = lengths > tolerance
    if kept.sum() < within.shape[1]:
        warn("variables are collinear")
    sphering = axes[kept].T / lengths[kept] / spread[:, None]
    if left_out:
        return _classified(
            _linear_left_out(groups, sphering, df), groups.names, groups.levels, groups.dimnames[0]
        )
    between = (groups.means - groups.prior @ groups.means) @ sphering
    between *= np.sqrt(rows * groups.prior / (size - unbiased))[:, None]
    _, lengths, axes = np.linalg.svd(between, full_matrices=False)
    kept = lengths > tolerance * lengths[0]
    if not kept.any():
        raise RError("group means are numerically identical")
    scaling = matrix(sphering @ axes[kept].T, groups.dimnames[1], numbered(kept.sum(), "LD"))
    return groups.fields() | {
        "scaling": scaling,
        "lev": character(groups.levels),
        "svd": lengths[kept],
        "N": rows,
    }


def _quadratic_distances(x: Array, means: Array, scaling: Array) -> Array:
    return np.column_stack(
        [(((x - mean) @ scaling[:, :, at]) ** 2).sum(1) for at, mean in enumerate(means)]
    )


def _quadratic(groups: _Groups, unbiased: bool, left_out: bool) -> dict[str, Any]:
    width, df = groups.x.shape[1], groups.counts - unbiased
    if (groups.counts <= width).any():
        raise RError("some group is too small for 'qda'")
    scaling, log_determinants = np.empty((width, width, len(df))), np.empty(len(df))
    for at, name in enumerate(groups.names):
        within = (groups.x[groups.codes == at] - groups.means[at]) / np.sqrt(df[at])
        triangle = triangle_of(within)
        if (np.abs(triangle.diagonal()) <= 1e-7 * np.linalg.norm(within, axis=0)).any():
            raise RError(f"rank deficiency in group {name}")
        scaling[:, :, at] = np.linalg.inv(triangle) + 0.0
        log_determinants[at] = 2 * np.log(np.abs(triangle.diagonal())).sum()
    if left_out:
        distances = _quadratic_distances(groups.x, groups.means, scaling)
        own = np.arange(len(groups.x)), groups.codes
        inflation, shrink = (
            (groups.counts / (groups.counts - 1))[groups.codes],
            ((df - 1) / df)[groups.codes],
        )
        remaining = np.maximum(1 - inflation * distances[own] / df[groups.codes], 1e-10)
        distances[own] *= inflation**2 * shrink / remaining
        distances[own] += np.log(remaining) - width * np.log(shrink)
        scores = np.log(groups.prior) - (distances + log_determinants) / 2
        return _classified(scores, groups.names, groups.levels, groups.dimnames[0])
    labels = groups.dimnames[1], numbered(width), groups.names
    return groups.fields() | {
        "scaling": double(scaling, array_attrs(scaling.shape, labels)),
        "ldet": log_determinants,
        "lev": character(groups.levels),
        "N": len(groups.x),
    }


def _robust_quadratic(groups: _Groups) -> dict[str, Any]:
    """Each class's centre and spread come from the smallest ellipsoid that holds half of it."""
    fields = _quadratic(groups, True, False)
    found = [
        invoke("MASS::cov.mve", groups.x[groups.codes == at]) for at in range(len(groups.names))
    ]
    values, vectors = np.linalg.eigh([shaped(each.get("cov")) for each in found])
    scaling = np.moveaxis((vectors / np.sqrt(values)[:, None])[..., ::-1], 0, -1)
    centres = groups._replace(means=np.array([as_doubles(each.get("center")) for each in found]))
    return (
        fields
        | centres.fields()
        | {"scaling": double(scaling, fields["scaling"].attrs), "ldet": np.log(values).sum(1)}
    )


def _name(context: Context) -> str:
    return context.generic.partition(".")[0]


@builtin(
    """lda.default(x, grouping, prior = NULL, tol = 1e-04, method = c("moment", "mle", "mve", "t"),
    CV = FALSE, nu = 5, ..., subset = NULL)"""
)
def fit_matrix(
    context: Context,
    x: Value,
    grouping: Value,
    prior: Value,
    tolerance: float,
    method: Choice,
    left_out: bool,
    _nu: Ignored,
    _dots: Ignored,
    subset: Value,
) -> Value:
    """Fit to the columns of `x`. With `CV`, classify each row by the fit to the others instead."""
    name, call = _name(context), context.matched_call(_name(context))
    if is_data_frame(x):
        call = Call(call.fn, context.call.args, ("x", *context.call.names[1:]))
    x = invoke("as.matrix", x)
    if subset is not None:
        x, grouping = invoke("[", x, subset, MISSING, drop=False), invoke("[", grouping, subset)
    groups, unbiased = _groups(x, grouping, prior), method != "mle"
    if method in ("mve", "t"):
        if left_out or name == "lda" or method == "t":
            unsupported(f'method = "{method}" here; qda() has "mve", without CV')
        return record(_robust_quadratic(groups) | {"call": call}, name)
    fields = (
        _linear(groups, tolerance, unbiased, left_out)
        if name == "lda"
        else _quadratic(groups, unbiased, left_out)
    )
    return record(fields | {"call": call}, None if left_out else name)


def _without_intercept(frame: List, design: Any) -> Value:
    first = int(has_intercept(attr(frame, "terms")))
    return matrix(design.columns.matrix()[:, first:], design.row_names, design.names.data[first:])


@builtin("lda.formula(formula, data, ..., subset, na.action)")
def fit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = MISSING,
) -> Value:
    """Fit to the variables of a formula, whose left side is the class."""
    name = _name(context)
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    design, terms = design_of(frame), attr(frame, "terms")
    fit = invoke(f"MASS::{name}", _without_intercept(frame, design), frame.data[0], dots)
    added = {
        "call": context.matched_call(name),
        "terms": terms,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "na.action": attr(frame, "na.action"),
    }
    fields = dict(fit.items()) | without_nulls(added)
    return record(fields, old_class(fit))


def _new_points(context: Context, fit: List, newdata: Value) -> Value:
    if fit.get("terms") is not None:
        if newdata is MISSING:
            frame = frame_of_fit(fit)
            return _without_intercept(frame, design_of_fit(fit, frame))
        return _without_intercept(*design_for_prediction(fit, newdata))
    if newdata is MISSING:
        call = fit.get("call")
        newdata = evaluate(call.args[0], context.env)
        if "subset" in call.names:
            newdata = invoke(
                "[", newdata, evaluate(call.arg("subset"), context.env), MISSING, drop=False
            )
    return (
        invoke("as.matrix", newdata)
        if is_data_frame(newdata) or dim_of(newdata)
        else matrix(as_doubles(newdata)[None])
    )


def own_discriminants(context: Context, fit: List, dimensions: int | None) -> Value:
    """Those of the fit's own cases. `predict` would draw random numbers to break ties."""
    points, scaling = _new_points(context, fit, MISSING), fit.get("scaling")
    centred = shaped(points) - as_doubles(fit.get("prior")) @ shaped(fit.get("means"))
    names = as_strings(dimnames_of(scaling)[1])[:dimensions]
    return matrix(centred @ shaped(scaling)[:, :dimensions], dimnames_of(points)[0], names)


@builtin("predict.lda(object, newdata, prior = object$prior, dimen, method = 'plug-in', ...)")
def predict(
    context: Context,
    fit: List,
    newdata: Value = MISSING,
    prior: Value = None,
    dimensions: int | None = None,
    _method: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Each row's `class` and `posterior` probabilities, and for `lda` its discriminants `x`."""
    points, means = _new_points(context, fit, newdata), shaped(fit.get("means"))
    x, (rows, columns) = (
        as_doubles(points).reshape(dim_of(points) or (), order="F"),
        dimnames_of(points),
    )
    if x.shape[1] != means.shape[1]:
        raise RError("wrong number of variables")
    if (
        columns
        and (known := dimnames_of(fit.get("means"))[1])
        and as_strings(columns) != as_strings(known)
    ):
        warn("variable names in 'newdata' do not match those in 'object'")
    shares, scaling = (
        _checked_prior(prior or fit.get("prior"), len(means)),
        shaped(fit.get("scaling")),
    )
    names, levels = names_of(fit.get("prior")) or [], as_strings(fit.get("lev"))
    if inherits(fit, "qda"):
        distances = _quadratic_distances(x, means, scaling) + as_doubles(fit.get("ldet"))
        return record(_classified(np.log(shares) - distances / 2, names, levels, rows))
    x, centres = ((each - shares @ means) @ scaling[:, :dimensions] for each in (x, means))
    scores = x @ centres.T - (centres**2).sum(1) / 2 + np.log(shares)
    discriminants = matrix(x, rows, as_strings(dimnames_of(fit.get("scaling"))[1])[:dimensions])
    return record(_classified(scores, names, levels, rows) | {"x": discriminants})


@builtin("print.lda(x, ...)")
def print_fit(fit: List, dots: LazyDots) -> Invisible:
    """Print the prior probabilities and the means of the groups, and any linear discriminants."""
    if isinstance(call := fit.get("call"), Call):
        lines = deparse_lines(Call(call.fn, call.args, (None, *call.names[1:])))
        current().write("Call:\n" + "\n".join(lines) + "\n")
    parts = {"Prior probabilities of groups": fit.get("prior"), "Group means": fit.get("means")}
    if inherits(fit, "lda"):
        parts["Coefficients of linear discriminants"] = fit.get("scaling")
        if len(squares := as_doubles(fit.get("svd")) ** 2) > 1:
            shares = double(squares / squares.sum(), names=dimnames_of(fit.get("scaling"))[1])
            parts["Proportion of trace"] = invoke("round", shares, 4)
    for title, part in parts.items():
        current().write(f"\n{title}:\n")
        invoke("print", part, dots)
    return Invisible(fit)


@builtin("coef.lda(object, ...)")
def coefficients(fit: List, _dots: Ignored) -> Value:
    """The coefficients of the linear discriminants."""
    return fit.get("scaling")


alias("qda.default", "lda.default")
alias("qda.formula", "lda.formula")
alias("predict.qda", "predict.lda")
alias("print.qda", "print.lda")
