"""Reading a mixed model: its effects, variances and residuals."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Dots,
    Ignored,
    Unsupported,
    builtin,
    current,
    generic,
    invoke,
    provides,
)
from rlite.library.lme4.fitting import refit_ml
from rlite.library.lme4.formulas import nobars
from rlite.library.lme4.models import Fit
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.frames import variable_names
from rlite.library.stats.models.generics import log_likelihood
from rlite.numerics.mixed_models import triangles
from rlite.toolkit.fit_checks import own
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    data_frame,
    dimnames_of,
    double,
    length,
    make_call,
    make_factor,
    make_list,
    matrix,
    names_attr,
    record,
    row_count,
    row_labels,
    shaped,
    with_attr,
    with_attrs,
    with_class,
)

generic("fixef(object, ...)", "Give the fixed effects of a mixed model.")
generic("ranef(object, ...)", "Give the predicted random effects of a mixed model.")
generic("VarCorr(x, ...)", "Give the variances and correlations of a mixed model's random effects.")


generic("ngrps(object, ...)", "Count the levels of each grouping factor.")


@builtin("ngrps.factor(object, ...)")
def count_levels(x: Value, _dots: Ignored) -> Value:
    """Count the levels of a factor."""
    return length(attr(x, "levels"))


@builtin("dummy(f, levelsToKeep)")
def indicators(x: Value, kept: Value = None) -> Value:
    """Give a column of zeros and ones for each of these levels: by default, all but the first."""
    groups = invoke("as.factor", x)
    levels = attr(groups, "levels")
    table = matrix(
        1.0 * (as_integers(groups)[:, None] == np.arange(length(levels)) + 1), None, levels
    )
    table = invoke("[<-", table, invoke("is.na", groups), MISSING, value=NA_REAL)
    return invoke("[", table, MISSING, -1 if kept is None else kept, drop=False)


@builtin("fixef.merMod(object, add.dropped = FALSE, ...)")
def fixed_effects(x: Value, dropped: bool = False, _dots: Ignored = None) -> Value:
    """Give the fixed effects, with NA for any that were dropped as redundant if `add.dropped`."""
    fit = Fit(x)
    if not dropped:
        return double(fit.beta, names=fit.names)
    model = fit.model()
    values = np.full(model.design.columns.width, NA_REAL)
    values[model.kept] = fit.beta
    return double(values, names=model.design.names)


def _table(columns: list[tuple[Any, Array]], rows: Any) -> List:
    return data_frame([(name, np.array(column)) for name, column in columns], rows)


@builtin("ranef.merMod(object, condVar = TRUE, drop = FALSE, whichel = NULL, postVar = FALSE, ...)")
def random_effects(
    x: Value,
    variances: bool = True,
    drop: bool = False,
    chosen: Value = None,
    old_variances: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Give a data frame of effects for each grouping factor, with their conditional variances."""
    fit, tables, variances = Fit(x), {}, variances or old_variances
    for group in dict.fromkeys(fit.groups):
        terms = [at for at, name in enumerate(fit.groups) if name == group]
        effects, spreads = ([fit.get(name).data[at] for at in terms] for name in ("b", "postVar"))
        columns = [
            pair
            for at, b in zip(terms, effects, strict=True)
            for pair in zip(fit.columns[at], shaped(b).T, strict=True)
        ]
        spread = (
            spreads[0]
            if len(terms) == 1
            else make_list(spreads, names=[".".join(fit.columns[at]) for at in terms])
        )
        tables[group] = with_attr(
            _table(columns, dimnames_of(effects[0])[0]), "postVar", spread if variances else None
        )
        if drop and len(columns) == 1:
            vector = double(columns[0][1], names=dimnames_of(effects[0])[0])
            tables[group] = with_attr(vector, "postVar", as_doubles(spread) if variances else None)
    return with_class(
        invoke("[", record(tables), MISSING if chosen is None else chosen), "ranef.mer"
    )


@builtin("print.ranef.mer(x, ...)", visible=False)
def print_random_effects(x: List, dots: Dots) -> Value:
    """Print the random effects of each grouping factor."""
    invoke("print", with_class(x), dots)
    if known := [
        f"\u201c{name}\u201d" for name, table in x.items() if attr(table, "postVar") is not None
    ]:
        current().write(f"with conditional variances for {' '.join(known)} \n")
    return x


