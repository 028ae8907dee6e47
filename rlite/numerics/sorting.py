"""Stable ordering and grouping of integer keys, on numpy's vectorised sort and on hashing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]

_PACKING_FROM = 1000
_CHUNK = 1 << 14
_GOLDEN = 0x9E3779B97F4A7C15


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


def stable_order(keys: Array) -> Array:
    """The stable argsort of integers, or of doubles without NaN.

    Sorting values is many times faster than sorting indices, so each index rides in the low bits
    of its key. Keys that had to lose bits for this are put right afterwards.
    """
    size = len(keys)
    if size < _PACKING_FROM:
        return keys.argsort(kind="stable")
    low, high = _comparable(np.array([keys.min(), keys.max()])).tolist()
    if high - low < 256 and keys.dtype.kind != "f":
        return (keys.astype(np.uint8) - np.uint8(low % 256)).argsort(kind="stable")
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


def _hashed_slots(keys: Array, round_: int = 1) -> tuple[Array, int]:
    """A slot for each int64 key, the same only for equal keys; and the number of slots."""
    sample = keys[:: max(len(keys) // 2048, 1)].tolist()
    bits = min(16 if len(set(sample)) * 4 < len(sample) else 31, len(keys).bit_length() + 1)
    slots = keys.view(np.uint64) * np.uint64(pow(_GOLDEN, round_, 2**64))
    slots >>= np.uint64(64 - bits)
    slots, count = slots.view(np.int64), 1 << bits
    owners = np.empty(count, np.int64)
    owners[slots] = keys
    lost = [owners.take(slots[part]) != keys[part] for part in _chunks(len(keys))]
    evicted = np.flatnonzero(np.concatenate(lost))
    if len(evicted):
        more, extra = _hashed_slots(keys[evicted], round_ + 1)
        slots[evicted] = more + count
        count += extra
    return slots, count


def key_slots(keys: Array) -> tuple[Array, int]:
    """A small number for each integer key, the same only for equal keys; and a bound on them."""
    low, high = int(keys.min()), int(keys.max())
    if high - low > 4 * len(keys) + 1024:
        return _hashed_slots(np.ascontiguousarray(keys, np.int64))
    return np.subtract(keys, low, dtype=np.intp), high - low + 1


def first_positions(slots: Array, count: int) -> Array:
    """Where each slot is first used, in increasing order."""
    size = len(slots)
    first = np.full(count, size, np.int32)
    for part in _chunks(size):
        np.minimum.at(
            first, slots[part], np.arange(part.start, min(part.stop, size), dtype=np.int32)
        )
    return np.sort(first[first < size]).astype(np.intp)


def key_groups(keys: Array) -> tuple[Array, Array]:
    """Number integer keys by first appearance: each one's group, and each group's first."""
    if not len(keys):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    slots, count = key_slots(keys)
    firsts = first_positions(slots, count)
    numbers = np.empty(count, np.intp)
    numbers[slots[firsts]] = np.arange(len(firsts))
    for part in _chunks(len(slots)):
        slots[part] = numbers.take(slots[part])
    return slots, firsts
