"""Writing numbers one at a time; `rlite.values.numbers` has the ways for long vectors."""

from __future__ import annotations

from typing import Any

from rlite.compiled import ccall
from rlite.values.core.memory import fabs
from rlite.values.core.vectors import is_na_real
from rlite.values.errors import running_session


@ccall
def option(name: str, default: Any = None) -> Any:
    """The running session's `getOption(name)`, unboxed where it is a scalar."""
    session = running_session.get(None)
    return default if session is None else session.options.get(name, default)


@ccall
def significant_digits(number: float, digits: int) -> tuple[int, int]:
    """The decimal exponent, and how many of at most `digits` digits a finite number needs."""
    if number == 0 or number - number != 0:
        return 0, 1
    digits = max(digits, 1)
    text: str = "%.*e" % (digits - 1, fabs(number))  # noqa: UP031
    end: int = digits + 1 if digits > 1 else 1
    needed: int = digits
    while needed > 1 and text[needed] == "0":
        needed -= 1
    return int(text[end + 1 :]), needed


@ccall
def shared_layout(numbers: Any, digits: int, nsmall: int, scipen: Any) -> tuple[int, int, bool]:
    """The width of the finite numbers, their decimals, and whether they are scientific."""
    left: int = 0
    right: int = 0
    most_digits: int = 0
    widest_exponent: int = 0
    negative: int = 0
    exponent: int
    needed: int
    number: float
    for number in numbers:
        if number - number != 0:
            continue
        exponent, needed = significant_digits(number, digits)
        # Rounding to `digits` may carry into a digit that fixed notation would not show.
        carried: int = 0 < exponent <= 22 and fabs(number) < (
            10.0**exponent - 0.5 / 10.0 ** max(0, digits - exponent)
        )
        left = max(left, max(exponent + 1 - carried, 1) + (number < 0))
        right = max(right, needed - exponent - 1)
        most_digits = max(most_digits, needed)
        widest_exponent = max(widest_exponent, exponent, -exponent)
        negative = max(negative, number < 0)
    if not most_digits:
        return 0, 0, False
    scientific_width = negative + most_digits + (most_digits > 1) + 4 + (widest_exponent >= 100)
    penalty = option("scipen", 0) if scipen is None else scipen
    if left + right + (right > 0) > scientific_width + penalty:
        return scientific_width, most_digits - 1, True
    right = max(right, nsmall)
    return left + right + (right > 0), right, False


@ccall
def non_finite_text(number: float, na: Any = "NA") -> Any:
    if number != number:
        return na if is_na_real(number) else "NaN"
    return "Inf" if number > 0 else "-Inf"


@ccall
def write_numbers(numbers: Any, layout: Any, na: Any = "NA", width: Any = 0) -> list[str]:
    """Many numbers in one layout; the finite ones are padded to `width`."""
    pattern = f"%{width or ''}.{layout[1]}{'e' if layout[2] else 'f'}"
    texts = []
    x: float
    for x in numbers:
        texts.append(pattern % (x or 0.0) if x - x == 0 else non_finite_text(x, na))
    return texts


@ccall
def number_text(number: float, digits: int = 15) -> str:
    """One number by itself, as `cat` (7 digits) and `as.character` (15) write it."""
    text: str = "%.*g" % (digits, number or 0.0)  # noqa: UP031
    # C's choice of notation is R's, except where there are many zeros.
    if "e" in text or "n" in text or "000" in text or option("scipen", 0) < 0:
        return write_numbers((number,), shared_layout((number,), max(digits, 1), 0, None))[0]
    return text
