"""Finding, extracting, replacing and splitting by pattern."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.functions import as_function
from rlite.library.stringr.arguments import (
    in_step,
    mapped,
    names_like,
    ragged_matrix,
    rows_matrix,
    strings,
    texts_like,
)
from rlite.library.stringr.patterns import Patterns
from rlite.values import (
    NA_INT,
    NA_LGL,
    Call,
    Character,
    Function,
    List,
    Logical,
    RError,
    Value,
    as_integers,
    as_strings,
    attrs_of,
    character,
    dim_of,
    extract,
    integer,
    is_character,
    names_of,
)

_SPAN = ["start", "end"]


def by_engine(
    string: Value, patterns: Patterns, use: Callable[[Any, str], Any], na: Any = None
) -> list[Any]:
    return mapped(
        lambda source: functools.partial(use, patterns.engine(source)),
        strings(string),
        na,
        pattern=patterns.sources,
    )


def _listed(string: Value, items: list[Any]) -> List:
    return List(items, names_like(string, len(items)))


def _texts_list(string: Value, rows: list[Any]) -> List:
    return _listed(string, [Character(list(row)) for row in rows])


def _flags(string: Value, pattern: Value, negate: bool, template: str = "{}") -> Logical:
    patterns = Patterns(pattern, may_be_empty=False)

    def test(source: str) -> Callable[[str], bool]:
        if template == "{}" and patterns.literal(source):
            return lambda text: source in text
        search = patterns.engine(source, template).search
        return lambda text: search(text) is not None

    flags = np.array(mapped(test, strings(string), NA_LGL, pattern=patterns.sources), np.int8)
    return Logical(
        np.where(flags == NA_LGL, flags, 1 - flags) if negate else flags,
        names_like(string, len(flags)),
    )


@builtin("str_detect(string, pattern, negate = FALSE)")
def detect(string: Value, pattern: Value, negate: bool) -> Logical:
    """Whether each string holds the pattern; with `negate`, whether it does not."""
    return _flags(string, pattern, negate)


@builtin("str_starts(string, pattern, negate = FALSE)")
def starts(string: Value, pattern: Value, negate: bool) -> Value:
    """Whether each string starts with the pattern."""
    return _flags(string, pattern, negate, "^(?:{})")


@builtin("str_ends(string, pattern, negate = FALSE)")
def ends(string: Value, pattern: Value, negate: bool) -> Value:
    """Whether each string ends with the pattern."""
    return _flags(string, pattern, negate, "(?:{})$")


def _like(string: Value, pattern: Value, flags: str) -> Value:
    def translated(found: re.Match[str]) -> str:
        return {"%": ".*", "_": "."}.get(found[0]) or re.escape(found[0][-1])

    sources = [
        text and re.sub(r"\\[%_]|.", translated, text) for text in strings(pattern, "pattern")
    ]
    return _flags(string, character(sources), False, flags + "^{}$")


@builtin("str_like(string, pattern, ignore_case = FALSE)")
def like(string: Value, pattern: Value, ignore_case: bool) -> Value:
    """Match as SQL's LIKE does: `%` is any text, and `_` any one character."""
    return _like(string, pattern, "(?i)" * ignore_case)


@builtin("str_ilike(string, pattern)")
def like_in_any_case(string: Value, pattern: Value) -> Value:
    """`str_like`, whatever the letter case."""
    return _like(string, pattern, "(?i)")


@builtin("str_which(string, pattern, negate = FALSE)")
def which(string: Value, pattern: Value, negate: bool) -> Value:
    """The positions of the strings that hold the pattern."""
    return invoke("which", detect(string, pattern, negate))


@builtin("str_subset(string, pattern, negate = FALSE)")
def subset(string: Value, pattern: Value, negate: bool) -> Value:
    """The strings that hold the pattern."""
    return extract(texts_like(string, strings(string)), [which(string, pattern, negate)])


