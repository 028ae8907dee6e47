"""Reducing each group to one row or to a few: `summarise`, `reframe` and the counting verbs."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin, current, library_function
from rlite.library.dplyr.across import batches
from rlite.library.dplyr.checks import checked_frame
from rlite.library.dplyr.grouping import regrouped
from rlite.library.dplyr.mutating import Arguments, mutated
from rlite.library.dplyr.results import fresh_frame, with_rows
from rlite.library.dplyr.scope import Scope, by_names
from rlite.library.dplyr.spreads import Spread
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, inform
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs.errors import in_words
from rlite.library.vctrs.frames import columns_of
from rlite.library.vctrs.groups import (
    Grouping,
    drops_empty_groups,
    group_vars,
    grouped,
    is_rowwise,
    reconstructed,
    row_by_row,
)
from rlite.library.vctrs.keys import order
from rlite.library.vctrs.slices import recycle, take
from rlite.values import Call, List, Value, is_data_frame, names_of, option


def _summaries(scope: Scope, arguments: Arguments, one_row: bool) -> dict[str, Spread]:
    made: dict[str, Spread] = {}
    with scope.running():
        for steps in batches(scope, arguments):
            results: dict[str, Spread] = {}
            for name, quosure, scope.column in steps:
                label = name or quosure.label
                found = scope.evaluate(quosure, label)
                if found is None:
                    continue
                value, over = found
                if over is None:
                    value, over = recycle(value, scope.grouping.count), scope.singles
                elif one_row and over is not scope.singles and scope.groups.count:
                    for group in np.flatnonzero(over.sizes != 1)[:1].tolist():
                        advice = "To return more or less than 1 row per group, use `reframe()`."
                        problem = f"`{label}` must be size 1, not {over.sizes[group]}."
                        scope.refuse(group, problem, ("i", advice))
                    value, over = take(value, over.order), scope.singles
                parts = (
                    columns_of(value) if name is None and is_data_frame(value) else {label: value}
                )
                results.update({name: Spread(part, over) for name, part in parts.items()})
            for name, spread in results.items():
                scope.set(name, spread)
            made.update(results)
    return made


def _summary_frame(scope: Scope, arguments: Arguments, one_row: bool) -> List:
    made, groups = _summaries(scope, arguments, one_row), scope.groups
    if all(over is scope.singles for _, over in made.values()) and groups.count:
        columns = {name: value for name, (value, _) in made.items()}
        return fresh_frame(scope.data, {**groups.key_columns, **columns}, groups.count)
    sizes = np.ones(groups.count, np.intp)
    overs: dict[str, Any] = {name: over for name, (_, over) in made.items()}
    for over in overs.values():
        sizes = np.where(sizes == 1, over.sizes[: groups.count], sizes)
    output = Grouping.of_runs(sizes)
    columns = {name: take(key, output.codes) for name, key in groups.key_columns.items()}
    for name, over in overs.items():
        own = over.sizes[: groups.count]
        for group in np.flatnonzero((own != 1) & (own != sizes))[:1].tolist():
            abort(
                f"Can't recycle `{name}` of size {own[group]} to size {sizes[group]} in group {group + 1}."
            )
        steps = np.where(own[output.codes] == 1, 0, output.places)
        columns[name] = take(made[name].value, over.order[over.starts[output.codes] + steps])
    return fresh_frame(scope.data, columns, len(output.codes))


def _tell_of_groups(data: List, keys: list[str]) -> None:
    if option("dplyr.summarise.inform") is False:
        return
    if is_rowwise(data):
        inform(
            "`summarise()` has converted the output from a rowwise data frame to a grouped\ndata frame.",
            ("i", "Summaries were computed rowwise."),
            ("i", f"Output is grouped by {in_words(keys, limit=20)}."),
            ("i", 'Use `summarise(.groups = "keep")` to silence this message.'),
        )
    else:
        inform(
            "`summarise()` has regrouped the output.",
            ("i", f"Summaries were computed grouped by {in_words(keys, limit=20)}."),
            ("i", f"Output is grouped by {in_words(keys[:-1], limit=20)}."),
            ("i", 'Use `summarise(.groups = "drop_last")` to silence this message.'),
            (
                "i",
                f"Use `summarise(.by = c({', '.join(keys)}))` for per-operation grouping\n"
                "  (`?dplyr::dplyr_by`) instead.",
            ),
        )


def summarised(
    data: List, arguments: Arguments, groups: str | None, by: list[str] | None = None
) -> List:
    if groups not in (None, "drop_last", "drop", "keep", "rowwise"):
        choices = (
            'Possible values are NULL (default), "drop_last", "drop", "keep", and\n  "rowwise"'
        )
        abort(f'`.groups` can\'t be "{groups}"', ("i", choices))
    frame, keys = _summary_frame(Scope(data, "summarise", by), arguments, True), group_vars(data)
    if groups == "rowwise":
        return row_by_row(frame, keys)
    kept = keys if groups == "keep" or (groups is None and is_rowwise(data)) else keys[:-1]
    if groups == "drop" or not kept:
        return frame
    if groups is None:
        _tell_of_groups(data, keys)
    return grouped(frame, kept, drops_empty_groups(data))


@builtin("summarise(.data, ..., .by = NULL, .groups = NULL)", dispatch=True)
@builtin("summarize(.data, ..., .by = NULL, .groups = NULL)", dispatch=True)
def summarise(data: Value, dots: LazyDots, by: Promise, groups: str | None) -> Value:
    """One row for each group (or by `.by`), with the summaries that the arguments compute.

    `.groups` is "drop_last" (the default), "drop", "keep" or "rowwise".

    > dplyr::summarise(mtcars, mpg = max(mpg), .by = am)
      am  mpg
    1  1 33.9
    2  0 24.4
    """
    frame = checked_frame(data, "summarise")
    keys = by_names(frame, by)
    if keys and groups is not None:
        abort("Can't supply both `.by` and `.groups`.")
    return summarised(frame, capture_dots(dots), groups, keys)


@builtin("reframe(.data, ..., .by = NULL)", dispatch=True)
def reframe(data: Value, dots: LazyDots, by: Promise) -> Value:
    """Like `summarise`, with any number of rows for each group. The result has no groups."""
    frame = checked_frame(data, "reframe")
    return _summary_frame(Scope(frame, "reframe", by_names(frame, by)), capture_dots(dots), False)


def count_name(name: str | None, taken: list[str]) -> str:
    if name is None:
        name = "n"
        while name in taken:
            name += "n"
        if name != "n":
            advice = ("i", 'Use `name = "new_name"` to pick a new name.')
            inform(f"Storing counts in `{name}`, as `n` already present in input", advice)
    return name


def counting(weight: Promise) -> Quosure:
    """The expression that counts rows, or adds their weights."""
    env = current().base_env
    if weight.expr is None or (weights := capture(weight)).is_null:
        return Quosure(Call(library_function("dplyr::n")), env)
    return Quosure(Call(library_function("sum"), [weights.formula, True], [None, "na.rm"]), env)


def largest_first(data: List, name: str) -> List:
    return with_rows(data, order([columns_of(data)[name]], True))


@builtin("tally(x, wt = NULL, sort = FALSE, name = NULL)", dispatch=True)
def tally(data: Value, weight: Promise, sort: bool, name: str | None) -> Value:
    """The number of rows (or the sum of `wt`) in each group; with `sort`, the largest first."""
    frame = checked_frame(data, "tally")
    name = count_name(name, group_vars(frame))
    counts = summarised(
        frame, [(name, counting(weight))], "keep" if is_rowwise(frame) else "drop_last"
    )
    return largest_first(counts, name) if sort else counts


@builtin(
    "count(x, ..., wt = NULL, sort = FALSE, name = NULL, .drop = group_by_drop_default(x))",
    dispatch=True,
)
def count(
    data: Value,
    dots: LazyDots,
    weight: Promise,
    sort: bool,
    name: str | None,
    drop: bool | None = None,
) -> Value:
    """The number of rows (or the sum of `wt`) for each combination of the columns in `...`.

    `sort` puts the largest first. With `.drop = FALSE`, unused levels of factors are counted too.

    > dplyr::count(mtcars, am)
      am  n
    1  0 19
    2  1 13
    """
    frame = checked_frame(data, "count")
    keyed = regrouped(frame, capture_dots(dots), True, drop) if len(dots) else frame
    name = count_name(name, group_vars(keyed))
    counts = summarised(keyed, [(name, counting(weight))], "drop")
    return reconstructed(largest_first(counts, name) if sort else counts, frame)


@builtin("add_tally(x, wt = NULL, sort = FALSE, name = NULL)")
def add_tally(data: Value, weight: Promise, sort: bool, name: str | None) -> Value:
    """Like `tally`, but adds the count to every row."""
    frame = checked_frame(data, "add_tally")
    name = count_name(name, names_of(frame) or [])
    counts = mutated(frame, [(name, counting(weight))])[0]
    return largest_first(counts, name) if sort else counts


@builtin("add_count(x, ..., wt = NULL, sort = FALSE, name = NULL)", dispatch=True)
def add_count(data: Value, dots: LazyDots, weight: Promise, sort: bool, name: str | None) -> Value:
    """Like `count`, but adds the count to every row."""
    frame = checked_frame(data, "add_count")
    keyed = regrouped(frame, capture_dots(dots), True, None) if len(dots) else frame
    counts: Any = add_tally(keyed, weight, sort, name)
    return reconstructed(counts, frame)
