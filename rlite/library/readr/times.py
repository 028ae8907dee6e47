"""Reading dates and times by readr's formats, which must fit the whole field."""

from __future__ import annotations

import functools
import re
from datetime import date

import numpy as np

from rlite.library.base.dates.clock import Clock, offset_seconds
from rlite.library.readr.locales import Locale
from rlite.numerics.civil_time import DAY
from rlite.values import RError

_SECONDS, _OFFSET = r"(?P<S>\d\d?(?:[.,]\d+)?)", r"(?P<z>Z|[-+]\d\d?(?::?\d\d)?)"
_ISO_TIME = rf"(?P<H>\d\d)(?::?(?P<M>\d\d))?(?::?{_SECONDS})?{_OFFSET}?"
_ISO = rf"(?P<Y>\d{{4}})-?(?P<m>\d\d)-?(?P<d>\d\d)(?:[T ]{_ISO_TIME})?"
_CODES = {
    "Y": r"(?P<Y>\d{4})", "y": r"(?P<y>\d\d)", "m": r"(?P<m>\d\d?)", "d": r"(?P<d>\d\d?)",
    "e": r" ?(?P<d>\d\d?)", "H": r"(?P<H>\d\d?)", "h": r"(?P<h>-?\d+)", "I": r"(?P<H>\d\d?)",
    "M": r"(?P<M>\d\d?)", "S": r"(?P<S>\d\d?)", "OS": _SECONDS, "z": _OFFSET, "Z": r"(?P<Z>\S+)",
    "s": r"(?P<s>-?\d+(?:\.\d+)?)", "a": r"[^\W\d]+", ".": r"\D", "+": r"\D+", "*": r"\D*", "%": "%",
    "AD": r"(?P<Y>\d{4})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)",
}  # fmt: skip
_SHORTHANDS = {
    "D": "%m/%d/%y",
    "F": "%Y-%m-%d",
    "R": "%H:%M",
    "T": "%H:%M:%S",
    "X": "%H:%M:%S",
    "x": "%y/%m/%d",
}
_EPOCH = date(1970, 1, 1).toordinal()


@functools.lru_cache(64)
def format_pattern(template: str, locale: Locale) -> re.Pattern[str]:
    """The empty format is ISO 8601."""
    half = f"(?P<p>{'|'.join(map(re.escape, locale.halves))})"
    month = f"(?P<b>{'|'.join(map(re.escape, sorted(locale.months, key=len, reverse=True)))})"
    codes = {
        **_CODES,
        "p": half,
        "b": month,
        "B": month,
        "AT": rf"(?P<h>-?\d\d?):(?P<M>\d\d)(?::{_SECONDS})?\s*{half}?",
    }

    def piece(found: re.Match[str]) -> str:
        if not found[1]:
            return r"\s*" if found[0].isspace() else re.escape(found[0])
        if found[1] not in codes:
            raise RError(f"Unsupported format %{found[1]}")
        return codes[found[1]]

    template = re.sub("%([DFRTXx])", lambda found: _SHORTHANDS[found[1]], template)
    try:
        return re.compile(re.sub("%(A[DT]|OS|.)|.", piece, template) or _ISO, re.I)
    except re.error:
        raise RError(f"The format '{template}' names the same part twice.") from None


def clock_time(found: re.Match[str], locale: Locale) -> tuple[float, bool]:
    """Seconds since 1970, and whether they are Greenwich's. ValueError if there is no such time."""
    part = found.groupdict().get
    if part("s"):
        return float(found["s"]), True
    year = (
        int(found["y"]) + (2000 if int(found["y"]) < 69 else 1900)
        if part("y")
        else int(part("Y") or 1970)
    )
    month = (
        [name.lower() for name in locale.months].index(found["b"].lower()) % 12 + 1
        if part("b")
        else int(part("m") or 1)
    )
    hour, minute = abs(int(part("H") or part("h") or 0)), int(part("M") or 0)
    second = float((part("S") or "0").replace(",", "."))
    if (hour > 23 and not part("h")) or minute > 59 or second >= 61 or (part("p") and hour > 12):
        raise ValueError
    if part("p"):
        hour = hour % 12 + 12 * (found["p"].lower() != locale.halves[0].lower())
    time = (hour * 3600 + minute * 60 + second) * (-1 if (part("h") or "").startswith("-") else 1)
    local = (date(year, month, int(part("d") or 1)).toordinal() - _EPOCH) * DAY + time
    if part("Z"):
        return Clock(np.array([local]), found["Z"]).instants[0], True
    if offset := part("z"):
        return local - offset_seconds(offset), True
    return local, False
