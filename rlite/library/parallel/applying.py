"""Running R code on a cluster's nodes."""

from __future__ import annotations

import functools
import math
from typing import Any

from rlite.engine import Choice, Dots, Promise, builtin, closure, current, invoke, provides
from rlite.library.base.language.applying import items_of
from rlite.library.base.numbers.random import next_stream, stream
from rlite.library.parallel.clusters import Cluster
from rlite.library.parallel.jobs import (
    Items,
    Task,
    mapped,
    shaped_like,
    split_evenly,
    split_indices,
)
from rlite.values import (
    Environment,
    Function,
    List,
    Value,
    as_strings,
    length,
    make_list,
    record,
)

_SEED = ".Random.seed"


def _on_each(cluster: Cluster, source: str, values: Items) -> List:
    task = Task(closure(source), "FUN(x)", List([]))
    return make_list(cluster.run(task, [[value] for value in values]))


def _assign_on_each(cluster: Cluster, variables: Items) -> None:
    _on_each(cluster, "function(x) { list2env(x, globalenv()); NULL }", variables)


@builtin("clusterCall(cl = NULL, fun, ...)")
def cluster_call(given: Value, function: Function, dots: Dots) -> Value:
    """Call a function once on each node, with the same arguments."""
    cluster = Cluster(given)
    task = Task(function, "fun(...)", dots.as_list(), ())
    return make_list(cluster.run(task, [[List([])]] * len(cluster)))


@builtin("clusterEvalQ(cl = NULL, expr)")
def cluster_eval(given: Value, expr: Promise) -> Value:
    """Evaluate an expression in the global environment of each node."""
    cluster = Cluster(given)
    return _on_each(cluster, "function(x) eval(x, globalenv())", [expr.expr] * len(cluster))


@builtin("clusterExport(cl = NULL, varlist, envir = .GlobalEnv)", visible=False)
def cluster_export(given: Value, names: Value, env: Environment) -> None:
    """Copy the named variables to the global environment of each node."""
    cluster = Cluster(given)
    if variables := {name: env.lookup(name) for name in as_strings(names)}:
        _assign_on_each(cluster, [record(variables)] * len(cluster))


@builtin("clusterSetRNGStream(cl = NULL, iseed = NULL)", visible=False)
def cluster_set_streams(given: Value, seed: Value) -> None:
    """Give each node its own L'Ecuyer-CMRG stream, so that a parallel run can be repeated."""
    cluster, env = Cluster(given), current().global_env
    before = env.get(_SEED)
    try:
        invoke("RNGkind", "L'Ecuyer-CMRG")
        if seed is not None:
            invoke("set.seed", seed)
        seeds = [stream().force()]
    finally:
        env.remove(_SEED) if before is None else env.set(_SEED, before)
    while len(seeds) < len(cluster):
        seeds.append(next_stream(seeds[-1]))
    _assign_on_each(cluster, [record({_SEED: each}) for each in seeds])


@builtin("nextRNGStream(seed)")
def next_rng_stream(seed: Value) -> Value:
    """The L'Ecuyer-CMRG `.Random.seed` that lies 2^127 draws after `seed`."""
    return next_stream(seed)


@builtin("nextRNGSubStream(seed)")
def next_rng_substream(seed: Value) -> Value:
    """The L'Ecuyer-CMRG `.Random.seed` that lies 2^76 draws after `seed`."""
    return next_stream(seed, substream=True)


@builtin("clusterSplit(cl = NULL, seq)")
def cluster_split(given: Value, x: Value) -> Value:
    """Cut a vector into a run for each node."""
    runs: Any = split_indices(length(x), len(Cluster(given)))
    return make_list(invoke("[", x, positions) for positions in runs.data)


def _one_by_one(cluster: Cluster, task: Task, items: Items, balanced: bool) -> Items:
    return cluster.run(task, [[item] for item in items], balanced=balanced)


def _in_chunks(
    given: Value, function: Function, dots: Dots, size: float | None, balanced: bool, items: Items
) -> Items:
    cluster = Cluster(given)
    count = len(cluster) * (2 if balanced and size is None else 1)
    if size is not None and size > 0:
        count = math.ceil(len(items) / size)
    elif size is not None and balanced:
        count = len(items)
    chunks = [items[span.start : span.stop] for span in split_evenly(len(items), count)]
    task = Task(function, "FUN(X[[i]], ...)", dots.as_list())
    return cluster.run(task, chunks, balanced=balanced) if len(items) else []


