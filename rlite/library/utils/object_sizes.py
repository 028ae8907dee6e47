"""How much memory a value would take in GNU R, and sizes as text."""

from __future__ import annotations

import math
from typing import Any

from rlite.engine import Ignored, builtin, invoke
from rlite.library.base.display.concatenation import plain_texts
from rlite.library.base.display.printer import write_lines
from rlite.values import (
    Atomic,
    Call,
    Character,
    Closure,
    List,
    Pairlist,
    RError,
    Value,
    as_doubles,
    attrs_of,
    box,
    character,
    double,
    has_automatic_row_names,
    length,
    match_choice,
    names_of,
)

_NODE, _HEADER, _POINTER = 56, 48, 8
_SMALL_BLOCKS = (0, 8, 16, 32, 48, 64, 128)
_ELEMENT_BYTES = {"raw": 1, "logical": 4, "integer": 4, "double": 8, "complex": 16}
_UNITS = {
    "legacy": ("b", "Kb", "Mb", "Gb", "Tb", "Pb"),
    "IEC": ("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"),
    "SI": ("B", "kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB", "RB", "QB"),
}


def _vector_bytes(size: int) -> int:
    return _HEADER + next((block for block in _SMALL_BLOCKS if size <= block), -(-size // 8) * 8)


def _chain_bytes(items: Any, names: Any) -> int:
    return sum(_NODE + _bytes(item) for item in items) + _NODE * sum(map(bool, names or ()))


def _own_bytes(x: Any) -> int:
    if isinstance(x, Pairlist):
        return _chain_bytes(x.data, names_of(x))
    if isinstance(x, List):
        return _vector_bytes(_POINTER * len(x)) + sum(map(_bytes, x.data))
    if isinstance(x, Character):
        texts = set(x.data.tolist()) - {None}
        sizes = (len(text.encode(errors="replace")) + 1 for text in texts)
        return _vector_bytes(_POINTER * len(x)) + sum(map(_vector_bytes, sizes))
    if isinstance(x, Atomic):
        return _vector_bytes(_ELEMENT_BYTES[x.type_name] * len(x))
    if isinstance(x, Call):
        return _chain_bytes([x.fn, *x.args], x.names)
    if isinstance(x, Closure):
        return _NODE + _bytes(x.code.formals) + _bytes(x.code.body)
    return 0 if x is None else _NODE


def _bytes(x: Value) -> int:
    if type(x) in (float, int, bool):
        return _vector_bytes(8)
    x = box(x)
    size = _own_bytes(x)
    for name, value in attrs_of(x).items():
        if name == "row.names" and has_automatic_row_names(x) and length(value):
            size += 2 * _NODE + _vector_bytes(8)
        elif name != "names" or not isinstance(x, Pairlist):
            size += 2 * _NODE + _bytes(value)
    return size


@builtin("object.size(x)")
def object_size(x: Value) -> Value:
    """The bytes that GNU R would use to hold `x`.

    > object.size(1:100)
    448 bytes
    """
    return double([_bytes(x)], {"class": character("object_size")})


def _standard_of(units: str, standard: str) -> str:
    if standard != "auto":
        return standard
    if units == "kB":
        raise RError("For SI units, specify 'standard = \"SI\"'")
    return "IEC" if units.endswith("iB") else "legacy"


@builtin('format.object_size(x, units = "b", standard = "auto", digits = 1L, ...)')
def format_size(x: Value, units: str, standard: str, digits: int, _dots: Ignored) -> Value:
    """Write a size in bytes, in other units such as "Kb" or "MiB", or in those that suit ("auto").

    > format(object.size(1:1000), units = "Kb")
    [1] "4 Kb"
    """
    standard = _standard_of(units, match_choice(standard, ("auto", *_UNITS)))
    names, base = _UNITS[standard], 1000 if standard == "SI" else 1024
    known = [name.upper() for name in names]
    if units != "auto" and units.upper() not in known:
        raise RError(f"Unit “{units}” is not part of standard “{standard}”")
    texts = []
    for size in as_doubles(x).tolist():
        suited = min(int(math.log(size, base)), len(names) - 1) if size >= 1 else 0
        power = suited if units == "auto" else known.index(units.upper())
        unit = "bytes" if names[power] == "b" else names[power]
        texts.append(f"{plain_texts(invoke('round', size / base**power, digits))[0]} {unit}")
    return character(texts)


@builtin(
    'print.object_size(x, quote = FALSE, units = "b", standard = "auto", digits = 1L, ...)',
    visible=False,
)
def print_size(
    x: Value, quote: bool, units: str, standard: str, digits: int, _dots: Ignored
) -> Value:
    """Print a size with its unit."""
    shown = format_size(x, units, standard, digits, None)
    if quote:
        invoke("print.default", shown)
    else:
        write_lines(plain_texts(shown))
    return x
