"""Checking an additive model: its residuals, and whether its bases were large enough."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, Unsupported, builtin, invoke
from rlite.library.mgcv.fitting import span_of
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import write
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_string,
    as_strings,
    integer,
    is_numeric,
    length,
    matrix,
    shaped,
)


def _neighbours(x: Array) -> tuple[Array, Array]:
    """Pairs of rows that are close: consecutive in one variable, or among the three nearest."""
    if x.shape[1] == 1:
        order = np.argsort(x[:, 0], kind="stable")
        return order[1:], order[:-1]
    from scipy.spatial import KDTree

    return np.repeat(np.arange(len(x)), 3), KDTree(x).query(x, 4)[1][:, 1:].ravel()


@builtin("k.check(b, subsample = 5000, n.rep = 400)")
def basis_check(x: Value, most: int, repeats: int) -> Value:
    """Test whether neighbours' residuals are more alike than chance allows, as too small a `k` makes them."""
    fit = fit_of_class(x, "gam")
    residuals, table = as_doubles(invoke("residuals", with_fields(fit, na_action=None))), []
    rows = (
        np.arange(len(residuals))
        if len(residuals) <= most
        else as_integers(invoke("sample", len(residuals), most)) - 1
    )
    residuals, smooths = residuals[rows], fit.get("smooth").data
    for smooth in smooths:
        edf, test = numbers(fit, "edf")[span_of(smooth)], [NA_REAL, NA_REAL]
        columns = [fit.get("model").get(term) for term in as_strings(smooth.get("term"))]
        if all(map(is_numeric, columns)):
            a, b = _neighbours(np.column_stack([as_doubles(each)[rows] for each in columns]))
            shuffled = (
                residuals[as_integers(invoke("sample", len(rows))) - 1] for _ in range(repeats)
            )
            left, right = (slice(1, None), slice(-1)) if len(columns) == 1 else (a, b)
            chance = np.array([((each[left] - each[right]) ** 2).mean() for each in shuffled])
            seen = ((residuals[a] - residuals[b]) ** 2).mean()
            test = [seen / 2 / (residuals**2).mean(), (chance < seen).mean()]
        table.append([len(edf), edf.sum(), *test])
    labels = [as_string(smooth.get("label")) for smooth in smooths]
    return matrix(np.array(table), labels, ["k'", "edf", "k-index", "p-value"]) if table else None


@builtin(
    'gam.check(b, type = c("deviance", "pearson", "response"), k.sample = 5000, k.rep = 200, ...)',
    visible=False,
)
def check_gam(x: Value, kind: Choice, most: int, repeats: int, dots: Dots) -> None:
    """Draw four plots of the residuals, report on the search, and print `k.check`."""
    fit = with_fields(fit_of_class(x, "gam"), na_action=None)
    residuals = invoke("residuals", fit, type=kind)
    saved = (
        invoke("par", mfrow=integer([2, 2]))
        if as_integers(invoke("par", "mfrow")).prod() == 1
        else None
    )
    invoke("qqnorm", residuals, dots, ylab=f"{kind} residuals")
    invoke("qqline", residuals, col=2)
    invoke(
        "plot",
        fit.get("linear.predictors"),
        residuals,
        dots,
        main="Resids vs. linear pred.",
        xlab="linear predictor",
        ylab="residuals",
    )
    invoke("hist", residuals, xlab="Residuals", main="Histogram of residuals")
    invoke(
        "plot",
        fit.get("fitted.values"),
        fit.get("y"),
        dots,
        xlab="Fitted Values",
        ylab="Response",
        main="Response vs. Fitted Values",
    )
    if saved is not None:
        invoke("par", saved)
    outcome = "full" if as_flag(fit.get("converged")) else "no"
    write(f"\nMethod: {as_string(fit.get('method'))}   Optimizer: outer newton\n")
    write(f"{outcome} convergence after {as_int(fit.get('iter'))} iterations.\n")
    write(f"Model rank =  {as_int(fit.get('rank'))} / {length(fit.get('edf'))} \n\n")
    if (table := basis_check(fit, most, repeats)) is not None:
        write(
            "Basis dimension (k) checking results. Low p-value (k-index<1) may\n"
            "indicate that k is too low, especially if edf is close to k'.\n\n"
        )
        invoke("printCoefmat", table, digits=3)


@builtin("concurvity(b, full = TRUE)")
def concurvity(x: Value, _full: Unsupported) -> Value:
    """Give the share of each term that the other smooths could stand in for, by three measures."""
    fit = fit_of_class(x, "gam")
    smooths, design = (
        fit.get("smooth").data,
        shaped(invoke("model.matrix", with_fields(fit, na_action=None))),
    )
    if not smooths:
        raise RError("nothing to do for this model")
    spans = {"para": slice(0, 1)} | {
        as_string(each.get("label")): span_of(each) for each in smooths
    }
    table = []
    for span in spans.values():
        own, beta = design[:, span], numbers(fit, "coefficients")[span]
        root = np.asarray(np.linalg.qr(np.hstack([np.delete(design, span, axis=1), own]), "r"))[
            :, -len(beta) :
        ]
        shared, whole = root[: -len(beta)], np.linalg.qr(root, "r")
        worst = np.linalg.norm(shared @ np.linalg.pinv(whole), 2) ** 2
        table.append(
            [
                worst,
                ((shared @ beta) ** 2).sum() / ((root @ beta) ** 2).sum(),
                (shared**2).sum() / (root**2).sum(),
            ]
        )
    return matrix(np.array(table).T, ["worst", "observed", "estimate"], list(spans))