@builtin("as.data.frame.ranef.mer(x, ...)")
def stacked_effects(x: List, _dots: Ignored) -> Value:
    """Give a row for each random effect, with its conditional standard deviation."""
    parts = []
    for group, table in x.items():
        levels, names, spread = (
            row_labels(table).data,
            as_strings(names_attr(table)),
            attr(table, "postVar"),
        )
        values, order = (
            np.concatenate([as_doubles(each) for each in table.data]),
            np.argsort(as_doubles(table.data[0])),
        )
        columns = {
            "grpvar": character([group] * len(values)),
            "term": make_factor(np.repeat(np.arange(len(names)) + 1, len(levels)), names),
            "grp": make_factor(np.tile(np.argsort(order) + 1, len(names)), levels[order]),
            "condval": values,
        }
        if spread is not None:
            blocks = spread.data if isinstance(spread, List) else [spread]
            columns["condsd"] = np.sqrt(
                np.concatenate([np.diagonal(shaped(each)).ravel("F") for each in blocks])
            )
        parts.append(data_frame(columns))
    return invoke("rbind", *parts)


@builtin("coef.merMod(object, ...)")
def group_coefficients(x: Value, _dots: Ignored) -> Value:
    """Give each level's own coefficients: the fixed effects plus its random ones."""
    fit = Fit(x)
    effects: Any = random_effects(x, False)
    fixed = dict(zip(as_strings(fit.names), fit.beta, strict=True))
    fixed = {name: 0.0 for names in fit.columns for name in names if name not in fixed} | fixed
    tables = {}
    for group, table in effects.items():
        columns = {name: np.full(row_count(table), value) for name, value in fixed.items()}
        for name, column in table.items():
            columns[name] += as_doubles(column)
        tables[group] = _table(list(columns.items()), row_labels(table))
    return record(tables, "coef.mer")


@builtin("VarCorr.merMod(x, sigma = 1, ...)")
def variance_components(x: Value, _sigma: Unsupported = None, _dots: Ignored = None) -> Value:
    """Give each random term's covariance matrix, with its standard deviations and correlations."""
    fit, blocks = Fit(x), []
    for names, factor in zip(
        fit.columns, triangles(fit.theta, list(map(len, fit.columns))), strict=True
    ):
        covariance = fit.sigma ** (2 * (not fit.family)) * factor @ factor.T
        spread = np.sqrt(np.diag(covariance))
        with np.errstate(invalid="ignore"):
            correlation = np.where(np.eye(len(names)), 1.0, covariance / np.outer(spread, spread))
        block = with_class(matrix(covariance, names, names), "vcmat_us", "matrix", "array")
        more = {
            "stddev": double(spread, names=names),
            "correlation": matrix(correlation, names, names),
        }
        blocks.append(with_attrs(block, attrs_of(block) | more))
    labels = invoke(
        "make.names" if len(set(fit.groups)) < len(fit.groups) else "identity",
        character(fit.groups),
    )
    attrs = {
        "names": invoke("make.unique", labels),
        "sc": box(fit.sigma),
        "useSc": box(not fit.family),
    }
    return with_class(List(blocks, attrs), "VarCorr.merMod")


@builtin(
    """as.data.frame.VarCorr.merMod(x, row.names = NULL, optional = FALSE, order = c("cov.last",
    "lower.tri"), ...)"""
)
def stacked_variances(
    x: List, _rows: Unsupported, _optional: Ignored, order: Choice, _dots: Ignored
) -> Value:
    """Give a row for each variance and covariance, with its standard deviation or correlation."""
    rows: list[tuple[Any, ...]] = []
    for group, block in x.items():
        names, spread = as_strings(dimnames_of(block)[0]), as_doubles(attr(block, "stddev"))
        pairs = [(i, j) for i in range(len(names)) for j in range(i, len(names))]
        for i, j in sorted(pairs, key=lambda pair: order == "cov.last" and pair[0] != pair[1]):
            scaled = spread[i] if i == j else shaped(attr(block, "correlation"))[i, j]
            rows.append(
                (group, names[i], None if i == j else names[j], shaped(block)[i, j], scaled)
            )
    if as_flag(attr(x, "useSc")):
        rows.append(
            ("Residual", None, None, as_number(attr(x, "sc")) ** 2, as_number(attr(x, "sc")))
        )
    makers = {
        "grp": character,
        "var1": character,
        "var2": character,
        "vcov": double,
        "sdcor": double,
    }
    return data_frame(
        {
            name: make(list(column))
            for (name, make), column in zip(makers.items(), zip(*rows, strict=True), strict=True)
        }
    )