@builtin('str_count(string, pattern = "")')
def count(string: Value, pattern: Value) -> Value:
    """How often the pattern matches in each string."""
    counts = by_engine(
        string, Patterns(pattern), lambda engine, text: len(engine.findall(text)), NA_INT
    )
    return integer(counts, names_like(string, len(counts)))


def _all_matches(engine: Any, text: str) -> list[str]:
    return [found[0] for found in engine.finditer(text)] if engine.groups else engine.findall(text)


@builtin("str_extract(string, pattern, group = NULL)")
def extract_first(string: Value, pattern: Value, group: int | None) -> Value:
    """The first match in each string, or that `group` of it; NA if there is none."""

    patterns, number = Patterns(pattern), group or 0

    def finder(source: str) -> Callable[[str], Any]:
        engine = patterns.engine(source)
        if not 0 <= number <= engine.groups:
            raise RError("subscript out of bounds")
        search = engine.search
        return lambda text: (found := search(text)) and found[number]

    return texts_like(string, mapped(finder, strings(string), pattern=patterns.sources))


@builtin("str_extract_all(string, pattern, simplify = FALSE)")
def extract_all(string: Value, pattern: Value, simplify: bool) -> Value:
    """A list of all matches in each string; with `simplify`, a matrix."""
    rows = by_engine(string, Patterns(pattern), _all_matches, [None])
    return ragged_matrix(rows, string) if simplify else _texts_list(string, rows)


def _group_columns(patterns: Patterns) -> tuple[int, list[str] | None]:
    if patterns.is_fixed:
        abort("`pattern` must be a regular expression.")
    engines = [patterns.engine(source) for source in patterns.sources if source is not None]
    columns = 1 + max((engine.groups for engine in engines), default=0)
    named = {at: name for name, at in engines[0].groupindex.items()} if len(engines) == 1 else {}
    return columns, [named.get(at, "") for at in range(columns)] if named else None


def _groups(found: Any, columns: int) -> tuple[Any, ...]:
    return ((found[0], *found.groups()) if found else ()) + (None,) * columns


@builtin("str_match(string, pattern)")
def match(string: Value, pattern: Value) -> Value:
    """A matrix of the first match in each string, and of each group in parentheses."""
    patterns = Patterns(pattern, may_be_empty=False)
    columns, labels = _group_columns(patterns)
    found = by_engine(string, patterns, lambda engine, text: engine.search(text))
    return rows_matrix([_groups(one, columns) for one in found], columns, str, labels, string)


@builtin("str_match_all(string, pattern)")
def match_all(string: Value, pattern: Value) -> Value:
    """For each string, a matrix with a row for each match and a column for each group."""
    patterns = Patterns(pattern, may_be_empty=False)
    columns, labels = _group_columns(patterns)
    found = by_engine(string, patterns, lambda engine, text: list(engine.finditer(text)), [None])
    return _listed(
        string,
        [
            rows_matrix([_groups(one, columns) for one in row], columns, str, labels)
            for row in found
        ],
    )


def _span(found: Any) -> tuple[Any, Any]:
    return (found.start() + 1, found.end()) if found else (None, None)


@builtin("str_locate(string, pattern)")
def locate(string: Value, pattern: Value) -> Value:
    """A matrix of where the first match starts and ends in each string."""
    found = by_engine(string, Patterns(pattern), lambda engine, text: engine.search(text))
    return rows_matrix(list(map(_span, found)), 2, int, _SPAN, string)


@builtin("str_locate_all(string, pattern)")
def locate_all(string: Value, pattern: Value) -> Value:
    """For each string, a matrix of where its matches start and end."""
    found = by_engine(
        string, Patterns(pattern), lambda engine, text: list(engine.finditer(text)), [None]
    )
    return _listed(string, [rows_matrix(list(map(_span, row)), 2, int, _SPAN) for row in found])


