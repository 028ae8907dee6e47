"""Regression diagnostics: what would change if each observation were left out."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, generic, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.base.matrices.qr import is_qr, reflections_of
from rlite.library.stats.models.decomposition import leverages_of, orthonormal_basis
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.generalized_methods import dispersion_of
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.linear_methods import (
    residual_df,
    unscaled_covariance,
    weighted_residuals,
)
from rlite.library.stats.p_values import upper_tail
from rlite.syntax import deparse_lines
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attrs_of,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    extract,
    inherits,
    logical,
    matrix,
    names_attr,
    record,
    shaped,
    unsupported,
    with_attr,
)

_FULL_LEVERAGE = 1 - 1e-12

generic("influence(model, ...)", "Compute the quantities that regression diagnostics are made of.")
generic(
    "hatvalues(model, ...)",
    """Get each observation's leverage.

    > sum(hatvalues(lm(dist ~ speed, cars)))
    [1] 2
    """,
)
generic("rstandard(model, ...)", "Get the residuals over their standard errors.")
generic("rstudent(model, ...)", "Get the residuals, each scaled by the fit without its own row.")
generic("cooks.distance(model, ...)", "Measure how far each observation moves the fitted values.")
generic("dfbeta(model, ...)", "Get the change in each coefficient that each observation makes.")
generic("dfbetas(model, ...)", "Get `dfbeta` in units of the coefficients' standard errors.")


def _refilled(omitted: Value, x: Value, filler: float) -> Value:
    """Pad the rows that `na.exclude` left out with something other than NA."""
    longer = padded(omitted, x)
    return x if longer is x else double(np.nan_to_num(longer.data, nan=filler), longer.attrs)


def _leaving_out(
    hat: Array, rank: int, residuals: Array, limit: float
) -> tuple[Array, Array, Array]:
    """Each row's leverage, and its residual and the residual spread in a fit without it."""
    hat[hat >= limit] = 1.0
    deleted = np.where(hat < 1, residuals / (1 - hat), 0.0)
    squares = residuals @ residuals - residuals * deleted
    return hat, deleted, np.sqrt(squares / (len(hat) - rank - 1))


@builtin("qr.influence(qr, res, tol = 10 * .Machine$double.eps)")
def qr_influence(qr: List, residuals: Value, tolerance: float) -> Value:
    """Get the leverages, and the residual spread without each row, from a QR decomposition."""
    basis = reflections_of(qr).basis()
    hat, _, spread = _leaving_out(
        (basis**2).sum(axis=1), basis.shape[1], as_doubles(residuals), 1 - tolerance
    )
    return record({"hat": hat, "sigma": spread})


@builtin("lm.influence(model, do.coef = TRUE)", needs="inherits(model, 'lm')")
def lm_influence(fit: List, with_coefficients: bool) -> List:
    """Get the leverages, and the coefficients' change and residual spread without each row."""
    if inherits(fit, "mlm"):
        unsupported("influence measures for a matrix response")
    complete = record({name: value for name, value in fit.items() if name != "na.action"})
    residuals = box(weighted_residuals(with_attr(complete, "class", attrs_of(fit)["class"])))
    e, rank = residuals.data, as_int(fit.get("rank"))
    e = np.where(np.abs(e) < 100 * np.finfo(float).eps * np.median(np.abs(e)), 0.0, e)
    hat = leverages_of(fit) if rank else np.zeros(len(e))
    hat, deleted, spread = _leaving_out(hat, rank, e, _FULL_LEVERAGE)
    omitted, names = fit.get("na.action"), names_attr(residuals)
    fields = {"hat": _refilled(omitted, double(hat, names=names), 0.0)}
    if with_coefficients and rank:
        basis, inverse = orthonormal_basis(fit)
        changes = matrix(basis @ inverse.T * deleted[:, None], names, unscaled_covariance(fit)[1])
        fields["coefficients"] = _refilled(omitted, changes, 0.0)
    overall = math.sqrt(e @ e / max(len(e) - rank, 1))
    fields["sigma"] = _refilled(omitted, double(spread, names=names), overall)
    return record({**fields, "wt.res": padded(omitted, double(e, names=names))})


