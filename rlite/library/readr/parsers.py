"""From texts to typed vectors. Each distinct text is read once, and each failure is recorded."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rlite.engine import Invisible, builtin, provides
from rlite.library.base.dates.clock import Clock, as_date_value, as_instant_value
from rlite.library.base.display.widths import padded
from rlite.library.base.io.field_types import Coded, coded
from rlite.library.hms.times import time_of_day
from rlite.library.readr.locales import Locale, locale_of
from rlite.library.readr.specifications import (
    TIMES,
    as_collector,
    collector,
    factor_column,
    kind_of,
)
from rlite.library.readr.times import clock_time, format_pattern
from rlite.library.rlang.conditions import abort, described
from rlite.library.tibble.frames import make_tibble
from rlite.numerics.civil_time import DAY
from rlite.toolkit.uniform_times import uniform_times
from rlite.values import (
    MAX_INT,
    NA_INT,
    NA_REAL,
    Array,
    Double,
    Foreign,
    Integer,
    List,
    Logical,
    Value,
    as_flag,
    as_string,
    as_strings,
    attr,
    character,
    double,
    integer,
    is_character,
    make_factor,
    row_count,
    warn,
    with_attr,
    with_class,
)

Problem = tuple[int, int, str, str, str]  # row, column, what was expected, what was there, file
_FLAGS = {
    **dict.fromkeys(["T", "t", "TRUE", "True", "true", "1"], 1),
    **dict.fromkeys(["F", "f", "FALSE", "False", "false", "0"], 0),
}
_LEADING_ZERO = re.compile(r"0\d").match
_TRAILING = "no trailing characters"


class _UnfitError(ValueError):
    """Holds what was expected instead."""


@functools.cache
def _decimal_pattern(mark: str) -> re.Pattern[str]:
    point = re.escape(mark)
    return re.compile(
        rf"[-+]?(?:(?:\d+(?:{point}\d*)?|{point}\d+)(?:[eEdD][-+]?\d+)?|(?i:inf|nan))", re.A
    )


def _number_pattern(locale: Locale) -> re.Pattern[str]:
    point, group = re.escape(locale.decimal), re.escape(locale.grouping) or r"\d"
    return re.compile(rf"-?(?:\d(?:\d|{group})*(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?", re.A)


def _template(kind: str, one: List, locale: Locale) -> str:
    return as_string(one.get("format") or "") or {
        "date": locale.date_format,
        "time": locale.time_format,
    }.get(kind, "")


def _reader(one: List, locale: Locale) -> Callable[[str], Any]:
    kind, decimal, grouped = kind_of(one), _decimal_pattern(locale.decimal), _number_pattern(locale)
    pattern = format_pattern(_template(kind, one, locale), locale) if kind in TIMES else decimal

    def flag(text: str) -> int:
        if text not in _FLAGS:
            raise _UnfitError("1/0/T/F/TRUE/FALSE")
        return _FLAGS[text]

    def whole(text: str) -> int:
        if not re.fullmatch(r"[-+]?[0-9]{1,30}", text):
            raise _UnfitError(_TRAILING)
        if abs(int(text)) > MAX_INT:
            raise _UnfitError("an integer")
        return int(text)

    def real(text: str) -> float:
        if not decimal.fullmatch(text):
            raise _UnfitError(_TRAILING if decimal.match(text) else "a double")
        return float(text.replace(locale.decimal, ".").lower().replace("d", "e"))

    def number(text: str) -> float:
        if not (found := grouped.search(text)):
            raise _UnfitError("a number")
        return float(found[0].replace(locale.grouping, "").replace(locale.decimal, "."))

    def time(text: str) -> tuple[float, bool]:
        if not (found := pattern.fullmatch(text)):
            raise _UnfitError(
                f"{'time' if kind == 'time' else 'date'} like {as_string(one.get('format'))}"
            )
        try:
            return clock_time(found, locale)
        except ValueError:
            raise _UnfitError("valid duration" if kind == "time" else "valid date") from None

    return {"logical": flag, "integer": whole, "double": real, "number": number}.get(kind, time)


def _at_once(texts: Sequence[Any], one: List, locale: Locale) -> Array | None:
    """A row of (seconds, whether they are Greenwich's) for each text, if all are laid out alike."""
    kind, present = kind_of(one), list(filter(None, texts))
    found = uniform_times(present, format_pattern(_template(kind, one, locale), locale))
    if found is None:
        return None
    rows = np.full((len(texts), 2), (np.nan, found[1]))
    rows[np.fromiter(map(bool, texts), bool, len(texts)), 0] = found[0]
    return rows


def cleaned(column: Coded, na: Sequence[Any], trim: bool) -> Coded:
    """With None for what stands for NA."""
    absent = {None, *na}
    texts = [text and text.strip(" \t") for text in column.texts] if trim else column.texts
    return Coded([None if text in absent else text for text in texts], column.codes)


def guessed_kind(texts: Sequence[Any], locale: Locale, integers: bool = False) -> str:
    present = [text for text in texts if text]
    if all(text in _FLAGS and text.isalpha() for text in present):
        return "logical"
    if not any(map(_LEADING_ZERO, present)):
        if integers and all(
            re.fullmatch(r"-?[0-9]{1,10}", text) and abs(int(text)) <= MAX_INT for text in present
        ):
            return "integer"
        for kind, pattern in (
            ("double", _decimal_pattern(locale.decimal)),
            ("number", _number_pattern(locale)),
        ):
            if all(map(pattern.fullmatch, present)):
                return kind
    for kind in ("time", "date", "datetime"):
        # The layout decides, so an impossible date is a problem to report and not a text.
        pattern = format_pattern(_template(kind, collector(kind), locale), locale)
        if all(map(pattern.fullmatch, present)):
            return kind
    return "character"


def _factor(column: Coded, one: List) -> tuple[Any, dict[int, str]]:
    with_na, given = as_flag(one.get("include_na")), one.get("levels")
    seen = [column.texts[at] for at in dict.fromkeys(column.codes.tolist())]
    levels = (
        [text for text in seen if text is not None or with_na]
        if given is None
        else as_strings(given) + [None] * (with_na and None in seen)
    )
    codes = {level: at for at, level in enumerate(dict.fromkeys(levels), 1)}
    failures = {
        at: "value in level set"
        for at, text in enumerate(column.texts)
        if text is not None and text not in codes
    }
    factor = make_factor(
        np.array([codes.get(text, NA_INT) for text in column.texts], np.int32)[column.codes],
        list(codes),
    )
    return with_class(factor, "ordered", "factor") if as_flag(
        one.get("ordered")
    ) else factor, failures


def _times(kind: str, rows: Any, codes: Array, locale: Locale) -> Any:
    seconds, is_universal = np.array(rows, float).reshape(-1, 2).T
    if kind == "datetime":
        seconds = np.where(is_universal, seconds, Clock(seconds, locale.tz).instants)
    values = np.where(np.isnan(seconds), NA_REAL, seconds // DAY if kind == "date" else seconds)[
        codes
    ]
    if kind == "time":
        return time_of_day(values)
    return (
        as_date_value(double(values))
        if kind == "date"
        else as_instant_value(double(values), locale.tz)
    )


def typed(column: Coded, one: List, locale: Locale) -> tuple[Any, list[tuple[int, str, str]]]:
    """The vector, and for each failure its position, what was expected and the text."""
    kind, items = kind_of(one), []
    failures: dict[int, str] = {}
    if kind in ("character", "skip"):
        return character(column.texts).take(column.codes), []
    if kind in TIMES and (times := _at_once(column.texts, one, locale)) is not None:
        return _times(kind, times, column.codes, locale), []
    if kind == "factor":
        vector, failures = _factor(column, one)
    else:
        read = _reader(one, locale)
        for at, text in enumerate(column.texts):
            try:
                items.append(read(text) if text else None)
            except _UnfitError as unfit:
                items.append(None)
                failures[at] = unfit.args[0]
        if kind in TIMES:
            vector = _times(kind, [item or (np.nan, True) for item in items], column.codes, locale)
        else:
            storage: Any = {"logical": Logical, "integer": Integer}.get(kind, Double)
            vector = storage(
                np.array([storage.na if item is None else item for item in items], storage.dtype)[
                    column.codes
                ]
            )
    rows = np.flatnonzero(np.isin(column.codes, list(failures))) if failures else column.codes[:0]
    return vector, [
        (row, failures[at], column.texts[at])
        for row, at in zip(rows.tolist(), column.codes[rows].tolist(), strict=True)
    ]


def problem_table(problems: Sequence[Any], columns: int = 5) -> List:
    names, makers = (
        ("row", "col", "expected", "actual", "file"),
        (integer, integer, character, character, character),
    )
    return make_tibble(
        [(names[at], makers[at]([one[at] for one in problems])) for at in range(columns)]
    )


def _warn_of(problems: Sequence[Problem]) -> None:
    shown = [
        ("row", "col", "expected", "actual"),
        *((str(row), "--", *texts) for row, _, *texts, _ in problems[:5]),
    ]
    rows, columns, expected, actual = zip(*shown, strict=True)
    found = padded(["actual", *padded(actual[1:])], "right")
    wanted = padded(["expected", *padded(expected[1:])], "right")
    lines = [
        " ".join(line)
        for line in zip(padded(rows, "right"), padded(columns, "right"), wanted, found, strict=True)
    ]
    more = ["See problems(...) for more details."] * (len(problems) > 5)
    warn(
        "\n".join(
            [f"{len(problems)} parsing failure{'s' * (len(problems) > 1)}.", *lines, *more, ""]
        ),
        None,
    )


def _column(x: Value, na: Value, trim: bool) -> Coded:
    if not is_character(x):
        abort(f"`x` must be a character vector, not {described(x)}.")
    return cleaned(coded(as_strings(x)), as_strings(na), trim)


@builtin('parse_vector(x, collector, na = c("", "NA"), locale = default_locale(), trim_ws = TRUE)')
def parse_vector(x: Value, one: Value, na: Value, locale: Value, trim: bool) -> Value:
    """Read texts as a collector such as `col_double()` says. Failures become NA, with a warning."""
    column, rules, how = _column(x, na, trim), locale_of(locale), as_collector(one)
    how = collector(guessed_kind(column.texts, rules)) if kind_of(how) == "guess" else how
    if kind_of(how) == "character" and rules.encoding.upper() != "UTF-8":
        column = Coded(
            [
                text and decoded(text.encode("utf-8", "surrogateescape"), rules)
                for text in column.texts
            ],
            column.codes,
        )
    vector, failures = typed(column, how, rules)
    problems = [(row + 1, NA_INT, expected, actual, "") for row, expected, actual in failures]
    if problems:
        _warn_of(problems)
    return with_attr(vector, "problems", problem_table(problems, 4)) if problems else vector


def decoded(data: bytes, locale: Locale) -> str:
    """Bytes that are not UTF-8 stay as they are."""
    try:
        return str(data, locale.encoding, "surrogateescape").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        abort(f"Can't read the input in the encoding {locale.encoding}.")


def _declare_parser(kind: str, doc: str) -> None:
    def plain(x: Value, na: Value, locale: Value, trim: bool) -> Value:
        return parse_vector(x, kind, na, locale, trim)

    def formatted(x: Value, template: str, na: Value, locale: Value, trim: bool) -> Value:
        return parse_vector(x, collector(kind, format=template), na, locale, trim)

    plain.__doc__ = formatted.__doc__ = f"Read texts as {doc}. Failures become NA, with a warning."
    template = 'format = "", ' * (kind in TIMES)
    declare = builtin(
        f'parse_{kind}(x, {template}na = c("", "NA"), locale = default_locale(), trim_ws = TRUE)'
    )
    declare(formatted if kind in TIMES else plain)


provides("parse_logical parse_integer parse_double parse_number parse_character")
provides("parse_date parse_time parse_datetime")
_declare_parser("logical", "TRUE and FALSE")
_declare_parser("integer", "whole numbers")
_declare_parser("double", "numbers")
_declare_parser("number", "numbers, without grouping marks and what stands around them")
_declare_parser("character", "text in the locale's encoding")
_declare_parser("date", 'dates, by a `format` such as "%d/%m/%Y"')
_declare_parser("time", 'times of day, by a `format` such as "%H:%M"')
_declare_parser("datetime", "date-times, by a `format` or else as ISO 8601")


@builtin(
    'parse_factor(x, levels = NULL, ordered = FALSE, na = c("", "NA"), '
    "locale = default_locale(), include_na = TRUE, trim_ws = TRUE)"
)
def parse_factor(
    x: Value, levels: Value, ordered: bool, na: Value, locale: Value, include_na: bool, trim: bool
) -> Value:
    """Read texts as a factor. Those that are not among `levels` become NA, with a warning."""
    return parse_vector(x, factor_column(levels, ordered, include_na), na, locale, trim)


@builtin('guess_parser(x, locale = default_locale(), guess_integer = FALSE, na = c("", "NA"))')
def guess_parser(x: Value, locale: Value, integers: bool, na: Value) -> str:
    """The name of the first type that all the texts fit."""
    return guessed_kind(_column(x, na, True).texts, locale_of(locale), integers)


@builtin(
    'parse_guess(x, na = c("", "NA"), locale = default_locale(), trim_ws = TRUE, guess_integer = FALSE)'
)
def parse_guess(x: Value, na: Value, locale: Value, trim: bool, integers: bool) -> Value:
    """Read texts as the first type that they all fit."""
    return parse_vector(x, guess_parser(x, locale, integers, na), na, locale, trim)


@builtin("problems(x = .Last.value)")
def problems_of(x: Value) -> Any:
    """A tibble of what could not be read: where, what was expected, and what was there."""
    found = attr(x, "problems")
    if isinstance(found, Foreign):
        return problem_table(found.target if isinstance(found.target, list) else [])
    return Invisible(problem_table([], 4)) if found is None else found


@builtin("stop_for_problems(x)")
def stop_for_problems(x: Value) -> None:
    """An error if anything could not be read."""
    if count := 0 if attr(x, "problems") is None else row_count(problems_of(x)):
        abort(f"{count} parsing failure{'s' * (count > 1)}")
