"""Uniform generators. One array of 32-bit words holds all that a stream remembers."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Kernel, UInt32s, kernel

# The codes that `.Random.seed` uses.
WICHMANN_HILL, MULTICARRY, SUPER_DUPER, TWISTER, LECUYER = 0, 1, 2, 3, 7
BOX_MULLER, INVERSION = 2, 4
ROUNDING, REJECTION = 0, 1
SEED_LENGTHS = {WICHMANN_HILL: 3, MULTICARRY: 2, SUPER_DUPER: 2, TWISTER: 625, LECUYER: 6}

# The layout of a state. The twister's seed is its position, and then its key.
KIND, NORMAL_KIND, SAMPLE_KIND = 0, 1, 2
SPARE_NORMAL = 3  # three words, of which the first is zero when there is none
SEED = 7
BLOCK = 624
KEY = SEED + 1
TEMPERED = KEY + BLOCK
STATE_LENGTH = TEMPERED + BLOCK

SHORT = 4096  # the length of the work space that a stream keeps for short runs of draws

_WORD = 0xFFFFFFFF
_PER_WORD = 2.3283064365386963e-10
_PER_LARGEST_WORD = 2.328306437080797e-10
_MARGIN = 0.5 * _PER_LARGEST_WORD  # keeps draws away from 0 and 1
_M1, _M2 = 4294967087, 4294944443


@kernel
def _tempered(y: Any) -> Any:
    y = y ^ (y >> 11)
    y ^= (y << 7) & 0x9D2C5680
    y ^= (y << 15) & 0xEFC60000
    return y ^ (y >> 18)


@kernel
def _twisted(word: Any, following: Any, distant: Any) -> Any:
    y = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return distant ^ (y >> 1) ^ ((y & 1) * 0x9908B0DF)


def _next_keys(key: UInt32s, blocks: int) -> UInt32s:
    """The twister's words for so many more blocks, made by numpy as many at a time as can be."""
    words = np.concatenate([key, np.empty(blocks * BLOCK, np.uint32)])
    for start in range(0, blocks * BLOCK, 227):
        size = min(227, blocks * BLOCK - start)
        word, following, distant, new = (words[start + lag :][:size] for lag in (0, 1, 397, BLOCK))
        new[:] = _twisted(word, following, distant)
    return words[BLOCK:]


def _set_key(state: UInt32s, key: UInt32s) -> None:
    state[KEY:TEMPERED], state[TEMPERED:] = key, _tempered(key)


class _Twist(Kernel):
    def __call__(self, view: Any) -> None:  # interpreted kernels leave the loops to numpy
        state = np.asarray(view)
        _set_key(state, _next_keys(state[KEY:TEMPERED], 1))


@_Twist
def twist(state: UInt32s) -> None:
    """The Mersenne Twister's next block (Matsumoto and Nishimura, 1998)."""
    for at in range(KEY, KEY + 227):
        state[at] = _twisted(int(state[at]), int(state[at + 1]), int(state[at + 397]))
    for at in range(KEY + 227, KEY + 623):
        state[at] = _twisted(int(state[at]), int(state[at + 1]), int(state[at - 227]))
    state[KEY + 623] = _twisted(int(state[KEY + 623]), int(state[KEY]), int(state[KEY + 396]))
    for at in range(BLOCK):
        state[TEMPERED + at] = _tempered(state[KEY + at])


def twister_uniforms(state: UInt32s, count: int) -> Floats:
    """The next `count` values of `uniform`, without machine code."""
    at = min(int(state[SEED]), BLOCK)
    words, blocks = state[TEMPERED + at :], max(at + count - 1, 0) // BLOCK
    if blocks:
        keys = _next_keys(state[KEY:TEMPERED], blocks)
        words = np.concatenate([words, _tempered(keys)])
        _set_key(state, keys[-BLOCK:])
    state[SEED] = at + count - blocks * BLOCK
    return np.maximum(words[:count] * _PER_WORD, _MARGIN)


@kernel
def _lecuyer(state: UInt32s) -> float:
    """MRG32k3a (L'Ecuyer, 1999)."""
    first = (1403580 * int(state[SEED + 1]) - 810728 * int(state[SEED])) % _M1
    second = (527612 * int(state[SEED + 5]) - 1370589 * int(state[SEED + 3])) % _M2
    for at in range(SEED, SEED + 5):
        state[at] = state[at + 1]
    state[SEED + 2] = first
    state[SEED + 5] = second
    return (first - second if first > second else first - second + _M1) * 2.328306549295727688e-10