@builtin("influence.lm(model, do.coef = TRUE, ...)")
def influence_lm(fit: List, with_coefficients: bool, _dots: Ignored = None) -> List:
    """Like `lm.influence`; a generalised fit gets both deviance and Pearson residuals."""
    found = lm_influence(fit, with_coefficients)
    if not inherits(fit, "glm"):
        return found
    fields = {("dev.res" if name == "wt.res" else name): value for name, value in found.items()}
    used = logical(as_doubles(invoke("weights", fit)) != 0)
    return record({**fields, "pear.res": extract(invoke("residuals", fit, type="pearson"), [used])})


class _Influence:
    """The arrays of an `influence` result, which is computed if it was not given."""

    def __init__(self, fit: List, given: List | None, *, coefficients: bool = False) -> None:
        self.parts = given or influence_lm(fit, coefficients)
        self.hat, self.sigma = self.array("hat"), self.array("sigma")
        self.residuals = self.array("wt.res" if self.parts.get("wt.res") else "dev.res")

    def array(self, name: str, instead: Value = None) -> Array:
        return shaped(box(self.parts.get(name) if instead is None else instead))

    def named(self, values: Array) -> Value:
        return double(np.where(np.isinf(values), np.nan, values), attrs_of(self.parts.get("hat")))


def _scale(fit: List, given: float | None) -> float:
    if given is not None:
        return given
    df = as_number(fit.get("df.residual"))  # NA for a robust fit
    return float(np.sqrt(np.float64(as_number(invoke("deviance", fit))) / df))


@builtin("hatvalues.lm(model, infl = lm.influence(model, do.coef = FALSE), ...)")
def hatvalues_lm(fit: List, given: List | None = None, _dots: Ignored = None) -> Value:
    """Get the diagonal of the hat matrix."""
    if given is None and inherits(fit, "mlm"):
        return double(leverages_of(fit))
    return (given or lm_influence(fit, False)).get("hat")


@builtin("hat(x, intercept = TRUE)")
def hat(x: Value, intercept: bool) -> Value:
    """Get the leverages of the rows of a matrix, or of its QR decomposition."""
    qr = x if is_qr(x) else invoke("qr", invoke("cbind", 1.0, x) if intercept else x)
    return double((reflections_of(qr).basis() ** 2).sum(axis=1))


@builtin(
    """rstandard.lm(model, infl = lm.influence(model, do.coef = FALSE),
    sd = sqrt(deviance(model)/df.residual(model)), type = c("sd.1", "predictive"), ...)"""
)
def rstandard_lm(
    fit: List,
    given: List | None = None,
    sd: float | None = None,
    kind: Choice = "sd.1",
    _dots: Ignored = None,
) -> Value:
    """Standardise a linear fit's residuals, or get the errors of leave-one-out prediction."""
    found = _Influence(fit, given)
    left = 1 - found.hat
    return found.named(
        found.residuals / (_scale(fit, sd) * np.sqrt(left) if kind == "sd.1" else left)
    )


@builtin(
    """rstandard.glm(model, infl = influence(model, do.coef = FALSE),
    type = c("deviance", "pearson"), ...)"""
)
def rstandard_glm(
    fit: List, given: List | None = None, kind: Choice = "deviance", _dots: Ignored = None
) -> Value:
    """Standardise the deviance or Pearson residuals of a generalised linear fit."""
    found = _Influence(fit, given)
    residuals = found.residuals if kind == "deviance" else found.array("pear.res")
    return found.named(residuals / np.sqrt(dispersion_of(fit)[0] * (1 - found.hat)))


