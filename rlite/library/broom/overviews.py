"""`glance`: a fit in one row."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.broom.tables import Columns, field, fields, grid_of, measures, tabled, upper_tail
from rlite.values import (
    NA_REAL,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    attr,
    inherits,
    length,
    row_count,
    unsupported,
)

_CRITERIA = "logLik AIC BIC"
_DEVIANCE = f"{_CRITERIA} deviance df.residual nobs"


def _with_classed_likelihood(table: Value, fit: Value) -> Value:
    return invoke("[[<-", table, "logLik", value=invoke("logLik", fit))


def _explained(summary: Value) -> Columns:
    columns = fields(summary, "r.squared adj.r.squared sigma")
    if field(summary, "fstatistic") is None:
        return columns | dict.fromkeys(("statistic", "p.value", "df"), NA_REAL)
    value, df, residual = map(float, as_doubles(field(summary, "fstatistic")))
    return columns | {"statistic": value, "p.value": upper_tail("f", value, df, residual), "df": df}


@builtin("glance.lm(x, ...)")
def glance_lm(x: Value, _dots: Ignored) -> Value:
    """R-squared, the F test and the information criteria."""
    if inherits(x, "mlm"):
        raise RError("No `glance()` method for objects of class <mlm>.")
    return tabled(_explained(invoke("summary", x)) | measures(x, _DEVIANCE))


@builtin("glance.summary.lm(x, ...)")
def glance_summary(x: Value, _dots: Ignored) -> Value:
    """R-squared and the F test."""
    rank, residual, _ = as_doubles(field(x, "df"))
    return tabled(_explained(x) | {"df.residual": int(residual), "nobs": float(rank + residual)})


@builtin("glance.glm(x, ...)")
def glance_glm(x: Value, _dots: Ignored) -> Value:
    """The deviances and information criteria."""
    return tabled(fields(x, "null.deviance df.null") | measures(x, _DEVIANCE))


@builtin("glance.negbin(x, ...)")
def glance_negbin(x: Value, _dots: Ignored) -> Value:
    """As for `glm`; the log-likelihood keeps its class."""
    return _with_classed_likelihood(glance_glm(x, None), x)


@builtin("glance.ivreg(x, diagnostics = FALSE, ...)")
def glance_ivreg(x: Value, _diagnostics: Unsupported, _dots: Ignored) -> Value:
    """R-squared and the Wald test."""
    summary = invoke("summary", x)
    statistic, p = map(float, as_doubles(field(summary, "waldtest"))[:2])
    test = {"statistic": statistic, "p.value": p, "df": int(as_doubles(field(summary, "df"))[0])}
    return tabled(
        fields(summary, "r.squared adj.r.squared sigma") | test | measures(x, "df.residual nobs")
    )


@builtin("glance.aov(x, ...)")
def glance_aov(x: Value, _dots: Ignored) -> Value:
    """The information criteria and R-squared."""
    explained = fields(invoke("summary.lm", x), "r.squared")
    return tabled(measures(x, f"{_CRITERIA} deviance nobs") | explained)


@builtin("glance.nls(x, ...)")
def glance_nls(x: Value, _dots: Ignored) -> Value:
    """The residual error, convergence and information criteria."""
    converged = fields(field(x, "convInfo"), "isConv finTol")
    return tabled(fields(invoke("summary", x), "sigma") | converged | measures(x, _DEVIANCE))


@builtin("glance.rlm(x, ...)")
def glance_rlm(x: Value, _dots: Ignored) -> Value:
    """The scale, convergence and information criteria."""
    return _with_classed_likelihood(
        tabled(fields(x, "sigma=s converged") | measures(x, f"{_CRITERIA} deviance nobs")), x
    )


@builtin("glance.polr(x, ...)")
def glance_polr(x: Value, _dots: Ignored) -> Value:
    """The deviance and information criteria."""
    counts = {name: as_doubles(each) for name, each in measures(x, _DEVIANCE).items()}
    return tabled({"edf": int(as_number(field(x, "edf")))} | counts)


@builtin("glance.multinom(x, ...)")
def glance_multinom(x: Value, _dots: Ignored) -> Value:
    """The deviance and AIC."""
    return tabled(fields(x, "edf deviance AIC") | {"nobs": len(grid_of(field(x, "residuals")))})


@builtin("glance.fitdistr(x, ...)")
def glance_distribution(x: Value, _dots: Ignored) -> Value:
    """The likelihood and information criteria."""
    return _with_classed_likelihood(tabled(measures(x, _CRITERIA) | fields(x, "nobs=n")), x)


@builtin("glance.Arima(x, ...)")
def glance_arima(x: Value, _dots: Ignored) -> Value:
    """The spread of the innovations, and the information criteria."""
    sigma = np.sqrt(as_doubles(field(x, "sigma2")))
    return tabled({"sigma": sigma} | measures(x, _CRITERIA) | fields(x, "nobs"))


@builtin("glance.gam(x, ...)")
def glance_gam(x: Value, _dots: Ignored) -> Value:
    """The effective degrees of freedom, information criteria and adjusted R-squared."""
    explained = fields(invoke("summary", x), "adj.r.squared=r.sq npar=np")
    return tabled({"df": invoke("sum", field(x, "edf"))} | measures(x, _DEVIANCE) | explained)


@builtin("glance.Gam(x, ...)")
def glance_backfitted(x: Value, _dots: Ignored) -> Value:
    """The degrees of freedom used, and information criteria."""
    used = invoke("[", field(invoke("summary", x), "df"), 1)
    return tabled({"df": used} | measures(x, _DEVIANCE))


@builtin("glance.merMod(x, ...)")
def glance_mixed(x: Value, _dots: Ignored) -> Value:
    """The residual error and information criteria of a mixed model."""
    columns = measures(x, f"nobs sigma {_CRITERIA}")
    if as_number(invoke("lme4::isREML", x)):
        columns["REMLcrit"] = invoke("lme4::REMLcrit", x)
    else:
        columns |= measures(x, "deviance")
    return tabled(columns | measures(x, "df.residual"))


@builtin("glance.coxph(x, ...)")
def glance_cox(x: Value, _dots: Ignored) -> Value:
    """The three tests of the whole model, its concordance and information criteria."""
    summary = invoke("summary", x)
    columns = fields(x, "n nevent")
    tests = {"log": "logtest", "sc": "sctest", "wald": "waldtest", "robust": "robscore"}
    for name, source in tests.items():
        test = as_doubles(field(summary, source)) if field(summary, source) else [NA_REAL] * 3
        columns |= {f"statistic.{name}": float(test[0]), f"p.value.{name}": float(test[2])}
    names = ("r.squared", "r.squared.max", "concordance", "std.error.concordance")
    values = [*as_doubles(field(summary, "rsq")), *as_doubles(field(summary, "concordance"))]
    columns |= dict(zip(names, map(float, values), strict=True))
    return tabled(columns | measures(x, _CRITERIA) | fields(x, "nobs=nevent"))


@builtin("glance.survreg(x, ...)")
def glance_survreg(x: Value, _dots: Ignored) -> Value:
    """The likelihood-ratio test and information criteria."""
    statistic = 2 * float(np.diff(as_doubles(field(x, "loglik")))[0])
    df = as_number(field(x, "df")) - as_number(field(x, "idf"))
    columns = fields(x, "iter df") | {"statistic": statistic} | measures(x, _CRITERIA)
    columns |= fields(x, "df.residual") | {"nobs": length(field(x, "linear.predictors"))}
    return tabled(columns | {"p.value": upper_tail("chisq", statistic, df)})


@builtin("glance.survfit(x, ...)")
def glance_curve(x: Value, _dots: Ignored) -> Value:
    """The events, and the mean and median survival, of one curve."""
    if inherits(x, "survexp"):
        unsupported("glance() of expected survival")
    if field(x, "strata") is not None:
        raise RError("Cannot glance a multi-strata survfit object.")
    names = [
        "records",
        "n.max",
        "n.start",
        "events",
        "rmean",
        "rmean.std.error",
        "median",
        "conf.low",
        "conf.high",
    ]
    values = map(float, as_doubles(field(invoke("summary", x), "table")))
    return tabled(dict(zip(names, values, strict=True)) | fields(x, "nobs=n"))


@builtin("glance.survdiff(x, ...)")
def glance_log_rank(x: Value, _dots: Ignored) -> Value:
    """The log-rank test."""
    df = float((grid_of(field(x, "exp")).sum(axis=1) > 0).sum() - 1)
    test = {"df": df, "p.value": upper_tail("chisq", field(x, "chisq"), df)}
    return tabled(fields(x, "statistic=chisq") | test)


@builtin("glance.kmeans(x, ...)")
def glance_kmeans(x: Value, _dots: Ignored) -> Value:
    """The sums of squares within and between the clusters."""
    return tabled(fields(x, "totss tot.withinss betweenss iter"))


@builtin("glance.glmnet(x, ...)")
def glance_path(x: Value, _dots: Ignored) -> Value:
    """The null deviance, and the passes over the data."""
    return tabled(fields(x, "nulldev npasses nobs"))


@builtin("glance.cv.glmnet(x, ...)")
def glance_validation(x: Value, _dots: Ignored) -> Value:
    """The best penalty, and the largest within one standard error of it."""
    return tabled(fields(x, "lambda.min lambda.1se") | fields(field(x, "glmnet.fit"), "nobs"))


@builtin("glance.ridgelm(x, ...)")
def glance_ridge(x: Value, _dots: Ignored) -> Value:
    """Three choices of the penalty."""
    best = invoke("[", field(x, "lambda"), invoke("which.min", field(x, "GCV")))
    return tabled(fields(x, "kHKB kLW") | {"lambdaGCV": best})


@builtin("glance.smooth.spline(x, ...)")
def glance_spline(x: Value, _dots: Ignored) -> Value:
    """The smoothness of a spline, and its criteria."""
    return tabled(
        fields(x, "df lambda cv.crit pen.crit crit spar") | {"nobs": length(field(x, "x"))}
    )


@builtin("glance.factanal(x, ...)")
def glance_factors(x: Value, _dots: Ignored) -> Value:
    """The variance that the factors explain, and the test that they suffice."""
    loadings = grid_of(field(x, "loadings"))
    share = {"total.variance": float((loadings**2).sum() / len(loadings))}
    rest = "statistic=STATISTIC p.value=PVAL df=dof n=n.obs method converged nobs=n.obs"
    return tabled(fields(x, "n.factors=factors") | share | fields(x, rest))


@builtin("glance.coeftest(x, ...)")
def glance_coeftest(x: Value, _dots: Ignored) -> Value:
    """The information criteria of the fit that was tested."""
    if (fit := attr(x, "object")) is not None:
        return invoke("broom::glance", fit)
    likelihood = f"{as_number(invoke('logLik', x)):.3f}"
    return tabled({"logLik": likelihood} | measures(x, "AIC BIC nobs"))


@builtin("glance.data.frame(x, ...)")
def glance_frame(x: List, _dots: Ignored) -> Value:
    """The size of a data frame, and how much of it is missing."""
    complete, share = invoke("sum", invoke("complete.cases", x)), invoke("mean", invoke("is.na", x))
    return tabled(
        {"nrow": row_count(x), "ncol": len(x), "complete.obs": complete, "na.fraction": share}
    )
