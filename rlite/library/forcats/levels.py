"""Making factors, and adding, dropping, renaming and merging their levels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, builtin, invoke
from rlite.library.base.groups.factors import as_factor, crossed
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, described, listed
from rlite.library.rlang.functions import as_function
from rlite.library.tibble.frames import make_tibble
from rlite.library.vctrs.slices import common_size, recycle, take
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Integer,
    List,
    Value,
    as_doubles,
    as_number,
    as_strings,
    attrs_of,
    box,
    character,
    double,
    integer,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    levels_of,
    logical,
    make_factor,
    names_of,
    warn,
)


def checked_factor(f: Value, arg: str = "f") -> Any:
    if not (is_factor(f) or is_character(f)):
        abort(f"`{arg}` must be a factor or character vector, not {described(f)}.")
    return box(as_factor(f))


def slots(f: Any) -> Array:
    """The codes, with 0 for NA."""
    return np.maximum(f.data, 0)


def recoded(
    f: Any, labels: Sequence[Any], levels: Sequence[Any] | None = None, na: Any = MISSING
) -> Integer:
    """Each level gets its label, and NA the label `na`. What is not among `levels` becomes NA."""
    codes = {
        level: at for at, level in enumerate(dict.fromkeys(labels if levels is None else levels), 1)
    }
    table = np.array([codes.get(label, NA_INT) for label in (na, *labels)], np.int32)
    return Integer(table[slots(f)], {**attrs_of(f), "levels": character(list(codes))})


def with_levels(f: Any, levels: Sequence[Any]) -> Integer:
    return recoded(f, levels_of(f), levels)


def weights_of(f: Any, w: Value) -> Array | None:
    if w is None:
        return None
    weights = (
        as_doubles(w)
        if is_numeric(w)
        else abort(f"`w` must be a numeric vector, not {described(w)}.")
    )
    if len(weights) != len(f):
        abort(f"`w` must be the same length as `f` ({len(f)}), not length {len(weights)}.")
    if not (weights >= 0).all():
        abort("All `w` must be non-negative and non-missing.")
    return weights


def level_counts(f: Any, w: Value = None) -> Array:
    return np.bincount(slots(f), weights_of(f, w), len(levels_of(f)) + 1)[1:]


def _quoted(texts: Sequence[Any]) -> str:
    return listed([f'"{text}"' for text in texts])


@builtin("fct(x = character(), levels = NULL, na = character())")
def strict_factor(x: Value, levels: Value, na: Value) -> Value:
    """A factor with levels in order of appearance. A value that is not among `levels` is an error."""
    if not is_character(x):
        abort(f"`x` must be a character vector, not {described(x)}.")
    absent = {None, *as_strings(na)}
    present = [text for text in dict.fromkeys(as_strings(x)) if text not in absent]
    wanted = present if levels is None else as_strings(levels)
    if unknown := [text for text in present if text not in set(wanted)]:
        abort(
            "All values of `x` must appear in `levels` or `na`",
            ("i", f"Missing level{'s' * (len(unknown) > 1)}: {_quoted(unknown)}"),
        )
    return invoke("factor", x, levels=character(wanted), exclude=None)


@builtin("as_factor(x, ...)", dispatch=True)
def to_factor(x: Value, _dots: Ignored) -> Value:
    """A factor. Texts become levels in order of appearance, and numbers in order of size."""
    if is_logical(x):
        return invoke("factor", x, levels=character(["FALSE", "TRUE"]))
    return strict_factor(x, None, None) if is_character(x) else as_factor(x)


def _factors(values: Any) -> list[Any]:
    if not all(map(is_factor, values)):
        abort("All elements must be factors.")
    return list(values)


@builtin("lvls_union(fs)")
def level_union(factors: List) -> Value:
    """The levels of all factors in a list."""
    return character(
        list(dict.fromkeys(level for f in _factors(factors.data) for level in levels_of(f)))
    )


@builtin("fct_unify(fs, levels = lvls_union(fs))")
def unify(factors: List, levels: Value) -> Value:
    """Give all factors in a list the same levels."""
    return List([expand_levels(f, levels) for f in _factors(factors.data)], factors.attrs)


@builtin("fct_c(...)")
def combine(dots: LazyDots) -> Value:
    """Join factors end to end, with all their levels."""
    factors = List(dynamic_dots(dots).values)
    levels = as_strings(level_union(factors))
    return make_factor(
        np.concatenate(
            [np.empty(0, np.int32), *(with_levels(f, levels).data for f in factors.data)]
        ),
        levels,
    )


@builtin('fct_cross(..., sep = ":", keep_empty = FALSE)')
def cross(dots: LazyDots, sep: str, keep_empty: bool) -> Value:
    """A factor of the combinations of levels."""
    factors = [checked_factor(f) for f in dynamic_dots(dots)]
    if not factors:
        return invoke("factor")
    count = common_size(factors)
    result = crossed([recycle(f, count) for f in factors], False, sep, lexical=True)
    return result if keep_empty else drop(result, None)


@builtin("lvls_expand(f, new_levels)")
def expand_levels(f: Value, levels: Value) -> Value:
    """Set the levels, which must include the present ones."""
    x, wanted = checked_factor(f), as_strings(levels)
    if lost := [level for level in levels_of(x) if level not in wanted]:
        abort("Must include all existing levels.", ("i", f"Missing: {_quoted(lost)}"))
    return with_levels(x, wanted)


def inserted(levels: list[Any], new: list[Any], after: float) -> list[Any]:
    at = int(min(after, len(levels))) if after > 0 else 0
    return [*levels[:at], *new, *levels[at:]]


@builtin("fct_expand(f, ..., after = Inf)")
def expand(f: Value, dots: LazyDots, after: float) -> Value:
    """Add levels, `after` that many of the present ones."""
    x = checked_factor(f)
    new = [
        text
        for value in dynamic_dots(dots)
        for text in as_strings(value)
        if text not in levels_of(x)
    ]
    return with_levels(x, inserted(levels_of(x), new, after))


@builtin("fct_drop(f, only = NULL)")
def drop(f: Value, only: Value) -> Value:
    """Drop the levels that do not occur, or `only` these of them."""
    x = checked_factor(f)
    pairs, allowed = zip(levels_of(x), level_counts(x), strict=True), as_strings(only)
    return with_levels(
        x, [level for level, n in pairs if n or (only is not None and level not in allowed)]
    )


@builtin("fct_na_value_to_level(f, level = NA)")
def na_to_level(f: Value, level: Value) -> Value:
    """Give missing values a level."""
    x, label = checked_factor(f), [*as_strings(level), None][0]
    labels = [label if old is None else old for old in levels_of(x)]
    return recoded(x, labels, [*labels, label], label)


@builtin('fct_explicit_na(f, na_level = "(Missing)")')
def explicit_na(f: Value, level: Value) -> Value:
    """Give missing values a level, if there are any."""
    x = checked_factor(f)
    return na_to_level(x, level) if None in as_strings(x) else x


@builtin("fct_na_level_to_value(f, extra_levels = NULL)")
def level_to_na(f: Value, extra: Value) -> Value:
    """Turn the level NA, and `extra_levels`, into missing values."""
    x, dropped = checked_factor(f), {None, *as_strings(extra)}
    return with_levels(x, [level for level in levels_of(x) if level not in dropped])


@builtin("lvls_revalue(f, new_levels)")
def revalue(f: Value, levels: Value) -> Value:
    """Rename the levels; those with the same new name merge."""
    x, labels = checked_factor(f), as_strings(levels)
    if not is_character(levels):
        abort(f"`new_levels` must be a character vector, not {described(levels)}.")
    if len(labels) != len(levels_of(x)):
        abort(
            f"`new_levels` must be the same length ({len(labels)}) as `levels(f)` ({len(levels_of(x))})."
        )
    return recoded(x, labels)


@builtin("fct_relabel(.f, .fun, ...)")
def relabel(f: Value, function: Value, dots: LazyDots) -> Value:
    """Rename the levels with a function."""
    x = checked_factor(f, ".f")
    return revalue(x, invoke(as_function(function), character(levels_of(x)), dots))


def _new_names(f: Any, dots: LazyDots) -> dict[Any, Any]:
    """The new name of each old level."""
    given = dynamic_dots(dots)
    renamed: dict[Any, Any] = {}
    for name, value in zip(given.names, given, strict=True):
        if not is_character(value) or not (name or names_of(value)):
            abort("Each element of `...` must be a named string.")
        olds = as_strings(value)
        renamed |= dict(
            zip(olds, [name] * len(olds) if name else names_of(value) or (), strict=True)
        )
    if unknown := [str(old) for old in renamed if old not in levels_of(f)]:
        warn(f"Unknown levels in `f`: {', '.join(unknown)}", None)
    return renamed


@builtin("fct_recode(.f, ...)")
def recode(f: Value, dots: LazyDots) -> Value:
    """Rename levels as `new = "old"`; the name NULL makes them missing."""
    x = checked_factor(f, ".f")
    renamed = _new_names(x, dots)
    labels = [renamed.get(level, level) for level in levels_of(x)]
    return recoded(
        x,
        labels,
        [new for old, new in zip(levels_of(x), labels, strict=True) if renamed.get(old) != "NULL"],
    )


def _with_other(f: Any, labels: Sequence[Any], kept: Any, other: Value) -> Value:
    """The levels that are not kept merge into a last one."""
    if all(kept):
        return recoded(f, labels)
    name = [*as_strings(other), None][0]
    labels = [label if keep else name for label, keep in zip(labels, kept, strict=True)]
    return recoded(f, labels, [*(label for label in labels if label != name), name])


@builtin("fct_collapse(.f, ..., other_level = NULL)")
def collapse(f: Value, dots: LazyDots, other: Value) -> Value:
    """Merge levels as `new = c("old", "older")`; all the rest become `other_level`, if it is given."""
    x = checked_factor(f, ".f")
    renamed, levels = _new_names(x, dots), levels_of(x)
    return _with_other(
        x,
        [renamed.get(old, old) for old in levels],
        [other is None or old in renamed for old in levels],
        other,
    )


@builtin('fct_other(f, keep, drop, other_level = "Other")')
def other_level(
    f: Value, keep: Value = None, dropped: Value = None, other: Value = "Other"
) -> Value:
    """Merge into `other_level` the levels in `drop`, or those not in `keep`."""
    x = checked_factor(f)
    if (keep is None) == (dropped is None):
        abort("Exactly one of `keep` or `drop` must be supplied.")
    named = as_strings(dropped if keep is None else keep)
    return _with_other(
        x, levels_of(x), [(level in named) == (dropped is None) for level in levels_of(x)], other
    )


@builtin('fct_lump_min(f, min, w = NULL, other_level = "Other")')
def lump_min(f: Value, least: float, w: Value, other: Value) -> Value:
    """Merge the levels that occur fewer than `min` times, with weights `w`."""
    x = checked_factor(f)
    return _with_other(x, levels_of(x), level_counts(x, w) >= least, other)


@builtin('fct_lump_prop(f, prop, w = NULL, other_level = "Other")')
def lump_share(f: Value, share: float, w: Value, other: Value) -> Value:
    """Merge the levels with a share of at most `prop`; if it is negative, the commoner ones."""
    x = checked_factor(f)
    shares = level_counts(x, w) / ((len(x) if w is None else as_doubles(w).sum()) or 1)
    return _with_other(x, levels_of(x), shares <= -share if share < 0 else shares > share, other)


@builtin(
    'fct_lump_n(f, n, w = NULL, other_level = "Other", ties.method = c("min", "average", '
    '"first", "last", "random", "max"))'
)
def lump_n(f: Value, n: float, w: Value, other: Value, ties: Choice) -> Value:
    """Merge all but the `n` commonest levels; if it is negative, all but the rarest."""
    x = checked_factor(f)
    ranks = as_doubles(
        invoke("rank", double(level_counts(x, w) * (1 if n < 0 else -1)), ties_method=ties)
    )
    return _with_other(x, levels_of(x), ranks <= abs(n), other)


@builtin('fct_lump_lowfreq(f, w = NULL, other_level = "Other")')
def lump_rare(f: Value, w: Value, other: Value) -> Value:
    """Merge the rarest levels, as long as together they stay the rarest."""
    x = checked_factor(f)
    counts = level_counts(x, w)
    falling = np.sort(counts)[::-1]
    outweighs = falling[falling > falling.sum() - falling.cumsum()]
    return _with_other(x, levels_of(x), counts >= (outweighs[0] if len(outweighs) else 0), other)


@builtin(
    'fct_lump(f, n, prop, w = NULL, other_level = "Other", ties.method = c("min", "average", '
    '"first", "last", "random", "max"))'
)
def lump(
    f: Value,
    n: Value = None,
    share: Value = None,
    w: Value = None,
    other: Value = "Other",
    ties: Choice = "min",
) -> Value:
    """`fct_lump_n`, `fct_lump_prop`, or with neither `n` nor `prop`, `fct_lump_lowfreq`."""
    if n is not None and share is not None:
        abort("Must supply only one of `n` and `prop`.")
    if n is not None:
        return lump_n(f, as_number(n, "n"), w, other, ties)
    return (
        lump_rare(f, w, other)
        if share is None
        else lump_share(f, as_number(share, "prop"), w, other)
    )


@builtin('fct_anon(f, prefix = "")')
def anonymise(f: Value, prefix: str) -> Value:
    """Replace the levels with numbers in random order."""
    x = checked_factor(f)
    count = len(levels_of(x))
    labels = [f"{prefix}{at:0{len(str(count))}}" for at in range(1, count + 1)]
    return recoded(x, as_strings(invoke("sample", character(labels))), labels)


@builtin("fct_unique(f)")
def unique(f: Value) -> Any:
    """Each level once, and NA if it occurs."""
    x = checked_factor(f)
    codes = [*range(1, len(levels_of(x)) + 1), *[NA_INT] * bool(x.is_na().any())]
    return integer(codes, {name: attrs_of(x)[name] for name in ("levels", "class")})


@builtin("fct_count(f, sort = FALSE, prop = FALSE)")
def count(f: Value, sort: bool, with_shares: bool) -> Value:
    """A tibble of how often each level occurs."""
    x = checked_factor(f)
    values = unique(x)
    counts = np.r_[level_counts(x), x.is_na().sum()][: len(values)]
    shares = [("p", double(counts / (len(x) or np.nan)))] * with_shares
    table = make_tibble([("f", values), ("n", integer(counts)), *shares])
    return take(table, np.argsort(-counts, kind="stable")) if sort else table


@builtin("fct_match(f, lvls)")
def match(f: Value, levels: Value) -> Value:
    """Whether each value is one of these levels, which must exist."""
    x, wanted = checked_factor(f), as_strings(levels)
    if unknown := [level for level in wanted if level is not None and level not in levels_of(x)]:
        abort("All `lvls` must be present in `f`.", ("i", f"Missing levels: {_quoted(unknown)}"))
    return logical(np.array([level in wanted for level in (None, *levels_of(x))])[slots(x)])
