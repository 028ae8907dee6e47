"""Bootstrapping a regression, and summaries of any bootstrap."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    closure,
    invoke,
)
from rlite.library.car.panels import draw, panels
from rlite.library.stats.models.generics import interval_labels
from rlite.library.stats.models.linear import NO_DOTS
from rlite.syntax import parse_one
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    MISSING,
    Array,
    Atomic,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    dimnames_of,
    double,
    inherits,
    integer,
    is_character,
    matrix,
    replace_member,
    shaped,
    warn,
    with_attr,
    with_class,
)

_REFITS = {
    "case": "again$subset <- i",
    "residual": """known <- get_all_vars(reformulate(variables, env = home), eval(again$data, home))
        again$data <- cbind(known, .response = fitted(fit) + errors[i] / sqrt(weights(fit) %||% 1))
        again$subset <- NULL
        again$weights <- weights(fit)
        again$formula <- formula(fit)
        again$formula[[2]] <- quote(.response)""",
}
_CALL = """boot::boot(data = dd, statistic = boot.f, R = R, .fn = f, parallel = p_type,
    ncpus = ncores, cl = cl2)"""
_INTERVALS = {"bca": "bca", "norm": "normal", "basic": "basic", "perc": "percent"}


@builtin(
    """Boot(object, f = coef, labels = names(f(object)), R = 999, method = c("case", "residual"),
    ncores = 1, start = FALSE)""",
    needs="!is.null(object$call)",
)
def bootstrap_fit(
    context: Context,
    fit: Value,
    statistic: Function,
    labels: Value,
    runs: int,
    method: Choice,
    _cores: Ignored,
    from_estimates: bool,
) -> Value:
    """Bootstrap `f(fit)` by resampling the cases, or the residuals of a linear model."""
    if method == "residual" and inherits(fit, "glm"):
        raise RError("Residual bootstrap is not implemented in the 'car' function 'Boot'.")
    home = attr(invoke("formula", fit), ".Environment") or context.env
    if invoke("na.action", fit) is not None or invoke("getCall", fit).arg("subset") is not None:
        raise RError("Boot needs a fit to all rows of its data: refit it with data = na.omit(d)")
    rows, errors = np.arange(as_int(invoke("nobs", fit))), None
    variables = invoke(
        "setdiff",
        invoke("all.vars", invoke("formula", fit)),
        invoke("names", invoke("coef", fit)) if inherits(fit, "nls") else None,
    )
    if method == "residual":
        scaled = as_doubles(
            invoke("residuals", fit) if inherits(fit, "nls") else invoke("rstandard", fit, sd=1.0)
        )
        errors = double(scaled - scaled.mean())
    refit = closure(
        f"""function(data, i) {{
            again <- getCall(fit)
            {_REFITS[method]}
            if (from.estimates) again$start <- coef(fit)
            refit <- if (inherits(fit, "nls")) try(eval(again, home), silent = TRUE) else eval(again, home)
            if (is.list(refit) && identical(refit$rank, fit$rank)) f(refit) else f(fit) * NA
        }}""",
        fit=fit,
        errors=errors,
        variables=variables,
        from_estimates=from_estimates or inherits(fit, "nls"),
        home=home,
        f=statistic,
    )
    result = invoke("boot::boot", rows, refit, runs)
    table = shaped(result.get("t"))
    names = as_strings(labels) or numbered(table.shape[1], "V")
    result = replace_member(
        result, "t0", invoke("setNames", invoke(statistic, fit), character(names))
    )
    result = replace_member(result, "t", matrix(table, None, names))
    return replace_member(result, "call", parse_one(_CALL))


def _chosen(result: List, chosen: Value) -> tuple[Array, list[str]]:
    count = shaped(result.get("t")).shape[1]
    names = as_strings(invoke("colnames", result.get("t"))) or numbered(count)
    if is_character(chosen):
        chosen = invoke("match", chosen, character(names))
    at = (
        np.arange(count)
        if chosen is MISSING
        else as_integers(invoke("[", np.arange(count), chosen))
    )
    return at, [names[each] for each in at]


@builtin("summary.boot(object, parm, high.moments = FALSE, extremes = FALSE, ...)")
def summary(
    result: List,
    chosen: Value = MISSING,
    moments: bool = False,
    extremes: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Each statistic with its bootstrap bias, standard error and median."""
    at, names = _chosen(result, chosen)
    table, original = shaped(result.get("t"))[:, at], as_doubles(result.get("t0"))[at]
    mean, spread = np.nanmean(table, 0), np.nanstd(table, 0, ddof=1)
    columns = {
        "R": (table == table).sum(0).astype(float), "original": original, "bootBias": mean - original,
        "bootSE": spread, "bootMed": np.nanmedian(table, 0),
    }  # fmt: skip
    if extremes:
        low, high = np.nanmin(table, 0), np.nanmax(table, 0)
        columns |= {"bootMin": low, "bootMax": high, "bootRange": high - low}
    if moments:
        skew, peak = (np.nanmean(((table - mean) / spread) ** power, 0) for power in (3, 4))
        columns |= {"bootSkew": skew, "bootKurtosis": peak - 3}
    return data_frame(columns, names, ("summary.boot", "data.frame"))


