"""Partitioning around medoids, of all objects or of samples (Kaufman and Rousseeuw 1990)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlite.engine import Choice, Context, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.library.cluster.dissimilarities import (
    between_rows,
    numeric_rows,
    objects_in,
    print_ending,
    print_parts,
    square,
)
from rlite.library.cluster.hierarchies import call_line
from rlite.library.cluster.silhouettes import print_silhouette_fields, silhouette_fields
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    double,
    inherits,
    integer,
    is_character,
    make_factor,
    matrix,
    record,
    unsupported,
    with_class,
)


def _build(apart: Array, k: int) -> list[int]:
    """Add the medoid that gains most, `k` times; of equals, the last."""
    medoids: list[int] = []
    nearest = np.full(len(apart), 1.1 * apart.max() + 1)
    for _ in range(k):
        gains = np.maximum(nearest[:, None] - apart, 0).sum(0)
        gains[medoids] = -1
        medoids.append(len(gains) - 1 - int(gains[::-1].argmax()))
        nearest = np.minimum(nearest, apart[medoids[-1]])
    return sorted(medoids)


def _swap(apart: Array, medoids: list[int], is_exact: bool = True) -> list[int]:
    """Make the best exchange of a medoid for another point, while one helps.

    Unless `is_exact`, as in the first `clara`, a medoid's points all go to the newcomer.
    """
    while True:
        ranked = np.sort(np.vstack([apart[medoids], np.full(len(apart), np.inf)]), 0)
        nearest, second = ranked[0][:, None], ranked[1][:, None]
        owns = apart[medoids] == nearest[:, 0]
        gains = np.minimum(apart, nearest) - nearest
        losses = np.where(second > (apart if is_exact else nearest), apart, second) - nearest
        rough = gains.sum(0) + owns @ (losses - gains)
        rough[:, medoids] = 0
        # Near ties are settled by sums in the order of the points, as R takes them.
        entering, leaving = np.nonzero((rough <= rough.min() + 1e-9 * nearest.sum()).T)
        changes = np.where(owns[leaving].T, losses[:, entering], gains[:, entering]).cumsum(0)[-1]
        changes[np.isin(entering, medoids)] = 0
        if changes[best := changes.argmin()] >= -16 * np.finfo(float).eps * nearest.sum():
            return medoids
        medoids = sorted({*medoids, int(entering[best])} - {medoids[leaving[best]]})


def _assigned(to_medoids: Array, medoids: Array) -> tuple[Array, Array]:
    """The medoids in the order that their clusters are met, and each point's cluster."""
    owners = medoids[to_medoids.argmin(0)]
    owners[medoids] = medoids
    medoids = np.array(list(dict.fromkeys(owners)))
    return medoids, (owners[:, None] == medoids).argmax(1) + 1


def _cluster_fields(apart: Array, clusters: Array, medoids: Array) -> dict[str, Value]:
    table, isolation = [], []
    for code, medoid in enumerate(medoids, 1):
        inside = clusters == code
        farthest = apart[inside][:, inside].max(1)
        closest = apart[inside][:, ~inside].min(1, initial=1.1 * apart.max() + 1)
        radii, separation = apart[medoid, inside], closest.min() * (len(medoids) > 1)
        table.append([len(radii), radii.max(), radii.mean(), farthest.max(), separation])
        is_isolated = len(radii) > 1 and len(medoids) > 1 and (farthest < closest).all()
        isolation.append(1 + is_isolated * (1 + int(farthest.max() < separation)))
    kinds = make_factor(np.array(isolation), ["no", "L", "L*"])
    return {
        "isolation": invoke("setNames", kinds, np.arange(len(medoids)) + 1),
        "clusinfo": matrix(
            np.array(table), None, ["size", "max_diss", "av_diss", "diameter", "separation"]
        ),
    }


def _starts(given: Value, count: int | None, apart: Array, k: int) -> list[list[int]]:
    if given is None and count is None:
        return [_build(apart, k)]
    if given is None or is_character(given):
        return [sorted(sample_positions(len(apart), k) - 1) for _ in range(max(count or 1, 1))]
    if len(chosen := set(as_integers(given)) & set(range(1, len(apart) + 1))) != k:
        raise RError(
            f"'medoids' must be NULL or vector of {k} distinct indices in {{1,2, .., n}}, n={len(apart)}"
        )
    return [sorted(at - 1 for at in chosen)]


