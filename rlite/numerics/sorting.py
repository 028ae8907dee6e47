"""Stable ordering of numbers, by counting or on numpy's vectorised sort."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.numerics.kernels import Ints, kernel
from rlite.numerics.templates import run

Array = np.ndarray[Any, Any]

_PACKING_FROM = 1000
_CHUNK = 1 << 14
_COUNTED_BELOW = 1 << 17  # distinct keys whose cursors stay in the cache


def _chunks(size: int) -> Iterator[slice]:
    """Pieces whose temporaries stay in the cache; fresh memory costs more than the arithmetic."""
    return (slice(start, start + _CHUNK) for start in range(0, size, _CHUNK))


def _comparable(keys: Array) -> Array:
    """A new array of int64 that orders as these integers or doubles (none NaN) do."""
    if keys.dtype.kind != "f":
        return keys.astype(np.int64)
    bits = (keys + 0.0).view(np.int64)
    bits ^= (bits >> 63) & np.int64(2**63 - 1)
    return bits


@kernel
def _distribute(codes: Ints, cursors: Ints, order: Ints) -> int:
    """`cursors` come as the counts. Gives how many codes there were."""
    total = 0
    for code in range(len(cursors)):
        cursors[code], total = total, total + cursors[code]
    for at in range(len(codes)):
        if 0 <= codes[at] < len(cursors):
            order[cursors[codes[at]]] = at
            cursors[codes[at]] += 1
    return total


def counted_order(codes: Array, sizes: Array) -> Array:
    """The stable argsort of codes from zero, given how often each occurs. Others are left out."""
    order, cursors = np.empty(len(codes), np.int64), sizes.astype(np.int64)
    count = run(_distribute, len(codes), np.ascontiguousarray(codes, np.int64), cursors, order)
    return order if count == len(order) else order[:count]


def stable_order(keys: Array) -> Array:
    """The stable argsort of integers, or of doubles without NaN.

    Sorting values is many times faster than sorting indices, so each index rides in the low bits
    of its key. Keys that had to lose bits for this are put right afterwards.
    """
    size = len(keys)
    if size < _PACKING_FROM:
        return keys.argsort(kind="stable")
    low, high = _comparable(np.array([keys.min(), keys.max()])).tolist()
    if high - low < min(size, _COUNTED_BELOW) and keys.dtype.kind != "f":
        codes = np.subtract(keys, low, dtype=np.int64)
        return counted_order(codes, np.bincount(codes))
    index_bits = size.bit_length()
    lost = max((high - low).bit_length() + index_bits - 64, 0)
    packed = np.arange(size, dtype=np.uint64)
    for part in _chunks(size):
        packed[part] |= (_comparable(keys[part]) - low).view(np.uint64) >> lost << index_bits
    packed.sort()
    close = np.zeros(size + 1, bool)  # whether each key looks equal to the one before
    for part in _chunks(size - 1) if lost else ():
        close[1:-1][part] = packed[1:][part] ^ packed[:-1][part] < 1 << index_bits
    packed &= np.uint64((1 << index_bits) - 1)
    order = packed.view(np.int64)
    if lost and close.any():
        unsure = np.flatnonzero(close[1:] | close[:-1])
        members = order[unsure]
        exact = keys[members]
        if (exact[1:] < exact[:-1]).any():
            order[unsure] = members[exact.argsort(kind="stable")]
    return order
