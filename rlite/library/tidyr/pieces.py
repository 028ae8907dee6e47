"""Cutting a column of text into pieces. Each distinct text is cut once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.library.base.text.patterns import Pattern, compile_pattern
from rlite.library.rlang.conditions import abort, described, warning
from rlite.library.tidyr.tables import Pairs, converted, ranks_within, texts_of
from rlite.values import (
    Array,
    Character,
    Value,
    as_integers,
    as_strings,
    character,
    is_character,
    is_numeric,
    length,
)
from rlite.values.grouping import group_codes

_SHOWN_ROWS = 20


class Pieces:
    """The pieces of all distinct texts end to end, and where each row's begin. NA has one: NA."""

    def __init__(self, column: Value, cut: Callable[[str], Sequence[Any]]) -> None:
        texts = texts_of(column)
        self.codes, firsts = group_codes(texts)
        self.distinct = texts.data[firsts].tolist()
        flat: list[Any] = []
        ends = [0]
        for text in self.distinct:
            flat += [None] if text is None else cut(text)
            ends.append(len(flat))
        self.flat = np.array([*flat, None], object)
        self.starts = np.array(ends[:-1], np.intp)
        self.distinct_counts = np.diff(ends)
        self.counts = self.distinct_counts[self.codes]
        self.is_na = texts.is_na()

    def columns(self, count: int, align_end: bool = False) -> list[Character]:
        """The first `count` pieces side by side; where there are fewer, padded with NA."""
        shift = np.maximum(count - self.distinct_counts, 0) if align_end else 0
        columns = []
        for at in range(count):
            present = (at - shift >= 0) & (at - shift < self.distinct_counts)
            pieces = self.flat[np.where(present, self.starts + at - shift, -1)]
            columns.append(Character(pieces.take(self.codes)))
        return columns

    def end_to_end(self) -> Character:
        places = np.repeat(self.starts[self.codes], self.counts) + ranks_within(self.counts)
        return Character(self.flat.take(places))

    def each(self, describe: Callable[[str], Any]) -> Array:
        found = [None if text is None else describe(text) for text in self.distinct]
        return np.array(found, object).take(self.codes)


def pattern_of(source: Value, arg: str, dialect: str = "perl") -> Pattern:
    if not is_character(source) or length(source) != 1 or (text := as_strings(source)[0]) is None:
        abort(f"`{arg}` must be a single string, not {described(source)}.")
    return compile_pattern(text, dialect, False, True)


def splitter(pattern: Pattern, most: int = 0) -> Callable[[str], list[str]]:
    """The function that cuts a text at each match, into `most` pieces at most if that is given."""
    if (literal := pattern.literal) is not None:
        return lambda text: text.split(literal, most - 1)
    if pattern.is_local and not pattern.groups and most != 1:
        return lambda text: pattern.engine.split(text, max(most - 1, 0))

    def cut(text: str) -> list[str]:
        pieces: list[str] = []
        at = 0
        for found in pattern.matches(text):
            if len(pieces) + 1 == most or found.start() == len(text) == found.end():
                break
            pieces.append(text[at : found.start()])
            at = found.end()
        return [*pieces, text[at:]]

    return cut


def _named(into: Value, columns: list[Character], convert: bool) -> Pairs:
    if not is_character(into):
        abort(f"`into` must be a character vector, not {described(into)}.")
    pairs = zip(as_strings(into), columns, strict=True)
    return [
        (name, converted(column) if convert else column)
        for name, column in pairs
        if name is not None
    ]


def _warn_of_rows(count: int, problem: str, flags: Array) -> None:
    if rows := (np.flatnonzero(flags) + 1).tolist():
        shown = ", ".join([*map(str, rows[:_SHOWN_ROWS]), *["..."] * (len(rows) > _SHOWN_ROWS)])
        warning(f"Expected {count} pieces. {problem} in {len(rows)} rows [{shown}].")


def separated(
    column: Value,
    into: Value,
    sep: Value,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> Pairs:
    """Columns named `into`, from cutting at a regular expression or at positions."""
    count = length(into)
    if is_numeric(sep):
        cuts = as_integers(sep).tolist()
        if len(cuts) != count - 1:
            abort("The length of `into` must be one more than that of `sep`.")
        spans = list(zip([0, *cuts], [*cuts, None], strict=True))
        return _named(
            into, Pieces(column, lambda text: [text[a:b] for a, b in spans]).columns(count), convert
        )
    pieces = Pieces(column, splitter(pattern_of(sep, "sep"), count if extra == "merge" else 0))
    if extra == "warn":
        _warn_of_rows(count, "Additional pieces discarded", pieces.counts > count)
    if fill == "warn":
        _warn_of_rows(
            count, "Missing pieces filled with `NA`", (pieces.counts < count) & ~pieces.is_na
        )
    return _named(into, pieces.columns(count, fill == "left"), convert)


def extracted(column: Value, into: Value, regex: Value, convert: bool = False) -> Pairs:
    """Columns named `into`, from the groups of a regular expression. Those of one name are joined."""
    pattern = pattern_of(regex, "regex")
    if pattern.groups != length(into):
        abort(f"`regex` should define {length(into)} groups; {pattern.groups} found.")
    search = pattern.search
    pieces = Pieces(column, lambda text: found.groups("") if (found := search(text)) else ())
    joined: dict[str, Any] = {}
    for name, part in _named(into, pieces.columns(pattern.groups), False):
        if name in joined:
            part = character(
                [
                    a and a + b if a != "" else b
                    for a, b in zip(joined[name].data, part.data, strict=True)
                ]
            )
        joined[name] = part
    return _named(character(joined), list(joined.values()), convert)