def _declare(suffix: str, balanced: bool, how: str) -> None:
    def cluster_apply(given: Value, x: Value, function: Function, dots: Dots) -> Value:
        task = Task(function, "fun(x[[i]], ...)", dots.as_list())
        values = _one_by_one(Cluster(given), task, items_of(x)[0], balanced)
        return make_list(values) if values else None

    def par_lapply(
        given: Value, x: Value, function: Function, dots: Dots, size: float | None
    ) -> Value:
        items, names = items_of(x)
        return make_list(_in_chunks(given, function, dots, size, balanced, items), names=names)

    def par_sapply(
        given: Value,
        x: Value,
        function: Function,
        dots: Dots,
        simplify: Value,
        use_names: bool,
        size: float | None,
    ) -> Value:
        run = functools.partial(_in_chunks, given, function, dots, size, balanced)
        return shaped_like("sapply", run, X=x, simplify=simplify, USE_NAMES=use_names)

    cluster_apply.__doc__ = f"Call `fun` on each element, {how}."
    par_lapply.__doc__ = f"`lapply` on runs of the elements, {how}."
    par_sapply.__doc__ = f"`sapply` on runs of the elements, {how}."
    builtin(f"clusterApply{suffix}(cl = NULL, x, fun, ...)")(cluster_apply)
    builtin(f"parLapply{suffix}(cl = NULL, X, fun, ..., chunk.size = NULL)")(par_lapply)
    builtin(
        f"parSapply{suffix}(cl = NULL, X, FUN, ..., simplify = TRUE, USE.NAMES = TRUE, "
        "chunk.size = NULL)"
    )(par_sapply)


provides("clusterApply parLapply parSapply clusterApplyLB parLapplyLB parSapplyLB")
_declare("", False, "which go to the nodes of a cluster in turn")
_declare("LB", True, "which go to whichever node of a cluster is free")


@builtin("parApply(cl = NULL, X, MARGIN, FUN, ..., chunk.size = NULL)")
def par_apply(
    given: Value, x: Value, margin: Value, function: Function, dots: Dots, size: float | None
) -> Value:
    """`apply`, with the rows, columns or slices shared out among the nodes of a cluster."""
    run = functools.partial(_in_chunks, given, function, dots, size, False)
    return shaped_like("apply", run, X=x, MARGIN=margin)


@builtin("parRapply(cl = NULL, x, FUN, ..., chunk.size = NULL)")
def par_rows(given: Value, x: Value, function: Function, dots: Dots, size: float | None) -> Value:
    """Call `FUN` on each row of a matrix on a cluster, and join the results."""
    return invoke("c", par_apply(given, x, 1, function, dots, size))


@builtin("parCapply(cl = NULL, x, FUN, ..., chunk.size = NULL)")
def par_columns(
    given: Value, x: Value, function: Function, dots: Dots, size: float | None
) -> Value:
    """Call `FUN` on each column of a matrix on a cluster, and join the results."""
    return invoke("c", par_apply(given, x, 2, function, dots, size))


@builtin(
    """clusterMap(cl = NULL, fun, ..., MoreArgs = NULL, RECYCLE = TRUE, SIMPLIFY = FALSE,
    USE.NAMES = TRUE, .scheduling = c("static", "dynamic"))"""
)
def cluster_map(
    given: Value,
    function: Function,
    dots: Dots,
    more: List | None,
    recycle: bool,
    simplify: Value,
    use_names: bool,
    scheduling: Choice,
) -> Value:
    """`mapply` on a cluster. Without `RECYCLE`, it stops at the end of the shortest argument."""
    if not recycle:
        shortest = min(map(length, dots), default=0)
        dots = Dots([invoke("head", x, shortest) for x in dots], dots.names)
    run = functools.partial(_one_by_one, Cluster(given), balanced=scheduling == "dynamic")
    return mapped(run, function, dots, more, simplify, use_names)
