"""The type codes and flags of R's serialisation format ("R Internals", section 1.8)."""

from __future__ import annotations

from enum import IntEnum

from rlite.values import Complex, Double, Integer, Raw, Vector


class Code(IntEnum):
    SYMBOL = 1
    PAIRLIST = 2
    CLOSURE = 3
    ENVIRONMENT = 4
    PROMISE = 5
    CALL = 6
    SPECIAL = 7
    BUILTIN = 8
    STRING = 9
    LOGICAL = 10
    INTEGER = 13
    DOUBLE = 14
    COMPLEX = 15
    CHARACTER = 16
    DOTS = 17
    LIST = 19
    EXPRESSION = 20
    BYTE_CODE = 21
    POINTER = 22
    WEAK_REFERENCE = 23
    RAW = 24
    S4 = 25
    ALTREP = 238
    PAIRLIST_WITH_ATTRIBUTES = 239
    CALL_WITH_ATTRIBUTES = 240
    BASE_ENV = 241
    EMPTY_ENV = 242
    SHARED_CELL_USE = 243
    SHARED_CELL = 244
    PACKAGE = 248
    NAMESPACE = 249
    BASE_NAMESPACE = 250
    MISSING = 251
    UNBOUND = 252
    GLOBAL_ENV = 253
    NULL = 254
    REFERENCE = 255


IS_OBJECT, HAS_ATTRIBUTES, HAS_TAG = 1 << 8, 1 << 9, 1 << 10
IS_S4 = 1 << 16
LATIN1, UTF8, ASCII = 1 << 14, 1 << 15, 1 << 18
LOCKED_BINDING, ACTIVE_BINDING = 1 << 26, 1 << 27

# How elements are stored, without the byte order.
NUMBER_LAYOUTS: dict[int, tuple[type[Vector], str]] = {
    Code.INTEGER: (Integer, "i4"),
    Code.DOUBLE: (Double, "f8"),
    Code.COMPLEX: (Complex, "c16"),
    Code.RAW: (Raw, "u1"),
}
