"""Finding, replacing and splitting with patterns."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import builtin
from rlite.library.base.text.elementwise import (
    SEPARATOR,
    all_ascii,
    all_at_once,
    each,
    from_bytes,
    joined,
    objects,
    repeats_often,
    text_attrs,
    texts_of,
    to_bytes,
)
from rlite.library.base.text.patterns import Pattern, compile_pattern, substituter
from rlite.values import (
    NA_CHARACTER,
    Array,
    Character,
    Integer,
    List,
    Logical,
    RError,
    Value,
    character,
    integer,
    is_character,
    kept_attrs,
    logical,
    names_attr,
    warn,
)


def only_text(value: Value, name: str) -> str | None:
    """An argument that should be one string; None for NA."""
    if type(value) is str:
        return value
    texts = texts_of(value)
    if not texts:
        raise RError(f"invalid '{name}' argument")
    if len(texts) > 1:
        warn(f"argument '{name}' has length > 1 and only the first element will be used")
    return texts[0]


def pattern_for(
    source: str, texts: list[Any], ignore_case: bool, perl: bool, fixed: bool
) -> Pattern:
    """The compiled pattern that suits these texts."""
    if not fixed:
        wide = "[:" in source and not all_ascii(texts)
        return compile_pattern(source, "perl" if perl else "extended", ignore_case, wide)
    if ignore_case:
        warn("argument 'ignore.case = TRUE' will be ignored")
    if perl:
        warn("argument 'perl = TRUE' will be ignored")
    return compile_pattern(source, "fixed", False, False)


def bytewise(text: str) -> str:
    """One character for each byte, for `useBytes = TRUE`."""
    return to_bytes(text).decode("ascii", "surrogateescape")


def _found(
    source: str, texts: list[Any], ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Array:
    if use_bytes:
        source, texts = bytewise(source), each(bytewise, texts)
    pattern = pattern_for(source, texts, ignore_case, perl, fixed)
    literal, search = pattern.literal, pattern.search
    if repeats_often(texts):
        flags = each(lambda text: search(text) is not None, texts, False)
    elif literal is not None:
        flags = [text is not None and literal in text for text in texts]
    else:
        flags = [text is not None and search(text) is not None for text in texts]
    return np.frombuffer(bytearray(flags), np.bool_)


@builtin("grepl(pattern, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE)")
def grepl(
    pattern: Value, x: Value, ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Value:
    """Whether each element of `x` contains a match of `pattern`.

    > grepl("^a", c("apple", "banana"))
    [1]  TRUE FALSE
    """
    if type(x) is str and type(pattern) is str and not use_bytes:
        return pattern_for(pattern, [x], ignore_case, perl, fixed).search(x) is not None
    source, texts = only_text(pattern, "pattern"), texts_of(x)
    if source is None:
        return Logical.filled(len(texts))
    return logical(_found(source, texts, ignore_case, perl, fixed, use_bytes))


@builtin(
    """grep(pattern, x, ignore.case = FALSE, perl = FALSE, value = FALSE, fixed = FALSE,
    useBytes = FALSE, invert = FALSE)"""
)
@builtin(
    """grepv(pattern, x, ignore.case = FALSE, perl = FALSE, value = TRUE, fixed = FALSE,
    useBytes = FALSE, invert = FALSE)"""
)
def grep(
    pattern: Value,
    x: Value,
    ignore_case: bool,
    perl: bool,
    value: bool,
    fixed: bool,
    use_bytes: bool,
    invert: bool,
) -> Value:
    """The positions of the elements of `x` that match `pattern`, or with `value` the elements.

    > grep("an", c("apple", "banana", "mango"))
    [1] 2 3
    """
    source, texts = only_text(pattern, "pattern"), texts_of(x)
    if source is None:
        return (Character if value else Integer).filled(len(texts))
    positions = np.flatnonzero(_found(source, texts, ignore_case, perl, fixed, use_bytes) != invert)
    if not value:
        return integer(positions + 1)
    names = names_attr(x)
    chosen = x.data[positions] if isinstance(x, Character) else objects(texts)[positions]
    return character(chosen, names=None if names is None else names.take(positions))


def _replaced(
    everywhere: bool,
    pattern: Value,
    replacement: Value,
    x: Value,
    ignore_case: bool,
    perl: bool,
    fixed: bool,
    use_bytes: bool,
) -> Value:
    source, new = only_text(pattern, "pattern"), only_text(replacement, "replacement")
    texts = [x] if type(x) is str else texts_of(x)
    if source is None:
        return Character.filled(len(texts))
    if fixed and not source:
        raise RError("zero-length pattern")
    if use_bytes:
        source, texts = bytewise(source), each(bytewise, texts)
    compiled = pattern_for(source, texts, ignore_case, perl, fixed)
    if new is None:
        results = each(lambda text: None if compiled.search(text) else text, texts)
    else:
        replace = substituter(compiled, new, everywhere)
        if type(x) is str and not use_bytes:
            return replace(x)
        together = everywhere and compiled.stays_within_elements
        results = (all_at_once if together else each)(replace, texts)
    if use_bytes:
        results = each(lambda text: from_bytes(to_bytes(text)), results)
    return Character(objects(results), text_attrs(x))


@builtin(
    """sub(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE,
    useBytes = FALSE)"""
)
def sub(
    pattern: Value,
    replacement: Value,
    x: Value,
    ignore_case: bool,
    perl: bool,
    fixed: bool,
    use_bytes: bool,
) -> Value:
    r"""Replace the first match of `pattern` in each element. `\\1` stands for the first group.

    > sub("a", "A", "banana")
    [1] "bAnana"
    """
    return _replaced(False, pattern, replacement, x, ignore_case, perl, fixed, use_bytes)


@builtin(
    """gsub(pattern, replacement, x, ignore.case = FALSE, perl = FALSE, fixed = FALSE,
    useBytes = FALSE)"""
)
def gsub(
    pattern: Value,
    replacement: Value,
    x: Value,
    ignore_case: bool,
    perl: bool,
    fixed: bool,
    use_bytes: bool,
) -> Value:
    """Replace every match of `pattern` in each element of `x`.

    > gsub("[aeiou]", "", "banana")
    [1] "bnn"
    """
    return _replaced(True, pattern, replacement, x, ignore_case, perl, fixed, use_bytes)


def _splitter(pattern: Pattern) -> Callable[[str], list[str]]:
    literal = pattern.literal

    def at_once(text: str) -> list[str]:
        pieces = pattern.engine.split(text) if literal is None else text.split(literal)
        return pieces if pieces[-1] else pieces[:-1]

    def from_the_left(text: str) -> list[str]:
        # R searches what is left as if it were a new string, so anchors match again.
        pieces = []
        while text and (found := pattern.search(text)):
            start, end = found.span() if found.end() else (1, 1)
            pieces.append(text[:start])
            text = text[end:]
        return [*pieces, text] if text else pieces

    return at_once if pattern.is_local and not pattern.groups else from_the_left


def _split_all_at_once(whole: str, separator: str) -> list[Any]:
    """Split a joined vector on one ASCII character. The pieces are views of one array."""
    codes = np.frombuffer(to_bytes(whole + SEPARATOR), np.uint8)
    cuts = np.flatnonzero((codes == 0) | (codes == ord(separator)))
    last_pieces = np.flatnonzero(codes[cuts] == 0)
    is_empty = np.diff(cuts, prepend=-1)[last_pieces] == 1
    starts, ends = np.r_[0, last_pieces[:-1] + 1], last_pieces + 1 - is_empty
    pieces = objects(whole.replace(SEPARATOR, separator).split(separator))
    counts = ends - starts
    if not is_empty.any() and counts.min() == counts.max():
        return list(map(Character, pieces.reshape(len(counts), -1)))
    views = map(pieces.__getitem__, map(slice, starts.tolist(), ends.tolist()))
    return list(map(Character, views))


@builtin("strsplit(x, split, fixed = FALSE, perl = FALSE, useBytes = FALSE)")
def strsplit(x: Value, split: Value, fixed: bool, perl: bool, use_bytes: bool) -> Value:
    """Cut each element of `x` at the matches of `split`; an empty `split` gives its characters.

    > strsplit("a,b,c", ",")[[1]]
    [1] "a" "b" "c"
    """
    if not is_character(x):
        raise RError("non-character argument")
    texts, sources = texts_of(x), texts_of(split) or [""]
    if use_bytes:
        texts, sources = each(bytewise, texts), each(bytewise, sources)

    def cutter(source: str | None) -> Callable[[str], Character]:
        cut: Any = list if source == "" else lambda text: [text]
        if source:
            cut = _splitter(pattern_for(source, texts, False, perl, fixed))
        if use_bytes:
            return lambda text: character([from_bytes(to_bytes(piece)) for piece in cut(text)])
        return lambda text: Character(np.array(cut(text), object))

    names, first = kept_attrs(x, "names"), sources[0]
    if len(sources) > 1:
        pairs = zip(texts, itertools.cycle(map(cutter, sources)))
        return List([NA_CHARACTER if text is None else cut(text) for text, cut in pairs], names)
    whole = first and len(texts) > 100 and not (use_bytes or repeats_often(texts)) and joined(texts)
    if whole:
        pattern = pattern_for(first, texts, False, perl, fixed)
        if len(first) == 1 and first.isascii() and pattern.literal:
            return List(_split_all_at_once(whole, first), names)
        if pattern.stays_within_elements and "\1" not in whole:
            return List(_split_all_at_once(substituter(pattern, "\1", True)(whole), "\1"), names)
    return List(each(cutter(first), texts, NA_CHARACTER), names)


@builtin("glob2rx(pattern, trim.head = FALSE, trim.tail = TRUE)")
def glob2rx(pattern: Value, trim_head: bool, trim_tail: bool) -> Value:
    """The regular expression for a wildcard pattern.

    > glob2rx("data?.csv*")
    [1] "^data.\\\\.csv"
    """

    def translate(glob: str) -> str:
        text = f"^{glob}$".replace(".", r"\.").replace("*", ".*").replace("?", ".")
        text = re.sub(r"(?<!\\)[(\[{]", r"\\\g<0>", text)
        text = text.removesuffix(".*$") if trim_tail else text
        return text.removeprefix("^.*") if trim_head else text

    return character(each(translate, texts_of(pattern)))
