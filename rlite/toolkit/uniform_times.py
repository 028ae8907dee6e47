"""Reading a column of dates or date-times at once, where all are laid out like the first."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from rlite.numerics import civil_time as civil
from rlite.values import Array

_WORTHWHILE = 50
_RANGES = {"Y": (1, 9999), "m": (1, 12), "d": (1, 31), "H": (0, 23), "M": (0, 59), "S": (0, 59)}


def uniform_times(texts: Sequence[str], pattern: re.Pattern[str]) -> tuple[Array, bool] | None:
    """Clock seconds since 1970 and whether they end in Z; None unless all are alike and valid.

    The pattern's groups are named as the codes of `strftime` are.
    """
    if len(texts) < _WORTHWHILE or not (found := pattern.fullmatch(texts[0])):
        return None
    groups = {name: text for name, text in found.groupdict().items() if text is not None}
    is_universal = groups.get("z") == "Z" and bool(groups.pop("z"))
    if len(groups.get("Y", "")) != 4 or not all(
        name in _RANGES and text.isdigit() for name, text in groups.items()
    ):
        return None
    whole = "\0".join([*texts, ""]).encode("utf-8", "replace")
    if len(whole) != len(texts) * (len(texts[0]) + 1):
        return None
    rows = np.frombuffer(whole, np.uint8).reshape(len(texts), -1)
    digits = rows - np.uint8(ord("0"))
    if not np.where(digits[0] < 10, digits < 10, rows == rows[0]).all():
        return None
    parts = []
    for name, (lowest, highest) in _RANGES.items():
        start, stop = found.span(name) if name in groups else (0, 0)
        part = digits[:, start:stop] @ 10 ** np.arange(stop - start)[::-1] + lowest * (
            start == stop
        )
        if part.min() < lowest or part.max() > highest:
            return None
        parts.append(part)
    year, month, day, hour, minute, second = parts
    days = civil.days_from_civil(year, month - 1, day)
    if (days >= civil.days_from_civil(year, month, np.ones_like(day))).any():
        return None
    return (days * civil.DAY + hour * 3600 + minute * 60 + second).astype(float), is_universal
