"""Joining, cutting, padding, wrapping and ordering strings, and changing their case."""

from __future__ import annotations

import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, LazyDots, Unsupported, builtin, evaluate, invoke
from rlite.library.base.display.widths import text_width
from rlite.library.base.text.elementwise import all_at_once, each, objects
from rlite.library.rlang.conditions import abort
from rlite.library.stringr.arguments import (
    in_step,
    mapped,
    names_like,
    strings,
    texts_like,
    whole_numbers,
)
from rlite.library.stringr.patterns import Patterns, check_locale, compiled
from rlite.values import (
    NA_INT,
    Character,
    Environment,
    List,
    Value,
    as_logicals,
    as_string,
    box,
    character,
    checked_length,
    dim_of,
    extract,
    integer,
    logical,
)
from rlite.values.collation import collation_ranks

_TURKIC = ("tr", "az")


def _edited(string: Value, edit: Callable[[str], Any]) -> Character:
    return texts_like(string, each(edit, strings(string)))


def _flattened(texts: list[Any], between: str) -> Character:
    return character([None if None in texts else between.join(texts)])


@builtin('str_c(..., sep = "", collapse = NULL)')
def concatenate(dots: Dots, sep: str, collapse: str | None) -> Value:
    """Join strings element by element with `sep`, and then all with `collapse`. NA stays NA."""
    parts = {f"..{at}": strings(x) for at, x in enumerate(dots.values, 1) if x is not None}
    rows = zip(*in_step(**parts), strict=True)
    has_na = any(None in part for part in parts.values())
    texts = (
        [None if None in row else sep.join(row) for row in rows]
        if has_na
        else list(map(sep.join, rows))
    )
    return Character(objects(texts)) if collapse is None else _flattened(texts, collapse)


@builtin('str_flatten(string, collapse = "", last = NULL, na.rm = FALSE)')
def flatten(string: Value, collapse: str, last: str | None, drop_na: bool) -> Value:
    """Join all strings into one, with `last` before the last of them."""
    texts = [text for text in strings(string) if text is not None or not drop_na]
    if last is not None and len(texts) > 1 and None not in texts:
        texts[-2:] = [texts[-2] + last + texts[-1]]
    return _flattened(texts, collapse)


@builtin("str_flatten_comma(string, last = NULL, na.rm = FALSE)")
def flatten_comma(string: Value, last: str | None, drop_na: bool) -> Value:
    """Join with commas. Between just two strings, a comma that starts `last` is left out."""
    is_pair = sum(text is not None or not drop_na for text in strings(string)) == 2
    return flatten(string, ", ", last.removeprefix(",") if last and is_pair else last, drop_na)


@builtin('str_glue(..., .sep = "", .envir = parent.frame(), .trim = TRUE)')
def glue(dots: LazyDots, sep: Value, env: Value, trim: Value) -> Value:
    """Fill in the R code between braces."""
    return invoke("glue::glue", dots, Dots([sep, env, trim], (".sep", ".envir", ".trim")))


@builtin('str_glue_data(.x, ..., .sep = "", .envir = parent.frame(), .na = "NA")')
def glue_data(data: Value, dots: LazyDots, sep: Value, env: Value, na: Value) -> Value:
    """`str_glue`, with the columns of `.x` as variables."""
    return invoke("glue::glue_data", data, dots, Dots([sep, env, na], (".sep", ".envir", ".na")))


@builtin("str_interp(string, env = parent.frame())")
def interpolate(string: Value, env: Value) -> Value:
    """Fill in `${code}`, and `$[format]{code}` with a format of `sprintf`."""
    where: Any = env if isinstance(env, Environment) else invoke("list2env", env)

    def filled(found: re.Match[str]) -> str:
        value = evaluate(invoke("str2lang", found[2]), where)
        return as_string(invoke("sprintf", "%" + (found[1] or "s"), value))

    return compiled(r"\$(?:\[([^\]]*)\])?(\{(?:[^{}]|(?2))*\})").sub(
        filled,
        "".join(filter(None, strings(string))),
    )


@builtin("str_length(string)")
def length_of(string: Value) -> Value:
    """The number of characters in each string."""
    sizes = each(len, strings(string), NA_INT)
    return integer(sizes, names_like(string, len(sizes)))


