"""Counting, cutting, padding and changing the characters of strings."""

from __future__ import annotations

import itertools
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, builtin
from rlite.library.base.display.widths import text_width
from rlite.library.base.text.elementwise import (
    all_at_once,
    by_distinct,
    each,
    objects,
    repeats_often,
    text_attrs,
    texts_of,
    to_bytes,
)
from rlite.library.base.text.matching import gsub, only_text
from rlite.values import (
    NA_INT,
    NA_LGL,
    Array,
    Character,
    Integer,
    RError,
    Value,
    as_integers,
    as_logicals,
    character,
    checked_length,
    integer,
    is_character,
    is_factor,
    kept_attrs,
    length,
    logical,
    partial_match,
    recycled,
    shape_attrs,
)

_INVALID = re.compile("[\udc80-\udcff]")


_MEASURES: dict[str, Callable[[str], int]] = {
    "bytes": lambda text: len(to_bytes(text)),
    "chars": len,
    "width": text_width,
}


@builtin('nchar(x, type = "chars", allowNA = FALSE, keepNA = NA)')
def nchar(x: Value, unit: str, allow_na: bool, keep_na: Value) -> Value:
    """The size of each string, in characters, bytes or columns of print.

    > nchar(c("one", "three"))
    [1] 3 5
    """
    if type(x) is str and unit == "chars" and not allow_na:
        return len(x)
    if is_factor(x):
        raise RError("'nchar()' requires a character vector")
    at = partial_match(unit, list(_MEASURES))
    if at is None:
        raise RError("invalid 'type' argument")
    unit, measure = list(_MEASURES.items())[at]

    def sizes_of(texts: list[Any]) -> Array:
        try:
            sizes = np.fromiter(map(measure, texts), np.int32, len(texts))
        except (TypeError, AttributeError):
            keep = as_logicals(keep_na)[0]
            missing = NA_INT if keep == 1 or (keep == NA_LGL and unit != "width") else 2
            sizes = np.array(each(measure, texts, missing), np.int32)
        if allow_na and unit != "bytes":
            sizes[np.array(each(_INVALID.search, texts), bool)] = NA_INT
        return sizes

    return Integer(by_distinct(x, sizes_of), shape_attrs(x))


@builtin("nzchar(x, keepNA = FALSE)", needs="length(keepNA) == 1", primitive=True)
def nzchar(x: Value, keep_na: Value) -> Value:
    """Whether each string is not empty."""
    if type(x) is str:
        return x != ""
    if is_factor(x):
        raise RError("'nzchar()' requires a character vector")
    texts = character(texts_of(x))
    missing = texts.is_na() if as_logicals(keep_na)[0] == 1 else None
    return logical(texts.data != "", shape_attrs(x), na=missing)


def _bounds(start: Value, stop: Value, size: int) -> Any:
    if size and not (length(start) and length(stop)):
        raise RError("invalid substring arguments")
    return (recycled(as_integers(bound), size).tolist() for bound in (start, stop))


def _position(bound: Any) -> int:
    plain = type(bound) in (int, float) and 0 <= bound < 2e9
    return int(bound if plain else as_integers(bound)[0])


def _substrings(texts: list[Any], start: Value, stop: Value) -> list[Any]:
    if length(start) == length(stop) == 1:
        first, last = _position(start), _position(stop)
        if NA_INT not in (first, last):
            first, last = max(first - 1, 0), max(last, 0)
            if repeats_often(texts):
                return each(operator.itemgetter(slice(first, last)), texts)
            return [text and text[first:last] for text in texts]
    return [
        None
        if text is None or NA_INT in (a, b)
        else text[a - 1 if a > 0 else 0 : b if b > 0 else 0]
        for text, a, b in zip(texts, *_bounds(start, stop, len(texts)), strict=True)
    ]


@builtin("substr(x, start, stop)")
def substr(x: Value, start: Value, stop: Value) -> Value:
    """The characters of each string from `start` to `stop`.

    > substr("statistics", 1, 4)
    [1] "stat"
    """
    if (
        type(x) is str
        and isinstance(start, int | float)
        and isinstance(stop, int | float)
        and 1 <= start <= stop < 2e9
    ):
        return x[int(start) - 1 : int(stop)]

    def cut(texts: list[Any]) -> Array:
        return objects(_substrings(texts, start, stop))

    alike = length(start) == length(stop) == 1
    return Character(by_distinct(x, cut) if alike else cut(texts_of(x)), text_attrs(x))


@builtin("substring(text, first, last = 1000000L)")
def substring(text: Value, first: Value, last: Value) -> Value:
    """Like `substr`, but `text` is recycled too, so one string can give many pieces.

    > substring("abc", 1:3, 1:3)
    [1] "a" "b" "c"
    """
    size = max(length(first), length(last))
    if 0 < length(text) < size:
        text = Character(recycled(objects(texts_of(text)), size))
    return substr(text, first, last)


