"""How a tibble shows one column: three significant digits, and a short name for its type."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from rlite.engine import invoke
from rlite.library.base.display.widths import widest
from rlite.values import (
    Character,
    Double,
    Integer,
    List,
    Vector,
    as_int,
    as_strings,
    box,
    character,
    class_of,
    inherits,
    is_data_frame,
    is_factor,
    is_object,
    option,
    row_count,
)
from rlite.values.numbers import non_finite_text

_WIDEST_DECIMAL, _NARROWEST_TEXT = 13, 3
_SHORT_NAMES = {
    "numeric": "dbl", "integer": "int", "logical": "lgl", "character": "chr", "complex": "cpl",
    "factor": "fct", "ordered": "ord", "Date": "date", "POSIXct": "dttm", "POSIXlt": "dttm",
    "difftime": "drtn", "tbl_df": "tibble", "data.frame": "df", "function": "fn",
}  # fmt: skip


class Cells(NamedTuple):
    texts: list[str]
    right: bool = False
    narrowest: int | None = None  # how far it may be cut

    @property
    def width(self) -> int:
        return widest(self.texts)


def type_name(x: Any) -> str:
    name = class_of(x)[0]
    return _SHORT_NAMES.get(name, name)


def _decimal(number: float, digits: int) -> tuple[str, str]:
    """The part before the point, and the rest. A bare point shows that digits were left out."""
    if number == int(number):
        return f"{number + 0.0:.0f}", ""
    decimals = max(digits - 1 - math.floor(math.log10(abs(number))), 0)
    while decimals and abs(number - round(number, decimals - 1)) <= 4e-16 * abs(number):
        decimals -= 1
    rounded = round(number * 10.0**decimals) / 10.0**decimals if decimals < 300 else number
    whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
    return whole, "." + fraction


def _aligned(parts: list[tuple[str, ...]]) -> list[str]:
    left = max((len(whole) for whole, _ in parts), default=0)
    right = max((len(rest) for _, rest in parts), default=0)
    return [whole.rjust(left) + rest.ljust(right) for whole, rest in parts]


def _scientific(numbers: list[float], digits: int) -> list[str]:
    powers = {
        x: int(f"{x:.{digits - 1}e}".partition("e")[2]) for x in numbers if math.isfinite(x) and x
    }
    size, signed = max(len(str(abs(p))) for p in powers.values()), min(powers.values()) < 0
    parts, ends = [], []
    for x in numbers:
        power = powers.get(x)
        scaled = x if power is None else float(f"{x / 10.0**power:.15g}")
        parts.append(_decimal(scaled, digits) if math.isfinite(x) else (non_finite_text(x), ""))
        sign = "-" if power and power < 0 else "+" * signed
        ends.append(" " * (1 + signed + size) if power is None else f"e{sign}{abs(power):{size}}")
    return [text + end for text, end in zip(_aligned(parts), ends, strict=True)]  # type: ignore[arg-type]


def _numbers(numbers: list[float]) -> list[str]:
    digits = as_int(option("pillar.sigfig", 3))
    texts = _aligned(
        [_decimal(x, digits) if math.isfinite(x) else (non_finite_text(x), "") for x in numbers]
    )
    return _scientific(numbers, digits) if texts and len(texts[0]) > _WIDEST_DECIMAL else texts


def _texts(x: Vector) -> list[str]:
    labels = as_strings(x)
    escaped = as_strings(invoke("encodeString", character(labels), quote='"'))
    is_unclear = any(
        text is not None and (not text or text != text.strip() or shown[1:-1] != text)
        for text, shown in zip(labels, escaped, strict=True)
    )
    pairs = zip(labels, escaped, strict=True)
    return ["<NA>" if text is None else shown if is_unclear else text for text, shown in pairs]


def _summary(item: Any) -> str:
    item = box(item)
    if is_data_frame(item):
        return f"<{type_name(item)} [{row_count(item)} \u00d7 {len(item)}]>"
    is_vector = isinstance(item, Vector) and not (isinstance(item, List) and is_object(item))
    return f"<{type_name(item)} [{len(item)}]>" if is_vector else f"<{type_name(item)}>"


def cells_of(x: Vector) -> Cells:
    if isinstance(x, Character) or is_factor(x):
        return Cells(_texts(x), narrowest=_NARROWEST_TEXT)
    if isinstance(x, Double | Integer) and not inherits(x, "Date", "POSIXct", "difftime"):
        if isinstance(x, Integer):
            return Cells(["NA" if text is None else text for text in as_strings(x)], right=True)
        return Cells(_numbers(x.data.tolist()), right=True)
    if isinstance(x, List) and not inherits(x, "POSIXlt"):
        return Cells(list(map(_summary, x.data)))
    shown = (
        invoke("format", x, "%Y-%m-%d %H:%M:%S")
        if inherits(x, "POSIXt")
        else invoke("format", x, trim=True)
        if is_object(x)
        else x
    )
    return Cells(["NA" if text is None else text for text in as_strings(shown)])
