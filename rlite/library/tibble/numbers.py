"""Numbers as a tibble shows them: three significant digits, lined up at the point."""

from __future__ import annotations

import math
from typing import Any

from rlite.values import as_doubles, as_int, attr, option, unbox
from rlite.values.core.digits import non_finite_text


def _is_whole(number: float) -> bool:
    """To within the last bit or two."""
    return abs(number - round(number)) <= 2.0 ** (round(math.log2(abs(number))) - 51)


def _decimal(number: float, digits: int, noise: float = 0) -> tuple[str, str]:
    """The part before the point, and the rest. A bare point shows that digits were left out."""
    if not math.isfinite(number):
        return non_finite_text(number), ""
    if number == int(number):
        return f"{number + 0.0:.0f}", ""
    decimals = max(digits - 1 - math.floor(math.log10(abs(number))), 0)
    while 0 < decimals < 300 and _is_whole(number * 10.0 ** (decimals - 1)):
        decimals -= 1
    if _is_whole(number) or (decimals and abs(number - round(number)) < noise * abs(number)):
        return f"{number:.0f}", " " * decimals
    rounded = round(number * 10.0**decimals) / 10.0**decimals if decimals < 300 else number
    whole, _, fraction = f"{rounded:.{decimals}f}".partition(".")
    return whole, "." + fraction


def _aligned(parts: list[tuple[str, str]]) -> list[str]:
    left = max((len(whole) for whole, _ in parts), default=0)
    has_point = any(rest.startswith(".") for _, rest in parts)
    right = max((len(rest) + (has_point and rest.isspace()) for _, rest in parts), default=0)
    return [whole.rjust(left) + rest.ljust(right) for whole, rest in parts]


def _scientific(numbers: list[float], digits: int) -> list[str] | None:
    powers = {
        x: int(f"{x:.{digits - 1}e}".partition("e")[2]) for x in numbers if math.isfinite(x) and x
    }
    if not powers:
        return None
    size, signed = max(len(str(abs(p))) for p in powers.values()), min(powers.values()) < 0
    parts, ends = [], []
    for x in numbers:
        power = powers.get(x)
        # The rounding error of the logarithm decides whether zeros are shown at the end.
        scaled = x if power is None else math.copysign(10 ** (math.log10(abs(x)) - power), x)
        parts.append(_decimal(scaled, digits, 2**-50))
        sign = "-" if power and power < 0 else "+" * signed
        ends.append(" " * (1 + signed + size) if power is None else f"e{sign}{abs(power):{size}}")
    return [text + end for text, end in zip(_aligned(parts), ends, strict=True)]


def number_forms(numbers: list[float], digits: int | None = None) -> list[list[str]]:
    """The ways to write a column, the best first. Later ones are narrower."""
    digits = max(digits or as_int(option("pillar.sigfig", 3)), 1)
    plain, scientific = (
        _aligned([_decimal(x, digits) for x in numbers]),
        _scientific(numbers, digits),
    )
    if scientific is None:
        return [plain]
    if len(plain[0]) > as_int(option("pillar.max_dec_width", 13)):
        return [scientific]
    return [plain, scientific] if len(scientific[0]) < len(plain[0]) else [plain]


def _style(x: Any) -> dict[str, Any]:
    return {name: unbox(value) for name, value in attr(x, "pillar").items()}


def style_name(x: Any) -> str:
    """What heads a column that `num` has marked."""
    style = _style(x)
    digits, figures = style["digits"], style["sigfig"]
    detail = (
        f":.{abs(digits)}{'!' * (digits > 0)}"
        if digits is not None
        else f":{figures}" * bool(figures)
    )
    return style["label"] or style["notation"].replace("fit", "num") + detail


def styled_texts(x: Any) -> list[str]:
    style = _style(x)
    numbers = (as_doubles(x) * (style["scale"] or 1)).tolist()
    digits, figures = style["digits"], style["sigfig"] or as_int(option("pillar.sigfig", 3))

    def rounded(number: float) -> tuple[str, str]:
        if not math.isfinite(number) or (digits <= 0 and number == int(number)):
            return _decimal(number, 1)
        whole, _, fraction = f"{number:.{abs(digits)}f}".partition(".")
        is_exact = digits < 0 and float(f"{whole}.{fraction}") == number
        return whole, "." + (fraction.rstrip("0") if is_exact else fraction)

    if digits is not None:
        return _aligned(list(map(rounded, numbers)))
    if style["notation"] == "dec":
        return _aligned([_decimal(number, figures) for number in numbers])
    return (style["notation"] == "sci" and _scientific(numbers, figures)) or number_forms(
        numbers, figures
    )[0]
