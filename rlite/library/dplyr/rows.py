"""Keeping and ordering rows by their values: `filter`, `arrange` and `distinct`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin
from rlite.library.dplyr.across import batches
from rlite.library.dplyr.checks import called_name, checked_frame, deprecated
from rlite.library.dplyr.grouping import with_computed_keys
from rlite.library.dplyr.mutating import Arguments
from rlite.library.dplyr.results import with_columns, with_rows
from rlite.library.dplyr.scope import Scope, by_names
from rlite.library.rlang.capturing import capture_dots
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.quosures import Quosure, as_quosure
from rlite.library.vctrs.frames import columns_of
from rlite.library.vctrs.groups import group_vars, ungrouped
from rlite.library.vctrs.keys import group_ids, order
from rlite.values import (
    Array,
    List,
    Logical,
    Value,
    dim_of,
    is_data_frame,
    is_logical,
    row_count,
    unsupported,
)


def _holds(scope: Scope, quosure: Quosure, label: str) -> Array:
    def wrong_size(wanted: int, found: int) -> list[Any]:
        return [
            f"`{label}` must be of size {'1' if wanted == 1 else f'{wanted} or 1'}, not size {found}."
        ]

    spread = scope.evaluate(quosure, label)
    flags = None if spread is None else spread.value
    if type(flags) is Logical and (dim_of(flags) or ())[1:] == (1,):
        what = "Using one column matrices in `filter()` or `filter_out()`"
        deprecated(what, "1.1.0", "Please use one dimensional logical vectors instead.")
    elif spread is None or type(flags) is not Logical or len(dim_of(flags) or ()) > 1:
        advice = (
            "If you used `across()` to generate this data frame, "
            "please use `if_any()` or\n  `if_all()` instead."
        )
        problem = f"`{label}` must be a logical vector, not {described(flags)}."
        scope.refuse(0, problem, *[("i", advice)] * is_data_frame(flags))
    assert spread is not None
    return scope.by_row(spread, wrong_size).data == 1


def refuse_named_conditions(arguments: Arguments) -> None:
    for name, quosure in arguments:
        if name is not None and not is_logical(quosure.expr):
            abort(
                "We detected a named input.",
                ("i", "This usually means that you've used `=` instead of `==`."),
                ("i", f"Did you mean `{name} == {quosure.label}`?"),
            )


def matching_rows(
    data: List, arguments: Arguments, verb: str, by: list[str] | None = None
) -> Array:
    """Which rows meet all the conditions."""
    refuse_named_conditions(arguments)
    scope = Scope(data, verb, by)
    kept = np.ones(scope.rows, bool)
    with scope.running():
        for number, scope.argument in enumerate(arguments, 1):
            kept &= _holds(scope, scope.argument[1], f"..{number}")
    return kept


@builtin("filter(.data, ..., .by = NULL, .preserve = FALSE)", dispatch=True)
def filter_(data: Value, dots: LazyDots, by: Promise, preserve: bool) -> Value:
    """Keep the rows for which all conditions are TRUE. `.preserve` keeps groups that become empty.

    > dplyr::filter(women, height > 71)
      height weight
    1     72    164
    """
    frame = checked_frame(data, "filter")
    kept = matching_rows(frame, capture_dots(dots), "filter", by_names(frame, by))
    return with_rows(frame, kept.nonzero()[0], preserve)


@builtin("filter_out(.data, ..., .by = NULL, .preserve = FALSE)", dispatch=True)
def filter_out(data: Value, dots: LazyDots, by: Promise, preserve: bool) -> Value:
    """Drop the rows for which all conditions are TRUE; those with NA stay."""
    frame = checked_frame(data, "filter_out")
    dropped = matching_rows(frame, capture_dots(dots), "filter_out", by_names(frame, by))
    return with_rows(frame, (~dropped).nonzero()[0], preserve)


def _without_desc(quosure: Quosure) -> tuple[Quosure, bool]:
    call = quosure.expr
    if called_name(call) != "desc":
        return quosure, False
    if len(call.args) != 1:
        abort("`desc()` must be called with exactly one argument.")
    return as_quosure(call.args[0], quosure.env), True


def arranged(data: List, arguments: Arguments, by_group: bool, locale: str | None) -> List:
    if locale is not None and locale != "C" and locale.partition("_")[0] != "en":
        unsupported(f'.locale = "{locale}"; use "C" or "en"')
    scope = Scope(ungrouped(data), "arrange")
    keys = [scope.columns[name].value for name in group_vars(data)] if by_group else []
    downward = [False] * len(keys)
    with scope.running():
        for number, (_, written) in enumerate(arguments, 1):
            inner, down = _without_desc(written)
            for steps in batches(scope, [(None, inner)]):
                scope.argument = (f"..{number}", inner)
                for _, quosure, scope.column in steps:
                    key = scope.column_for(quosure, f"..{number}")
                    if key is not None:
                        keys.append(key)
                        downward.append(down)
    if not keys:
        return data
    return with_rows(data, order(keys, downward, bytewise=locale in (None, "C")))


@builtin("arrange(.data, ..., .by_group = FALSE, .locale = NULL)", dispatch=True)
def arrange(data: Value, dots: LazyDots, by_group: bool, locale: str | None) -> Value:
    """Order the rows by these keys, `desc(key)` for descending; NA comes last.

    `.by_group` orders by the groups first. Text is in the C locale's order, unless `.locale = "en"`.
    """
    return arranged(checked_frame(data, "arrange"), capture_dots(dots), by_group, locale)


def distinct_rows(data: List, arguments: Arguments, keep_all: bool) -> List:
    frame, names = with_computed_keys(data, arguments, "distinct")
    columns = columns_of(frame)
    for name in names:
        if name not in columns:
            abort("Must use existing variables.", ("x", f"`{name}` not found in `.data`."))
    names = [*(key for key in group_vars(data) if key not in names), *names]
    keys = {name: columns[name] for name in names} if arguments else columns
    firsts = group_ids(list(keys.values()))[1] if keys else np.arange(min(row_count(data), 1))
    return with_rows(frame if keep_all else with_columns(frame, keys), firsts)


@builtin("distinct(.data, ..., .keep_all = FALSE)", dispatch=True)
def distinct(data: Value, dots: LazyDots, keep_all: bool) -> Value:
    """The first row of each combination of these columns (or of all). `.keep_all` keeps the others."""
    return distinct_rows(checked_frame(data, "distinct"), capture_dots(dots), keep_all)
