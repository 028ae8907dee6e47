"""Bitwise operations on integers and bytes."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, builtin, provides
from rlite.values import (
    NA_INT,
    Array,
    Double,
    Integer,
    Logical,
    Raw,
    RError,
    Value,
    as_doubles,
    as_integers,
    box,
    recycled,
    type_of,
)

provides("bitwAnd bitwOr bitwXor bitwShiftL bitwShiftR")


def _words(x: Value) -> Array:
    if type_of(x) not in ("integer", "double"):
        raise RError("unsupported operand types")
    return as_integers(x)


def _declare(name: str, second: str, apply: Callable[[Any, Any], Any], doc: str) -> None:
    def operate(a: Value, b: Value) -> Value:
        if type(a) is int and type(b) is int and second == "b":
            return apply(a, b)
        left, right = _words(a), _words(b)
        size = max(len(left), len(right)) if len(left) and len(right) else 0
        left, right = recycled(left, size), recycled(right, size)
        result = apply(left.view(np.uint32), right.view(np.uint32)).view(np.int32)
        invalid = right == NA_INT if second == "b" else (right < 0) | (right > 31)
        result[invalid | (left == NA_INT)] = NA_INT
        return Integer(result)

    operate.__doc__ = doc
    builtin(f"{name}(a, {second})")(operate)


_declare("bitwAnd", "b", operator.and_, "The bits that are set in both integers.")
_declare("bitwOr", "b", operator.or_, "The bits that are set in either integer.")
_declare("bitwXor", "b", operator.xor, "The bits that are set in exactly one of the integers.")
_declare("bitwShiftL", "n", operator.lshift, "Move the bits of an integer n places to the left.")
_declare("bitwShiftR", "n", operator.rshift, "Move the bits of an integer n places to the right.")


@builtin("bitwNot(a)")
def bitwise_not(a: Value) -> Value:
    """Flip every bit of an integer."""
    words = _words(a)
    return Integer(np.where(words == NA_INT, words, ~words))


def _bytes(x: Value) -> Array:
    if not isinstance(x, Raw):
        raise RError("argument 'x' must be a raw vector")
    return x.data


@builtin("rawShift(x, n)")
def raw_shift(x: Value, places: int) -> Value:
    """Move the bits of each byte to the left, or to the right for a negative `n`."""
    if abs(places) > 8:
        raise RError("argument 'n' must be a small integer")
    return Raw(_bytes(x) << places if places > 0 else _bytes(x) >> -places)


@builtin("rawToBits(x)")
def raw_to_bits(x: Value) -> Value:
    """The 8 bits of each byte, least significant first."""
    return Raw(np.unpackbits(_bytes(x), bitorder="little"))


@builtin("intToBits(x)")
def integer_to_bits(x: Value) -> Value:
    """The 32 bits of each integer, least significant first."""
    return raw_to_bits(Raw(as_integers(x).astype("<i4").view(np.uint8)))


@builtin("numToBits(x)")
def number_to_bits(x: Value) -> Value:
    """The 64 bits of each double, least significant first."""
    return Raw(np.unpackbits(as_doubles(x).astype("<f8").view(np.uint8), bitorder="little"))


@builtin("numToInts(x)")
def number_to_integers(x: Value) -> Value:
    """The two 32-bit halves of each double, the less significant first."""
    return Integer(as_doubles(x).astype("<f8").view("<i4").astype(np.int32))


@builtin('packBits(x, type = c("raw", "integer", "double"))')
def pack_bits(x: Value, kind: Choice) -> Value:
    """Put bits together into bytes, integers or doubles."""
    x = box(x)
    if not isinstance(x, Raw | Logical | Integer):
        raise RError("argument 'x' must be raw, integer or logical")
    width = {"raw": 8, "integer": 32, "double": 64}[kind]
    if len(x) % width:
        raise RError(f"argument 'x' must be a multiple of {width} long")
    if x.is_na().any():
        raise RError("argument 'x' must not contain NAs")
    packed = np.packbits(x.data & 1, bitorder="little")
    if kind == "raw":
        return Raw(packed)
    return (
        Double(packed.view("<f8").astype(float))
        if kind == "double"
        else Integer(packed.view("<i4"))
    )