@builtin("rstudent.lm(model, infl = lm.influence(model, do.coef = FALSE), res = infl$wt.res, ...)")
def rstudent_lm(
    fit: List, given: List | None = None, residuals: Value = None, _dots: Ignored = None
) -> Value:
    """Studentise a linear fit's residuals."""
    found = _Influence(fit, given)
    return found.named(found.array("wt.res", residuals) / (found.sigma * np.sqrt(1 - found.hat)))


@builtin("rstudent.glm(model, infl = influence(model, do.coef = FALSE), ...)")
def rstudent_glm(fit: List, given: List | None = None, _dots: Ignored = None) -> Value:
    """Approximate the studentised residuals of a generalised linear fit."""
    found = _Influence(fit, given)
    squares = found.residuals**2 + found.hat * found.array("pear.res") ** 2 / (1 - found.hat)
    values = np.sign(found.residuals) * np.sqrt(squares)
    is_scaled = Family(fit.get("family")).name in ("binomial", "poisson")
    return found.named(values if is_scaled else values / found.sigma)


def _cook(residuals: Array, hat: Array, variance: float, rank: int) -> Array:
    return (residuals / (1 - hat)) ** 2 * hat / (variance * rank)


@builtin(
    """cooks.distance.lm(model, infl = lm.influence(model, do.coef = FALSE),
    res = weighted.residuals(model), sd = sqrt(deviance(model)/df.residual(model)),
    hat = infl$hat, ...)"""
)
def cooks_distance_lm(
    fit: List,
    given: List | None = None,
    residuals: Value = None,
    sd: float | None = None,
    hat: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Get Cook's distances for a linear fit."""
    found, rank = _Influence(fit, given), as_int(fit.get("rank"))
    e = found.residuals if residuals is None else as_doubles(residuals)
    return found.named(_cook(e, found.array("hat", hat), _scale(fit, sd) ** 2, rank))


@builtin(
    """cooks.distance.glm(model, infl = influence(model, do.coef = FALSE), res = infl$pear.res,
    dispersion = summary(model)$dispersion, hat = infl$hat, ...)"""
)
def cooks_distance_glm(
    fit: List,
    given: List | None = None,
    residuals: Value = None,
    dispersion: float | None = None,
    hat: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Approximate Cook's distances for a generalised linear fit."""
    found, variance = _Influence(fit, given), dispersion or dispersion_of(fit)[0]
    e, leverages = found.array("pear.res", residuals), found.array("hat", hat)
    return found.named(_cook(e, leverages, variance, as_int(fit.get("rank"))))


@builtin(
    "dffits(model, infl = lm.influence(model, do.coef = FALSE), res = weighted.residuals(model))",
    needs="inherits(model, 'lm')",
)
def dffits(fit: List, given: List | None = None, residuals: Value = None) -> Value:
    """Get the change that each observation makes in its own fitted value, in standard errors."""
    found = _Influence(fit, given)
    e = found.residuals if residuals is None else as_doubles(residuals)
    return found.named(e * np.sqrt(found.hat) / (found.sigma * (1 - found.hat)))


@builtin(
    "covratio(model, infl = lm.influence(model, do.coef = FALSE), res = weighted.residuals(model))",
    needs="inherits(model, 'lm')",
)
def covratio(fit: List, given: List | None = None, residuals: Value = None) -> Value:
    """Get the factor by which leaving out each observation changes the coefficients' variance."""
    found, df = _Influence(fit, given), residual_df(fit)
    e = found.residuals if residuals is None else as_doubles(residuals)
    studentised = e / (found.sigma * np.sqrt(1 - found.hat))
    studentised[np.isinf(studentised)] = np.nan
    ratios = ((df - 1 + studentised**2) / df) ** as_int(fit.get("rank"))
    return found.named(1 / ((1 - found.hat) * ratios))


@builtin("dfbeta.lm(model, infl = lm.influence(model, do.coef = TRUE), ...)")
def dfbeta_lm(fit: List, given: List | None = None, _dots: Ignored = None) -> Any:
    """Get the change in each coefficient that each observation makes."""
    return (given or lm_influence(fit, True)).get("coefficients")


@builtin("dfbetas.lm(model, infl = lm.influence(model, do.coef = TRUE), ...)")
def dfbetas_lm(fit: List, given: List | None = None, _dots: Ignored = None) -> Any:
    """Get the change in each coefficient that each observation makes, in standard errors."""
    found = _Influence(fit, given, coefficients=True)
    errors = np.sqrt(np.diagonal(shaped(box(unscaled_covariance(fit)[2]))))
    changes = found.array("coefficients") / np.outer(found.sigma, errors)
    return double(changes, attrs_of(found.parts.get("coefficients")))


@builtin("influence.measures(model, infl = influence(model))")
def influence_measures(fit: List, given: List | None = None) -> Value:
    """Tabulate `dfbetas`, `dffits`, `covratio`, Cook's distance and leverage, and flag the large."""
    found = _Influence(fit, given, coefficients=True)
    changes, rank, variance = (
        dfbetas_lm(fit, found.parts),
        as_int(fit.get("rank")),
        _scale(fit, None) ** 2,
    )
    ratios = (found.sigma**2 / variance) ** rank / (1 - found.hat)
    moves = as_doubles(dffits(fit, found.parts))
    distances = as_doubles(invoke("cooks.distance", fit, found.parts))
    ratios[np.isinf(ratios)] = np.nan
    count = np.float64(np.count_nonzero(found.hat))
    flags = [
        np.abs(shaped(changes)) > 1,
        np.abs(moves) > 3 * np.sqrt(rank / (count - rank)),
        np.abs(1 - ratios) > 3 * rank / (count - rank),
        upper_tail("f", distances, rank, count - rank) < 0.5,
        found.hat > 3 * rank / count,
    ]
    rows, coefficients = dimnames_of(changes)
    columns = [f"dfb.{name}" for name in as_strings(invoke("abbreviate", _short(coefficients)))]
    cells = np.column_stack([shaped(changes), moves, ratios, distances, found.hat])
    table = matrix(cells, rows, [*columns, "dffit", "cov.r", "cook.d", "hat"])
    marked = logical(np.column_stack(flags), table.attrs, na=np.isnan(cells))
    return record({"infmat": table, "is.inf": marked, "call": fit.get("call")}, "infl")


def _short(names: Value) -> Value:
    return character([re.sub(r"^\(Intercept\)$", "1_", name) for name in as_strings(names)])


def _indented_call(x: List) -> str:
    return " ".join(deparse_lines(x.get("call")))


@builtin('print.infl(x, digits = max(3L, getOption("digits") - 4L), ...)')
def print_infl(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print influence measures, with a star for each influential observation."""
    write(f"Influence measures of\n\t {_indented_call(x)} :\n\n")
    table, flagged = x.get("infmat"), (shaped(x.get("is.inf")) == 1).any(axis=1)
    rows, columns = dimnames_of(table)
    names = as_strings(invoke("make.names", columns, unique=True))
    cells = [*zip(names, shaped(table).T, strict=True), ("inf", np.where(flagged, "*", " "))]
    print_value(data_frame(cells, rows), dots, digits=digits)
    return Invisible(x)


@builtin('summary.infl(object, digits = max(2L, getOption("digits") - 5L), ...)')
def summary_infl(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the measures of the influential observations only."""
    write(f"Potentially influential observations of\n\t {_indented_call(x)} :\n")
    flags = shaped(x.get("is.inf")) == 1
    flagged = np.flatnonzero(flags.any(axis=1))
    if not len(flagged):
        write("NONE\n")
        return Invisible(double([]))
    rows, columns = dimnames_of(x.get("infmat"))
    table = matrix(shaped(x.get("infmat"))[flagged], rows and rows.take(flagged), columns)
    texts = shaped(invoke("format", invoke("round", table, digits)))
    write("\n")
    print_value(
        character(texts + np.where(flags[flagged], "_*", "").astype(object), table.attrs),
        quote=False,
    )
    return Invisible(table)
