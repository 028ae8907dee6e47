"""`summarise` and `count` on data sets: each partition is summarised, and the summaries pooled."""

from __future__ import annotations

import functools
from typing import Any

from rlite.engine import LazyDots, Promise, builtin, current, evaluate, library_function
from rlite.engine.calling import parse_cached
from rlite.engine.core.variables import find_function
from rlite.library.arrow.fits.passes import Partitions
from rlite.library.arrow.plans import Plan, variables_in
from rlite.library.arrow.queries import Query
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.dplyr.results import as_tibble
from rlite.library.dplyr.scope import by_names
from rlite.library.dplyr.summarising import count_name, counting, largest_first, summarised
from rlite.library.parallel.nodes import Setting, passing_session
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs.combining import bind_rows
from rlite.library.vctrs.groups import grouped
from rlite.syntax import deparse
from rlite.values import (
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    box,
    is_call_to,
    is_character,
    make_list,
)

# What is kept of a partition's `X`, and how those parts pool. `SKIP` is the value of `na.rm`.
_PARTS = {
    "ROWS": ("dplyr::n()", "sum(ROWS)"),
    "COUNT": ("sum(!(is.na(X) & SKIP))", "sum(COUNT)"),
    "TOTAL": ("sum(X, na.rm = SKIP)", "sum(TOTAL)"),
    "SQUARES": (
        "sum((X - mean(X, na.rm = SKIP))^2, na.rm = SKIP)",
        "sum(SQUARES) + sum(COUNT * (TOTAL / COUNT - sum(TOTAL) / sum(COUNT))^2, na.rm = TRUE)",
    ),
    "ANY": ("any(X, na.rm = SKIP)", "any(ANY)"),
    "ALL": ("all(X, na.rm = SKIP)", "all(ALL)"),
    "MIN": ("min(X)", "min(MIN)"),
    "MAX": ("max(X)", "max(MAX)"),
    # Where a partition has only NAs these give NA, and `min` would give Inf and a warning.
    "LEAST": ("X[which.min(X)[1L]]", "LEAST[which.min(LEAST)[1L]]"),
    "MOST": ("X[which.max(X)[1L]]", "MOST[which.max(MOST)[1L]]"),
}
_VARIANCE = "ifelse(COUNT > 1, SQUARES / (COUNT - 1), NA_real_)"
# Each summary in terms of the parts. A part that pools by others comes before them.
_SUMMARIES = {
    "dplyr::n": ("ROWS", "ROWS"),
    "sum": ("TOTAL", "TOTAL"),
    "mean": ("TOTAL COUNT", "TOTAL / COUNT"),
    "var": ("SQUARES TOTAL COUNT", _VARIANCE),
    "sd": ("SQUARES TOTAL COUNT", f"sqrt({_VARIANCE})"),
    "any": ("ANY", "ANY"),
    "all": ("ALL", "ALL"),
    "min": ("MIN", "MIN"),
    "max": ("MAX", "MAX"),
}
_SKIPPING = {
    "min": ("LEAST", "min(LEAST, na.rm = TRUE)"),
    "max": ("MOST", "max(MOST, na.rm = TRUE)"),
}


def _by_keys(frame: List, keys: list[str], exprs: Any) -> List:
    env = current().library_env
    arguments: Any = [(name, Quosure(expr, env)) for name, expr in exprs.items()]
    return summarised(frame, arguments, None, keys)


def _summarise_partition(keys: list[str], exprs: bytes, frame: List) -> bytes:
    return to_bytes(_by_keys(frame, keys, from_bytes(exprs)))


def _pool(setting: Setting, keys: list[str], exprs: bytes, parts: list[bytes]) -> bytes:
    with passing_session(setting):
        return _summarise_partition(keys, exprs, bind_rows(list(map(from_bytes, parts))))