@builtin("invert_match(loc)")
def invert_match(spans: Value) -> Value:
    """The stretches between the matches that `str_locate_all` found."""
    if (dim_of(spans) or ())[1:] != (2,):
        abort("`loc` must be a matrix with two columns.")
    firsts, lasts = as_integers(spans).reshape(2, -1)
    return rows_matrix(
        list(zip([0, *(lasts + 1)], [*(firsts - 1), -1], strict=True)), 2, int, _SPAN
    )


def _template(replacement: str, groups: int) -> str:
    def part(found: re.Match[str]) -> str:
        if not found[1].isdigit():
            return found[1].replace("\\", "\\\\")
        if int(found[1]) > groups:
            raise RError(
                "Trying to access the index that is out of bounds. (U_INDEX_OUTOFBOUNDS_ERROR)"
            )
        return rf"\g<{found[1]}>"

    return re.sub(r"\\(.?)", part, replacement, flags=re.S)


def _computed(texts: list[Any], patterns: Patterns, function: Function, limit: int) -> list[Any]:
    """The function is called once, with all the matches."""
    texts, sources = in_step(string=texts, pattern=patterns.sources)
    engines = [
        None if None in pair else patterns.engine(pair[1])
        for pair in zip(texts, sources, strict=True)
    ]
    found = [
        _all_matches(engine, text)[: limit or None] if engine else []
        for engine, text in zip(engines, texts, strict=True)
    ]
    old = [one for row in found for one in row]
    result = invoke(function, character(old)) if old else character([])
    if not is_character(result):
        abort(f"`replacement` function must return a character vector, not {described(result)}.")
    new = as_strings(result)
    if len(new) != len(old):
        abort(
            f"`replacement` function must return a vector the same length as the input ({len(old)}), "
            f"not length {len(new)}."
        )
    pending = iter(new)

    def replaced(engine: Any, text: str, matches: int) -> Any:
        own = [next(pending) for _ in range(matches)][::-1]
        return (
            None if engine is None or None in own else engine.sub(lambda _: own.pop(), text, limit)
        )

    return list(map(replaced, engines, texts, map(len, found)))


def _replaced(texts: list[Any], patterns: Patterns, replacement: Value, limit: int) -> list[Any]:
    if isinstance(replacement, Function | Call):
        return _computed(texts, patterns, as_function(replacement), limit)
    if not is_character(replacement):
        abort(f"`replacement` must be a character vector, not {described(replacement)}.")

    def replacer(source: str, new: str | bool) -> Callable[[str], Any]:
        engine = patterns.engine(source)
        if not isinstance(new, str):
            return lambda text: None if engine.search(text) else text
        if patterns.literal(source) and (patterns.is_fixed or "\\" not in new):
            return lambda text: text.replace(source, new, limit or -1)
        template = new.replace("\\", "\\\\") if patterns.is_fixed else _template(new, engine.groups)
        substitute = engine.sub
        return lambda text: substitute(template, text, limit)

    news = [False if new is None else new for new in as_strings(replacement)]
    return mapped(replacer, texts, pattern=patterns.sources, replacement=news)


@builtin("str_replace(string, pattern, replacement)")
def replace(string: Value, pattern: Value, replacement: Value) -> Value:
    """Replace the first match with a text, in which `\\\\1` is a group, or with what a function gives."""
    return texts_like(
        string, _replaced(strings(string), Patterns(pattern, may_be_empty=False), replacement, 1)
    )


@builtin("str_replace_all(string, pattern, replacement)")
def replace_all(string: Value, pattern: Value, replacement: Value = None) -> Value:
    """Replace every match. A `pattern` such as `c(old = "new")` makes its replacements in turn."""
    texts, names = strings(string), names_of(pattern)
    steps = [(pattern, replacement)]
    if names is not None:
        options = {name: value for name, value in attrs_of(pattern).items() if name != "names"}
        steps = [
            (character([old], options), character([new]))
            for old, new in zip(names, as_strings(pattern), strict=True)
        ]
    for old, new in steps:
        texts = _replaced(texts, Patterns(old, may_be_empty=False), new, 0)
    return texts_like(string, texts)


