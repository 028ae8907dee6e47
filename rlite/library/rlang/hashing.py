"""A fingerprint of plain data."""

from __future__ import annotations

import struct
from collections.abc import Iterator

import numpy as np

from rlite.engine import Ignored, builtin
from rlite.values import (
    NA_INT,
    Character,
    Double,
    Integer,
    List,
    Logical,
    Value,
    box,
    class_of,
    integer,
    length,
    unsupported,
)

# R's numbers for the types, and how their elements are stored.
_TYPES = {Logical: (10, "<i4"), Integer: (13, "<i4"), Double: (14, "<f8")}
_SYMBOL, _TEXT, _LIST = 1, 16, 19


def _pieces(value: Value) -> Iterator[bytes]:
    if value is None:
        yield bytes(8)
        return
    vector = box(value)
    if isinstance(vector, List):
        yield struct.pack("<2q", _LIST, len(vector))
        for each in vector.data:
            yield from _pieces(each)
    elif isinstance(vector, Character):
        yield struct.pack("<2q", _TEXT, len(vector))
        for text in vector.data:
            if text is None:
                yield struct.pack("<i", 1)
            else:
                yield struct.pack("<3i", 0, not text.isascii(), len(text.encode())) + text.encode()
    elif isinstance(vector, Logical | Integer | Double):
        code, storage = _TYPES[type(vector)]
        elements = vector.data.astype(storage)
        if isinstance(vector, Logical):
            elements[elements < 0] = -(2**31)
        yield struct.pack("<2q", code, len(vector)) + elements.tobytes()
    else:
        unsupported(f"the hash of an object of class <{class_of(value)[0]}>")
    for name, each in (vector.attrs or {}).items():
        yield struct.pack("<qi", _SYMBOL, len(name.encode())) + name.encode()
        count = length(each)
        if name == "row.names" and np.array_equal(box(each).data, np.arange(count) + 1):
            each = integer([NA_INT, -count])  # as R stores them
        yield from _pieces(each)


@builtin("hash(x, zap_srcref = TRUE)")
def fingerprint(x: Value, _sources: Ignored = None) -> str:
    """32 hexadecimal digits that stand for the contents of vectors and lists.

    > rlang::hash("a")
    [1] "345dd027121de1e3ec3a99ef06844d61"
    """
    import xxhash

    return xxhash.xxh3_128_hexdigest(b"".join(_pieces(x)))