class _Split:
    """Summaries, taken apart into the work of each partition, the pooling, and the rest."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self.inputs = {key: query.plan.columns[key] for key in query.keys}
        self.first: dict[str, Any] = {}
        self.pooling: dict[str, Any] = {}
        self.made = set(query.keys)

    def _summary_name(self, call: Call, env: Environment) -> str | None:
        function = find_function(env, call.head) if call.head else evaluate(call.fn, env)
        return next((name for name in _SUMMARIES if function is library_function(name)), None)

    def _uses_rows(self, expr: Any) -> bool:
        return any(x in self.query.plan.columns and x not in self.made for x in variables_in(expr))

    def remainder(self, expr: Any, env: Environment, within: Any = None) -> Any:
        """The expression, with each summary of rows replaced by its pooled parts."""
        if isinstance(expr, Symbol) and self._uses_rows(expr):
            known = ", ".join(f"{name.rpartition(':')[2]}()" for name in _SUMMARIES)
            shown = deparse(expr if within is None else within)
            raise RError(
                f"cannot compute '{shown}' on partitioned data: only {known} can summarise it"
            )
        if not isinstance(expr, Call) or is_call_to(expr, "::", "$"):
            return expr
        name = self._summary_name(expr, env)
        keyed = not set(self.query.keys).isdisjoint(variables_in(expr))
        if name == "dplyr::n" or (name and (self._uses_rows(expr) or keyed)):
            return self._parts(name, expr, env)
        parts = len(self.first)
        rest = Call(expr.fn, [self.remainder(arg, env, expr) for arg in expr.args], expr.names)
        if keyed and len(self.first) == parts and not self._uses_summaries(expr):
            self.query.rewritten(Quosure(expr, env))  # only what works row by row may see a key
        return rest

    def _uses_summaries(self, expr: Any) -> bool:
        return any(x in self.made and x not in self.query.keys for x in variables_in(expr))

    def _parts(self, name: str, call: Call, env: Environment) -> Any:
        given = [x for x, tag in zip(call.args, call.names, strict=True) if tag != "na.rm"]
        if len(given) != (name != "dplyr::n") or self._uses_summaries(call):
            problem = "it takes only one expression in the stored columns, and 'na.rm'"
            raise RError(f"cannot compute '{deparse(call)}' on partitioned data: {problem}")
        skip, prefix = as_flag(evaluate(call.arg("na.rm", False), env)), f".part{len(self.first)}"
        parts, final = (_SKIPPING.get(name) if skip else None) or _SUMMARIES[name]
        values: dict[str, Any] = {part: Symbol(prefix + part) for part in _PARTS}
        if given:
            plan = self.query.plan
            self.inputs[prefix] = plan.resolved(self.query.rewritten(Quosure(given[0], env)))
            example = self.query.source.prototype(Plan([], {prefix: self.inputs[prefix]})).data[0]
            if is_character(example) and skip:
                raise RError(f"cannot compute '{deparse(call)}' on partitioned data: it is text")
        filled = Plan([], {**values, "X": Symbol(prefix), "SKIP": skip}).resolved
        for part in parts.split():
            self.first[prefix + part], self.pooling[prefix + part] = (
                filled(parse_cached(code)) for code in _PARTS[part]
            )
        return Quosure(filled(parse_cached(final)), current().library_env).formula

    def pooled(self) -> List:
        query = self.query
        query.plan = Plan(query.plan.conditions, self.inputs)
        first, pooling = (make_list(x.values(), names=x) for x in (self.first, self.pooling))
        found = Partitions(query.as_value()).reduce(
            "summarise",
            list(self.inputs),
            functools.partial(_summarise_partition, query.keys, to_bytes(first)),
            functools.partial(_pool, Setting.here(), query.keys, to_bytes(pooling)),
        )
        if found is None:
            return _by_keys(query.source.prototype(query.plan), query.keys, first)
        return box(from_bytes(found))


def _summarised(query: Query, steps: Any, groups: str | None, by: bool = False) -> List:
    split, arguments = _Split(query), []
    for batch in steps:
        for name, (expr, env) in batch:
            arguments.append((name, Quosure(split.remainder(query.opened(expr, env), env), env)))
        split.made.update(name for name, _ in batch)
    if by:
        return summarised(as_tibble(split.pooled()), arguments, None, query.keys)
    return summarised(grouped(split.pooled(), query.keys), arguments, groups)


@builtin("summarise.Dataset(.data, ..., .by = NULL, .groups = NULL)")
@builtin("summarize.Dataset(.data, ..., .by = NULL, .groups = NULL)")
def summarise(dataset: List, dots: LazyDots, by: Promise, groups: str | None) -> Value:
    """A tibble of summaries of each group of a data set.

    They may be made of `n`, `sum`, `mean`, `min`, `max`, `var`, `sd`, `any` and `all`.
    """
    query = Query(dataset)
    if keys := by_names(query.prototype(), by):
        query.keys = keys
    return _summarised(query, query.steps(dots), groups, bool(keys))


@builtin("count.Dataset(x, ..., wt = NULL, sort = FALSE, name = NULL)")
def count(dataset: List, dots: LazyDots, weight: Promise, sort: bool, name: str | None) -> Value:
    """A tibble of the number of rows (or the sum of `wt`) for each combination of these columns."""
    query = Query(dataset)
    keys = query.keys
    if ".drop" in dots.names:
        raise RError("count() does not take '.drop' for partitioned data")
    query.group(dots, True)
    name = count_name(name, query.keys)
    total = counting(weight)._replace(env=current().namespace("dplyr"))
    counts = _summarised(query, [[(name, total)]], "drop")
    return grouped(largest_first(counts, name) if sort else counts, keys)


@builtin("tally.Dataset(x, wt = NULL, sort = FALSE, name = NULL)")
def tally(dataset: List, weight: Promise, sort: bool, name: str | None) -> Value:
    """A tibble of the number of rows (or the sum of `wt`) in each group of a data set."""
    counts: Any = count(dataset, LazyDots(), weight, sort, name)
    return grouped(counts, Query(dataset).keys[:-1])