@builtin(
    """pam(x, k, diss = inherits(x, "dist"), metric = c("euclidean", "manhattan"), medoids = NULL,
    nstart = NULL, stand = FALSE, cluster.only = FALSE, do.swap = TRUE, keep.diss = NULL,
    keep.data = !diss, variant = "original", pamonce = FALSE, trace.lev = 0)"""
)
def pam(
    context: Context,
    x: Value,
    k: int,
    is_apart: bool,
    metric: Choice,
    first: Value,
    tries: int | None,
    standardise: bool,
    only_clusters: bool,
    should_swap: bool,
    keep_distances: bool | None,
    keep_data: bool,
    _variant: Unsupported,
    _once: Unsupported,
    _trace: Unsupported,
) -> Value:
    """Split the rows of `x`, or the objects of a `dist`, into `k` clusters around medoids.

    `stand` first centres each column, and divides it by its mean absolute deviation. The search
    starts from the rows in `medoids`, from `nstart` random sets, or else from a greedy choice.
    """
    apart, labels, data, distances = objects_in(x, is_apart, metric, standardise)
    if not 1 <= k < len(apart):
        raise RError("Number of clusters 'k' must be in {1,2, .., n-1}; hence n >= 2")
    runs = [
        (each, _swap(apart, each) if should_swap else each)
        for each in _starts(first, tries, apart, k)
    ]
    built, swapped = min(runs, key=lambda run: apart[run[1]].min(0).mean())
    medoids, clusters = _assigned(apart[swapped], np.array(swapped))
    if only_clusters:
        return integer(clusters, names=labels)
    if is_apart:
        centres = invoke("[", labels or np.arange(len(apart)) + 1, medoids + 1)
    else:
        centres = invoke("[", numeric_rows(x, False), medoids + 1, True, drop=False)
    keep_distances = not is_apart and len(apart) < 100 if keep_distances is None else keep_distances
    fields = {
        "medoids": centres,
        "id.med": integer(medoids + 1),
        "clustering": integer(clusters, names=labels),
        "objective": double(
            [apart[each].min(0).mean() for each in (built, medoids)], names=["build", "swap"]
        ),
        **_cluster_fields(apart, clusters, medoids),
        "silinfo": silhouette_fields(apart, clusters, labels) if k > 1 else None,
        "diss": distances if keep_distances else None,
        "call": context.matched_call(),
    }
    return with_class(
        record(fields | without_nulls({"data": data if keep_data else None})), "pam", "partition"
    )


