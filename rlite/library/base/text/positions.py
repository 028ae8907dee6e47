"""Where patterns match, and the text at those places."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import builtin
from rlite.library.base.text.elementwise import (
    all_ascii,
    each,
    from_bytes,
    objects,
    texts_of,
    to_bytes,
)
from rlite.library.base.text.matching import bytewise, only_text, pattern_for
from rlite.library.base.text.patterns import Pattern
from rlite.values import (
    NA,
    NA_INT,
    Attrs,
    Character,
    Integer,
    List,
    RError,
    Value,
    array_attrs,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    kept_attrs,
    length,
    names_attr,
    names_of,
    unbox,
)

Span = tuple[int, int]  # one-based start, and length
_NO_MATCH, _MISSING = (-1, -1), (NA_INT, NA_INT)


def _span(found: Any, group: int = 0) -> Span:
    start, end = found.span(group)
    return start + 1, end - start


def _positions(spans: list[Span], attrs: Attrs | None = None) -> Integer:
    flat = np.fromiter(itertools.chain.from_iterable(spans), np.int32, 2 * len(spans))
    starts, lengths = flat[::2].copy(), flat[1::2].copy()
    return Integer(starts, {"match.length": Integer(lengths), **(attrs or {})})


class _Search:
    """One pattern and the texts to look in."""

    def __init__(
        self,
        pattern: Value,
        text: Value,
        ignore_case: bool,
        perl: bool,
        fixed: bool,
        as_bytes: bool,
    ) -> None:
        source, self.texts = only_text(pattern, "pattern"), texts_of(text)
        if source is None:
            source, self.texts = "", [None] * len(self.texts)
        if as_bytes:
            source, self.texts = bytewise(source), each(bytewise, self.texts)
        self.pattern: Pattern = pattern_for(source, self.texts, ignore_case, perl, fixed)
        self.units: Attrs = {}
        if as_bytes or (source.isascii() and all_ascii(self.texts)):
            self.units = {"index.type": box("chars"), "useBytes": box(True)}

    @property
    def group_names(self) -> list[str]:
        named = {at: name for name, at in self.pattern.engine.groupindex.items()}
        return [named.get(at + 1, "") for at in range(self.pattern.groups)]

    def table(self, matches: list[Any]) -> Integer:
        """The result for some matches: None where there is none, and NA for a missing text."""

        def spans(group: int) -> list[Span]:
            return [
                _NO_MATCH if m is None else _MISSING if m is NA else _span(m, group)
                for m in matches
            ]

        if self.pattern.dialect != "perl" or not self.pattern.groups:
            return _positions(spans(0), self.units)
        names = self.group_names
        captured = _positions([span for at in range(len(names)) for span in spans(at + 1)])
        shape = array_attrs((len(matches), len(names)), (None, names))
        captures = {
            "capture.start": captured.with_attrs(shape),
            "capture.length": attr(captured, "match.length").with_attrs(shape),
            "capture.names": character(names),
        }
        return _positions(spans(0), self.units | captures)

    def all_matches(self, text: str) -> list[Any]:
        if self.pattern.is_local:
            return list(self.pattern.engine.finditer(text))
        return [m for m in self.pattern.matches(text) if m.start() < len(text) or not text]

    def groups(self, found: Any) -> list[Span]:
        return [_span(found, at) for at in range(self.pattern.groups + 1)]

    def listed(self, result: Any) -> List:
        return List(each(result, self.texts, _positions([_MISSING])))


@builtin(
    "regexpr(pattern, text, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE)"
)
def regexpr(
    pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Value:
    """Where the first match starts in each element (-1 if nowhere), with its "match.length"."""
    search = _Search(pattern, text, ignore_case, perl, fixed, use_bytes)
    return search.table(each(search.pattern.search, search.texts, NA))


@builtin(
    "gregexpr(pattern, text, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE)"
)
def gregexpr(
    pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Value:
    """Like `regexpr`, but a list with every match in each element."""
    search = _Search(pattern, text, ignore_case, perl, fixed, use_bytes)
    return search.listed(lambda text: search.table(search.all_matches(text) or [None]))


@builtin(
    "regexec(pattern, text, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE)"
)
def regexec(
    pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Value:
    """For each element, where the first match and each of its groups start."""
    search = _Search(pattern, text, ignore_case, perl, fixed, use_bytes)
    attrs = dict(reversed(search.units.items())) if perl else search.units
    names = search.group_names
    named = {"names": character(["", *names])} if any(names) else {}

    def first(text: str) -> Integer:
        found = search.pattern.search(text)
        if found is None:
            return _positions([_NO_MATCH], attrs)
        return _positions(search.groups(found), named | attrs)

    return search.listed(first)


@builtin(
    "gregexec(pattern, text, ignore.case = FALSE, perl = FALSE, fixed = FALSE, useBytes = FALSE)"
)
def gregexec(
    pattern: Value, text: Value, ignore_case: bool, perl: bool, fixed: bool, use_bytes: bool
) -> Value:
    """Like `regexec`, but a matrix with a column for every match."""
    search = _Search(pattern, text, ignore_case, perl, fixed, use_bytes)
    names = search.group_names

    def every(text: str) -> Integer:
        matches = search.all_matches(text)
        if not matches:
            return _positions([_NO_MATCH], search.units)
        flat = _positions([span for found in matches for span in search.groups(found)])
        labels = (["", *names], None) if any(names) else None
        shape = array_attrs((len(names) + 1, len(matches)), labels)
        lengths = {"match.length": attr(flat, "match.length").with_attrs(shape)}
        return flat.with_attrs(shape | lengths | dict(reversed(search.units.items())))

    return search.listed(every)


def _spans(m: Value) -> list[Span]:
    lengths = as_integers(attr(m, "match.length"))
    return list(zip(as_integers(m).tolist(), lengths.tolist(), strict=True))


def _cut(text: str, start: int, stop: int | None, m: Value) -> str:
    if text.isascii() or unbox(attr(m, "useBytes")) is not True:
        return text[start:stop]
    return from_bytes(to_bytes(text)[start:stop])


def _matched(text: str | None, spans: list[Span], m: Value) -> list[Any]:
    if text is None or spans[0][0] < 0:
        return []
    return [_cut(text, max(start - 1, 0), max(start - 1 + size, 0), m) for start, size in spans]


def _unmatched(text: str | None, spans: list[Span], m: Value) -> list[Any]:
    if text is None or spans[0][0] < 0:
        return [None if spans[0][0] == NA_INT else text]
    starts = [0, *(start - 1 + size for start, size in spans)]
    stops = [start - 1 for start, _ in spans]
    if any(stop < start for start, stop in zip(starts, stops, strict=False)):
        raise RError("need non-overlapping matches for \u2018invert = TRUE\u2019")
    return [_cut(text, a, b, m) for a, b in zip(starts, [*stops, None], strict=True)]


def _searched_texts(x: Value, m: Value) -> list[Any]:
    texts = texts_of(x)
    if len(texts) != length(m):
        raise RError("\u2018x\u2019 and \u2018m\u2019 must have the same length")
    return texts


def _first_matches(x: Value, m: Value) -> Character:
    names, kept = names_attr(x), np.flatnonzero(as_integers(m) > 0)
    texts, starts = objects(_searched_texts(x, m))[kept].tolist(), as_integers(m)[kept] - 1
    stops = starts + as_integers(attr(m, "match.length"))[kept]
    spans = zip(texts, starts.tolist(), stops.tolist(), strict=True)
    found = [text[a:b] if text.isascii() else _cut(text, a, b, m) for text, a, b in spans]
    return character(objects(found), names=None if names is None else names.take(kept))


def _per_element(x: Value, m: Value) -> list[tuple[Any, list[Span], Value]]:
    texts = _searched_texts(x, m)
    if isinstance(m, List):
        return [(text, _spans(one), one) for text, one in zip(texts, m.data, strict=True)]
    return [(text, [span], m) for text, span in zip(texts, _spans(m), strict=True)]


def _interleaved(outer: list[Any], inner: list[Any]) -> list[Any]:
    return [*itertools.chain.from_iterable(zip(outer, inner, strict=False)), outer[-1]]


@builtin("regmatches(x, m, invert = FALSE)")
def regmatches(x: Value, m: Value, invert: Value) -> Value:
    """The text of the matches that `regexpr`, `gregexpr` or `regexec` found, or what lies between.

    > regmatches("a1b22", gregexpr("[0-9]+", "a1b22"))[[1]]
    [1] "1"  "22"
    """
    mode = as_integers(invert)[0]
    if mode == 0 and not isinstance(m, List):
        return _first_matches(x, m)

    def pieces(text: Any, spans: list[Span], one: Value) -> Character:
        if mode == 0:
            found = _matched(text, spans, one)
            return character(found, kept_attrs(one, "names", "dim", "dimnames") if found else None)
        between = _unmatched(text, spans, one)
        return character(
            between if mode == 1 else _interleaved(between, _matched(text, spans, one))
        )

    return List([pieces(*element) for element in _per_element(x, m)], kept_attrs(x, "names"))


@builtin("`regmatches<-`(x, m, invert = FALSE, value)")
def assign_regmatches(x: Value, m: Value, invert: bool, value: Value) -> Value:
    """Replace the matches that `m` records, or with `invert` the text between them."""
    elements = _per_element(x, m)
    values = [as_strings(one) for one in box(value).elements()] if value is not None else []
    if not values and any(spans[0][0] > 0 for _, spans, _ in elements):
        raise RError("must have replacement values for matches")
    if any(None in one for one in values):
        raise RError("missing replacement values are not allowed")
    supply, results = itertools.cycle(values), []
    for text, spans, one in elements:
        found = _matched(text, spans, one)
        new = next(supply, []) if found or invert or isinstance(m, List) else []
        if text is None or not (found or invert):
            results.append(text)
            continue
        if not new:
            raise RError("must have replacement values for matches")
        new = list(itertools.islice(itertools.cycle(new), len(found) + invert))
        parts = (
            _interleaved(new, found) if invert else _interleaved(_unmatched(text, spans, one), new)
        )
        results.append("".join(parts))
    return character(results, names=names_of(x))
