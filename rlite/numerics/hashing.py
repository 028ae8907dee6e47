"""Numbering equal integer keys by first appearance, and looking keys up among others."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.numerics.kernels import Int32s, Ints, kernel
from rlite.numerics.sorting import Array
from rlite.numerics.templates import run

_NA = -(2**31)
_GOLDEN = 0x61C88647  # 2^32 / phi^2, small enough for the product to fit 63 bits
_FIRST_BITS = 12


@kernel
def _slot_for(key: int, table: Ints, bits: int) -> int:
    """The table has a key and its number plus one side by side, with zero for a free slot."""
    folded = (key ^ (key >> 32)) & 0xFFFFFFFF
    mixed = (folded * _GOLDEN) & 0xFFFFFFFF
    slot = (((mixed ^ (mixed >> 15)) * _GOLDEN) & 0xFFFFFFFF) >> (32 - bits)
    while table[2 * slot + 1] != 0 and table[2 * slot] != key:
        slot = (slot + 1) & ((1 << bits) - 1)
    return 2 * slot


@kernel
def _number_hashed(
    keys: Ints, codes: Ints, firsts: Ints, table: Ints, bits: int, state: Ints
) -> None:
    """Goes on from `state` (keys done, groups found), until the table is too full."""
    done, count = state[0], state[1]
    while done < len(keys) and count < len(firsts):
        key = keys[done]
        slot = _slot_for(key, table, bits)
        if table[slot + 1] == 0:
            firsts[count] = done
            count += 1
            table[slot], table[slot + 1] = key, count
        codes[done] = table[slot + 1] - 1
        done += 1
    state[0], state[1] = done, count


@kernel
def _move(old: Ints, table: Ints, bits: int) -> None:
    for at in range(0, len(old), 2):
        if old[at + 1] != 0:
            slot = _slot_for(old[at], table, bits)
            table[slot], table[slot + 1] = old[at], old[at + 1]


@kernel
def _look_up(keys: Ints, table: Ints, bits: int, answers: Int32s, found: Int32s) -> None:
    for at in range(len(keys)):
        found[at] = answers[table[_slot_for(keys[at], table, bits) + 1]]


def _hashed(keys: Array, codes: Array) -> tuple[Array, Array, int]:
    """Fill in `codes`, which may be `keys` itself. Gives the firsts, the table and its bits."""
    size, state = len(keys), np.zeros(2, np.int64)
    most = size.bit_length() + 1
    bits, table, firsts = min(most, _FIRST_BITS), np.zeros(0, np.int64), np.zeros(0, np.int64)
    while True:
        old, table = table, np.zeros(2 << bits, np.int64)
        run(_move, len(old), old, table, bits)
        # A small table is kept sparse, since a collision costs more than the memory.
        room = 1 << bits - (1 if bits >= min(most, 18) else 3)
        firsts = np.concatenate([firsts, np.empty(room - len(firsts), np.int64)])
        run(_number_hashed, size, keys, codes, firsts, table, bits, state)
        done, count = state.tolist()
        if done == size:
            return firsts[:count], table, bits
        bits = min(bits + (3 if 10 * count > 9 * done else 2 if 2 * count > done else 1), most)


@kernel
def _number_small(
    keys: Int32s, low: int, width: int, outer: Ints, table: Int32s, codes: Ints, firsts: Ints
) -> int:
    """Keys from `low` up, or NA, within the groups `outer` (if any), each have a slot of their own."""
    count = 0
    for at in range(len(keys)):
        slot = max(keys[at] - low + 1, 0)
        if len(outer) > 0:
            slot += outer[at] * width
        if table[slot] == 0:
            firsts[count] = at
            count += 1
            table[slot] = count
        codes[at] = table[slot] - 1
    return count


def _small_range(keys: Array, groups: int) -> tuple[int, int] | None:
    """The least key and the number of slots for each group, if those are few enough."""
    if keys.dtype != np.int32:
        return None
    low, high = int(keys.min()), int(keys.max())
    if low == _NA:
        low = int(keys.min(where=keys != _NA, initial=max(high, _NA + 1)))
    width = max(high - low, 0) + 2
    return (low, width) if width * groups <= 4 * len(keys) + 1024 else None


def key_groups(keys: Array, outer: Array | None = None, groups: int = 1) -> tuple[Array, Array]:
    """Number integer keys by first appearance: each one's group, and each group's first.

    With `outer`, the codes of so many `groups`, pairs of the two are numbered; `outer` is used up.
    """
    size = len(keys)
    if not size:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    if keys.dtype.itemsize < 4:
        keys = keys.astype(np.int32)
    codes = np.empty(size, np.int64) if outer is None else outer
    if small := _small_range(keys, groups):
        table = np.zeros(small[1] * groups, np.int32)
        firsts = np.empty(min(size, len(table)), np.int64)
        within = codes[:0] if outer is None else outer
        count = run(
            _number_small, size, np.ascontiguousarray(keys), *small, within, table, codes, firsts
        )
        return codes, firsts[:count].copy()
    if outer is None:
        return codes, _hashed(np.ascontiguousarray(keys, np.int64), codes)[0]
    if keys.dtype != np.int32:
        return key_groups(key_groups(keys)[0].astype(np.int32), outer, groups)
    codes <<= 32
    codes += keys
    return codes, _hashed(codes, codes)[0]


def key_positions(wanted: Array, known: Array) -> Array:
    """The first position of each wanted key among the known ones, as int32; -1 where it has none."""
    if len(known) and wanted.dtype == np.int32 and (small := _small_range(known, 1)):
        low, width = small
        if known.min() != _NA:
            first = np.full(width + 1, -1, np.int32)
            firsts = key_groups(known)[1]
            first[known[firsts] - low + 1] = firsts
            return first.take(np.subtract(wanted, low - 1, dtype=np.int64), mode="clip")
    return key_finder(known)(wanted)


def key_finder(known: Array) -> Callable[[Array], Array]:
    """`key_positions` among these keys, for use on many arrays."""
    keys = np.ascontiguousarray(known, np.int64)
    firsts, table, bits = _hashed(keys, np.empty(len(keys), np.int64))
    answers = np.append(-1, firsts).astype(np.int32)

    def positions(wanted: Array) -> Array:
        found = np.empty(len(wanted), np.int32)
        run(
            _look_up,
            len(found),
            np.ascontiguousarray(wanted, np.int64),
            table,
            bits,
            answers,
            found,
        )
        return found

    return positions


@kernel
def _renumber(codes: Ints, numbers: Ints, sizes: Ints) -> None:
    for at in range(len(codes)):
        codes[at] = numbers[codes[at]]
        sizes[codes[at]] += 1


def renumber(codes: Array, numbers: Array) -> Array:
    """Send the codes through a table, in place. Gives how often each new code occurs."""
    sizes = np.zeros(len(numbers), np.int64)
    run(_renumber, len(codes), codes, numbers, sizes)
    return sizes
