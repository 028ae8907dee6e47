"""Reading graphical parameters from R values: line types, symbols, labels and `par`'s own."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.grDevices.colour import colour_name, resolve_colours
from rlite.library.grDevices.parameters import DEFAULTS
from rlite.values import (
    NA_LGL,
    Array,
    Call,
    Character,
    Double,
    Expression,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_logicals,
    as_strings,
    box,
    is_character,
    is_object,
    length,
    partial_match,
    unbox,
)
from rlite.values.core.digits import number_text

_LINE_TYPES = {
    "blank": "", "solid": "", "dashed": "44", "dotted": "13", "dotdash": "1343", "longdash": "73",
    "twodash": "2262",
}  # fmt: skip
_LINE_NAMES = list(_LINE_TYPES)
_NUMBERED = {"lend": ("round", "butt", "square"), "ljoin": ("round", "mitre", "bevel")}
_LETTERS = {
    "bty": "ol7cu[]nOLCU", "pty": "ms", "xaxs": "risde", "yaxs": "risde", "xaxt": "sltn",
    "yaxt": "sltn",
}  # fmt: skip
_POSITIVE = ("cex", "cex.axis", "cex.lab", "cex.main", "cex.sub", "mex", "mfrow", "mfcol", "ps")
_NOT_NEGATIVE = ("mar", "mai", "oma", "omi", "las", "lab", "pin", "fin")
_PYTHON_NUMBERS = (np.ndarray, list, tuple, float, int, range)
NO_SYMBOL = -1


def floats(value: Any) -> Array:
    """A flat float array from an R value, a numpy array or a Python sequence."""
    if type(value) is float:
        return np.array([value])
    if isinstance(value, _PYTHON_NUMBERS):
        return np.asarray(value, float).ravel()
    return as_doubles(box(value))


def line_types(spec: Any) -> list[str]:
    """Each line type by name, or as hex digits."""
    if isinstance(spec, list):
        return spec
    if is_character(spec):
        return [text or "blank" for text in as_strings(spec)]
    numbers = floats(spec).tolist()
    return [_LINE_NAMES[(int(n) - 1) % 6 + 1] if n >= 1 else "blank" for n in numbers]


@functools.cache
def dash_pattern(line_type: str) -> tuple[int, ...]:
    at = partial_match(line_type, _LINE_NAMES)
    digits = line_type if at is None else _LINE_TYPES[_LINE_NAMES[at]]
    if at is None and not re.fullmatch(r"([1-9a-fA-F]{2}){1,4}", digits):
        raise RError("invalid line type: must be length 2, 4, 6 or 8 which are non-zero")
    return tuple(int(digit, 16) for digit in digits)


def symbol_codes(spec: Any) -> Array:
    """`pch` as numbers; a letter gives its code point."""
    if is_character(spec):
        return np.array([ord(text[0]) if text else NO_SYMBOL for text in as_strings(spec)], int)
    numbers = floats(spec)
    return np.where(np.isfinite(numbers), np.abs(numbers), NO_SYMBOL).astype(int)


def label_list(labels: Any) -> list[Any]:
    """Each label as text, None for NA, or an `Expression` of one element."""
    if isinstance(labels, list):
        return labels
    labels = box(labels)
    if isinstance(labels, Call | Symbol):
        return [Expression([labels])]
    if isinstance(labels, Expression):
        return [item if type(item) is str else Expression([item]) for item in labels.data]
    if is_object(labels) and not isinstance(labels, Character):
        return as_strings(invoke("as.character", labels))
    if isinstance(labels, List):
        return [label for item in labels.data for label in label_list(item)]
    if isinstance(labels, Double):
        return [
            number_text(n) if np.isfinite(n) else as_strings(n)[0] for n in labels.data.tolist()
        ]
    return as_strings(labels)


def _read_numbers(name: str, value: Value, default: Any) -> Any:
    numbers = floats(value)
    if not isinstance(default, tuple):
        numbers, default = numbers[:1], (default,)
    elif len(numbers) != len(default) and not (name == "mfg" and len(numbers) == 2):
        raise RError(f'graphical parameter "{name}" has the wrong length')
    if (
        (name not in ("tck", "tcl") and not np.isfinite(numbers).all())
        or (name in _POSITIVE and (numbers <= 0).any())
        or (name in _NOT_NEGATIVE and (numbers < 0).any())
        or (name == "las" and numbers[0] > 3)
        or (name == "usr" and (numbers[::2] == numbers[1::2]).any())
    ):
        return None
    read = tuple(map(type(default[0]), numbers.tolist()))
    return read if len(default) > 1 else read[0]


def _read(name: str, value: Value) -> Any:
    default = DEFAULTS[name]
    if name in ("bg", "fg") or name.startswith("col"):
        return colour_name(int(resolve_colours(value)[0]))
    if name == "lty":
        dash_pattern(line_types(value)[0])
        return line_types(value)[0]
    if name == "pch":
        return as_strings(value)[0][:1] if is_character(value) else int(symbol_codes(value)[0])
    if name in _NUMBERED:
        choices = _NUMBERED[name]
        if not is_character(value):
            return choices[int(floats(value)[0]) % 3]
        return next((each for each in choices if each == as_strings(value)[0]), None)
    if isinstance(default, bool):
        flag = as_logicals(value)[0]
        return unbox(box(value)) if name == "xpd" and flag == NA_LGL else bool(flag == 1)
    if name in _LETTERS:
        letter = (as_strings(value)[0] or "?")[0]
        return letter if letter in _LETTERS[name] else None
    if isinstance(default, str):
        return as_strings(value)[0]
    return None if is_character(value) else _read_numbers(name, value, default)


def read_parameter(name: str, value: Any) -> Any:
    """A value for `par`, checked, in the form that the device keeps."""
    if not isinstance(value, tuple) and not length(value):
        raise RError(f'graphical parameter "{name}" has the wrong length')
    read = _read(name, value)
    if read is None:
        raise RError(f'invalid value specified for graphical parameter "{name}"')
    return read
