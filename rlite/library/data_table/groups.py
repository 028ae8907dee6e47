"""The `j` and `by` of `x[i, j, by]`: computing within groups."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Promise, current, evaluate, invoke
from rlite.library.data_table.binding import end_to_end
from rlite.library.data_table.rows import Selection, among_columns, with_lists
from rlite.library.data_table.tables import (
    Columns,
    column_from,
    columns_of,
    listed_names,
    ordered,
    recycled,
    rows_of,
    spread_out,
    table_of,
)
from rlite.library.dplyr.at_once import evaluated_at_once
from rlite.library.dplyr.scope import Scope
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs import slices
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import group_ids
from rlite.toolkit.fit_checks import own
from rlite.values import (
    Array,
    Atomic,
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_strings,
    box,
    character,
    data_frame,
    inherits,
    integer,
    is_call_to,
    is_character,
    names_of,
    record,
    type_of,
)
from rlite.values.core.environments import Delayed

_SPECIAL = (".N", ".I", ".GRP", ".NGRP", ".BY", ".SD")
_LOOKS_UP = {"get", "mget", "eval", "evalq", "environment", "exists", "get0"}


def names_in(expr: Any) -> set[str]:
    return set(as_strings(invoke("all.names", expr))) if isinstance(expr, Call | Symbol) else set()


def may_use_any(expr: Any) -> bool:
    return bool(names_in(expr) & _LOOKS_UP)


def labelled_list(expr: Any) -> Any:
    """In a closing `list(a, .N)`, bare names name their columns."""
    if is_call_to(expr, "{") and expr.args:
        return Call(expr.fn, [*expr.args[:-1], labelled_list(expr.args[-1])], expr.names)
    if is_call_to(expr, "if"):
        return Call(expr.fn, [expr.args[0], *map(labelled_list, expr.args[1:])], expr.names)
    if is_call_to(expr, "c") and any(is_call_to(arg, "lapply", "list") for arg in expr.args):
        tags = (
            tag or ("N" if arg is Symbol(".N") else None)
            for tag, arg in zip(expr.names, expr.args, strict=True)
        )
        return Call(expr.fn, list(map(labelled_list, expr.args)), tuple(tags))
    if not is_call_to(expr, "list"):
        return expr
    return Call(
        expr.fn,
        expr.args,
        tuple(tag or own_name(arg) for tag, arg in zip(expr.names, expr.args, strict=True)),
    )


def own_name(expr: Any) -> str | None:
    if not isinstance(expr, Symbol) or expr.name == "...":
        return None
    return expr.name[1:] if expr.name in _SPECIAL else expr.name


def by_columns(by: Promise, selection: Selection, env: Environment) -> Columns:
    """The values to group by, which may be given as expressions or as the names of columns."""
    expr, taken = with_lists(by.expr), names_of(selection.x) or []
    if is_call_to(expr, ":") and all(
        isinstance(end, Symbol) and end.name in taken for end in expr.args
    ):
        first, last = (taken.index(end.name) for end in expr.args)
        expr = character(taken[first : last + 1])
    is_outside = isinstance(expr, Symbol) and expr.name not in taken and selection.i is None
    if (
        is_outside
        or not isinstance(expr, Call | Symbol)
        or is_call_to(expr, "c", "key", "names", "eval", "setdiff")
    ):
        value = evaluate(expr, env)
        if value is None or is_character(value):
            expr = Call(Symbol("list"), [Symbol(name) for name in listed_names(value)])
    parts = (
        list(zip(expr.names, expr.args, strict=True))
        if is_call_to(expr, "list")
        else [(None, expr)]
    )
    wanted = names_in(expr)
    columns = selection.columns(None if may_use_any(expr) else wanted) + selection.prefixed(wanted)
    found = []
    for at, (tag, part) in enumerate(parts, 1):
        value = box(among_columns(part, columns, env, I=integer(np.arange(selection.count) + 1)))
        for name, column in (
            columns_of(value) if isinstance(value, List) and len(parts) == 1 else [(tag, value)]
        ):
            if not isinstance(column, Atomic):
                raise RError(
                    f"Column or expression {at} of 'by' or 'keyby' is type "
                    f"'{type_of(column)}' which is not currently supported."
                )
            if len(column) != selection.count:
                raise RError(
                    f"The items in the 'by' or 'keyby' list are length(s) ({len(column)}). "
                    "Each must be length "
                    f"{selection.count}; the same length as there are rows in x (after "
                    "subsetting if i is provided)."
                )
            words = [
                word
                for word in as_strings(invoke("all.names", part))
                if word[0].isalpha() or word[0] == "."
            ]
            found.append((name or next(iter(words), f"V{at}"), column_from(column)))
    return found


class _InGroup(Delayed):
    """A variable whose value depends on the group at hand."""

    __slots__ = ("compute",)

    def __init__(self, compute: Callable[[], Any]) -> None:
        self.compute = compute

    def force(self) -> Any:
        return self.compute()


class Groups:
    """The chosen rows in groups, and what an expression sees of each."""

    def __init__(
        self, selection: Selection, by: Columns, is_sorted: bool, codes_given: Array | None = None
    ) -> None:
        self.selection, self.by = selection, by
        self.grouping = Grouping.whole(selection.count)
        self.keys: Columns = []
        if by:
            codes, firsts = group_ids(
                [column for _, column in by] if codes_given is None else [integer(codes_given)]
            )
            if is_sorted:
                order = ordered([column for _, column in rows_of(by, firsts)])
                codes, firsts = np.argsort(order)[codes], firsts[order]
            self.grouping, self.keys = Grouping(codes, len(firsts), {}), rows_of(by, firsts)
        self.is_by_each = codes_given is not None  # a group for each row of `i`
        self.subset: list[str] = []  # the columns of `.SD`
        self.at = 0

    @functools.cached_property
    def rows(self) -> Array:
        """The table's rows, group after group."""
        chosen, order = self.selection.rows, self.grouping.order
        return order if chosen is None else chosen[order]

    def _visible(self, expr: Any) -> Columns:
        wanted = names_in(expr) | set(self.subset if ".SD" in names_in(expr) else ())
        return self.selection.columns(
            None if may_use_any(expr) else wanted
        ) + self.selection.prefixed(wanted)

    def _environment(self, expr: Any, env: Environment) -> Environment:
        grouping = self.grouping if self.grouping.count else Grouping.whole(0)
        sizes = grouping.sizes

        def by_group(
            column: Any, counts: Array = sizes, order: Array | None = grouping.order
        ) -> _InGroup:
            pieces = functools.cache(
                lambda: slices.chop(column, counts, order) if self.by else [column]
            )
            return _InGroup(lambda: pieces()[self.at])

        variables: dict[str, Any] = {name: by_group(x) for name, x in reversed(self._visible(expr))}
        if self.is_by_each:
            own_names = {
                prefix + n for n in names_of(self.selection.x) or [] for prefix in ("", "x.")
            }
            firsts = grouping.order[grouping.starts[sizes > 0]]
            for name, x in self._visible(expr):
                if name not in own_names:
                    variables[name] = by_group(x, np.minimum(sizes, 1), firsts)
        parts = [(name, variables[name]) for name in self.subset if name in variables]
        keys = [(name, by_group(x, np.minimum(sizes, 1), None)) for name, x in self.keys]
        found = (
            sizes
            if self.selection.rows is None or not self.is_by_each
            else np.bincount(grouping.codes[self.selection.rows >= 0], minlength=len(sizes))
        )
        numbers = self.rows if self.by else np.arange(self.selection.count)
        variables |= dict(keys) | {
            ".N": _InGroup(lambda: int(found[self.at])),
            ".I": by_group(integer(numbers + 1), order=None),
            ".GRP": _InGroup(lambda: self.at + 1),
            ".NGRP": self.grouping.count,
            ".BY": _InGroup(lambda: record({name: key.force() for name, key in keys})),
            ".SD": _InGroup(lambda: table_of([(name, part.force()) for name, part in parts])),
        }
        outside = {name for name in names_in(expr) if name.startswith("..") and name[2:3].isalpha()}
        variables |= {name: evaluate(Symbol(name[2:]), env) for name in outside}
        return Environment(Environment(env, variables))

    def each(self, expr: Any, env: Environment) -> list[Any]:
        """The value in each group. Without any group, it is found once, for no rows."""
        scope, values = self._environment(expr, env), []
        for self.at in range(max(self.grouping.count, 1)):  # noqa: B020
            values.append(evaluate(expr, scope))
        return values

    def _parts(self, expr: Any) -> list[tuple[str | None, Any]] | None:
        """One expression for each column of the result, where that can be told beforehand."""
        if is_call_to(expr, "list"):
            return list(zip(expr.names, expr.args, strict=True))
        if is_call_to(expr, "lapply") and len(expr.args) > 1 and expr.args[0] is Symbol(".SD"):
            _, function, *more = expr.args
            tags = (None, *expr.names[2:])
            return [(name, Call(function, [Symbol(name), *more], tags)) for name in self.subset]
        if (
            is_call_to(expr, "[")
            and expr.args[0] is Symbol(".SD")
            and expr.args[1:] in ([1.0], [Symbol(".N")])
        ):
            return [(name, Call(expr.fn, [Symbol(name), expr.args[1]])) for name in self.subset]
        return None

    def at_once(
        self, expr: Any, env: Environment, name: str | None
    ) -> tuple[Columns, Grouping] | None:
        """The columns for all groups together, by dplyr's grouped kernels, if they know the functions.

        They hold one value for each row if the grouping is this one, and else one for each group.
        """
        parts = self._parts(expr) or [(name, expr)]
        if (
            self.grouping.count < 2
            or self.selection.i is not None
            or names_in(expr) & dict(self.keys).keys()
        ):
            return None
        if any(names_in(part) & set(_SPECIAL[1:]) for _, part in parts):
            return None
        scope = Scope(data_frame(dict(reversed(self._visible(expr))), self.selection.count), "j")
        scope.groups = scope.grouping = self.grouping
        scope.columns = {
            name: spread._replace(over=self.grouping) for name, spread in scope.columns.items()
        }
        count = record({".N": Call(own("dplyr", "n"), [])})
        found = [
            evaluated_at_once(scope, Quosure(substituted(part, count), env)) for _, part in parts
        ]
        spreads = [spread for spread in found if spread is not None]
        overs: set[Any] = {spread.over for spread in spreads}
        if len(spreads) < len(parts) or overs not in ({scope.singles}, {self.grouping}):
            return None
        return spread_out(
            (tag, spread.value) for (tag, _), spread in zip(parts, spreads, strict=True)
        ), overs.pop()

    def table(self, expr: Any, env: Environment) -> Columns:
        """The groups' keys beside what `expr` gives in each."""
        name = own_name(expr)
        if (quick := self.at_once(expr, env, name)) is not None:
            columns, over = quick
            if over is not self.grouping:
                return self.keys + columns
            return rows_of(self.by + columns, self.grouping.order)
        results = [_as_columns(value, name) for value in self.each(expr, env)]
        results = [] if is_call_to(expr, "print") else results
        sizes = [len(columns[0][1]) if columns else 0 for columns in results]
        given = [columns for columns in results if columns]
        if len({len(columns) for columns in given}) > 1:
            raise RError("j doesn't evaluate to the same number of columns for each group")
        stacked = [
            (same[0][0], end_to_end([x for _, x in same])) for same in zip(*given, strict=True)
        ]
        if not self.grouping.count:
            return self.keys + rows_of(stacked, np.empty(0, int))
        return rows_of(self.keys, np.repeat(np.arange(len(sizes)), np.array(sizes, int))) + stacked


def _as_columns(value: Value, name: str | None) -> Columns:
    if isinstance(value, List) and not inherits(value, "POSIXlt"):
        return recycled(spread_out(columns_of(value)))
    return [] if value is None else [(name or "V1", column_from(value))]


def substituted(expr: Any, values: Value) -> Any:
    return evaluate(Call(own("base", "substitute"), [expr, values]), current().base_env)