@builtin("print.summary.boot(x, digits = max(getOption('digits') - 2, 3), ...)")
def print_summary(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the table, with the number of resamples."""
    table = with_class(x, "data.frame")
    if len(x.get("R") or ()) > 1 and len(set(as_doubles(x.get("R")))) == 1:
        write(f"\nNumber of bootstrap replications R = {as_int(x.get('R'))} \n")
        table = replace_member(table, "R", None)
    invoke("print", table, dots, digits=digits)
    return Invisible(x)


@builtin("confint.boot(object, parm, level = 0.95, type = c('bca', 'norm', 'basic', 'perc'), ...)")
def intervals(
    result: List,
    chosen: Value = MISSING,
    level: Value = 0.95,
    kind: Choice = "bca",
    _dots: Ignored = None,
) -> Value:
    """Bootstrap confidence intervals for several statistics at once."""
    at, names = _chosen(result, chosen)
    if kind == "bca" and as_int(result.get("R")) < len(result.get("strata") or ()):
        warn("BCa method fails for this problem.  Using 'perc' instead")
        kind = "perc"
    found = (invoke("boot::boot.ci", result, level, kind, int(each) + 1) for each in at)
    ends = np.array([shaped(each.get(_INTERVALS[kind]))[:, -2:].ravel() for each in found])
    levels = as_doubles(level)
    order = np.argsort(np.outer(levels, [-1, 1]).ravel())
    labels = np.ravel([interval_labels(each) for each in levels.tolist()])
    table = with_attr(
        matrix(ends[:, order], names, labels[order].tolist()), "type", _INTERVALS[kind]
    )
    return with_class(table, "confint.boot", "matrix", "array")


@builtin("print.confint.boot(x, ...)")
def print_intervals(x: Atomic, dots: LazyDots) -> Invisible:
    """Print the intervals under their kind."""
    write(f"Bootstrap {as_string(attr(x, 'type'))} confidence intervals\n\n")
    invoke("print", invoke("as.data.frame", matrix(shaped(x), *dimnames_of(x))), dots)
    return Invisible(x)


@builtin("vcov.boot(object, use = 'complete.obs', ...)")
def covariance(result: List, use: str, _dots: Ignored) -> Value:
    """The covariance matrix of the replicates."""
    return invoke("cov", result.get("t"), use=use)


@builtin(
    """hist.boot(x, parm, layout = NULL, ask, freq = FALSE, estPoint = TRUE, estDensity = !freq,
    estNormal = !freq, ci = c("bca", "none", "perc", "norm"), level = 0.95,
    legend = c("top", "none", "separate"), ...)""",
    visible=False,
)
def histograms(
    result: List,
    chosen: Value = MISSING,
    layout: Value = None,
    _ask: Ignored = None,
    counts: bool = False,
    point: bool = True,
    density: bool = True,
    normal: bool = True,
    kind: Choice = "bca",
    level: float = 0.95,
    legend: Choice = "top",
    dots: Dots = NO_DOTS,
) -> None:
    """Draw each statistic's bootstrap distribution, with its original value and an interval."""
    at, names = _chosen(result, chosen)
    wanted = (normal and not counts, density and not counts, kind != "none", point)
    titles = ("Normal Density", "Kernel Density", f"{kind} {level:.0%} CI", "Obs. Value")
    key = [
        entry
        for entry, shown in zip(
            zip(titles, ("magenta", "blue", "black", "black"), (2, 1, 1, 2), strict=True),
            wanted,
            strict=True,
        )
        if shown
    ]
    with panels(len(at), layout):
        for each, name in zip(at, names, strict=True):
            values = shaped(result.get("t"))[:, each]
            draw(
                "hist",
                values := values[~np.isnan(values)],
                dots=dots,
                freq=counts,
                xlab=name,
                main="",
            )
            if wanted[0]:
                x = np.linspace(values.min(), values.max(), 101)
                invoke(
                    "lines",
                    x,
                    invoke("dnorm", x, values.mean(), values.std(ddof=1)),
                    col="magenta",
                    lty=2,
                    lwd=2,
                )
            if wanted[1]:
                invoke("lines", invoke("density", values), col="blue", lwd=2)
            if wanted[2]:
                invoke(
                    "lines",
                    as_doubles(intervals(result, int(each) + 1, level, kind)),
                    np.zeros(2),
                    lwd=4,
                )
            if point:
                invoke("abline", v=as_doubles(result.get("t0"))[each], lty=2, lwd=2)
            if key and legend != "none" and each == at[-1]:
                texts, colours, kinds = zip(*key, strict=True)
                invoke(
                    "legend",
                    "topright",
                    legend=character(texts),
                    col=character(colours),
                    lty=integer(kinds),
                    bty="n",
                )
