"""Joining, cutting and writing text."""

from __future__ import annotations

import re
from typing import Any, cast

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import binary, quaternary, ternary, unary
from rlite.engine.core.state import running_state
from rlite.engine.primitives.making import plain_text
from rlite.engine.primitives.operands import (
    bare_reals,
    count_in,
    flag_in,
    has_only_texts,
    plain_vector,
)
from rlite.values.core.digits import number_text
from rlite.values.core.memory import (
    INTEGER,
    LIST,
    LOGICAL,
    SHORT,
    TEXT,
    fabs,
    rint,
    set_int,
    size,
    text_at,
    texts_of,
    trunc,
    truncated,
)
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    MAX_INT,
    Vector,
    as_vector,
    element_at,
    has_class,
    is_scalar,
    new_vector,
    real_at,
    simplest,
    tag_of,
    vector_of,
)
from rlite.values.short.shapes import (
    DECLINED,
    count_of,
    is_number,
    is_real,
    lone_text,
    number_of,
    set_whole,
)

_DIRECTIVE = re.compile(r"%(%|[-+ 0]*[0-9]{0,3}(?:\.[0-9]{1,2})?[dsfeg])?")
_ZERO_PADDED_TEXT = re.compile(r"[-+ ]*0.*s")
_SPECIAL: set[str] = set(".\\|()[]{}^$*+?")


@cfunc
def _texts(x: Any) -> Vector | None:
    """A short character vector with no NA, and no attribute but names."""
    v = plain_vector(x)
    return v if v is not None and v.tag == TEXT and has_only_texts(v) else None


@cfunc
def _pieces(x: Any, digits: int) -> list[Any] | None:
    """The elements as `paste` (15 digits) or `cat` writes them."""
    if x is None:
        return []
    tag = tag_of(x)
    if (
        not (is_real(tag) or tag == TEXT)
        or count_of(x) > (16 * SHORT if tag == TEXT else 40)
        or has_class(x)
    ):
        return None
    v = as_vector(x)
    if tag == TEXT and has_only_texts(v):
        return texts_of(v)
    return [_piece(element_at(v, at), digits) for at in range(size(v))]


@cfunc
def _piece(x: Any, digits: int) -> Any:
    if (
        type(x) is float
        and digits != 15
        and not (fabs(x) < 1e5 and typed(float, x) == truncated(x))
    ):
        return number_text(x, digits).replace(".", running_state().options.get("OutDec", "."))
    text = plain_text(x)
    return "NA" if text is None else text


@cfunc
def _pasted(values: Any, separator: Any, collapse: Any) -> Any:
    if type(separator) is not str or not (
        collapse is MISSING or collapse is None or type(collapse) is str
    ):
        return DECLINED
    parts: list[Any] = []
    count: int = 0
    is_single = True
    for x in typed(list[Any], values):
        if is_scalar(x):
            parts.append(x if type(x) is str else _piece(x, 15))
            count = max(count, 1)
            continue
        pieces = _pieces(x, 15)
        if pieces is None:
            return DECLINED
        count, is_single = max(count, len(pieces)), is_single and len(pieces) <= 1
        parts.append(pieces[0] if len(pieces) == 1 else pieces or "")
    if is_single:
        rows = [typed(str, separator).join(parts)] if count else []
    elif len(parts) == 1:
        rows = typed(list[Any], parts[0]).copy()
    else:
        rows = [
            typed(str, separator).join(
                [part[at % len(part)] if type(part) is list else part for part in parts]
            )
            for at in range(count)
        ]
    if type(collapse) is str:
        return typed(str, collapse).join(rows)
    return rows[0] if len(rows) == 1 else vector_of(TEXT, rows, None)


@cfunc
def _paste(values: Any, separator: Any, collapse: Any) -> Any:
    return _pasted(values, " " if separator is MISSING else separator, collapse)


@cfunc
def _paste0(values: Any, collapse: Any) -> Any:
    return _pasted(values, "", collapse)


