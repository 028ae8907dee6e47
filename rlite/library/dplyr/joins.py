"""Joining two data frames."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, LazyDots, builtin, invoke
from rlite.library.dplyr.checks import checked_frame, deprecated
from rlite.library.dplyr.join_specs import Condition, conditions_of
from rlite.library.dplyr.pairing import Matches, equal_keys, equal_matches, unequal_matches
from rlite.library.dplyr.results import with_columns, with_rows
from rlite.library.rlang.conditions import abort, check_dots_empty, described, warning
from rlite.library.vctrs.errors import in_words
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import Grouping, reconstructed
from rlite.library.vctrs.slices import assign, chop, take
from rlite.library.vctrs.types import cast, common_type, type_name
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_strings,
    checked_length,
    is_character,
    is_data_frame,
    length,
    row_count,
)

_RELATIONSHIPS = ("one-to-one", "one-to-many", "many-to-one", "many-to-many")


def second_table(x: List, y: Value, copy: bool) -> Any:
    if copy and not is_data_frame(y):
        y = invoke("as.data.frame", y)
    if not is_data_frame(y):
        abort(
            "`x` and `y` must share the same src.",
            ("i", f"`x` is {described(x)}."),
            ("i", f"`y` is {described(y)}."),
            (
                "i",
                "Set `copy = TRUE` if `y` can be copied to the same source as `x` (may be\n  slow).",
            ),
        )
    return y


class Key(NamedTuple):
    """A condition, and its two columns in their common type."""

    condition: Condition
    left: Any
    right: Any


def _keys(x: List, y: List, by: Value) -> list[Key]:
    conditions, tables = conditions_of(by, x, y), {"x": columns_of(x), "y": columns_of(y)}
    for (side, columns), frame in zip(tables.items(), (x, y), strict=True):
        if len(columns) < len(frame):
            abort(f"Input columns in `{side}` must be unique.")
        absent = [f"`{getattr(c, side)}`" for c in conditions if getattr(c, side) not in columns]
        if absent:
            problem = ("x", f"Problem with {in_words(absent)}.")
            abort(f"Join columns in `{side}` must be present in the data.", problem)
    if not conditions:
        what = "Using `by = character()` to perform a cross join"
        deprecated(what, "1.1.0", "Please use `cross_join()` instead.")
    keys = []
    for condition in conditions:
        left, right = tables["x"][condition.x], tables["y"][condition.y]
        try:
            common = common_type([left, right])
        except RError:
            abort(
                f"Can't join `x${condition.x}` with `y${condition.y}` due to incompatible types.",
                ("i", f"`x${condition.x}` is a <{type_name(left)}>."),
                ("i", f"`y${condition.y}` is a <{type_name(right)}>."),
                classes=("dplyr_error_join_incompatible_type", "dplyr_error_join"),
            )
        keys.append(Key(condition, cast(left, common), cast(right, common)))
    return keys


def _equalities(keys: list[Key]) -> list[Key]:
    return [key for key in keys if key.condition.condition == "=="]


def _grouped_by_keys(x: List, y: List, keys: list[Key], na_matches: str) -> tuple[Array, Grouping]:
    equal = _equalities(keys)
    left, right = [key.left for key in equal], [key.right for key in equal]
    return equal_keys(left, right, (row_count(x), row_count(y)), na_matches == "na")


def _matches(
    keys: list[Key], found: Array, groups: Grouping, na_matches: str, multiple: str
) -> Matches:
    others = [key for key in keys if key.condition.condition != "=="]
    if others:
        return unequal_matches(found, groups, others, na_matches == "na", multiple)
    return equal_matches(found, groups, multiple)


def _first_repeat(rows: Array) -> int | None:
    """The first row that is met for the second time."""
    if not len(rows) or np.bincount(rows).max() < 2:
        return None
    again = np.ones(len(rows), bool)
    again[np.unique(rows, return_index=True)[1]] = False
    return int(rows[again.argmax()]) + 1


def _check_relationship(matches: Matches, relationship: str | None, plain: bool) -> None:
    many = np.flatnonzero(matches.counts > 1)[:1] + 1
    of_x = [("i", f"Row {row} of `x` matches multiple rows in `y`.") for row in many]
    if of_x and relationship in ("one-to-one", "many-to-one"):
        abort("Each row in `x` must match at most 1 row in `y`.", *of_x)
    strict = relationship in ("one-to-one", "one-to-many")
    if (strict or (relationship is None and plain and of_x)) and (
        row := _first_repeat(matches.rows)
    ):
        of_y = ("i", f"Row {row} of `y` matches multiple rows in `x`.")
        if strict:
            abort("Each row in `y` must match at most 1 row in `x`.", of_y)
        advice = (
            "If a many-to-many relationship is expected, set `relationship =\n"
            '  "many-to-many"` to silence this warning.'
        )
        header = "Detected an unexpected many-to-many relationship between `x` and `y`."
        warning(
            header,
            *of_x,
            of_y,
            ("i", advice),
            classes=("dplyr_warning_join_relationship_many_to_many",),
        )


def _unused(rows: Array, count: int) -> Array:
    unused = np.ones(count + 1, bool)
    unused[rows] = False
    return np.flatnonzero(unused[:-1])


def _check_matched(lonely: Array, side: str, unmatched: Value, kind: str) -> None:
    ways = as_strings(unmatched) if is_character(unmatched) else []
    if not 0 < len(ways) <= 1 + (kind == "inner") or not set(ways) <= {"drop", "error"}:
        abort('`unmatched` must be "drop" or "error".')
    if ways[0 if side == "x" else -1] == "error" and len(lonely):
        if side == "x":
            abort(
                "Each row of `x` must have a match in `y`.",
                ("i", f"Row {lonely[0] + 1} of `x` does not have a match."),
            )
        abort(
            "Each row of `y` must be matched by `x`.",
            ("i", f"Row {lonely[0] + 1} of `y` was not matched."),
        )


def _suffixed(names: list[str], others: list[str], suffix: str) -> list[str]:
    taken, result = set(others), []
    for name in names:
        while suffix and name in taken:
            name += suffix
        taken.add(name)
        result.append(name)
    return result


def _assembled(
    x: List,
    y: List,
    keys: list[Key],
    rows: tuple[Array | None, Array],
    suffix: Value,
    keep: bool | None,
) -> List:
    """`rows` are those of `x` (None for all, in order) and of `y`, with -1 for none."""
    if not is_character(suffix) or length(suffix) != 2 or None in as_strings(suffix):
        abort(f"`suffix` must be a character vector of length 2, not {described(suffix)}.")
    if keep is False and len(_equalities(keys)) < len(keys):
        abort("Can't set `keep = FALSE` when using an inequality, rolling, or overlap join.")
    merged = {} if keep else {key.condition.x: key for key in _equalities(keys)}
    unequal = {key.condition.y for key in keys if key.condition.condition != "=="}
    absorbed = {key.condition.y for key in merged.values()} - unequal
    left, x_rows, y_rows = columns_of(x), *rows
    right = {name: column for name, column in columns_of(y).items() if name not in absorbed}
    left.update({name: key.left for name, key in merged.items()})
    if x_rows is not None:
        added = np.flatnonzero(x_rows < 0)
        left = {name: take(column, x_rows, bool(len(added))) for name, column in left.items()}
        for name, key in merged.items() if len(added) else ():
            left[name] = assign(left[name], added, take(key.right, y_rows[added]))
    x_suffix, y_suffix = as_strings(suffix)
    free = [name for name in left if name not in merged]
    renamed = dict(zip(free, _suffixed(free, [*merged, *right], x_suffix), strict=True))
    columns = {renamed.get(name, name): column for name, column in left.items()}
    for name, column in zip(
        _suffixed(list(right), list(left), y_suffix), right.values(), strict=True
    ):
        columns[name] = take(column, y_rows, True)
    return reconstructed(frame_of(columns, len(y_rows)), x)


def _paired_rows(matches: Matches, keep_lonely: bool) -> tuple[Array | None, Array]:
    counts, y_rows = matches
    if keep_lonely and not counts.all():
        y_rows = np.full(len(y_rows) + np.count_nonzero(counts == 0), -1)
        y_rows[(counts > 0).repeat(np.maximum(counts, 1))] = matches.rows
        counts = np.maximum(counts, 1)
    return None if (counts == 1).all() else np.arange(len(counts)).repeat(counts), y_rows


_MUTATING = (
    '(x, y, by = NULL, copy = FALSE, suffix = c(".x", ".y"), ..., keep = NULL, '
    'na_matches = c("na", "never"), multiple = "all", unmatched = "drop", relationship = NULL)'
)


@builtin(f"inner_join({_MUTATING[1:]}", dispatch=True)
@builtin(f"left_join({_MUTATING[1:]}", dispatch=True)
@builtin(f"right_join({_MUTATING[1:]}", dispatch=True)
@builtin(f"full_join({_MUTATING[1:]}", dispatch=True)
def mutating_join(
    context: Context,
    x: Value,
    y: Value,
    by: Value,
    copy: bool,
    suffix: Value,
    dots: LazyDots,
    keep: bool | None,
    na_matches: Choice,
    multiple: str,
    unmatched: Value,
    relationship: str | None,
) -> Value:
    """Add the columns of `y` to the rows of `x` that match on `by` (names, or `join_by`).

    An inner join keeps only matches, a left or right join all rows of `x` or of `y`, and a full
    join all of both. `multiple` is "all", "any", "first" or "last". `unmatched = "error"` and
    `relationship` state what must hold, and `keep` keeps the keys of both tables.
    """
    verb = context.function.code.name
    left, kind = checked_frame(x, verb), verb.removesuffix("_join")
    check_dots_empty(dots)
    if multiple not in ("all", "any", "first", "last"):
        abort('`multiple` must be one of "all", "any", "first", or "last".')
    if relationship not in (None, *_RELATIONSHIPS):
        choices = in_words([f'"{each}"' for each in _RELATIONSHIPS], "or")
        abort(f"`relationship` must be one of {choices}.")
    right = second_table(left, y, copy)
    keys = _keys(left, right, by)
    found, groups = _grouped_by_keys(left, right, keys, na_matches)
    plain, keeps_x = bool(keys) and len(_equalities(keys)) == len(keys), kind in ("left", "full")
    if plain and groups.count == row_count(right) and relationship in (None, "many-to-one"):
        # Each row of `x` has one match at most, and the group is its row in `y`.
        lonely = found < 0
        x_rows = None if keeps_x or not lonely.any() else np.flatnonzero(~lonely)
        y_rows = found.astype(np.intp, copy=False) if x_rows is None else found.take(x_rows)
    else:
        matches = _matches(keys, found, groups, na_matches, multiple)
        _check_relationship(matches, relationship, plain)
        (x_rows, y_rows), lonely = _paired_rows(matches, keeps_x), matches.counts == 0
    if unmatched != "drop":
        if not keeps_x:
            _check_matched(np.flatnonzero(lonely), "x", unmatched, kind)
        if kind in ("inner", "left"):
            _check_matched(_unused(y_rows, row_count(right)), "y", unmatched, kind)
    if kind in ("right", "full") and len(extra := _unused(y_rows, row_count(right))):
        x_rows = np.append(
            np.arange(len(found)) if x_rows is None else x_rows, np.full(len(extra), -1)
        )
        y_rows = np.append(y_rows, extra)
    return _assembled(left, right, keys, (x_rows, y_rows), suffix, keep)


@builtin(
    'semi_join(x, y, by = NULL, copy = FALSE, ..., na_matches = c("na", "never"))', dispatch=True
)
@builtin(
    'anti_join(x, y, by = NULL, copy = FALSE, ..., na_matches = c("na", "never"))', dispatch=True
)
def filtering_join(
    context: Context, x: Value, y: Value, by: Value, copy: bool, dots: LazyDots, na_matches: Choice
) -> Value:
    """The rows of `x` that have a match in `y` (`semi_join`), or that have none (`anti_join`)."""
    verb = context.function.code.name
    left = checked_frame(x, verb)
    check_dots_empty(dots)
    right = second_table(left, y, copy)
    keys = _keys(left, right, by)
    found, groups = _grouped_by_keys(left, right, keys, na_matches)
    plain = keys and len(_equalities(keys)) == len(keys)
    matched = found >= 0 if plain else _matches(keys, found, groups, na_matches, "any").counts > 0
    return with_rows(left, np.flatnonzero(matched if verb == "semi_join" else ~matched))


@builtin('cross_join(x, y, ..., copy = FALSE, suffix = c(".x", ".y"))', dispatch=True)
def cross_join(x: Value, y: Value, dots: LazyDots, copy: bool, suffix: Value) -> Value:
    """Every row of `x` with every row of `y`."""
    left = checked_frame(x, "cross_join")
    check_dots_empty(dots)
    right = second_table(left, y, copy)
    rows = np.divmod(
        np.arange(checked_length(row_count(left) * row_count(right))), max(row_count(right), 1)
    )
    return _assembled(left, right, [], rows, suffix, None)


@builtin(
    "nest_join(x, y, by = NULL, copy = FALSE, keep = NULL, name = NULL, ..., "
    'na_matches = c("na", "never"), unmatched = "drop")',
    dispatch=True,
)
def nest_join(
    context: Context,
    x: Value,
    y: Value,
    by: Value,
    copy: bool,
    keep: bool | None,
    name: str | None,
    dots: LazyDots,
    na_matches: Choice,
    unmatched: Value,
) -> Value:
    """`x` with a list column `name` that holds, for each row, its matching rows of `y`."""
    left = checked_frame(x, "nest_join")
    check_dots_empty(dots)
    right = second_table(left, y, copy)
    keys = _keys(left, right, by)
    counts, rows = _matches(
        keys, *_grouped_by_keys(left, right, keys, na_matches), na_matches, "all"
    )
    _check_matched(_unused(rows, row_count(right)), "y", unmatched, "nest")
    absorbed = () if keep else [key.condition.y for key in _equalities(keys)]
    inner = {n: column for n, column in columns_of(right).items() if n not in absorbed}
    nested = List(chop(frame_of(inner, row_count(right), right), counts, rows))
    columns = {**columns_of(left), **{key.condition.x: key.left for key in _equalities(keys)}}
    return with_columns(left, {**columns, name or context.label("y"): nested})