@builtin("`substr<-`(x, start, stop, value)")
@builtin("`substring<-`(text, first, last = 1000000L, value)")
def assign_substr(x: Value, start: Value, stop: Value, value: Value) -> Value:
    """Overwrite characters from `start` to `stop`; a string never changes its length."""
    if not is_character(x):
        raise RError("replacing substrings in a non-character object")
    if length(x) and not (is_character(value) and length(value)):
        raise RError("invalid value")

    def overwritten(text: Any, first: int, last: int, new: Any) -> str | None:
        if text is None or new is None or NA_INT in (first, last):
            return None
        first = max(first - 1, 0)
        new = new[: max(min(last, len(text)) - first, 0)]
        return text[:first] + new + text[first + len(new) :]

    texts = texts_of(x)
    news = recycled(objects(texts_of(value)), len(texts))
    return character(
        map(overwritten, texts, *_bounds(start, stop, len(texts)), news), text_attrs(x)
    )


def _recased(x: Value, change: Callable[[str], str]) -> Value:
    def by_character(text: str) -> str:
        if text.isascii():
            return change(text)
        # Python's rules may lengthen a string or depend on context; R maps single characters.
        table = {ord(c): change(c) for c in set(text) if len(change(c)) == 1}
        return text.translate(table)

    if type(x) is str:
        return by_character(x)
    changed = by_distinct(x, lambda texts: objects(all_at_once(by_character, texts)))
    return Character(changed, text_attrs(x))


@builtin("toupper(x)")
def toupper(x: Value) -> Value:
    """Turn letters into capitals."""
    return _recased(x, str.upper)


@builtin("tolower(x)")
def tolower(x: Value) -> Value:
    """Turn capitals into small letters."""
    return _recased(x, str.lower)


@builtin("casefold(x, upper = FALSE)")
def casefold(x: Value, upper: bool) -> Value:
    """`tolower`, or with `upper` `toupper`."""
    return _recased(x, str.upper if upper else str.lower)


def _with_ranges(value: Value, name: str) -> str:
    def expand(found: re.Match[str]) -> str:
        if found[1] > found[2]:
            raise RError(f"decreasing range specification ('{found[0]}')")
        return "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1)))

    text = only_text(value, name)
    if text is None:
        raise RError(f"invalid '{name}' argument")
    return re.sub("(.)-(.)", expand, text)


@builtin("chartr(old, new, x)")
def chartr(old: Value, new: Value, x: Value) -> Value:
    """Change each character of `old` into the one at the same place in `new`.

    > chartr("abc", "xyz", "cab")
    [1] "zxy"
    """
    before, after = _with_ranges(old, "old"), _with_ranges(new, "new")
    if len(before) > len(after):
        raise RError("'old' is longer than 'new'")
    table = str.maketrans(before, after[: len(before)])
    return character(all_at_once(lambda text: text.translate(table), texts_of(x)), text_attrs(x))


@builtin(r'trimws(x, which = c("both", "left", "right"), whitespace = "[ \t\r\n]")')
def trimws(x: Value, which: Choice, whitespace: str) -> Value:
    """Remove white space from the ends of each string.

    > trimws("  a b ")
    [1] "a b"
    """
    if whitespace != "[ \t\r\n]":
        ends = {"left": f"^{whitespace}+", "right": f"{whitespace}+$"}
        return gsub(ends.get(which) or "|".join(ends.values()), "", x, False, True, False, False)
    strip = str.strip if which == "both" else str.lstrip if which == "left" else str.rstrip
    if type(x) is str:
        return strip(x, " \t\r\n")
    return character([text and strip(text, " \t\r\n") for text in texts_of(x)], text_attrs(x))


def _has_affix(x: Value, affix: Value, test: Callable[[str, str], bool]) -> Value:
    if type(x) is str and type(affix) is str:
        return test(x, affix)
    if not (is_character(x) and is_character(affix)):
        raise RError("non-character object(s)")
    if type(affix) is str:

        def flags(texts: list[Any]) -> Array:
            return np.fromiter([NA_LGL if t is None else test(t, affix) for t in texts], np.int8)

        return logical(by_distinct(x, flags))
    size = length(x) and length(affix) and max(length(x), length(affix))
    pairs = zip(*(recycled(objects(texts_of(v)), size).tolist() for v in (x, affix)), strict=True)
    return logical([NA_LGL if a is None or b is None else test(a, b) for a, b in pairs])


@builtin("startsWith(x, prefix)")
def starts_with(x: Value, prefix: Value) -> Value:
    """Whether each string begins with `prefix`."""
    return _has_affix(x, prefix, str.startswith)


@builtin("endsWith(x, suffix)")
def ends_with(x: Value, suffix: Value) -> Value:
    """Whether each string ends with `suffix`."""
    return _has_affix(x, suffix, str.endswith)