@cfunc
def _cat(values: Any, given: Any) -> Any:
    separator, state = " " if given is MISSING else given, running_state()
    digits = count_in(state.options.get("digits"), 7)
    if type(separator) is not str or "\n" in typed(str, separator) or digits < 5 or digits == 15:
        return DECLINED
    words: list[Any] = []
    for x in typed(list[Any], values):
        pieces = [_piece(x, digits)] if is_scalar(x) else _pieces(x, digits)
        if not pieces:
            return DECLINED
        words.extend(pieces)
    cast(Any, state).write(typed(str, separator).join(words))
    return None


@cfunc
def _directives(pattern: str) -> Any:
    """The kinds of a format that Python's `%` takes as C does; else None."""
    known = cast(Any, running_state()).simple_formats
    if pattern not in known:
        if len(known) > 1000:
            known.clear()
        found = [each for each in _DIRECTIVE.findall(pattern) if each != "%"]
        is_simple = not [each for each in found if not each or _ZERO_PADDED_TEXT.fullmatch(each)]
        known[pattern] = "".join([each[len(each) - 1] for each in found]) if is_simple else None
    return known[pattern]


@cfunc
def _sprintf(pattern: Any, values: Any) -> Any:
    kinds = _directives(pattern) if type(pattern) is str else None
    if kinds is None or len(kinds) != len(values):
        return DECLINED
    count: int = 1
    for x in typed(list[Any], values):
        if not is_scalar(x):
            if tag_of(x) >= LIST or has_class(x) or not 0 < count_of(x) <= 100:
                return DECLINED
            if min(count, count_of(x)) > 1 and count != count_of(x):
                return DECLINED
            count = max(count, count_of(x))
    if count == 1:
        return _filled_in(pattern, kinds, values, 0)
    texts = [_filled_in(pattern, kinds, values, row) for row in range(count)]
    return DECLINED if DECLINED in texts else vector_of(TEXT, texts, None)


@cfunc
def _filled_in(pattern: Any, kinds: str, values: list[Any], row: int) -> Any:
    items: list[Any] = []
    for at in range(len(values)):
        x, kind = values[at], kinds[at]
        if not is_scalar(x):
            x = element_at(as_vector(x), row % count_of(x))
        if kind == "s":
            x = _piece(x, 15) if is_scalar(x) else None
            if x is None or not x.isascii():
                return DECLINED
        elif (
            not is_number(x)
            or number_of(x) - number_of(x) != 0
            or (
                kind == "d"
                and not (fabs(number_of(x)) <= MAX_INT and number_of(x) == rint(number_of(x)))
            )
        ):
            return DECLINED
        items.append(x)
    return pattern % tuple(items)


@cfunc
def _measured(x: Any, tag: Any) -> Any:
    """`nchar` for INTEGER, and `nzchar` for LOGICAL."""
    if type(x) is str and typed(str, x).isascii():
        return len(typed(str, x)) if tag == INTEGER else len(typed(str, x)) > 0
    v = _texts(x)
    if v is None:
        return DECLINED
    out = new_vector(tag, size(v))
    for at in range(size(v)):
        text: str = text_at(v, at)
        if (
            not text.isascii() and not text.isprintable()
        ):  # it may hold bytes that are no characters
            return DECLINED
        set_whole(out, at, len(text) if out.tag == INTEGER else min(len(text), 1))
    out.attrs = v.attrs or None
    return simplest(out)


@cfunc
def _cut(text: str, first: float, last: float) -> str:
    if last < 1 or first > len(text) or last < trunc(first):
        return ""
    return text[truncated(max(first, 1.0)) - 1 : truncated(min(last, float(len(text))))]