def _deviances(fit: Fit) -> Array:
    if not fit.family:
        return fit.array("weights") * (fit.array("y") - fit.array("mu")) ** 2
    return fit.family.distribution.deviances(fit.array("y"), fit.array("mu"), fit.array("weights"))


@builtin("residuals.merMod(object, type = NULL, scaled = FALSE, ...)")
def mixed_residuals(x: Value, kind: str | None, scaled: bool, _dots: Ignored = None) -> Value:
    """Give "response", "working", "pearson" or "deviance" residuals, in units of sigma if `scaled`."""
    fit = Fit(x)
    kind = as_string(
        invoke(
            "match.arg",
            kind or ("deviance" if fit.family else "response"),
            character(["deviance", "pearson", "working", "response"]),
        )
    )
    values = fit.array("y") - fit.array("mu")
    if kind == "deviance":
        values = np.sign(values) * np.sqrt(np.maximum(_deviances(fit), 0))
    elif kind == "pearson":
        values *= np.sqrt(
            fit.array("weights")
            / (fit.family.distribution.variance(fit.array("mu")) if fit.family else 1)
        )
    elif kind == "working" and fit.family:
        values /= fit.family.link.slope(fit.array("eta"))
    return fit.by_row(values / fit.sigma**scaled)


@builtin("fitted.merMod(object, ...)")
def mixed_fitted(x: Value, _dots: Ignored) -> Value:
    """Give the fitted means, with the random effects."""
    return Fit(x).by_row(Fit(x).array("mu"))


@builtin("logLik.merMod(object, REML = NULL, ...)")
def mixed_log_likelihood(x: Value, reml: bool | None = None, _dots: Ignored = None) -> Value:
    """Give the log-likelihood, or the restricted one of a REML fit."""
    fit = Fit(x)
    criterion = as_number(fit.get("criterion"))
    if reml is not None and reml != fit.reml and not fit.family:
        criterion = fit.model().linear(reml).deviance(fit.theta)
    return log_likelihood(-criterion / 2, fit.parameters, nobs=fit.rows, nall=fit.rows)


@builtin("deviance.merMod(object, REML = NULL, ...)")
def mixed_deviance(x: Value, reml: bool | None, _dots: Ignored) -> Value:
    """Give minus twice the log-likelihood; for `glmer`, the sum of squared deviance residuals."""
    return (
        float(_deviances(Fit(x)).sum())
        if Fit(x).family
        else -2 * as_number(mixed_log_likelihood(x, reml))
    )


@builtin("REMLcrit(object)")
def reml_criterion(x: Value) -> Value:
    """Give minus twice the restricted log-likelihood."""
    return -2 * as_number(mixed_log_likelihood(x, True))


@builtin("extractAIC.merMod(fit, scale = 0, k = 2, ...)")
def mixed_aic(x: Value, _scale: Ignored, k: float, _dots: Ignored) -> Value:
    """Give the number of parameters, and the AIC of the maximum-likelihood fit."""
    fit = Fit(refit_ml(x))
    return double([fit.parameters, as_number(fit.get("criterion")) + k * fit.parameters])


def mixed_covariance(x: Value, curved: bool | None = None) -> Value:
    """Unless `curved` is false, that of `glmer` allows for the uncertainty in theta."""
    fit = Fit(x)
    if curved and not (fit.family and fit.slots["optinfo"].get("derivs")):
        raise RError("'use.hessian=TRUE' specified, but Hessian is unavailable")
    root = fit.array("RX")
    covariance = (
        np.linalg.inv(root.T @ root) * fit.sigma**2 if curved is False else fit.array("vcov")
    )
    return matrix(covariance, fit.names, fit.names)


@builtin("formula.merMod(x, fixed.only = FALSE, random.only = FALSE, ...)")
def mixed_formula(x: Value, fixed_only: bool, random_only: bool, _dots: Ignored) -> Value:
    """Give the formula, or its fixed or its random part."""
    if random_only:
        whole = Fit(x).get("formula")
        bars = joined(make_call("(", bar) for bar in Fit(x).get("bars").data)
        return Call(whole.fn, (whole.args[0], bars), None, whole.attrs)
    return nobars(Fit(x).get("formula")) if fixed_only else Fit(x).get("formula")


@builtin("isSingular(x, tol = 1e-4)")
def is_singular(x: Value, tolerance: float) -> Value:
    """Say whether a variance is nearly zero, or a correlation nearly perfect."""
    return bool((Fit(x).theta[as_doubles(attr(x, "lower")) == 0] < tolerance).any())