@builtin("str_remove(string, pattern)")
def remove(string: Value, pattern: Value) -> Value:
    """Take out the first match."""
    return replace(string, pattern, "")


@builtin("str_remove_all(string, pattern)")
def remove_all(string: Value, pattern: Value) -> Value:
    """Take out every match."""
    return replace_all(string, pattern, "")


def _pieces(string: Value, pattern: Value, most: float = np.inf) -> list[Any]:
    patterns, limit = Patterns(pattern), int(most) if 0 < most < 2**31 else 0

    def splitter(source: str) -> Callable[[str], list[str]]:
        engine = patterns.engine(source)

        def units(text: str) -> list[str]:
            found = list(engine.finditer(text))
            if limit and len(found) > limit:
                return [*(one[0] for one in found[: limit - 1]), text[found[limit - 1].start() :]]
            return [one[0] for one in found]

        if patterns.boundary == "character" and not limit:
            return lambda text: list(text) if text.isascii() and "\r" not in text else units(text)
        if patterns.boundary:
            return units
        if limit == 1 or patterns.literal(source):
            return lambda text: text.split(source, limit - 1)
        return lambda text: engine.split(text, max(limit - 1, 0))[:: engine.groups + 1]

    return mapped(splitter, strings(string), [None], pattern=patterns.sources)


@builtin("str_split(string, pattern, n = Inf, simplify = FALSE)")
def split(string: Value, pattern: Value, most: float, simplify: bool) -> Value:
    """A list of at most `n` pieces of each string; with `simplify`, a matrix."""
    rows = _pieces(string, pattern, most)
    return (
        ragged_matrix(rows, string, int(most) if 0 < most < 1e6 else 0)
        if simplify
        else _texts_list(string, rows)
    )


@builtin("str_split_fixed(string, pattern, n)")
def split_fixed(string: Value, pattern: Value, most: float) -> Value:
    """A matrix of `n` pieces of each string."""
    return split(string, pattern, most, True)


@builtin("str_split_1(string, pattern)")
def split_one(string: Value, pattern: Value) -> Value:
    """The pieces of a single string."""
    rows = _pieces(string, pattern)
    if len(rows) != 1:
        abort(f"`string` must be a single string, not {described(string)}.")
    return character(rows[0])


@builtin("str_split_i(string, pattern, i)")
def split_at(string: Value, pattern: Value, i: int) -> Value:
    """The `i`th piece of each string; a negative `i` counts from the right."""
    if not i:
        abort("`i` must not be 0.")
    return texts_like(
        string,
        [row[i - (i > 0)] if abs(i) <= len(row) else None for row in _pieces(string, pattern)],
    )


@builtin('word(string, start = 1L, end = start, sep = fixed(" "))')
def word(string: Value, start: Value, end: Value, sep: Value) -> Value:
    """The words from `start` to `end`; negative numbers count from the right."""
    patterns = Patterns(sep)

    def chosen(source: str, first: int, last: int, text: str) -> str | None:
        edges = [
            0,
            *(at for gap in patterns.engine(source).finditer(text) for at in gap.span()),
            len(text),
        ]
        words = len(edges) // 2
        first, last = (at + words + 1 if at < 0 else at for at in (first, last))
        return (
            text[edges[2 * first - 2] : edges[2 * last - 1]]
            if 0 < first <= words and 0 < last <= words
            else None
        )

    numbers = {"start": as_integers(start).tolist(), "end": as_integers(end).tolist()}
    return texts_like(
        string,
        mapped(
            lambda *args: functools.partial(chosen, *args),
            strings(string),
            sep=patterns.sources,
            **numbers,
        ),
    )
