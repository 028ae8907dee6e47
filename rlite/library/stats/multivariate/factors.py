"""Maximum-likelihood factor analysis, and rotations of loadings."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Invisible,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    current,
    invoke,
    match_function,
)
from rlite.library.base.display.cells import format_number
from rlite.library.base.display.printer import print_value
from rlite.library.stats.multivariate.components import formula_matrix, with_frame
from rlite.library.stats.solvers.optim import Problem
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, counted, numbered
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    coerce,
    dimnames_of,
    double,
    inherits,
    is_numeric,
    matrix,
    record,
    row_count,
    shaped,
    to_value,
    with_attr,
    with_class,
)


def _varimax_rotation(x: Array, normalise: bool, tolerance: float) -> Array:
    x = x / np.linalg.norm(x, axis=1, keepdims=True) if normalise else x
    rotation, criterion = np.eye(x.shape[1]), 0.0
    for _ in range(1000):
        z = x @ rotation
        u, singular, vt = np.linalg.svd(x.T @ (z**3 - z * (z**2).mean(axis=0)))
        rotation, previous, criterion = u @ vt, criterion, singular.sum()
        if criterion < previous * (1 + tolerance):
            break
    return rotation


def _rotated(x: Value, rotate: Callable[[Array], Array]) -> Value:
    values, rows, columns = labelled_matrix(with_class(x))
    if values.shape[1] < 2:
        return x
    rotation = rotate(values)
    return record(
        {
            "loadings": with_class(matrix(values @ rotation, rows, columns), "loadings"),
            "rotmat": rotation,
        }
    )


@builtin("varimax(x, normalize = TRUE, eps = 1e-05)")
def varimax(x: Value, normalise: bool, tolerance: float) -> Value:
    """Rotate loadings rigidly so that each is either large or near zero."""
    return _rotated(x, lambda values: _varimax_rotation(values, normalise, tolerance))


@builtin("promax(x, m = 4)")
def promax(x: Value, power: float) -> Value:
    """Rotate loadings obliquely, towards a power of their varimax rotation."""

    def rotate(values: Array) -> Array:
        rigid = _varimax_rotation(values, True, 1e-5)
        z = values @ rigid
        u = np.linalg.lstsq(z, z * np.abs(z) ** (power - 1))[0]
        return rigid @ (u * np.sqrt(np.linalg.inv(u.T @ u).diagonal()))

    return _rotated(x, rotate)


def _fit_factors(correlation: Array, count: int, starts: Array, control: List) -> tuple[Any, Array]:
    """Lawley and Maxwell's profile likelihood, minimised over the uniquenesses."""

    def spectrum(unique: Array) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(correlation / np.sqrt(np.outer(unique, unique)))
        return values[::-1], vectors[:, ::-1]

    def loadings(unique: Array) -> Array:
        values, vectors = spectrum(unique)
        return (
            np.sqrt(unique)[:, None]
            * vectors[:, :count]
            * np.sqrt(np.maximum(values[:count] - 1, 0))
        )

    def discrepancy(unique: Array) -> float:
        rest = spectrum(unique)[0][count:]
        return float((rest - np.log(rest) - 1).sum())

    def slope(unique: Array) -> Array:
        return ((loadings(unique) ** 2).sum(axis=1) + unique - 1) / unique**2

    size = len(correlation)
    settings = record(
        {"parscale": np.full(size, 0.01)} | dict(coerce(control.get("opt"), List).items())
    )
    problem, floor = (
        Problem(discrepancy, slope, size, settings),
        as_number(control.get("lower", 0.005)),
    )
    fits = [
        fit
        for start in starts
        if not (fit := problem.minimise("L-BFGS-B", start, floor, 1.0)).status
    ]
    if not fits:
        raise RError("unable to optimize from this starting value")
    best = min(fits, key=lambda fit: fit.value)
    return best, loadings(best.point)


def _in_order(loadings: Array) -> Array:
    """The signed permutation that sorts factors by variance and makes their sums positive."""
    order = np.argsort(-(loadings**2).sum(axis=0), kind="stable")
    return np.diag(np.where(loadings.sum(axis=0) < 0, -1.0, 1.0))[:, order]