@cfunc
def _substring(x: Any, first: Any, last: Any, recycles: Any) -> Any:
    last = 1000000 if last is MISSING and recycles else last
    if type(x) is str and type(first) is int and type(last) is int:
        return _cut(x, number_of(first), number_of(last))
    v, starts, ends = _texts(x), bare_reals(first), bare_reals(last)
    if v is None or starts is None or ends is None or not size(v) * size(starts) * size(ends):
        return DECLINED
    count = max(size(v), size(starts), size(ends)) if recycles else size(v)
    texts: list[Any] = []
    for at in range(count):
        start, end = real_at(starts, at % size(starts)), real_at(ends, at % size(ends))
        if not fabs(start) + fabs(end) < MAX_INT:
            return DECLINED
        texts.append(_cut(text_at(v, at % size(v)), start, end))
    return simplest(vector_of(TEXT, texts, (v.attrs or None) if count == size(v) else None))


@cfunc
def _recased(x: Any, upper: Any) -> Any:
    v = _texts(x)
    if v is None or not "".join(texts_of(v)).isascii():
        return DECLINED
    texts = [text.upper() if upper else text.lower() for text in texts_of(v)]
    return simplest(vector_of(TEXT, texts, v.attrs or None))


@cfunc
def _has_end(x: Any, end: Any, at_front: Any) -> Any:
    v = _texts(x)
    if v is None or type(end) is not str:
        return DECLINED
    out = new_vector(LOGICAL, size(v))
    for at in range(size(v)):
        text: str = text_at(v, at)
        set_whole(out, at, 1 if (text.startswith(end) if at_front else text.endswith(end)) else 0)
    return simplest(out)


@cfunc
def _split(x: Any, separator: Any, fixed: Any) -> Any:
    v = _texts(x)
    separator = "" if separator is None else separator
    if v is None or size(v) > 50 or type(separator) is not str or flag_in(fixed, 0) < 0:
        return DECLINED
    if fixed is not True and not _SPECIAL.isdisjoint(separator):
        return DECLINED
    found: list[Any] = []
    for text in texts_of(v):
        pieces: list[Any] = text.split(separator) if separator else list(text)
        if pieces and pieces[len(pieces) - 1] == "":
            pieces.pop()
        found.append(simplest(vector_of(TEXT, pieces, None)))
    return vector_of(LIST, found, v.attrs or None)


@cfunc
def _code_points(x: Any) -> Any:
    text = lone_text(x)
    if text is None or len(text) > 16 * SHORT:
        return DECLINED
    out = new_vector(INTEGER, len(text))
    for at in range(size(out)):
        point: int = ord(typed(str, text)[at])
        if 0xD800 <= point <= 0xDFFF:
            return DECLINED
        set_int(out, at, point)
    return simplest(out)


@cfunc
def _from_code_points(x: Any, multiple: Any) -> Any:
    v = bare_reals(x)
    if v is None or flag_in(multiple, 0) < 0:
        return DECLINED
    letters: list[Any] = []
    for at in range(size(v)):
        if not 1 <= real_at(v, at) < 0xD800:
            return DECLINED
        letters.append(chr(truncated(real_at(v, at))))
    return simplest(vector_of(TEXT, letters, None)) if multiple is True else "".join(letters)


@cfunc
def _text_repeated(x: Any, times: Any) -> Any:
    count = count_in(times, -1)
    return x * count if type(x) is str and 0 <= count * len(x) <= SHORT and count >= 0 else DECLINED


ternary("paste", _paste, "... sep collapse")
binary("paste0", _paste0, "... collapse")
binary("cat", _cat, "... sep")
binary("sprintf", _sprintf, "fmt ...")
binary("nchar", _measured, "x @fixed", INTEGER)
binary("nzchar", _measured, "x @fixed", LOGICAL)
quaternary("substr", _substring, "x start stop @fixed", 0)
quaternary("substring", _substring, "text first last @fixed", 1)
binary("toupper", _recased, "x @fixed", 1)
binary("tolower", _recased, "x @fixed", 0)
ternary("startsWith", _has_end, "x prefix @fixed", 1)
ternary("endsWith", _has_end, "x suffix @fixed", 0)
ternary("strsplit", _split, "x split fixed")
unary("utf8ToInt", _code_points, "x")
binary("intToUtf8", _from_code_points, "x multiple")
binary("strrep", _text_repeated, "x times")
