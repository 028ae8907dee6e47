"""Fitting a mixed model again: to new responses, in a bootstrap, or for a negative binomial's shape."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    Unsupported,
    builtin,
    closure,
    evaluate,
    generic,
    invoke,
)
from rlite.library.lme4.models import Fit
from rlite.library.stats.models.formulas import with_arguments
from rlite.numerics.solvers.brent import find_minimum
from rlite.toolkit.fit_checks import own
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    NA_REAL,
    Call,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_number,
    attr,
    attrs_of,
    box,
    is_matrix,
    is_numeric,
    length,
    make_call,
    matrix,
    names_attr,
    record,
    row_count,
    warn,
    with_attr,
)

generic("refit(object, newresp, ...)", "Fit a mixed model again, to another response.")


@builtin("refit.merMod(object, newresp = NULL, newweights = NULL, ...)")
def refit(x: Value, response: Value, weights: Value = None, _dots: Unsupported = None) -> Value:
    """Fit a mixed model to a new response or with new weights, starting from its estimates."""
    fit = Fit(x)
    columns, omitted = dict(fit.frame.items()), attr(fit.frame, "na.action")
    if isinstance(response, List):
        if len(response) != 1:
            raise RError(
                "refit not implemented for 'newresp' lists of length > 1: consider 'lapply(object, refit)'"
            )
        response = response.data[0]
    for name, new in ((next(iter(columns)), response), ("(weights)", weights)):
        if new is not None:
            if omitted is not None and row_count(new) != fit.rows:
                new = invoke(
                    "[", new, -as_integers(omitted), *[MISSING] * is_matrix(new), drop=False
                )
            if row_count(new) != fit.rows:
                raise RError("the new response or weights must have a value for each row")
            columns[name] = box(new)
    frame = record(columns)
    return fit.again(
        fit.model(frame=List(frame.data, attrs_of(fit.frame) | attrs_of(frame))),
        beta=fit.beta,
    )


@builtin(
    """bootMer(x, FUN, nsim = 1, seed = NULL, use.u = FALSE, re.form = NA,
    type = c("parametric", "semiparametric"), verbose = FALSE, .progress = "none", PBargs = list(),
    parallel = "no", ncpus = 1L)"""
)
def bootstrap_mixed(
    context: Context,
    x: Value,
    statistic: Function,
    runs: int,
    seed: Value,
    same_effects: bool,
    random: Value,
    kind: Choice,
    _verbose: Unsupported,
    _progress: Ignored,
    _style: Ignored,
    _parallel: Unsupported,
    _cores: Ignored,
) -> Value:
    """Apply `FUN` to the model refitted to each of `nsim` simulated responses."""
    fit, original = Fit(x), invoke(statistic, x)
    if not is_numeric(original) or runs < 1:
        raise RError(
            "bootMer currently only handles functions that return numeric vectors"
            if runs > 0
            else "nsim must be positive"
        )
    if seed is not None:
        invoke("set.seed", seed)
    state = invoke("get0", ".Random.seed")
    if kind == "parametric":
        drawn = invoke("simulate", x, runs, use_u=same_effects, re_form=random).data
    elif not same_effects:
        raise RError("semiparametric bootstrapping with use.u=FALSE not yet implemented")
    else:
        residuals = fit.array("y") - fit.array("mu")
        drawn = [
            fit.array("mu") + as_doubles(invoke("sample", residuals, replace=True))
            for _ in range(runs)
        ]
    table = np.full((runs, length(original)), NA_REAL)
    source = """function(fit, y, f)
        tryCatch(suppressMessages(f(lme4::refit(fit, y))), error = function(e) NA_real_)"""
    for at in tracked(range(runs), "bootMer"):
        table[at] = as_doubles(invoke(closure(source), x, drawn[at], statistic))
    if failed := int(np.isnan(table).all(axis=1).sum()):
        warn(f"some bootstrap runs failed ({failed}/{runs})")
    fields = {
        "t0": original,
        "t": matrix(table, None, names_attr(original)),
        "R": runs,
        "data": fit.frame,
        "seed": state,
        "statistic": statistic,
        "sim": "parametric",
        "call": context.matched_call(),
        "ran.gen": "simulate(<lmerMod>, 1, *)",
        "mle": record({"beta": fit.beta, "theta": fit.theta, "sigma": fit.sigma}),
    }
    invoke("loadNamespace", "boot")
    return with_attr(record(fields, ["bootMer", "boot"]), "boot_type", "boot")


@builtin("as.data.frame.bootMer(x, ...)")
def bootstrap_table(x: List, _dots: Ignored) -> Value:
    """Give a row for each run of a bootstrap."""
    return invoke("as.data.frame", x.get("t"))


@builtin('negative.binomial(theta = stop("\'theta\' must be specified"), link = "log")')
def negative_binomial(shape: float, link: Value) -> Any:
    """The negative binomial family with a known shape, as in MASS."""
    return invoke(own("MASS", "negative.binomial"), shape, link)


@builtin("glmer.nb(..., interval = NULL, tol = 5e-05, verbose = FALSE)")
def negative_binomial_mixed(
    context: Context, dots: LazyDots, interval: Value, tolerance: float, _verbose: Unsupported
) -> Value:
    """Fit a negative binomial mixed model, searching `interval` for the log of the shape."""
    glmer = make_call("::", Symbol("lme4"), Symbol("glmer"))
    family = invoke("poisson")
    fit = Fit(
        evaluate(
            Call(own("lme4", "glmer"), [*dots.args, family], [*dots.names, "family"]), context.env
        )
    )
    y, mu = fit.array("y"), fit.array("mu")
    first = as_number(
        invoke(
            own("MASS", "theta.ml"),
            y,
            mu,
            weights=fit.array("weights"),
            limit=20,
            eps=2 * tolerance,
        )
    )
    low, high = (
        np.log(first) + np.array([-3, 3])
        if interval is None
        else np.resize(as_doubles(interval), 2)
    )
    written = invoke("match.call", own("lme4", "glmer"), Call(glmer, dots.exprs, dots.names))

    def misfit(log_shape: float) -> float:
        nonlocal fit
        shape = float(np.exp(log_shape))
        model = fit.model(family=negative_binomial(shape, "log"))
        source = Call(
            make_call("::", Symbol("MASS"), Symbol("negative.binomial")), (shape,), ("theta",)
        )
        fit = Fit(
            fit.again(
                model,
                with_arguments(written, [("family", source)]),
                beta=fit.beta,
                quiet=is_searching,
            )
        )
        return as_number(fit.get("criterion"))

    is_searching = True
    best = find_minimum(misfit, low, high, tolerance)
    is_searching = False
    misfit(best)
    return with_attr(fit.value, "glmer.nb.theta", float(np.exp(best)))