@builtin("str_width(string)")
def width_of(string: Value) -> Value:
    """The number of columns that each string takes on a terminal."""
    sizes = each(text_width, strings(string), NA_INT)
    return integer(sizes, names_like(string, len(sizes)))


def _limits(start: Value, end: Value) -> dict[str, list[Any]]:
    firsts = whole_numbers(start)
    if (dim_of(start) or ())[1:] == (2,):
        return {"start": firsts[: len(firsts) // 2], "end": firsts[len(firsts) // 2 :]}
    return {"start": firsts, "end": whole_numbers(end)}


def _stretch(first: int, last: int) -> slice:
    return slice(first - (first > 0), last if last >= 0 else last + 1 or None)


def _cutter(first: int, last: int) -> Callable[[str], str]:
    return operator.itemgetter(_stretch(first, last))


@builtin("str_sub(string, start = 1L, end = -1L)")
def substring(string: Value, start: Value, end: Value) -> Value:
    """The characters from `start` to `end`; negative positions count from the right."""
    return texts_like(string, mapped(_cutter, strings(string), **_limits(start, end)))


@builtin("str_sub_all(string, start = 1L, end = -1L)")
def substrings(string: Value, start: Value, end: Value) -> Value:
    """A list of several substrings of each string."""
    firsts, lasts = (list(x.data) if isinstance(x, List) else [x] for x in (start, end))
    rows = zip(*in_step(string=strings(string), start=firsts, end=lasts), strict=True)
    return List([substring(character([text]), first, last) for text, first, last in rows])


@builtin("`str_sub<-`(string, start = 1L, end = -1L, omit_na = FALSE, value)")
def replace_substring(
    string: Value, start: Value, end: Value, omit_na: bool, value: Value
) -> Value:
    """Replace the characters from `start` to `end`. With `omit_na`, NA changes nothing."""

    def replaced(text: Any, first: Any, last: Any, new: Any) -> Any:
        if None in (text, first, last, new):
            return text if omit_na else None
        begin, stop, _ = _stretch(first, last).indices(len(text))
        return text[:begin] + new + text[max(begin, stop) :]

    return texts_like(
        string,
        list(
            map(
                replaced,
                *in_step(string=strings(string), **_limits(start, end), value=strings(value)),
            )
        ),
    )


@builtin("str_dup(string, times, sep = NULL)")
def duplicate(string: Value, times: Value, sep: str | None) -> Value:
    """Each string repeated, with `sep` between the copies."""

    def repeater(count: int) -> Callable[[str], Any]:
        return lambda text: None if count < 0 else (sep or "").join([text] * checked_length(count))

    return texts_like(string, mapped(repeater, strings(string), times=whole_numbers(times)))


@builtin('str_pad(string, width, side = c("left", "right", "both"), pad = " ", use_width = TRUE)')
def pad(string: Value, width: Value, side: Choice, filler: Value, use_width: bool) -> Value:
    """Lengthen strings to `width` with the character `pad`."""
    measure = text_width if use_width else len

    def padder(size: int, char: str) -> Callable[[str], str]:
        if len(char) != 1:
            abort("each string in `pad` should consist of code points of total width 1")

        def padded(text: str) -> str:
            room = max(size - measure(text), 0)
            before = room if side == "left" else room // 2 if side == "both" else 0
            return char * before + text + char * (room - before)

        return padded

    return texts_like(
        string,
        mapped(padder, strings(string), width=whole_numbers(width), pad=strings(filler, "pad")),
    )


@builtin('str_trim(string, side = c("both", "left", "right"))')
def trim(string: Value, side: Choice) -> Value:
    """Remove white space from the ends."""
    return _edited(string, {"both": str.strip, "left": str.lstrip, "right": str.rstrip}[side])


@builtin("str_squish(string)")
def squish(string: Value) -> Value:
    """Trim, and make each run of white space one blank."""
    return _edited(string, lambda text: " ".join(text.split()))


@builtin('str_trunc(string, width, side = c("right", "left", "center"), ellipsis = "...")')
def truncate(string: Value, width: int, side: Choice, ellipsis: str) -> Value:
    """Shorten strings to `width`, with `ellipsis` where they were cut."""
    room = width - len(ellipsis)
    if room < 0:
        abort(f"`width` ({width}) is shorter than `ellipsis` ({len(ellipsis)}).")
    after = {"right": 0, "left": room, "center": room // 2}[side]
    return _edited(
        string,
        lambda text: (
            text
            if len(text) <= width
            else text[: room - after] + ellipsis + text[len(text) - after :]
        ),
    )


def _line_ends(sizes: list[int], gaps: list[int], first: int, later: int) -> list[int]:
    """Where each line ends, for the least sum of squared room to spare. The last line is free."""
    count = len(sizes)
    costs, ends = [0] * (count + 1), [count] * count
    for start in reversed(range(count)):
        room, best = later if start else first, None
        for end in range(start + 1, count + 1):
            room -= sizes[end - 1] + (gaps[end - 2] if end > start + 1 else 0)
            if room < 0 and best is not None:
                break
            cost = costs[end] + (0 if end == count else max(room, 0) ** 2)
            if best is None or cost < best:
                best, ends[start] = cost, end
        costs[start] = best or 0
    return ends


@builtin("str_wrap(string, width = 80, indent = 0, exdent = 0, whitespace_only = TRUE)")
def wrap(string: Value, width: int, indent: int, exdent: int, only_blanks: bool) -> Value:
    """Break into even lines of at most `width`. The first is moved in by `indent`, others by `exdent`."""

    def wrapped(text: str) -> str:
        words = re.findall(
            r"\S+ ?" if only_blanks else r"(?=\S)[^\s/-]*[/-]* ?", " ".join(text.split())
        )
        sizes = [text_width(word.rstrip()) for word in words]
        ends = _line_ends(
            sizes, [word.endswith(" ") for word in words], width - indent, width - exdent
        )
        lines, at = [], 0
        while at < len(words):
            lines.append(" " * (exdent if at else indent) + "".join(words[at : ends[at]]).rstrip())
            at = ends[at]
        return "\n".join(lines)

    return _edited(string, wrapped)


@builtin('str_replace_na(string, replacement = "NA")')
def replace_na(string: Value, replacement: str) -> Value:
    """Turn NA into a text."""
    return texts_like(string, each(str, strings(string), replacement))


@builtin("str_conv(string, encoding)")
def convert(string: Value, encoding: str) -> Value:
    """Read the bytes of strings, or a raw vector, as text in this encoding."""
    source = List([string]) if getattr(string, "type_name", "") == "raw" else string
    return invoke("iconv", source, encoding, "UTF-8")


def _dotted(texts: list[Any], locale: str, old: str, new: str) -> list[Any]:
    """Turkish has an i with a dot and one without, in both cases."""
    return each(lambda text: text.replace(old, new), texts) if locale[:2] in _TURKIC else texts


@builtin('str_to_upper(string, locale = "en")')
def to_upper(string: Value, locale: str) -> Value:
    """In capital letters."""
    return texts_like(
        string, all_at_once(str.upper, _dotted(strings(string), locale, "i", "\u0130"))
    )


@builtin('str_to_lower(string, locale = "en")')
def to_lower(string: Value, locale: str) -> Value:
    """In small letters."""
    return texts_like(
        string, all_at_once(str.lower, _dotted(strings(string), locale, "I", "\u0131"))
    )


# Text whose words Python's `title` finds as Unicode's rules do.
_PLAIN_WORDS = re.compile(r"(?:(?:[a-z]++|[0-9]++)(?:[ ,/()-]++|$))*+")


def _capitalised(string: Value, unit: str, locale: str) -> Value:
    engine = Patterns(invoke("stringr::boundary", unit)).engine("")

    def capital(found: Any) -> str:
        if found[0][:1].isalnum() and locale[:2] not in _TURKIC:
            return found[0].capitalize()
        return re.sub(
            r"[^\W_]", lambda first: as_string(to_upper(first[0], locale)), found[0], count=1
        )

    is_plain = _PLAIN_WORDS.fullmatch if unit == "word" and locale[:2] not in _TURKIC else None

    def edit(text: str) -> str:
        return text.title() if is_plain and is_plain(text) else engine.sub(capital, text)

    return _edited(to_lower(string, locale), edit)


@builtin('str_to_title(string, locale = "en")')
def to_title(string: Value, locale: str) -> Value:
    """With a capital at the start of each word."""
    return _capitalised(string, "word", locale)


@builtin('str_to_sentence(string, locale = "en")')
def to_sentence(string: Value, locale: str) -> Value:
    """With a capital at the start of each sentence."""
    return _capitalised(string, "sentence", locale)


def _name_parts(text: str) -> list[str]:
    return [
        part.lower()
        for part in compiled(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+").findall(text)
    ]


@builtin("str_to_snake(string)")
def to_snake(string: Value) -> Value:
    """As small words between underscores."""
    return _edited(string, lambda text: "_".join(_name_parts(text)))


@builtin("str_to_kebab(string)")
def to_kebab(string: Value) -> Value:
    """As small words between hyphens."""
    return _edited(string, lambda text: "-".join(_name_parts(text)))


@builtin("str_to_camel(string, first_upper = FALSE)")
def to_camel(string: Value, first_upper: bool) -> Value:
    """As words run together, each after the first with a capital."""
    return _edited(
        string,
        lambda text: "".join(
            part.capitalize() if at or first_upper else part
            for at, part in enumerate(_name_parts(text))
        ),
    )


def _ranks(x: Value, locale: str, numeric: bool) -> Any:
    check_locale(locale)
    texts = strings(x, "x")
    if numeric:
        texts = each(lambda text: re.sub(r"\d+", lambda digits: digits[0].zfill(30), text), texts)
    ranks = collation_ranks(texts)
    return integer(np.where(ranks < 0, NA_INT, ranks))


@builtin('str_order(x, decreasing = FALSE, na_last = TRUE, locale = "en", numeric = FALSE, ...)')
def order(
    x: Value, decreasing: bool, na_last: Value, locale: str, numeric: bool, _dots: Unsupported
) -> Value:
    """The positions that sort the strings. With `numeric`, digits sort as numbers."""
    return invoke(
        "order",
        _ranks(x, locale, numeric),
        decreasing=decreasing,
        na_last=logical(as_logicals(na_last)),
    )


@builtin('str_sort(x, decreasing = FALSE, na_last = TRUE, locale = "en", numeric = FALSE, ...)')
def sort(
    x: Value, decreasing: bool, na_last: Value, locale: str, numeric: bool, _dots: Unsupported
) -> Value:
    """The strings in dictionary order. With `numeric`, digits sort as numbers."""
    return extract(
        texts_like(x, strings(x, "x")), [order(x, decreasing, na_last, locale, numeric, None)]
    )


@builtin('str_rank(x, locale = "en", numeric = FALSE, ...)')
def rank(x: Value, locale: str, numeric: bool, _dots: Unsupported) -> Value:
    """Each string's place in dictionary order; equal ones share the lowest."""
    return invoke("rank", _ranks(x, locale, numeric), ties_method="min", na_last="keep")


def _canonical(x: Value, locale: str, ignore_case: bool) -> list[Any]:
    check_locale(locale)
    return each(
        lambda text: unicodedata.normalize("NFC", text.casefold() if ignore_case else text),
        strings(x),
    )


@builtin('str_equal(x, y, locale = "en", ignore_case = FALSE, ...)')
def equal(x: Value, y: Value, locale: str, ignore_case: bool, _dots: Unsupported) -> Value:
    """Whether strings are the same text, however their accents are encoded."""
    sides = in_step(x=_canonical(x, locale, ignore_case), y=_canonical(y, locale, ignore_case))
    return invoke("==", *map(character, sides))


@builtin('str_unique(string, locale = "en", ignore_case = FALSE, ...)')
def unique(string: Value, locale: str, ignore_case: bool, _dots: Unsupported) -> Value:
    """The strings without repeats."""
    repeated = box(invoke("duplicated", character(_canonical(string, locale, ignore_case))))
    return extract(texts_like(string, strings(string)), [logical(repeated.data == 0)])
