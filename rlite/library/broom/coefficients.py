"""`tidy` for regressions: a row for each coefficient."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, closure, invoke
from rlite.library.broom.tables import Columns, bare, field, fields, grid_of, labels_of, tabled
from rlite.values import (
    NA,
    NA_REAL,
    Array,
    List,
    Value,
    as_doubles,
    as_strings,
    character,
    inherits,
    is_matrix,
    names_of,
    unsupported,
)

_INFERENCE = ("estimate", "std.error", "statistic", "p.value")


def _aligned(table: Value, terms: list[Any]) -> Array:
    """The rows of a matrix for these terms, with NA for those that it lacks."""
    grid = grid_of(table)
    rows = dict(zip(labels_of(table, 0), grid, strict=True))
    absent = np.full(grid.shape[1], NA_REAL)
    return np.array([rows.get(term, absent) for term in terms]).reshape(-1, grid.shape[1])


def _columns(terms: list[Any], table: Array) -> Columns:
    return {"term": character(terms), **dict(zip(_INFERENCE, table.T.copy(), strict=False))}


def _intervals(fit: Value, level: float, terms: list[Any]) -> Array:
    bounds = invoke(closure("function(x, p) suppressMessages(confint(x, level = p))"), fit, level)
    if not is_matrix(bounds):
        return as_doubles(bounds).reshape(1, 2)
    return _aligned(bounds, terms)


def _normal_intervals(columns: Columns, level: float, df: Any = np.inf) -> Array:
    reach = as_doubles(invoke("stats::qt", (1 + level) / 2, df)) * columns["std.error"]
    return np.column_stack([columns["estimate"] - reach, columns["estimate"] + reach])


def _finished(columns: Columns, bounds: Array | None, exponentiate: bool, **last: Any) -> List:
    if bounds is not None:
        columns |= {"conf.low": bounds[:, 0].copy(), "conf.high": bounds[:, 1].copy()}
    if exponentiate:
        for name in {"estimate", "conf.low", "conf.high"} & columns.keys():
            columns[name] = np.exp(columns[name])
    return tabled(columns | {name.replace("_", "."): x for name, x in last.items()})


def _wald(terms: list[Any], estimates: Array, errors: Array) -> Columns:
    z = estimates / errors
    p = 2 * as_doubles(invoke("stats::pnorm", -np.abs(z)))
    return _columns(terms, np.column_stack([estimates, errors, z, p]))


@builtin("tidy.lm(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...)")
@builtin("tidy.nls(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...)")
@builtin("tidy.coxph(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...)")
@builtin("tidy.survreg(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...)")
def tidy_fit(x: Value, conf_int: bool, level: float, exponentiate: bool, _dots: Ignored) -> Value:
    """Estimates, standard errors and tests; `exponentiate` gives odds, rate or hazard ratios."""
    summary = invoke("summary", x)
    table = field(summary, "table" if inherits(x, "survreg") else "coefficients")
    terms = labels_of(table, 0) if inherits(x, "survreg") else names_of(invoke("coef", x)) or []
    grid = _aligned(table, terms)
    columns = _columns(terms, grid)
    if inherits(x, "coxph"):
        robust = {"robust.se": grid[:, 3].copy()} if grid.shape[1] > 5 else {}
        tests = {"statistic": grid[:, -2].copy(), "p.value": grid[:, -1].copy()}
        columns = _columns(terms, grid[:, [0, 2]]) | robust | tests
    if inherits(x, "rlm"):
        bounds = _normal_intervals(columns, level) if conf_int else None
    else:
        bounds = _intervals(x, level, terms) if conf_int else None
    return _finished(columns, bounds, exponentiate)


@builtin("tidy.summary.lm(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_summary(x: Value, conf_int: bool, level: float, _dots: Ignored) -> List:
    """The table of coefficients in a summary."""
    table = field(x, "coefficients")
    columns = _columns(labels_of(table, 0), grid_of(table))
    df = as_doubles(field(x, "df"))[1:2]
    return _finished(columns, _normal_intervals(columns, level, df) if conf_int else None, False)


@builtin("tidy.coeftest(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_coeftest(x: Value, conf_int: bool, level: float, _dots: Ignored) -> Value:
    """The tests of `coeftest`."""
    terms = labels_of(x, 0)
    bounds = _intervals(x, level, terms) if conf_int else None
    return _finished(_columns(terms, grid_of(x)), bounds, False)


@builtin("tidy.mlm(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_responses(x: Value, conf_int: bool, level: float, _dots: Ignored) -> Value:
    """The coefficients for each response."""
    parts = [
        tabled(
            {"response": name.removeprefix("Response ")}
            | dict(tidy_summary(summary, conf_int, level, None).items())
        )
        for name, summary in invoke("summary", x).items()
    ]
    return invoke("rbind", *parts)


@builtin(
    "tidy.polr(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, p.values = FALSE, ...)"
)
def tidy_polr(
    x: Value, conf_int: bool, level: float, exponentiate: bool, with_p: bool, _dots: Ignored
) -> Value:
    """Coefficients and cut points of an ordinal regression."""
    table = field(invoke("summary", x), "coefficients")
    terms, slopes = labels_of(table, 0), names_of(invoke("coef", x)) or []
    bounds = None
    if conf_int:
        bounds = np.full((len(terms), 2), NA_REAL)
        bounds[: len(slopes)] = _intervals(x, level, slopes)
    kinds = character("coefficient" if term in slopes else "scale" for term in terms)
    columns = _columns(terms, grid_of(table))
    if with_p:
        tests = invoke("MASS::dropterm", x, test="Chisq")
        found = as_doubles(tests.data[-1])[1:]
        padded = np.r_[found, np.full(len(terms) - len(slopes), NA_REAL)]
        # As in broom, a term of several coefficients leaves the whole column empty.
        columns["p.value"] = padded if len(found) == len(slopes) else NA
    return _finished(columns, bounds, exponentiate, coef_type=kinds)


@builtin("tidy.multinom(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...)")
def tidy_multinom(
    x: Value, conf_int: bool, level: float, exponentiate: bool, _dots: Ignored
) -> Value:
    """The coefficients for each level of the response but the first."""
    summary, terms = invoke("summary", x), as_strings(field(x, "vcoefnames"))
    levels = as_strings(field(x, "lev") or field(x, "lab"))[1:]
    estimates, errors = (
        grid_of(field(summary, name)).ravel() for name in ("coefficients", "standard.errors")
    )
    columns = {"y.level": character(each for each in levels for _ in terms)}
    columns |= _wald(terms * len(levels), estimates, errors)
    return _finished(columns, _normal_intervals(columns, level) if conf_int else None, exponentiate)


@builtin("tidy.Arima(x, conf.int = FALSE, conf.level = 0.95, ...)")
@builtin("tidy.fitdistr(x, conf.int = FALSE, conf.level = 0.95, ...)")
def tidy_estimates(x: Value, conf_int: bool, level: float, _dots: Ignored) -> Value:
    """Estimates and their standard errors."""
    estimates, covariance = invoke("coef", x), invoke("vcov", x)
    terms = names_of(estimates) or []
    variances = dict(zip(labels_of(covariance, 0), np.diag(grid_of(covariance)), strict=True))
    errors = [np.sqrt(variances[term]) if term in variances else NA_REAL for term in terms]
    columns = _columns(terms, np.column_stack([as_doubles(estimates), errors]))
    return _finished(columns, _normal_intervals(columns, level) if conf_int else None, False)


@builtin("""tidy.gam(x, parametric = FALSE, conf.int = FALSE, conf.level = 0.95,
    exponentiate = FALSE, ...)""")
def tidy_gam(
    x: Value, parametric: bool, conf_int: bool, level: float, exponentiate: bool, _dots: Ignored
) -> Value:
    """The tests of the smooth terms or, with `parametric`, the other coefficients."""
    table = field(invoke("summary", x), "p.table" if parametric else "s.table")
    if table is None:
        return tabled({})
    if not parametric:
        names = ("edf", "ref.df", "statistic", "p.value")
        tests = dict(zip(names, grid_of(table).T.copy(), strict=True))
        return tabled({"term": character(labels_of(table, 0)), **tests})
    columns = _columns(labels_of(table, 0), grid_of(table))
    return _finished(columns, _normal_intervals(columns, level) if conf_int else None, exponentiate)


@builtin("""tidy.merMod(x, effects = c("ran_pars", "fixed"), conf.int = FALSE, conf.level = 0.95,
    exponentiate = FALSE, ...)""")
def tidy_mixed(
    x: Value, effects: Value, conf_int: bool, level: float, exponentiate: bool, dots: Dots
) -> Value:
    """Fixed effects with Wald intervals, and the spread of the random ones ("ran_pars").

    > fit <- lme4::lmer(Reaction ~ Days + (1 | Subject), lme4::sleepstudy)
    > tidy(fit)$term
    [1] "(Intercept)"     "Days"            "sd__(Intercept)" "sd__Observation"
    > round(tidy(fit)$estimate, 2)
    [1] 251.41  10.47  37.12  30.99
    """
    wanted = as_strings(effects)
    if len(dots) or not wanted or not set(wanted) <= {"fixed", "ran_pars"}:
        unsupported('tidying a mixed model but for the effects "fixed" and "ran_pars"')
    table = field(invoke("summary", x), "coefficients")
    columns = _columns(labels_of(table, 0), grid_of(table))
    bounds = _normal_intervals(columns, level) if conf_int else None
    lead = {"effect": "fixed", "group": character([None]) if "ran_pars" in wanted else None}
    fixed: Any = _finished(lead | columns, bounds, exponentiate)
    if "ran_pars" not in wanted:
        return fixed
    parts = invoke("as.data.frame", invoke("lme4::VarCorr", x))
    pairs = zip(as_strings(field(parts, "var1")), as_strings(field(parts, "var2")), strict=True)
    terms = character(f"cor__{a}.{b}" if b else f"sd__{a or 'Observation'}" for a, b in pairs)
    random = {"effect": "ran_pars", **fields(parts, "group=grp"), "term": terms}
    random |= fields(parts, "estimate=sdcor")
    if "fixed" not in wanted:
        return tabled(random)
    return invoke("rbind", fixed, tabled(dict.fromkeys(names_of(fixed) or (), NA_REAL) | random))


@builtin("tidy.glmnet(x, return_zeros = FALSE, ...)")
def tidy_path(x: Value, return_zeros: bool, _dots: Ignored) -> Value:
    """Each coefficient at each step of the path."""
    found = invoke("coef", x)
    if not inherits(x, "multnet", "mrelnet"):
        return _steps_of_path(x, invoke("as.matrix", found), return_zeros)
    parts = [
        tabled(
            {"class": name}
            | dict(_steps_of_path(x, invoke("as.matrix", each), return_zeros).items())
        )
        for name, each in found.items()
    ]
    return invoke("rbind", *parts)


def _steps_of_path(x: Value, path: Value, return_zeros: bool) -> List:
    grid, terms = grid_of(path), labels_of(path, 0)
    rows, steps = np.nonzero((grid != 0) | return_zeros)
    along = {name: as_doubles(field(x, name))[steps] for name in ("lambda", "dev.ratio")}
    term = character(terms[row] for row in rows)
    return tabled({"term": term, "step": steps + 1.0, "estimate": grid[rows, steps], **along})


@builtin("tidy.cv.glmnet(x, ...)")
def tidy_validation(x: Value, _dots: Ignored) -> Value:
    """The cross-validated error at each penalty."""
    return tabled(
        fields(x, "lambda estimate=cvm std.error=cvsd conf.low=cvlo conf.high=cvup nzero")
    )


@builtin("tidy.ridgelm(x, ...)")
def tidy_ridge(x: Value, _dots: Ignored) -> Value:
    """The scaled coefficients at each penalty."""
    terms, steps = names_of(field(x, "xm")) or [], len(as_doubles(field(x, "lambda")))
    along = {
        name: invoke("rep", bare(field(x, name)), each=len(terms)) for name in ("lambda", "GCV")
    }
    own = {
        "term": character(terms * steps),
        "estimate": as_doubles(field(x, "coef")),
        "scale": np.tile(as_doubles(field(x, "scales")), steps),
    }
    return tabled(along | own)


@builtin("tidy.regsubsets(x, ...)")
def tidy_subsets(x: Value, _dots: Ignored) -> Value:
    """Which terms each of the best models has, and how well it fits."""
    summary = invoke("summary", x)
    which = field(summary, "which")
    chosen = dict(zip(labels_of(which, 1), grid_of(which).T == 1, strict=True))
    return tabled(
        chosen | fields(summary, "r.squared=rsq adj.r.squared=adjr2 BIC=bic mallows_cp=cp")
    )


@builtin(
    "tidy.ivreg(x, conf.int = FALSE, conf.level = 0.95, instruments = FALSE, exponentiate = FALSE, ...)"
)
def tidy_instrumented(
    x: Value,
    conf_int: bool,
    level: float,
    _instruments: Unsupported,
    exponentiate: bool,
    _dots: Ignored,
) -> Value:
    """Estimates, standard errors and tests of the second stage."""
    return tidy_fit(x, conf_int, level, exponentiate, None)