@builtin("strrep(x, times)")
def strrep(x: Value, times: Value) -> Value:
    """Repeat each string.

    > strrep("ab", 1:2)
    [1] "ab"   "abab"
    """
    texts, counts = list(texts_of(x)), as_integers(times).tolist()
    size = len(texts) and len(counts) and max(len(texts), len(counts))
    pairs = list(itertools.islice(zip(*map(itertools.cycle, (texts, counts)), strict=False), size))
    checked_length(sum(len(text) * count for text, count in pairs if text and count > 0))

    def repeated(text: Any, count: int) -> str | None:
        if text is None or count == NA_INT:
            return None
        if count < 0:
            raise RError("invalid 'times' value")
        return text * count

    results = list(itertools.starmap(repeated, pairs))
    return character(results, kept_attrs(x, "names") if size == len(texts) else None)


_INTEGER = re.compile(r"\s*([+-]?)(0[xX])?([0-9a-zA-Z]+)")


@builtin("strtoi(x, base = 0L)")
def strtoi(x: Value, base: int) -> Value:
    """Read integers written in some base. Base 0 takes it from a prefix: `0x`, or `0` for octal.

    > strtoi("101", base = 2)
    [1] 5
    """
    if base < 0 or base == 1 or base > 36:
        raise RError("invalid 'base' argument")

    def parsed(text: str) -> int:
        found = _INTEGER.fullmatch(text)
        if found is None:
            return NA_INT
        try:
            number = int(text, base or (16 if found[2] else 8 if found[3][0] == "0" else 10))
        except ValueError:
            return NA_INT
        return number if abs(number) < -NA_INT else NA_INT

    return integer(each(parsed, texts_of(x), NA_INT))


@builtin('shQuote(string, type = c("sh", "csh", "cmd", "cmd2"))')
def sh_quote(string: Value, shell: Choice) -> Value:
    """Quote strings so that a shell reads each as one word."""
    texts = ["NA" if text is None else text for text in texts_of(string)]
    if shell == "cmd2":
        return character([re.sub(r'([()%!^"<>&|])', r"^\1", text) for text in texts])
    if shell == "cmd":
        escaped = (re.sub(r'(\\*)"', r'\1\1\\"', text) for text in texts)
        return character(['"' + re.sub(r"(\\+)$", r"\1\1", text) + '"' for text in escaped])
    if shell == "sh" and any("'" in text for text in texts):
        return character(['"' + re.sub(r'(["$`\\])', r"\\\1", text) + '"' for text in texts])
    return character(["'" + text.replace("'", "'\\''") + "'" for text in texts])


def _shortened(text: str, size: int, use_classes: bool) -> str:
    """Drop characters from the right, the least telling kinds first, but no word's initial."""
    letters = list(text.strip())

    def is_vowel(c: str) -> bool:
        return unicodedata.normalize("NFD", c)[0] in "aeiou"

    passes: list[tuple[Callable[[str], bool], bool]] = [(lambda c: not c.isspace(), False)]
    if use_classes:
        passes[:0] = [
            (is_vowel, True),
            (is_vowel, False),
            (str.islower, True),
            (str.islower, False),
        ]
    spaces = sum(map(str.isspace, letters))
    for droppable, at_word_end in passes:
        for at in range(len(letters) - 1, 0, -1):
            if len(letters) - spaces <= size:
                break
            ends_word = at + 1 == len(letters) or letters[at + 1].isspace()
            is_initial = letters[at - 1].isspace()
            if droppable(letters[at]) and not is_initial and (ends_word or not at_word_end):
                del letters[at]
    for at in range(len(letters) - 1, 0, -1):
        if len(letters) > size and letters[at].isspace():
            del letters[at]
    return "".join(letters)


@builtin(
    """abbreviate(names.arg, minlength = 4L, use.classes = TRUE, dot = FALSE, strict = FALSE,
    method = c("left.kept", "both.sides"), named = TRUE)"""
)
def abbreviate(
    names: Value, size: int, use_classes: bool, dot: bool, strict: bool, method: Choice, named: bool
) -> Value:
    """Shorten strings to `minlength` characters, or as many more as keep them distinct.

    > abbreviate("statistics", 5, named = FALSE)
    [1] "sttst"
    """
    given = texts_of(names)
    texts = each(str.strip, given)
    short = {text: text for text in texts if text is not None}
    pending = list(short)

    def clashing() -> list[list[str]]:
        owners: dict[str, list[str]] = {}
        for text, abbreviation in short.items():
            owners.setdefault(abbreviation, []).append(text)
        return [group for group in owners.values() if len(group) > 1]

    while pending:
        short |= {text: _shortened(text, size, use_classes) for text in pending}
        if method == "both.sides" and not strict:
            repeats = [text for group in clashing() for text in group[1:]]
            short |= {text: _shortened(text[::-1], size, use_classes)[::-1] for text in repeats}
        pending = [] if strict else [text for group in clashing() for text in group]
        size += 1
    results = each(lambda text: short[text] + "." * (dot and short[text] != text), texts)
    return character(results, names=given if named else None)
