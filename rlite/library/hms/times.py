"""Making, reading, showing and rounding times of day."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Subscripts, alias, builtin, current, invoke
from rlite.library.base.dates.clock import Clock
from rlite.library.base.dates.durations import in_units
from rlite.library.base.display.widths import padded
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    double,
    extract,
    inherits,
    is_character,
    length,
    replace,
)


def time_of_day(seconds: Array) -> Any:
    current().namespace("hms")
    attrs = {"units": character(["secs"]), "class": character(["hms", "difftime"])}
    return double(np.where(np.isnan(seconds), NA_REAL, seconds), attrs)


@builtin("hms(seconds = NULL, minutes = NULL, hours = NULL, days = NULL)")
def make_time(seconds: Value, minutes: Value, hours: Value, days: Value) -> Value:
    """Times of day from their parts."""
    given = zip((seconds, minutes, hours, days), (1, 60, 3600, 86400), strict=True)
    parts = [as_doubles(part) * size for part, size in given if part is not None]
    if len(set(map(len, parts))) > 1:
        raise RError("All arguments to hms() must have the same length or be NULL.")
    return time_of_day(np.sum(parts, axis=0) if parts else np.empty(0))


@builtin("new_hms(x = numeric())")
def new_time(x: Value) -> Value:
    """Times of day from seconds."""
    return time_of_day(as_doubles(x))


@builtin("is_hms(x)")
def is_time(x: Value) -> bool:
    """Whether `x` holds times of day."""
    return inherits(x, "hms")


alias("is.hms", "is_hms")


def _read(x: Value, pattern: str) -> Any:
    found = [re.match(pattern, text or "") for text in as_strings(x)]
    return time_of_day(
        np.array(
            [
                np.dot([float(n) for n in one.groups()], (3600, 60, 1)[: len(one.groups())])
                if one
                else np.nan
                for one in found
            ]
        )
    )


@builtin("parse_hms(x)")
def parse_hms(x: Value) -> Any:
    """Read texts such as "12:34:56.7"."""
    return _read(x, r"\s*(\d+):([0-5]?\d):([0-6]?\d(?:\.\d+)?)")


@builtin("parse_hm(x)")
def parse_hm(x: Value) -> Value:
    """Read texts such as "12:34"."""
    return _read(x, r"\s*(\d+):([0-5]?\d)")


@builtin("as_hms(x, ...)", dispatch=True)
def as_time(x: Value, _dots: Ignored = None) -> Any:
    """Times of day from seconds, text, time differences or date-times."""
    if is_character(x):
        times = parse_hms(x)
        lost = [
            str(at)
            for at, (text, na) in enumerate(zip(as_strings(x), times.is_na(), strict=True), 1)
            if text and na
        ]
        if lost:
            raise RError(
                f"Lossy cast from <character> to <hms> at position(s) {', '.join(lost[:5])}"
            )
        return times
    if inherits(x, "POSIXt"):
        return time_of_day(Clock.of(x).local % 86400)
    return new_time(in_units(x, "secs") if inherits(x, "difftime") else x)


alias("as.hms", "as_hms")


def clock_texts(x: Value) -> list[Any]:
    """Decimals are shown as far as any time needs them, up to six."""
    micros = [round(abs(n) * 1e6) if np.isfinite(n) else None for n in as_doubles(x).tolist()]
    decimals = max((len(f"{n % 10**6:06}".rstrip("0")) for n in micros if n), default=0)

    def text(count: int, is_negative: bool) -> str:
        minutes, seconds = divmod(count // 10**6, 60)
        fraction = f".{count % 10**6:06}"[: decimals + bool(decimals)]
        return f"{'-' * is_negative}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"

    return [
        None if n is None else text(n, negative)
        for n, negative in zip(micros, (as_doubles(x) < 0).tolist(), strict=True)
    ]


@builtin("as.character.hms(x, ...)")
def as_text(x: Value, _dots: Ignored) -> Value:
    """Times of day as text."""
    return character(clock_texts(x))


@builtin("format.hms(x, ...)")
def format_time(x: Value, _dots: Ignored) -> Any:
    """Times of day as texts of one width."""
    return character(
        padded([text or "NA" for text in clock_texts(x)], "right") if length(x) else ["hms()"]
    )


@builtin("print.hms(x, ...)")
def print_time(x: Value, _dots: Ignored) -> Invisible:
    """Print each time on a line."""
    current().write("".join(f"{text}\n" for text in format_time(x, None).tolist()))
    return Invisible(x)


@builtin("`[[.hms`(x, ...)")
def element(x: Value, indices: Subscripts) -> Value:
    """One of the times."""
    return new_time(extract(double(as_doubles(x)), indices.values))


@builtin("`[<-.hms`(x, ..., value)")
def assign(x: Value, indices: Subscripts, value: Value) -> Value:
    """Replace some of the times."""
    return new_time(replace(double(as_doubles(x)), indices.values, double(as_time(value).data)))


@builtin("c.hms(x, ...)")
def combine(x: Value, dots: Dots) -> Value:
    """Join times of day."""
    return time_of_day(np.concatenate([as_time(one).data for one in (x, *dots.values)]))


@builtin("mean.hms(x, ...)")
def mean(x: Value, dots: Dots) -> Value:
    """The mean time since midnight, as a time difference."""
    return invoke("as.difftime", invoke("mean", double(as_doubles(x)), dots), units="secs")


@builtin("as.POSIXct.hms(x, ...)")
def as_instant(x: Value, _dots: Ignored) -> Value:
    """These times on the first day of 1970, in Greenwich."""
    return invoke(".POSIXct", double(as_doubles(x)), tz="UTC")


@builtin("as.POSIXlt.hms(x, ...)")
def as_fields(x: Value, _dots: Ignored) -> Value:
    """These times on the first day of 1970, in Greenwich."""
    return invoke("as.POSIXlt", as_instant(x, None))


def _rounded(rule: Any, x: Value, seconds: float | None, digits: float | None) -> Value:
    if (seconds is None) == (digits is None):
        raise RError("Exactly one of `secs` or `digits` is required.")
    step = np.power(10.0, -(digits or 0)) if seconds is None else seconds
    return time_of_day(rule(as_doubles(x) / step) * step)


@builtin("round_hms(x, secs = NULL, digits = NULL)")
def round_time(x: Value, seconds: float | None, digits: float | None) -> Value:
    """Round to a multiple of `secs`, or to `digits` decimals."""
    return _rounded(np.round, x, seconds, digits)


@builtin("trunc_hms(x, secs = NULL, digits = NULL)")
def truncate_time(x: Value, seconds: float | None, digits: float | None) -> Value:
    """`round_hms`, towards zero."""
    return _rounded(np.trunc, x, seconds, digits)


@builtin("floor_hms(x, secs = NULL, digits = NULL)")
def floor_time(x: Value, seconds: float | None, digits: float | None) -> Value:
    """`round_hms`, downwards."""
    return _rounded(np.floor, x, seconds, digits)


@builtin("ceiling_hms(x, secs = NULL, digits = NULL)")
def ceiling_time(x: Value, seconds: float | None, digits: float | None) -> Value:
    """`round_hms`, upwards."""
    return _rounded(np.ceil, x, seconds, digits)
