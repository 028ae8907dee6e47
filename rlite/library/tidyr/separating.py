"""One column of text into several columns or rows, and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, Promise, builtin, invoke
from rlite.library.base.text.patterns import Pattern
from rlite.library.rlang.conditions import Bullet, abort, check_dots_empty, inform, warning
from rlite.library.tidyr.nesting import common_sizes, stretched
from rlite.library.tidyr.pieces import Pieces, extracted, pattern_of, separated, splitter
from rlite.library.tidyr.tables import Pairs, Table, converted, new_name, pasted, texts_of
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.slices import take
from rlite.values import (
    NA_INT,
    Array,
    Atomic,
    Character,
    Value,
    as_integers,
    as_strings,
    character,
    inherits,
    integer,
    logical,
    match_choice,
    names_of,
)


def _in_place_of(table: Table, name: str, new: Pairs, remove: bool) -> Value:
    taken = dict(new)
    kept = [] if remove or name in taken else table.pairs([name])
    replaced: dict[str, Pairs] = {each: [] for each in taken} | {name: kept + new}
    return table.alike(table.replaced(replaced), lost=[name] if remove else [])


@builtin(
    'separate(data, col, into, sep = "[^[:alnum:]]+", remove = TRUE, convert = FALSE, '
    'extra = "warn", fill = "warn", ...)'
)
def separate(
    data: Value,
    col: Promise,
    into: Value,
    sep: Value,
    remove: bool,
    convert: bool,
    extra: Value,
    fill: Value,
    _dots: Ignored,
) -> Value:
    """Cut the column `col` into the columns named `into` (NA leaves one out).

    `sep` is a regular expression, or positions. `extra` ("warn", "drop", "merge") says what to do
    with too many pieces, and `fill` ("warn", "right", "left") with too few. `convert` guesses types.
    """
    table = Table(data)
    name = table.one(col)
    ways = (
        match_choice(extra, ("warn", "drop", "merge")),
        match_choice(fill, ("warn", "left", "right")),
    )
    return _in_place_of(
        table, name, separated(table.columns[name], into, sep, convert, *ways), remove
    )


@builtin('extract(data, col, into, regex = "([[:alnum:]]+)", remove = TRUE, convert = FALSE, ...)')
def extract(
    data: Value,
    col: Promise,
    into: Value,
    regex: Value,
    remove: bool,
    convert: bool,
    _dots: Ignored,
) -> Value:
    """Make a column, named in `into`, of each group of the regular expression `regex` in `col`."""
    table = Table(data)
    name = table.one(col)
    return _in_place_of(table, name, extracted(table.columns[name], into, regex, convert), remove)


@builtin('unite(data, col, ..., sep = "_", remove = TRUE, na.rm = FALSE)')
def unite(data: Value, col: Promise, dots: LazyDots, sep: str, remove: bool, na_rm: bool) -> Value:
    """Paste the columns in `...` together into the column `col`. `na.rm` leaves missing values out."""
    table, name = Table(data), new_name(col)
    sources = table.chosen(dots) if len(dots) else list(table.columns)
    if sources:
        codes, firsts = group_ids([table.columns[each] for each in sources])
        distinct = [column for _, column in table.pairs(sources, firsts)]
        if na_rm:
            rows = zip(*(as_strings(texts_of(column)) for column in distinct), strict=True)
            texts = [sep.join(text for text in row if text is not None) for row in rows]
        else:
            texts = list(map(sep.join, zip(*map(pasted, distinct), strict=True)))
        united = take(character(texts), codes)
    else:
        united = character([""] * table.rows)
    gone = {name, *sources} if remove else {name}
    first = next(
        (at for at, each in enumerate(table.columns) if each in sources), len(table.columns)
    )
    names = list(table.columns)
    before, after = (
        [each for each in part if each not in gone] for part in (names[:first], names[first:])
    )
    pairs = [*table.pairs(before), (name, united), *table.pairs(after)]
    return table.alike(pairs, lost=sources if remove else ())


def _longer(
    table: Table, names: list[str], cut: Callable[[str], Any], convert: bool = False
) -> tuple[Pairs, int]:
    pieces = {name: Pieces(table.columns[name], cut) for name in names}
    sizes = common_sizes([each.counts for each in pieces.values()], table.rows)
    new = {name: stretched(each.end_to_end(), each.counts, sizes) for name, each in pieces.items()}
    replaced = {
        name: [(name, converted(column) if convert else column)] for name, column in new.items()
    }
    return table.replaced(replaced, np.repeat(np.arange(table.rows), sizes)), int(sizes.sum())


@builtin('separate_rows(data, ..., sep = "[^[:alnum:].]+", convert = FALSE)')
def separate_rows(data: Value, dots: LazyDots, sep: Value, convert: bool) -> Value:
    """Cut the columns in `...` at the regular expression `sep`, and give each piece a row."""
    table = Table(data)
    names = table.chosen(dots)
    return table.tibble(
        *_longer(table, names, splitter(pattern_of(sep, "sep")), convert), lost=names
    )


def _delimiter(delim: Value) -> Pattern:
    pattern = pattern_of(delim, "delim", "perl" if inherits(delim, "stringr_regex") else "fixed")
    if not pattern.source:
        abort('`delim` must be a single string, not the empty string "".')
    return pattern


@builtin("separate_longer_delim(data, cols, delim, ...)")
def separate_longer_delim(data: Value, cols: Promise, delim: Value, dots: LazyDots) -> Value:
    """Cut the columns `cols` at the text `delim`, and give each piece a row."""
    check_dots_empty(dots)
    table = Table(data)
    return table.alike(*_longer(table, table.chosen(cols), splitter(_delimiter(delim))))


@builtin("separate_longer_position(data, cols, width, ..., keep_empty = FALSE)")
def separate_longer_position(
    data: Value, cols: Promise, width: int, dots: LazyDots, keep_empty: bool
) -> Value:
    """Give every `width` characters of `cols` a row. `keep_empty` keeps a row for an empty text."""
    check_dots_empty(dots)
    if width < 1:
        abort("`width` must be a whole number larger than or equal to 1.")
    table = Table(data)

    def cut(text: str) -> list[Any]:
        return [text[at : at + width] for at in range(0, len(text), width)] or [None] * keep_empty

    return table.alike(*_longer(table, table.chosen(cols), cut))


class _Widening:
    """What the three `separate_wider_` functions share: the checks, the debugging aids, the result."""

    def __init__(
        self, data: Value, names_sep: str | None, too_few: str, too_many: str, remove: bool
    ) -> None:
        self.table, self.names_sep = Table(data), names_sep
        self.too_few, self.too_many, self.remove = too_few, too_many, remove
        self.debugs = "debug" in (too_few, too_many)
        self.new: dict[str, Pairs] = {}

    def check(self, heading: str, short: Array, long: Array, cures: tuple[str, str]) -> None:
        bullets: list[Bullet] = []
        checks = (
            ("too_few", self.too_few, short, "short"),
            ("too_many", self.too_many, long, "long"),
        )
        for (arg, way, flags, word), cure in zip(checks, cures, strict=True):
            if way == "error" and (count := int(flags.sum())):
                bullets += [
                    ("!", f"{count} {'value was' if count == 1 else 'values were'} too {word}."),
                    ("i", f'Use `{arg} = "debug"` to diagnose the problem.'),
                    ("i", f"Use `{arg} = {cure}` to silence this message."),
                ]
        if bullets:
            abort(heading, *bullets)

    def add(
        self, name: str, names: list[Any], columns: list[Any], aids: Callable[[], dict[str, Any]]
    ) -> None:
        prefix = "" if self.names_sep is None else name + self.names_sep
        pairs = [
            (prefix + each, column) for each, column in zip(names, columns, strict=True) if each
        ]
        if self.debugs or not self.remove:
            pairs = [*(pair for pair in pairs if pair[0] != name), *self.table.pairs([name])]
        if self.debugs:
            extra = [
                (f"{name}{self.names_sep or '_'}{word}", column) for word, column in aids().items()
            ]
            shown = [f"`{each}`" for each, _ in extra]
            warning(
                f"Debug mode activated: adding variables {shown[0]}, {shown[1]}, and {shown[2]}."
            )
            pairs += extra
        self.new[name] = pairs

    def result(self, repair: Value) -> Value:
        return self.table.tibble(self.table.replaced(self.new), self.table.rows, repair)


def _counts(counts: Array, pieces: Pieces) -> Value:
    return integer(np.where(pieces.is_na, NA_INT, counts))


@builtin(
    "separate_wider_delim(data, cols, delim, ..., names = NULL, names_sep = NULL, "
    'names_repair = "check_unique", too_few = c("error", "debug", "align_start", "align_end"), '
    'too_many = c("error", "debug", "drop", "merge"), cols_remove = TRUE)'
)
def separate_wider_delim(
    data: Value,
    cols: Promise,
    delim: Value,
    dots: LazyDots,
    names: Value,
    names_sep: str | None,
    repair: Value,
    too_few: Choice,
    too_many: Choice,
    remove: bool,
) -> Value:
    """Cut `cols` at the text `delim` into the columns `names`, or numbered ones with `names_sep`.

    `too_few` and `too_many` say what to do where the number of pieces is wrong.
    """
    check_dots_empty(dots)
    if names is None and names_sep is None:
        abort("Must specify at least one of `names` or `names_sep`.")
    widening, pattern = _Widening(data, names_sep, too_few, too_many, remove), _delimiter(delim)
    given = as_strings(names)

    def widen(name: str) -> None:
        pieces = Pieces(
            widening.table.columns[name], splitter(pattern, len(given) * (too_many == "merge"))
        )
        count = len(given) or int(pieces.counts.max(initial=0))
        short, long = (pieces.counts < count) & ~pieces.is_na, pieces.counts > count
        heading = f"Expected {count} pieces in each element of `{name}`."
        widening.check(heading, short, long, ('"align_start"/"align_end"', '"drop"/"merge"'))

        def remainder(text: str) -> str:
            starts = [found.start() for found in pattern.matches(text)]
            return text[starts[count - 1] :] if len(starts) >= count else ""

        def aids() -> dict[str, Any]:
            rest = Character(pieces.each(remainder))
            return {
                "ok": logical(~(short | long)),
                "pieces": _counts(pieces.counts, pieces),
                "remainder": rest,
            }

        labels = given or [str(at + 1) for at in range(count)]
        widening.add(name, labels, pieces.columns(count, too_few == "align_end"), aids)

    for each in widening.table.chosen(cols):
        widen(each)
    return widening.result(repair)


def _part_names(parts: Atomic, arg: str) -> list[Any]:
    names = names_of(parts) or []
    if not any(names):
        abort(f"`{arg}` must be a (partially) named vector.")
    return names


@builtin(
    'separate_wider_position(data, cols, widths, ..., names_sep = NULL, names_repair = "check_unique", '
    'too_few = c("error", "debug", "align_start"), too_many = c("error", "debug", "drop"), '
    "cols_remove = TRUE)"
)
def separate_wider_position(
    data: Value,
    cols: Promise,
    widths: Atomic,
    dots: LazyDots,
    names_sep: str | None,
    repair: Value,
    too_few: Choice,
    too_many: Choice,
    remove: bool,
) -> Value:
    """Cut `cols` into columns of fixed `widths`, which are named after them; others are left out."""
    check_dots_empty(dots)
    names, sizes = _part_names(widths, "widths"), as_integers(widths)
    if (sizes <= 0).any():
        abort("All values of `widths` must be positive.")
    ends = np.cumsum(sizes).tolist()
    spans, total = list(zip([0, *ends], ends, strict=False)), ends[-1]
    widening = _Widening(data, names_sep, too_few, too_many, remove)

    def widen(name: str) -> None:
        pieces = Pieces(
            widening.table.columns[name], lambda text: [text[a:b] or None for a, b in spans]
        )
        found = np.where(pieces.is_na, total, pieces.each(len)).astype(np.intp)
        heading = f"Expected {total} characters in each element of `{name}`."
        widening.check(heading, found < total, found > total, ('"align_start"', '"drop"'))

        def aids() -> dict[str, Any]:
            rest = Character(pieces.each(lambda text: text[total:]))
            return {
                "width": _counts(found, pieces),
                "remainder": rest,
                "ok": logical(found == total),
            }

        widening.add(name, names, pieces.columns(len(names)), aids)

    for each in widening.table.chosen(cols):
        widen(each)
    return widening.result(repair)


@builtin(
    'separate_wider_regex(data, cols, patterns, ..., names_sep = NULL, names_repair = "check_unique", '
    'too_few = c("error", "debug", "align_start"), cols_remove = TRUE)'
)
def separate_wider_regex(
    data: Value,
    cols: Promise,
    patterns: Atomic,
    dots: LazyDots,
    names_sep: str | None,
    repair: Value,
    too_few: Choice,
    remove: bool,
) -> Value:
    """Match `cols` against the regular expressions `patterns` in turn; each named one is a column."""
    check_dots_empty(dots)
    names, groups = _part_names(patterns, "patterns"), [f"({text})" for text in pasted(patterns)]
    whole = pattern_of(f"^{''.join(groups)}$", "patterns")
    if whole.groups != len(names):
        abort(
            "Invalid number of groups.",
            ("i", 'Did you use "()" instead of "(?:)" inside `patterns`?'),
        )
    starts = [
        pattern_of("^" + "".join(groups[:count]), "patterns") for count in range(len(names), 0, -1)
    ]
    widening = _Widening(data, names_sep, too_few, "drop", remove)

    def longest(text: str) -> Any:
        return whole.search(text) or next(
            filter(None, (each.search(text) for each in starts)), None
        )

    def widen(name: str) -> None:
        pieces = Pieces(
            widening.table.columns[name],
            lambda text: found.groups() if (found := longest(text)) else (),
        )
        failed = pieces.each(lambda text: not whole.search(text)).astype(bool)
        heading = (
            f"Expected each value of `{name}` to match the pattern, the whole pattern, "
            "and nothing but the pattern."
        )
        widening.check(heading, failed, failed, ('"align_start"', ""))

        def aids() -> dict[str, Any]:
            rest = pieces.each(
                lambda text: text[found.end() :] if (found := longest(text)) else text
            )
            return {
                "ok": logical(~failed),
                "matches": _counts(pieces.counts, pieces),
                "remainder": Character(rest),
            }

        widening.add(name, names, pieces.columns(len(names)), aids)

    for each in widening.table.chosen(cols):
        widen(each)
    return widening.result(repair)


@builtin("extract_numeric(x)")
def extract_numeric(x: Value) -> Value:
    """The number that is left when all but digits, points and minus signs are removed."""
    inform("extract_numeric() is deprecated: please use readr::parse_number() instead")
    return invoke("as.numeric", invoke("gsub", "[^0-9.-]+", "", texts_of(x)))
