"""Fuzzy clustering of dissimilarities."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.cluster.dissimilarities import objects_in, print_ending, print_parts
from rlite.library.cluster.silhouettes import print_silhouette_fields, silhouette_fields
from rlite.numerics.fuzzy import improve, tally
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    double,
    inherits,
    integer,
    matrix,
    record,
    row_count,
    warn,
    with_class,
)


def _first_memberships(given: Value, size: int, k: int) -> Array:
    """A row for each cluster; by default each holds most of a run of the objects."""
    if given is None:
        owners = np.minimum(np.arange(size) // (size // k), k - 1)
        return np.where(owners == np.arange(k)[:, None], 0.9, 0.1 / max(k - 1, 1))
    shares = numeric_matrix(given, "iniMem.p")
    if shares.shape != (size, k) or (shares < 0).any() or not np.allclose(shares.sum(1), 1):
        raise RError("'iniMem.p' must be a nonnegative n * k matrix with rowSums == 1")
    return shares.T


@builtin(
    """fanny(x, k, diss = inherits(x, "dist"), memb.exp = 2,
    metric = c("euclidean", "manhattan", "SqEuclidean"), stand = FALSE, iniMem.p = NULL,
    cluster.only = FALSE, keep.diss = NULL, keep.data = !diss && !cluster.only, maxit = 500,
    tol = 1e-15, trace.lev = 0)"""
)
def fanny(
    context: Context,
    x: Value,
    k: int,
    is_apart: bool,
    power: float,
    metric: Choice,
    standardise: bool,
    first: Value,
    is_brief: bool,
    keep_distances: bool | None,
    keep_data: bool,
    most: int,
    tolerance: float,
    _trace: Unsupported,
) -> Value:
    """Give each object a share in each of `k` clusters; a larger `memb.exp` is fuzzier."""
    apart, labels, data, distances = objects_in(x, is_apart, metric, standardise)
    if not 1 <= k < len(apart) // 2:
        raise RError("'k' (number of clusters) must be in {1,2, .., n/2 -1}")
    if not 1 < power < np.inf:
        raise RError("'memb.exp' must be a finite number > 1")
    weights = (_first_memberships(first, len(apart), k) ** power).ravel()
    state, work = (
        (apart.ravel(), weights, np.zeros(len(weights)), np.zeros(2 * k)),
        50 * k * apart.size,
    )
    objective, steps = tally.for_work(work)(*state), -1
    for step in range(1, most + 1):
        last, objective = objective, improve.for_work(work)(*state, np.empty(k), power)
        if abs(last - objective) <= tolerance * last:
            steps = step
            break
    else:
        warn(f"FANNY algorithm has not converged in 'maxit' = {most} iterations")
    shares = weights.reshape(k, -1).T ** (1 / power)
    met = list(dict.fromkeys(shares.argmax(1)))
    clusters = (shares.argmax(1)[:, None] == met).argmax(1) + 1
    shares, dunn = (
        shares[:, met + [at for at in range(k) if at not in met]],
        (shares**2).sum() / len(shares),
    )
    if (normalised := (k * dunn - 1) / np.float64(k - 1)) < 1e-7:
        warn("the memberships are all very close to 1/k. Maybe decrease 'memb.exp' ?")
    if keep_distances is None:
        keep_distances = not (is_apart or is_brief) and len(apart) < 100
    fields = {
        "membership": matrix(shares, labels),
        "coeff": double([dunn, normalised], names=["dunn_coeff", "normalized"]),
        "memb.exp": power,
        "clustering": integer(clusters, names=labels),
        "k.crisp": float(len(met)),
        "objective": double([objective, tolerance], names=["objective", "tolerance"]),
        "convergence": integer(
            [steps, int(steps > 0), most], names=["iterations", "converged", "maxit"]
        ),
        "diss": distances if keep_distances else None,
        "call": context.matched_call(),
    }
    widths = silhouette_fields(apart, clusters, labels) if len(met) > 1 and not is_brief else None
    more = without_nulls({"silinfo": widths, "data": data if keep_data else None})
    return with_class(record(fields | more), "fanny", "partition")


@builtin("print.fanny(x, digits = getOption('digits'), ...)")
@builtin("print.summary.fanny(x, digits = getOption('digits'), ...)")
def print_fanny(fit: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the memberships in percent, and the nearest crisp clustering."""
    shares = fit.get("membership")
    names = ["m.ship.expon.", "objective", "tolerance", "iterations", "converged", "maxit", "n"]
    figures = [
        *numbers(fit, "memb.exp"),
        *numbers(fit, "objective"),
        *numbers(fit, "convergence"),
        row_count(shares),
    ]
    cells = np.array([[formatted(figure, digits)] for figure in figures], object)
    write("Fuzzy Clustering object of class 'fanny' :")
    invoke("print", matrix(cells, names, [" "]), quote=False, right=True)
    print_parts(
        dots,
        ("Membership coefficients (in %, rounded)", invoke("round", invoke("*", shares, 100.0))),
        ("Fuzzyness coefficients", fit.get("coeff")),
        ("Closest hard clustering", fit.get("clustering")),
    )
    if (crisp := int(numbers(fit, "k.crisp")[0])) < len(numbers(fit, "membership")) // row_count(
        shares
    ):
        write(f"k_crisp (= {crisp}) < k !!\n")
    if is_summary := inherits(fit, "summary.fanny"):
        print_silhouette_fields(fit, dots)
    return print_ending(fit, dots, is_summary)
