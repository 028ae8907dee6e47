"""Making factors and changing their levels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, generic, invoke
from rlite.engine.primitives.searching import short_factor
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA,
    NA_INT,
    Array,
    Atomic,
    Character,
    Double,
    Integer,
    List,
    RError,
    Value,
    Vector,
    as_count,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    checked_length,
    coerce,
    factor_labels,
    inherits,
    is_character,
    is_factor,
    is_object,
    length,
    levels_of,
    make_factor,
    names_attr,
    recycled,
    warn,
    with_attr,
)
from rlite.values.grouping import recoded
from rlite.values.ordering import sorted_codes


def texts_of(x: Value) -> Character:
    """`as.character(x)`, with dispatch."""
    if is_factor(x):
        return factor_labels(x)
    return box(invoke("as.character", x)) if is_object(x) else coerce(x, Character).with_attrs(None)


def _distinct_texts(x: Value) -> tuple[Array, list[Any]]:
    """Zero-based codes, and the text of each distinct value in sorted order."""
    x = box(x)
    if is_factor(x):
        # NA goes last.
        size = len(levels_of(x))
        slots = np.minimum((x.data - 1).view(np.uint32), size).astype(np.intp)
        used = np.flatnonzero(np.bincount(slots, minlength=size + 1))
        numbers = np.zeros(size + 1, np.intp)
        numbers[used] = np.arange(len(used))
        texts = [*levels_of(x), None]
        return numbers[slots], [texts[at] for at in used]
    if is_object(x):
        codes, firsts = sorted_codes(box(invoke("xtfrm", x)))
        return codes, as_strings(texts_of(invoke("[", x, firsts + 1)))
    if not isinstance(x, Atomic | List | None):
        raise RError("unique() applies only to vectors")
    x = Character.filled(0) if x is None else x
    codes, firsts = sorted_codes(x)
    return codes, as_strings(x.take(firsts))


def _encode(x: Value, levels: Value, exclude: Value) -> tuple[Array, list[Any]]:
    codes, texts = _distinct_texts(x)
    excluded = set(as_strings(texts_of(exclude)))
    # Distinct integers and texts have distinct labels, so their codes are already right.
    if (
        levels is MISSING
        and isinstance(x, Integer | Character)
        and not is_object(x)
        and excluded.isdisjoint(texts)
    ):
        return np.add(codes, 1, dtype=np.int32, casting="unsafe"), texts
    if levels is MISSING:
        kept = [text for text in dict.fromkeys(texts) if text not in excluded]
    else:
        kept = [text for text in as_strings(texts_of(levels)) if text not in excluded]
    numbers = dict(zip(reversed(kept), range(len(kept), 0, -1), strict=True))
    return np.array([numbers.get(text, NA_INT) for text in texts], np.int32).take(codes), kept


def _refuse_repeats(levels: list[Any]) -> None:
    if len(set(levels)) < len(levels):
        at = next(at for at, level in enumerate(levels) if level in levels[:at])
        raise RError(f"factor level [{at + 1}] is duplicated")


def _merged(codes: Array, labels: list[Any]) -> tuple[Array, list[Any]]:
    """Levels that have the same label become one."""
    numbers = {label: code for code, label in enumerate(dict.fromkeys(labels), 1)}
    if len(numbers) == len(labels):
        return codes, labels
    return recoded(codes, [numbers[label] for label in labels]), list(numbers)


@builtin(
    "factor(x = character(), levels, labels = levels, exclude = NA, "
    "ordered = is.ordered(x), nmax = NA)"
)
def factor(
    x: Value = None,
    levels: Value = MISSING,
    labels: Value = MISSING,
    exclude: Value = NA,
    ordered: bool | None = None,
    _nmax: Ignored = None,
) -> Integer:
    """Encode a vector as categories. The levels are its sorted values unless they are given.

    > factor(c("lo", "hi", "lo"), levels = c("lo", "hi"))
    [1] lo hi lo
    Levels: lo hi
    """
    if levels is labels is MISSING and exclude is NA and not ordered and (made := short_factor(x)):
        return made
    codes, texts = _encode(x, levels, exclude)
    if labels is MISSING:
        _refuse_repeats([] if levels is MISSING else texts)
    elif length(labels) == len(texts):
        codes, texts = _merged(codes, as_strings(texts_of(labels)))
    elif length(labels) == 1:
        texts = numbered(len(texts), as_strings(labels)[0])
    else:
        raise RError(f"invalid 'labels'; length {length(labels)} should be 1 or {len(texts)}")
    result = make_factor(
        codes, texts, ordered=inherits(x, "ordered") if ordered is None else ordered
    )
    names = names_attr(x)
    return result if names is None else result.with_attrs({"names": names, **attrs_of(result)})


@builtin("as.factor(x)")
def as_factor(x: Value) -> Any:
    """`x` as a factor; one that is a factor already keeps its levels."""
    return x if is_factor(x) else factor(x)


@builtin("ordered(x = character(), ...)")
def ordered_factor(x: Value, dots: Dots) -> Value:
    """A factor whose levels have an order."""
    return invoke("factor", x, dots, ordered=True)


@builtin("as.ordered(x)", dispatch=True)
def as_ordered(x: Value) -> Value:
    """`x` as an ordered factor."""
    return x if inherits(x, "ordered") else factor(x, ordered=True)


@builtin("addNA(x, ifany = FALSE)")
def add_na(x: Value, if_any: bool = False) -> Any:
    """Make NA a level of a factor."""
    x = as_factor(x)
    if if_any and not x.is_na().any():
        return x
    levels = levels_of(x)
    return factor(x, character(levels if None in levels else [*levels, None]), exclude=None)


@builtin("levels.default(x)")
def levels(x: Value) -> Value:
    """The levels of a factor."""
    return attr(x, "levels")


generic("levels(x)", levels.__doc__ or "")


@builtin("nlevels(x)")
def nlevels(x: Value) -> Value:
    """The number of levels of a factor."""
    return length(attr(x, "levels"))


@builtin("`levels<-`(x, value)", dispatch=True, primitive=True)
def set_levels(x: Value, value: Value) -> Value:
    """Set the levels. For a factor, equal new names merge levels."""
    _refuse_repeats(as_strings(value) if is_character(value) else [])
    return with_attr(x, "levels", value)


@builtin("`levels<-.factor`(x, value)")
def rename_levels(x: Vector, value: Value) -> Value:
    """Rename the levels; a named list says which old levels each new one takes in."""
    old = levels_of(x)
    if isinstance(value, List):
        renamed = {level: name for name, group in value.items() for level in as_strings(group)}
        labels, new = [renamed.get(level) for level in old], [name for name, _ in value.items()]
    else:
        if length(value) < len(old):
            raise RError("number of levels differs")
        labels = new = as_strings(texts_of(value))
    kept = [label for label in dict.fromkeys(new) if label is not None]
    numbers: dict[Any, int] = {label: code for code, label in enumerate(kept, 1)}
    codes = recoded(x.data, [numbers.get(label, NA_INT) for label in labels])
    return Integer(codes, {**attrs_of(x), "levels": character(kept)})


generic("droplevels(x, ...)", "Remove the levels of a factor that do not occur in it.")


@builtin("droplevels.factor(x, exclude = if (anyNA(levels(x))) NULL else NA, ...)")
def drop_levels(x: Value, exclude: Value = MISSING, _dots: Ignored = None) -> Integer:
    """Remove the levels that do not occur."""
    if exclude is MISSING:
        exclude = None if None in levels_of(x) else NA
    return factor(x, exclude=exclude)


@builtin("gl(n, k, length = n * k, labels = seq_len(n), ordered = FALSE)")
def generate_levels(n: int, each: int, size: Value, labels: Value, ordered: bool) -> Value:
    """A factor of `n` levels, each repeated `k` times."""
    checked_length(n * each)
    codes = recycled(np.arange(1, n + 1).repeat(each), as_count(size))
    return make_factor(codes, texts_of(labels), ordered=ordered)


def crossed(factors: Sequence[Value], drop: bool, sep: str, lexical: bool = False) -> Integer:
    """The factor of all combinations of levels; the first varies fastest unless `lexical`."""
    parts = [drop_levels(x) if drop else x for x in map(as_factor, factors)]
    size = max(map(len, parts))
    if any(len(part) and size % len(part) for part in parts):
        warn("longer object length is not a multiple of shorter object length")
    slowest, *rest = parts if lexical else parts[::-1]
    codes = recycled(as_doubles(slowest), size) - 1
    labels = [str(level) if level is not None else "NA" for level in levels_of(slowest)]
    for part in rest:
        inner = ["NA" if level is None else level for level in levels_of(part)]
        codes = codes * len(inner) + recycled(as_doubles(part), size) - 1
        cells: Any = range(len(labels) * len(inner))
        if drop:
            cells = np.unique(codes[~np.isnan(codes)]).astype(np.intp)
            codes = np.where(np.isnan(codes), np.nan, np.searchsorted(cells, codes))
        checked_length(len(cells))
        pairs = ((labels[cell // len(inner)], inner[cell % len(inner)]) for cell in cells)
        labels = [f"{a}{sep}{b}" if lexical else f"{b}{sep}{a}" for a, b in pairs]
    return make_factor(*_merged(as_integers(Double(codes + 1)), labels))


@builtin(
    'interaction(..., drop = FALSE, sep = ".", lex.order = FALSE)', needs="lengths(list(...)) > 0"
)
def interaction(dots: Dots, drop: bool, sep: str, lexical: bool) -> Value:
    """A factor with a level for each combination of the levels of several."""
    factors = dots.values
    if len(factors) == 1 and isinstance(factors[0], List):
        factors = factors[0].data
    if not factors:
        raise RError("No factors specified")
    return crossed(factors, drop, sep, lexical)