def named_theta(fit: Fit) -> Value:
    names = [
        ".".join(map(str, [group, *dict.fromkeys((below, name))]))
        for group, columns in zip(fit.groups, fit.columns, strict=True)
        for at, name in enumerate(columns)
        for below in columns[at:]
    ]
    return double(fit.theta, names=names)


def group_sizes(fit: Fit) -> Value:
    factors = fit.slots["flist"]
    return double(
        [length(attr(each, "levels")) for each in factors.data], names=names_attr(factors)
    )


@builtin("terms.merMod(x, fixed.only = TRUE, random.only = FALSE, ...)")
def mixed_terms(x: Value, fixed_only: bool, _random: Unsupported, _dots: Ignored) -> Value:
    """Give the terms of the fixed part, or of all the variables."""
    return Fit(x).get("terms") if fixed_only else attr(Fit(x).frame, "terms")


@builtin("vcov.merMod(object, correlation = TRUE, use.hessian = NULL, full = FALSE, sigm, ...)")
def covariance_as_matrix_class(
    x: Value,
    correlation: bool,
    curved: bool | None,
    _full: Unsupported = None,
    _sigma: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Give the covariance of the fixed effects as a Matrix, with their `correlation` among its factors."""
    plain = mixed_covariance(x, curved)
    invoke("loadNamespace", "Matrix")
    shape = {"Dim": attr(plain, "dim"), "Dimnames": attr(plain, "dimnames")}
    factors = {}
    if correlation and length(plain):
        factors["correlation"] = invoke(
            "new", "corMatrix", x=as_doubles(invoke("cov2cor", plain)), **shape
        )
    return invoke("new", "dpoMatrix", x=as_doubles(plain), factors=record(factors), **shape)


@builtin('weights.merMod(object, type = c("prior", "working"), ...)')
def mixed_weights(x: Value, kind: Choice, _dots: Ignored) -> Value:
    """Give the prior weights, or those of the last step of reweighting."""
    return double(Fit(x).array("weights") if kind == "prior" else Fit(x).working_weights())


@builtin('model.matrix.merMod(object, type = c("fixed", "random"), ...)')
def mixed_design(x: Value, kind: Choice, _dots: Ignored) -> Value:
    """Give the design of the fixed part, or the sparse one of the random part."""
    return Fit(x).get("X") if kind == "fixed" else invoke(own("lme4", "getME"), x, "Z")


@builtin("model.frame.merMod(formula, fixed.only = FALSE, ...)")
def mixed_frame(x: Value, fixed_only: bool, _dots: Ignored) -> Value:
    """Give the model frame, or only the variables of the fixed part."""
    fit = Fit(x)
    names = character(variable_names(attr(fit.get("terms"), "variables")))
    return invoke("[", fit.frame, names) if fixed_only else fit.frame


_READERS: dict[str, tuple[str, Any]] = {
    "sigma.merMod": ("the residual standard deviation", lambda fit: fit.sigma),
    "nobs.merMod": ("the number of rows fitted", lambda fit: fit.rows),
    "df.residual.merMod": ("the rows less the parameters", lambda fit: fit.rows - fit.parameters),
    "getCall.merMod": ("the call", lambda fit: fit.slots["call"]),
    "family.merMod": ("the family", lambda fit: fit.get("family") or invoke("gaussian")),
    "ngrps.merMod": ("the number of levels of each grouping factor", group_sizes),
    "isREML": ("TRUE for a fit by REML", lambda fit: fit.reml),
    "isNLMM": ("FALSE, as rlite fits no nonlinear ones", lambda _: False),
    "isLMM": ("TRUE for a fit by `lmer`", lambda fit: not fit.family),
    "isGLMM": ("TRUE for a fit by `glmer`", lambda fit: bool(fit.family)),
}
provides("""sigma.merMod nobs.merMod df.residual.merMod getCall.merMod
    family.merMod ngrps.merMod isNLMM isREML isLMM isGLMM""")


def _declare_reader(name: str, meaning: str, read: Any) -> None:
    def reader(x: Value, _dots: Ignored) -> Value:
        return read(Fit(x))

    reader.__doc__ = f"Of a mixed model, give {meaning}."
    builtin(f"{name}(object, ...)")(reader)


for _name, _reader in _READERS.items():
    _declare_reader(_name, *_reader)
