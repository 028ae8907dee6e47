"""Choosing values element by element, with the tidyverse's strict rules of type and size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, evaluate, invoke
from rlite.library.dplyr.checks import checked_condition, deprecated
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, check_dots_empty, described
from rlite.library.rlang.masks import eval_tidy
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.errors import in_words, labels_for
from rlite.library.vctrs.keys import equal, flattened, group_ids, match, order
from rlite.library.vctrs.slices import (
    checked_vector,
    common_size,
    is_list,
    missing,
    recycle,
    size,
    take,
)
from rlite.library.vctrs.types import cast, common_type
from rlite.syntax import deparse
from rlite.values import (
    NA,
    NA_LGL,
    Array,
    Double,
    Integer,
    Logical,
    Value,
    attr,
    is_call_to,
    is_data_frame,
    logical,
    with_attr,
)


def _chosen(choice: Array, values: Sequence[Any], args: Sequence[str], to: Any = None) -> Any:
    """For each position, that observation of the value with the number in `choice`."""
    values = [NA if value is None else value for value in values]
    sizes = np.array([size(value, arg) for value, arg in zip(values, args, strict=True)])
    for value, own, arg in zip(values, sizes.tolist(), args, strict=True):
        if own != 1:
            recycle(value, len(choice), arg)
    positions = choice
    if (sizes != 1).any():
        positions = (np.cumsum(sizes) - sizes).take(choice)
        positions += (sizes != 1).take(choice) * np.arange(len(choice))
    return take(concatenate(values, args, to), positions)


def _first_holding(masks: Sequence[Array], count: int) -> Array:
    """The number of the first mask that holds at each position, or the number of masks."""
    choice, undecided = np.zeros(count, np.int32), np.ones(count, bool)
    for mask in masks:
        undecided &= ~mask
        choice += undecided
    return choice


def _sides(count: int, side: str) -> list[str]:
    return [f"..{at} ({side})" for at in range(1, count + 1)]


def _refuse_unmatched(unmatched: Array, how: str, arg: str, default: Value) -> None:
    if how not in ("default", "error"):
        abort(f'`{arg}` must be either "default" or "error", not "{how}".')
    if how == "error" and default is not None:
        abort(f'Can\'t set `{arg.replace("unmatched", "default")}` when `{arg} = "error"`.')
    if how == "error" and unmatched.any():
        places = (np.flatnonzero(unmatched) + 1).tolist()
        found = f"Locations {in_words(places)} are" if places[1:] else f"Location {places[0]} is"
        abort("Each location must be matched.", ("x", f"{found} unmatched."))


def first_true(
    conditions: Sequence[Any],
    values: Sequence[Any],
    default: Any,
    to: Any = None,
    count: int | None = None,
    unmatched: str = "default",
) -> Any:
    lefts, rights = _sides(len(values), "left"), _sides(len(values), "right")
    flags = [checked_condition(each, arg) for each, arg in zip(conditions, lefts, strict=True)]
    count = common_size([*flags, *values], lefts + rights) if count is None else count
    masks = [recycle(each, count, arg).data == 1 for each, arg in zip(flags, lefts, strict=True)]
    choice = _first_holding(masks, count)
    _refuse_unmatched(choice == len(values), unmatched, ".unmatched", default)
    return _chosen(choice, [*values, default], [*rights, ".default"], to)


def _cases(dots: LazyDots) -> tuple[list[Any], list[Any]]:
    """The values of the left sides and of the right sides of two-sided formulas."""
    lefts, rights = [], []
    for number, case in enumerate(dynamic_dots(dots).values, 1):
        if case is None:
            continue
        if not is_call_to(case, "~") or len(case.args) != 2:
            found = "a one-sided formula" if is_call_to(case, "~") else described(case)
            abort(
                f"Case {number} (`{deparse(case)[:60]}`) must be a two-sided formula, not {found}."
            )
        env = attr(case, ".Environment")
        masked = env is not None and env.where(".__tidyeval_data_mask__.") is not None
        left, right = (
            evaluate(e, env) if masked else eval_tidy(Quosure(e, env)) for e in case.args
        )
        lefts.append(left)
        rights.append(checked_vector(right, f"..{number} (right)"))
    return lefts, rights


@builtin('case_when(..., .default = NULL, .unmatched = "default", .ptype = NULL, .size = NULL)')
def case_when(
    dots: LazyDots, default: Value, unmatched: str, to: Value, count: int | None
) -> Value:
    """For each element, the value of the first `condition ~ value` that holds, or `.default`.

    > dplyr::case_when(1:3 == 1 ~ "one", 1:3 == 2 ~ "two", .default = "many")
    [1] "one"  "two"  "many"
    """
    conditions, values = _cases(dots)
    if not values:
        abort("At least one condition must be supplied.")
    return first_true(conditions, values, default, to, count, unmatched)


def _replaced(x: Any, choice: Array, values: list[Any], args: list[str]) -> Any:
    result = _chosen(choice, [*values, x], [*args, "x"], common_type([x]) if size(x) else x)
    return result if is_data_frame(x) else with_attr(result, "names", attr(x, "names"))


@builtin("replace_when(x, ...)")
def replace_when(x: Value, dots: LazyDots) -> Value:
    """`x`, with the value of the first `condition ~ value` that holds put in. The type stays."""
    x, (conditions, values) = checked_vector(x), _cases(dots)
    masks = [
        recycle(checked_condition(each, arg), size(x), arg).data == 1
        for each, arg in zip(conditions, _sides(len(values), "left"), strict=True)
    ]
    return _replaced(x, _first_holding(masks, size(x)), values, _sides(len(values), "right"))


def _looked_up(x: Any, dots: LazyDots, old: Any, new: Any) -> tuple[Array, list[Any]]:
    """The values on offer, and the number of the one for each element (one too many for none)."""
    if len(dots) and not (old is None and new is None):
        abort("Can't supply both `from` and `...`.")
    if (old is None) != (new is None):
        abort("Must supply both `from` and `to`.")
    if old is None:
        sets, values = _cases(dots)
    else:
        new = recycle(new, size(old), "to")
        sets, values = (
            list(each.data)
            if is_list(each)
            else [take(each, at) for at in np.arange(size(each))[:, None]]
            for each in (old, new)
        )
    if not sets:
        return np.zeros(size(x), np.intp), []
    wanted = [cast(each, x, arg) for each, arg in zip(sets, _sides(len(sets), "left"), strict=True)]
    owners = np.append(np.repeat(np.arange(len(sets)), list(map(size, wanted))), len(sets))
    return owners.take(match(x, concatenate(wanted))), values


@builtin(
    'recode_values(x, ..., from = NULL, to = NULL, default = NULL, unmatched = "default", ptype = NULL)'
)
def recode_values(
    x: Value, dots: LazyDots, old: Value, new: Value, default: Value, unmatched: str, to: Value
) -> Value:
    """New values for old ones, given as `old ~ new` or by `from` and `to`; `default` for the rest."""
    choice, values = _looked_up(checked_vector(x), dots, old, new)
    if not values:
        abort("`...` can't be empty.")
    _refuse_unmatched(choice == len(values), unmatched, "unmatched", default)
    return _chosen(choice, [*values, default], [*_sides(len(values), "right"), "default"], to)


@builtin("case_match(.x, ..., .default = NULL, .ptype = NULL)")
def case_match(x: Value, dots: LazyDots, default: Value, to: Value) -> Value:
    """The older name of `recode_values`."""
    deprecated("`case_match()`", "1.2.0", "Please use `recode_values()` instead.")
    return recode_values(x, dots, None, None, default, "default", to)


@builtin("replace_values(x, ..., from = NULL, to = NULL)")
def replace_values(x: Value, dots: LazyDots, old: Value, new: Value) -> Value:
    """`x` with some values replaced, given as `old ~ new` or by `from` and `to`. The type stays."""
    x = checked_vector(x)
    choice, values = _looked_up(x, dots, old, new)
    return _replaced(x, choice, values, _sides(len(values), "right"))


@builtin("if_else(condition, true, false, missing = NULL, ..., ptype = NULL)")
def if_else(
    condition: Value, yes: Value, no: Value, unknown: Value, dots: LazyDots, to: Value
) -> Value:
    """`true` where the condition holds, `false` where not, and `missing` where it is NA."""
    check_dots_empty(dots)
    flags = checked_condition(condition, "condition")
    choice = (flags.data != 1).view(np.int8) + (flags.data == NA_LGL)
    values = [checked_vector(yes, "true"), checked_vector(no, "false"), unknown]
    return _chosen(choice, values, ["true", "false", "missing"], to)


@builtin("coalesce(..., .ptype = NULL, .size = NULL)")
def coalesce(dots: LazyDots, to: Value, count: int | None) -> Value:
    """For each position, the first value among the vectors that is not missing."""
    given = dynamic_dots(dots)
    values = [value for value in given if value is not None]
    if not values:
        abort("`...` can't be empty.")
    args = labels_for(
        [n for n, v in zip(given.names, given, strict=True) if v is not None], len(values)
    )
    count = common_size(values, args) if count is None else count
    masks = [
        ~missing(recycle(value, count, arg)) for value, arg in zip(values[:-1], args, strict=False)
    ]
    return _chosen(_first_holding(masks, count), values, args, to)


@builtin("na_if(x, y)")
def na_if(x: Value, y: Value) -> Value:
    """`x`, with NA wherever it equals `y`."""
    x = checked_vector(x)
    same = equal(x, recycle(cast(y, x, "y", "x"), size(x), "y"), True).data == 1
    result = take(x, np.where(same, -1, np.arange(size(x))), True)
    return result if is_data_frame(x) else with_attr(result, "names", attr(x, "names"))


def comparable_numbers(values: Sequence[Any], args: Sequence[str], to: Any = None) -> list[Array]:
    """Doubles that compare as the observations do in their common type, with NaN for missing."""
    to = common_type(values, args) if to is None else to
    parts = [cast(value, to, arg) for value, arg in zip(values, args, strict=True)]
    if type(parts[0]) in (Double, Integer, Logical) and len(flattened(parts[:1])) == 1:
        return [x.data if type(x) is Double else np.where(x.is_na(), np.nan, x.data) for x in parts]
    joined = concatenate(parts)
    codes, firsts = group_ids([joined])
    ranks = np.argsort(order([take(joined, firsts)])).astype(np.float64)
    numbers = np.where(missing(joined), np.nan, ranks[codes])
    return np.split(numbers, np.cumsum(list(map(size, parts)))[:-1])


@builtin("between(x, left, right, ..., ptype = NULL)")
def between(x: Value, left: Value, right: Value, dots: LazyDots, to: Value) -> Value:
    """Whether `left <= x` and `x <= right`."""
    check_dots_empty(dots)
    args = ("x", "left", "right")
    values = [checked_vector(each, arg) for each, arg in zip((x, left, right), args, strict=True)]
    for bound, arg in zip(values[1:], args[1:], strict=True):
        recycle(bound, 1 if size(bound) == 1 else size(x), arg)
    middle, low, high = comparable_numbers(values, args, to)
    inside = (middle >= low) & (middle <= high)
    return logical(inside, na=~(inside | (middle < low) | (middle > high)))


@builtin("near(x, y, tol = .Machine$double.eps^0.5)")
def near(x: Value, y: Value, tolerance: Value) -> Value:
    """Whether numbers differ by less than `tol`."""
    return invoke("<", invoke("abs", invoke("-", x, y)), tolerance)


def _when(dots: LazyDots, skip: bool, count: int | None, operator: str) -> Value:
    given = dynamic_dots(dots).values
    flags = [checked_condition(each, f"..{at}") for at, each in enumerate(given, 1)]
    count = (len(flags[0]) if flags else 0) if count is None else count
    found: Value = recycle(operator == "&", count)
    for at, each in enumerate(flags, 1):
        if len(each) != count:
            abort(f"`..{at}` must have size {count}, not size {len(each)}.")
        known = np.where(each.data == NA_LGL, operator == "&", each.data) if skip else each.data
        found = invoke(operator, found, logical(known))
    return found


@builtin("when_any(..., na_rm = FALSE, size = NULL)")
def when_any(dots: LazyDots, skip: bool, count: int | None) -> Value:
    """For each position, whether any of the conditions holds. `na_rm` ignores NAs."""
    return _when(dots, skip, count, "|")


@builtin("when_all(..., na_rm = FALSE, size = NULL)")
def when_all(dots: LazyDots, skip: bool, count: int | None) -> Value:
    """For each position, whether all of the conditions hold. `na_rm` ignores NAs."""
    return _when(dots, skip, count, "&")