@kernel
def _small_generator(state: UInt32s) -> float:
    if state[KIND] == LECUYER:
        return _lecuyer(state)
    a, b = int(state[SEED]), int(state[SEED + 1])
    if state[KIND] == WICHMANN_HILL:
        a, b, c = a * 171 % 30269, b * 172 % 30307, int(state[SEED + 2]) * 170 % 30323
        state[SEED + 2] = c
        value = (a / 30269.0 + b / 30307.0 + c / 30323.0) % 1.0
    elif state[KIND] == MULTICARRY:
        a, b = 36969 * (a & 0xFFFF) + (a >> 16), 18000 * (b & 0xFFFF) + (b >> 16)
        value = (((a << 16) & _WORD) ^ (b & 0xFFFF)) * _PER_LARGEST_WORD
    else:
        a ^= a >> 15
        a ^= (a << 17) & _WORD
        b = (69069 * b) & _WORD
        value = (a ^ b) * _PER_LARGEST_WORD
    state[SEED] = a
    state[SEED + 1] = b
    return min(max(value, _MARGIN), 1.0 - _MARGIN)


@kernel
def uniform(state: UInt32s) -> float:
    """The next number, strictly between 0 and 1."""
    if state[KIND] != TWISTER:
        return _small_generator(state)
    at = int(state[SEED])
    if at >= BLOCK:
        twist(state)
        at = 0
    state[SEED] = at + 1
    word = state[TEMPERED + at]
    return word * _PER_WORD if word else _MARGIN


@kernel
def index_mask(size: int) -> int:
    """The fewest low bits that can hold every number below `size`."""
    mask = size - 1
    for shift in (1, 2, 4, 8, 16, 32):
        mask |= mask >> shift
    return mask


@kernel
def random_bits(state: UInt32s, mask: int) -> int:
    """Bits under the mask, sixteen from each uniform."""
    value = int(uniform(state) * 65536.0)
    wanted = mask >> 15
    while wanted:
        value = ((value & 0xFFFFFFFFFF) << 16) | int(uniform(state) * 65536.0)
        wanted >>= 16
    return value & mask


@kernel
def uniform_index(state: UInt32s, size: float) -> float:
    """A whole number from 0 to `size` - 1, as `sample` draws it."""
    if state[SAMPLE_KIND] == ROUNDING:
        u = uniform(state)
        if size > 2147483647.0:
            u = (math.floor(33554432.0 * u) + uniform(state)) / 33554432.0
        return float(math.floor(size * u))
    if size <= 0.0:
        return 0.0
    mask = index_mask(math.ceil(size))
    while True:
        value = random_bits(state, mask)
        if value < size:
            return float(value)


# A seed is scrambled by x -> 69069 x + 1. These give the outcome of any number of steps at once.
_MULTIPLIERS = np.cumprod(np.full(51 + BLOCK, 69069, np.uint32), dtype=np.uint32)
_INCREMENTS = np.cumsum(_MULTIPLIERS, dtype=np.uint32) - _MULTIPLIERS + np.uint32(1)


def seed_words(kind: int, seed: int) -> UInt32s:
    """The generator's words after `set.seed(seed)`."""
    words = (_MULTIPLIERS * np.uint32(seed & _WORD) + _INCREMENTS)[50:]
    if kind == LECUYER:
        words = words[words < _M2]
    elif kind == TWISTER:
        words[0] = BLOCK
    return words[: SEED_LENGTHS[kind]]


def load_words(state: UInt32s, words: UInt32s) -> None:
    """Give the state's generator these words, mending those it cannot work with."""
    seed = state[SEED : SEED + len(words)]
    seed[:] = words
    kind = state[KIND]
    if kind == TWISTER:
        if seed[0] < BLOCK:
            _set_key(state, seed[1:])
    elif kind != LECUYER:
        if kind == WICHMANN_HILL:
            seed %= np.array([30269, 30307, 30323], np.uint32)
        seed[seed == 0] = 1
        if kind == SUPER_DUPER:
            seed[1] |= 1


def lecuyer_jump(words: list[int], log2_steps: int) -> list[int]:
    """MRG32k3a's six words after 2^`log2_steps` draws: 127 for a stream, 76 for a substream."""
    jumped: list[int] = []
    halves = ((-810728, 1403580, 0), _M1, words[:3]), ((-1370589, 0, 527612), _M2, words[3:])
    for recurrence, modulus, half in halves:
        step = np.array([(0, 1, 0), (0, 0, 1), recurrence], object)
        for _ in range(log2_steps):
            step = step.dot(step) % modulus
        jumped += (step.dot(np.array(half, object)) % modulus).tolist()
    return jumped
