"""Delimited text as bytes: rows written as R writes them, and a scan of what is read."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Bytes, Floats, Int32s, Ints, kernel

REAL, WHOLE = -1, -2  # the codes of cells that are numbers; other codes pick a text
SMALLEST, LARGEST = 1e-7, 1e15  # between these, the power of ten that scales a number is exact
WIDEST_NUMBER = 24
POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])
_SPLITTER = 2.0**27 + 1


@kernel
def _rounded_product(x: float, y: float) -> int:
    """x * y to the nearest whole number, decided by the exact product (Dekker, 1971)."""
    product = x * y
    x_high = _SPLITTER * x - (_SPLITTER * x - x)
    y_high = _SPLITTER * y - (_SPLITTER * y - y)
    x_low, y_low = x - x_high, y - y_high
    error = x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low
    whole = math.floor(product)
    excess = (product - whole - 0.5) + error
    return whole + 1 if excess > 0 or (excess == 0 and whole % 2 == 1) else whole


@kernel
def _put_digits(out: Bytes, at: int, number: int, count: int, decimals: int, point: int) -> int:
    """`count` digits of a number, with the point before the last `decimals` of them."""
    end = at + count + (1 if decimals else 0)
    position = end
    for place in range(count):
        position -= 1
        if decimals and place == decimals:
            out[position] = point
            position -= 1
        out[position] = 48 + number % 10
        number //= 10
    return end


@kernel
def _put_real(out: Bytes, at: int, x: float, powers: Floats, point: int) -> int:
    exponent = 14
    while exponent > 0 and x < powers[exponent]:
        exponent -= 1
    while x * powers[14 - exponent] < 1e14:
        exponent -= 1
    digits, count = _rounded_product(x, powers[14 - exponent]), 15
    if digits == 10**15:
        digits, exponent = digits // 10, exponent + 1
    while digits % 10 == 0:
        digits, count = digits // 10, count - 1
    decimals, left = max(count - exponent - 1, 0), max(exponent + 1, 1)
    if left + decimals + (decimals > 0) <= count + (count > 1) + 4:
        digits *= int(powers[max(exponent + 1 - count, 0)])
        return _put_digits(out, at, digits, left + decimals, decimals, point)
    at = _put_digits(out, at, digits, count, count - 1, point)
    out[at], out[at + 1] = 101, 45 if exponent < 0 else 43
    return _put_digits(out, at + 2, abs(exponent), 2, 0, point)


@kernel
def write_cells(
    numbers: Floats,
    codes: Int32s,
    rows: int,
    texts: Bytes,
    starts: Ints,
    powers: Floats,
    point: int,
    out: Bytes,
) -> int:
    """Write a column-major block, and return its size. Text 0 parts cells, and text 1 ends rows."""
    at, columns = 0, len(codes) // rows
    for row in range(rows):
        for column in range(columns):
            code, x = codes[column * rows + row], numbers[column * rows + row]
            if code >= 0:
                for position in range(starts[code], starts[code + 1]):
                    out[at] = texts[position]
                    at += 1
            else:
                if x < 0:
                    out[at] = 45
                    at, x = at + 1, -x
                if code == REAL and x != 0:
                    at = _put_real(out, at, x, powers, point)
                else:
                    count = 1
                    while x >= powers[count]:
                        count += 1
                    at = _put_digits(out, at, int(x), count, 0, point)
            ending = 1 if column == columns - 1 else 0
            for position in range(starts[ending], starts[ending + 1]):
                out[at] = texts[position]
                at += 1
    return at


@kernel
def has_hex_or_padding(text: Bytes, following: Bytes, sep: int) -> int:
    """Whether "0x" occurs, or a blank at the end of a field. `following` is `text` from its second byte."""
    found = 0
    for at in range(min(len(text), len(following))):
        byte, after = text[at], following[at]
        is_blank = ((byte == 32) | (byte == 9)) & (byte != sep)
        is_hex = (byte == 48) & ((after == 120) | (after == 88))
        found |= is_hex | (is_blank & ((after == sep) | (after == 10) | (after == 34)))
    return found