@builtin("print.pam(x, ...)")
@builtin("print.summary.pam(x, ...)")
def print_partition(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, the clusters and the mean distance to a medoid."""
    print_parts(
        dots,
        ("Medoids", invoke("cbind", ID=fit.get("id.med"), **{" ": fit.get("medoids")})),
        ("Clustering vector", fit.get("clustering")),
        ("Objective function", fit.get("objective")),
    )
    if is_summary := inherits(fit, "summary.pam"):
        print_parts(dots, ("\nNumerical information per cluster", fit.get("clusinfo")))
        write("\nIsolated clusters:\n")
        for code, kind in ((2, "L"), (3, "L*")):
            write(f" {kind}-clusters: ")
            isolated = np.flatnonzero(numbers(fit, "isolation") == code) + 1
            invoke("print", invoke("as.character", isolated), quote=False)
        print_silhouette_fields(fit, dots)
    return print_ending(fit, dots, is_summary)


def _draws(size: int, by_session: bool) -> Iterator[int]:
    """Random rows, from R's generator or from the authors' congruential one."""
    state = 0
    while True:
        state = (state * 5761 + 999) % 65536
        yield int(size * (as_doubles(invoke("runif", 1))[0] if by_session else state / 65536))


def _sample(draws: Iterator[int], size: int, count: int, best: list[int]) -> Array:
    """`count` rows that include the best medoids. Of most rows, it is the others that are drawn."""
    is_most = size < 2 * count
    chosen = set() if is_most else set(best)
    while len(chosen) < (size - count if is_most else count):
        if (row := next(draws)) not in best:
            chosen.add(row)
    return np.setdiff1d(np.arange(size), list(chosen)) if is_most else np.array(sorted(chosen))


def _to_rows(x: Array, rows: Array, metric: str) -> Array:
    """The distance of every row to each of some; gaps are made up for by the other columns."""
    gaps = np.array([np.abs(x - x[row]) ** (1 if metric == "manhattan" else 2) for row in rows])
    totals = np.nansum(gaps, 2) * (x.shape[1] / (~np.isnan(gaps)).sum(2))
    return totals if metric == "manhattan" else np.sqrt(totals)


@builtin(
    """clara(x, k, metric = c("euclidean", "manhattan"), stand = FALSE, cluster.only = FALSE,
    samples = 5, sampsize = min(NROW(x), 40 + 2 * k), trace = 0, medoids.x = TRUE,
    keep.data = medoids.x, rngR = FALSE, pamLike = FALSE, correct.d = TRUE)"""
)
def clara(
    context: Context,
    table: Value,
    k: int,
    metric: Choice,
    standardise: bool,
    only_clusters: bool,
    samples: int,
    count: int,
    _trace: Unsupported,
    keep_medoids: bool,
    keep_data: bool,
    by_session: bool,
    is_exact: bool,
    _correct: Unsupported,
) -> Value:
    """Cluster many rows around the medoids of the best of several `samples` of `sampsize` rows."""
    x, labels, _ = labelled_matrix(data := numeric_rows(table, standardise))
    if not 1 <= k < len(x):
        raise RError("The number of cluster should be at least 1 and at most n-1.")
    if not max(2, k + 1) <= count <= len(x) or samples < 1:
        raise RError(
            "'sampsize' must be above k and at most the number of rows, and 'samples' positive"
        )
    if len(x) > 65536 and not by_session:
        unsupported("more than 65536 rows in clara without rngR = TRUE")
    draws, least, best_rows = _draws(len(x), by_session), np.inf, np.zeros(0, int)
    best: list[int] = []
    for _ in range(samples if count < len(x) else 1):
        rows = _sample(draws, len(x), count, best)
        apart = square(between_rows(matrix(x[rows]), metric))
        found = rows[_swap(apart, _build(apart, k), is_exact)]
        if (total := _to_rows(x, found, metric).min(0).sum()) < least:
            least, best, best_rows = total, found.tolist(), rows
    if not best:
        raise RError("some rows have no values in common with a medoid")
    medoids, clusters = _assigned(_to_rows(x, np.array(best), metric), np.array(best))
    if only_clusters:
        return integer(clusters, names=labels)
    reach, figures = _to_rows(x, medoids, metric), []
    for at, distances in enumerate(reach):
        own, apartness = (
            distances[clusters == at + 1],
            np.delete(distances[medoids], at).min(initial=np.inf),
        )
        figures.append([len(own), own.max(), own.mean(), own.max() / apartness])
    sampled = between_rows(invoke("[", data, best_rows + 1, True, drop=False), metric)
    names = invoke("[", labels or np.arange(1, len(x) + 1, dtype=np.int32), best_rows + 1)
    fields = {
        "sample": names,
        "medoids": invoke("[", numeric_rows(table, False), medoids + 1, True, drop=False)
        if keep_medoids
        else None,
        "i.med": integer(medoids + 1),
        "clustering": integer(clusters, names=labels),
        "objective": least / len(x),
        "clusinfo": matrix(np.array(figures), None, ["size", "max_diss", "av_diss", "isolation"]),
        "diss": sampled,
        "call": context.matched_call(),
    }
    widths = (
        silhouette_fields(square(sampled), clusters[best_rows], invoke("as.character", names))
        if k > 1
        else None
    )
    more = without_nulls({"silinfo": widths, "data": data if keep_data else None})
    return with_class(record(fields | more), "clara", "partition")


@builtin("print.clara(x, ...)")
def print_clara(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, the sizes of the clusters and the best sample."""
    write(f"Call:\t {call_line(fit)} \n")
    print_parts(dots, ("Medoids", fit.get("medoids")))
    write(f"Objective function:\t {formatted(fit.get('objective'))}\nClustering vector: \t")
    invoke("str", fit.get("clustering"), vec_len=7)
    invoke("cat", "Cluster sizes:\t    \t", invoke("[", fit.get("clusinfo"), True, "size"), "\n")
    print_parts(dots, ("Best sample", fit.get("sample")))
    return print_ending(fit, dots, False)


@builtin("print.summary.clara(x, ...)")
def print_clara_summary(fit: List, dots: LazyDots) -> Invisible:
    """Print the medoids, each cluster's figures, and the silhouette of the best sample."""
    write(f"Object of class 'clara' from call:\n {call_line(fit)} \n")
    print_parts(dots, ("Medoids", fit.get("medoids")))
    write(f"Objective function:\t  {formatted(fit.get('objective'))} \n")
    print_parts(dots, ("Numerical information per cluster", fit.get("clusinfo")))
    if (widths := fit.get("silinfo")) is not None:
        print_parts(dots, ("Average silhouette width per cluster", widths.get("clus.avg.widths")))
        write(f"Average silhouette width of best sample: {formatted(widths.get('avg.width'))} \n")
    write("\n")
    print_parts(
        dots, ("Best sample", fit.get("sample")), ("Clustering vector", fit.get("clustering"))
    )
    if widths is not None:
        print_parts(dots, ("\nSilhouette plot information for best sample", widths.get("widths")))
    return print_ending(fit, dots, True)