@builtin(
    """factanal(x, factors, data = NULL, covmat = NULL, n.obs = NA, subset, na.action, start = NULL,
    scores = c("none", "regression", "Bartlett"), rotation = "varimax", control = NULL, ...)"""
)
def factanal(
    context: Context,
    x: Value = None,
    count: int = 0,
    data: Value = None,
    covmat: Value = None,
    observations: Value = NA,
    subset: Promise | None = None,
    _na_action: Promise | None = None,
    start: Value = None,
    scores: Choice = "none",
    rotation: str = "varimax",
    control: Value = None,
    dots: Dots | None = None,
) -> Value:
    """Explain the correlations of several variables by a few common factors."""
    frame, settings = (
        None,
        record(dict(coerce(control, List).items()) | dict(dots.as_list().items() if dots else ())),
    )
    if isinstance(covmat, List):
        covmat, observations = covmat.get("cov"), covmat.get("n.obs")
    if covmat is None:
        if inherits(x, "formula"):
            x, frame = formula_matrix(context, x, data)
        else:
            x = invoke("[", invoke("as.matrix", x), subset or True, True, drop=False)
        if not is_numeric(x):
            raise RError("factor analysis applies only to numerical variables")
        covmat, observations = invoke("cov.wt", x).get("cov"), row_count(x)
    elif scores != "none":
        raise RError("requested scores without an 'x' matrix")
    correlation, _, names = labelled_matrix(invoke("cov2cor", covmat))
    size = len(correlation)
    freedom = ((size - count) ** 2 - size - count) / 2
    if size < 3:
        raise RError("factor analysis requires at least three variables")
    if freedom < 0 or count < 1:
        raise RError(
            f"{count} factor{' is' if count == 1 else 's are'} too many for {size} variables"
        )
    if start is None:
        extra = as_doubles(invoke("runif", as_int(settings.get("nstart", 1)) - 1)).repeat(size)
        start = double(
            np.r_[(1 - 0.5 * count / size) / np.linalg.inv(correlation).diagonal(), extra]
        )
    best, loadings = _fit_factors(correlation, count, as_doubles(start).reshape(-1, size), settings)
    loadings, turn, labels = loadings @ _in_order(loadings), None, numbered(count, "Factor")
    between = None
    if count > 1 and rotation != "none":
        options = coerce(settings.get("rotate"), List)
        rotate = match_function(rotation, context.env)
        rotated = apply_function(
            rotate,
            [to_value(loadings), *options.data],
            [None, *(n or None for n, _ in options.items())],
        )
        if isinstance(rotated, List):
            if rotated.get("Th") is not None:  # as the package GPArotation gives it
                turn = np.linalg.inv(shaped(rotated.get("Th"))).T
            elif rotated.get("rotmat") is not None:
                turn = shaped(rotated.get("rotmat"))
            between, rotated = rotated.get("Phi"), rotated.get("loadings")
        order = _in_order(shaped(rotated))
        labels = as_strings(dimnames_of(rotated)[1]) or labels
        loadings = shaped(rotated) @ order
        turn = None if turn is None else turn @ order
        between = None if between is None else matrix(order.T @ shaped(between) @ order)
    fields = {
        "converged": True,
        "loadings": with_class(
            with_attr(matrix(loadings, names, labels), "covariance", between), "loadings"
        ),
        "uniquenesses": double(best.point, names=names),
        "correlation": matrix(correlation, names, names),
        "criteria": double(
            [best.value, best.evaluations, best.gradients],
            names=["objective", "counts.function", "counts.gradient"],
        ),
        "factors": float(count),
        "dof": freedom,
        "method": "mle",
    }
    if turn is not None:
        fields["rotmat"] = turn
    if scores != "none":
        z, rows, _ = labelled_matrix(invoke("scale", x))
        weighted = loadings.T / best.point
        weights = (
            np.linalg.solve(weighted @ loadings, weighted).T
            if scores == "Bartlett"
            else np.linalg.solve(correlation, loadings)
        )
        fields["scores"] = matrix(z @ weights, rows, labels)
    if freedom > 0 and not math.isnan(as_number(observations)):
        statistic = double(
            (as_number(observations) - 1 - (2 * size + 5) / 6 - 2 * count / 3) * best.value,
            names=["objective"],
        )
        fields |= {
            "STATISTIC": statistic,
            "PVAL": invoke("pchisq", statistic, freedom, lower_tail=False),
        }
    fit = record(fields | {"n.obs": observations, "call": context.matched_call()}, "factanal")
    return fit if frame is None else with_frame(fit, frame, context.matched_call(), "scores")


@builtin("print.factanal(x, digits = 3, ...)")
def print_factanal(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the uniquenesses, the loadings and the test of the number of factors."""
    write, count, freedom = current().write, as_int(x.get("factors")), as_int(x.get("dof"))
    write("\nCall:\n" + call_text(x.get("call")).replace("\n", "") + "\n\nUniquenesses:\n")
    print_value(invoke("round", x.get("uniquenesses"), digits), dots.without("cutoff", "sort"))
    print_value(x.get("loadings"), dots, digits=digits)
    if x.get("rotmat") is not None:
        inverse, labels = np.linalg.inv(shaped(x.get("rotmat"))), numbered(count, "Factor")
        if not np.allclose(inverse @ inverse.T, np.eye(count)):
            write("\nFactor Correlations:\n")
            print_value(matrix(inverse @ inverse.T, labels, labels), digits=digits)
    if x.get("STATISTIC") is None:
        fit = format_number(round(as_number(x.get("criteria")), 4))
        write(f"\nThe degrees of freedom for the model is {freedom} and the fit was {fit} \n")
        return Invisible(x)
    write(
        f"\nTest of the hypothesis that {count} factor{' is' if count == 1 else 's are'} sufficient.\n"
        f"The chi square statistic is {format_number(round(as_number(x.get('STATISTIC')), 2))} "
        f"on {counted(freedom, 'degree')} of freedom.\n"
        f"The p-value is {format_number(as_number(invoke('signif', x.get('PVAL'), 3)))} \n"
    )
    return Invisible(x)
