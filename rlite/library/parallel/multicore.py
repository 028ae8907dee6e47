"""`mclapply` and its kin. Each job runs in a copy of the session, as it would after a fork."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any, NamedTuple

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Unsupported,
    builtin,
    caller,
    current,
    invoke,
    library_function,
)
from rlite.engine.conditions import describe
from rlite.library.base.language.applying import items_of
from rlite.library.base.numbers.random import next_stream, stream
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.parallel import nodes
from rlite.library.parallel.jobs import Items, Task, mapped, packed, split_indices, unpacked
from rlite.library.parallel.schedulers import schedulers
from rlite.library.parallel.workspaces import workspace
from rlite.numerics.random.generators import LECUYER
from rlite.values import (
    NA_INT,
    Function,
    List,
    RError,
    Value,
    box,
    inherits,
    integer,
    length,
    make_list,
    warn,
    with_attrs,
)

_OPTIONS = """mc.preschedule = TRUE, mc.set.seed = TRUE, mc.silent = FALSE,
    mc.cores = getOption("mc.cores", 2L), mc.cleanup = TRUE"""


class _Plan(NamedTuple):
    preschedule: bool
    set_seed: bool
    silent: bool
    cores: int


@builtin("detectCores(all.tests = FALSE, logical = TRUE)")
def detect_cores(_all_tests: Ignored, counts_threads: bool) -> Value:
    """The number of processors. On Windows and macOS, `logical = FALSE` counts physical cores."""
    if counts_threads or sys.platform == "linux":
        return integer([os.cpu_count() or NA_INT])
    import psutil

    return integer([psutil.cpu_count(logical=False) or NA_INT])


def _seeds(count: int, set_seed: bool) -> list[bytes | None]:
    """Under L'Ecuyer-CMRG, each job gets the stream after the last one's."""
    seed: Any = stream().force()
    if not set_seed:
        return [to_bytes(seed)] * count
    if seed.data[0] % 100 != LECUYER:
        return [None] * count
    return [to_bytes(seed := next_stream(seed)) for _ in range(count)]


def _replies(task: Task, groups: list[Items], plan: _Plan) -> list[nodes.Reply]:
    seeds = _seeds(len(groups), plan.set_seed)
    parts = [to_bytes(List([packed(group)])) for group in groups]
    jobs = list(zip(parts, seeds, strict=True))
    setting, copy = nodes.Setting.here(), workspace(task.as_value())
    if current().state(nodes.OnWorker).active:
        return [nodes.run_in_copy(None, setting, copy, *job) for job in jobs]
    cores = min(plan.cores, len(groups))
    scheduler = schedulers().own(cores)
    workers = scheduler.workers()[:cores]

    def submit(client: Any) -> list[Any]:
        run = functools.partial(client.submit, pure=False, allow_other_workers=True)
        start = scheduler.key, setting, run(bytes, copy, workers=workers)
        return [
            run(nodes.run_in_copy, *start, *job, workers=[workers[at % len(workers)]])
            for at, job in enumerate(jobs)
        ]

    return scheduler.results("mclapply", submit)


def _try_error(condition: Any) -> Value:
    text = describe(condition, "Error").replace(
        "Error: ", "Error : ", condition.get("call") is None
    )
    return with_attrs(f"{text}\n", {"class": box("try-error"), "condition": condition})


def _warn_of_failures(failed: list[int], jobs: int, preschedule: bool) -> None:
    s = "s" * (len(failed) > 1)
    if not preschedule:
        warn(f"{len(failed)} function calls resulted in an error")
    elif len(failed) == jobs:
        warn("all scheduled cores encountered errors in user code")
    else:
        warn(
            f"scheduled core{s} {', '.join(map(str, failed))} encountered error{s} in user code, "
            f"all values of the job{s} will be affected"
        )


def _run(context: Context, plan: _Plan, task: Task, items: Items) -> Items:
    if plan.cores < 1:
        raise RError("'mc.cores' must be >= 1")
    if plan.cores == 1 or len(items) < 2:
        more = Dots(task.more.data, tuple(name or None for name, _ in task.more.items()))
        call = caller(task.function, task.shown, context.env, more, task.varying)
        return [call(item) if len(task.varying) == 1 else call(*item.data) for item in items]
    stride = min(plan.cores, len(items)) if plan.preschedule else len(items)
    groups = [items[at::stride] for at in range(stride)]
    values: list[Any] = [None] * len(items)
    failed = []
    for at, reply in enumerate(_replies(task, groups, plan)):
        current().write("" if plan.silent else reply.output)
        current().write_message(reply.messages)
        outcome = from_bytes(reply.outcomes).data[0]  # type: ignore[union-attr]
        if outcome.get("error") is None:
            values[at::stride] = unpacked(outcome.get("values"))
        else:
            values[at::stride] = [_try_error(outcome.get("error"))] * len(groups[at])
            failed.append(at + 1)
    if failed:
        _warn_of_failures(failed, stride, plan.preschedule)
    return values


@builtin(f"mclapply(X, FUN, ..., {_OPTIONS}, mc.allow.recursive = TRUE, affinity.list = NULL)")
def mclapply(
    context: Context,
    x: Value,
    function: Function,
    dots: Dots,
    preschedule: bool,
    set_seed: bool,
    silent: bool,
    cores: int,
    _cleanup: Ignored,
    recursive: bool,
    _affinity: Unsupported,
) -> Value:
    """`lapply` on `mc.cores` local workers, which see this session's variables and packages.

    A job that fails gives a "try-error" for each of its elements. After `RNGkind("L'Ecuyer-CMRG")`
    and `set.seed`, the random numbers can be repeated.
    """
    if not recursive and current().state(nodes.OnWorker).active:
        cores = 1
    items, names = items_of(x)
    shown = "FUN(X[[i]], ...)" if preschedule else "FUN(X[[nexti]], ...)"
    plan = _Plan(preschedule, set_seed, silent, cores)
    return make_list(_run(context, plan, Task(function, shown, dots.as_list()), items), names=names)


@builtin(
    f"""mcmapply(FUN, ..., MoreArgs = NULL, SIMPLIFY = TRUE, USE.NAMES = TRUE, {_OPTIONS},
    affinity.list = NULL)"""
)
def mcmapply(
    context: Context,
    function: Function,
    dots: Dots,
    more: List | None,
    simplify: Value,
    use_names: bool,
    preschedule: bool,
    set_seed: bool,
    silent: bool,
    cores: int,
    _cleanup: Ignored,
    _affinity: Unsupported,
) -> Value:
    """`mapply` on `mc.cores` local workers, in the manner of `mclapply`."""
    if len({length(x) == 0 for x in dots}) > 1:
        raise RError("Zero-length inputs cannot be mixed with those of non-zero length")
    run = functools.partial(_run, context, _Plan(preschedule, set_seed, silent, cores))
    results: Any = mapped(run, function, dots, more, False, use_names)
    if any(inherits(each, "try-error") for each in results.data):
        return results
    return invoke("sapply", results, library_function("identity"), simplify=simplify)


@builtin("mcMap(f, ...)")
def mc_map(function: Function, dots: Dots) -> Value:
    """Like `mcmapply`, but the result is always a list."""
    return invoke("parallel::mcmapply", function, dots, SIMPLIFY=False, mc_silent=True)


@builtin(
    """pvec(v, FUN, ..., mc.set.seed = TRUE, mc.silent = FALSE,
    mc.cores = getOption("mc.cores", 2L), mc.cleanup = TRUE)"""
)
def pvec(
    context: Context,
    x: Value,
    function: Function,
    dots: Dots,
    set_seed: bool,
    silent: bool,
    cores: int,
    _cleanup: Ignored,
) -> Value:
    """Call a vectorised function on runs of `v`, one for each local worker, and join the results."""
    runs: Any = split_indices(length(x), max(min(cores, length(x)), 1))
    parts = [invoke("[", x, positions) for positions in runs.data]
    task = Task(function, "FUN(v, ...)", dots.as_list())
    return invoke("c", *_run(context, _Plan(True, set_seed, silent, cores), task, parts))
