"""Regular two-level fractional factorial designs.

A column of a design of 2^k runs is an int whose bits say which of the k basic factors it is the
product of, so the product of two columns is their exclusive or.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rlite.numerics.kernels import Ints

Columns = tuple[int, ...]


@functools.cache
def _parities(runs: int) -> Ints:
    return (np.bitwise_count(np.arange(runs)[:, None] & np.arange(runs)) % 2).astype(np.int64)


def basic_columns(runs: int) -> Columns:
    return tuple(1 << bit for bit in range(runs.bit_length() - 1))


def levels(runs: int, columns: Sequence[int]) -> Ints:
    """The -1s and 1s of the columns, with the runs in standard order."""
    return 1 - 2 * _parities(runs)[::-1][:, list(columns)]


@functools.cache
def _krawtchouk(size: int, weight: int) -> list[int]:
    return [
        sum(
            (-1) ** j * math.comb(weight, j) * math.comb(size - weight, length - j)
            for j in range(length + 1)
        )
        for length in range(1, size + 1)
    ]


def word_lengths(runs: int, columns: Sequence[int]) -> list[int]:
    """How many words of length 1, 2, ... the defining relation has, by MacWilliams' identities."""
    weights = Counter(_parities(runs)[:, list(columns)].sum(1).tolist())
    terms = (
        [count * k for k in _krawtchouk(len(columns), weight)] for weight, count in weights.items()
    )
    return [sum(each) // runs for each in zip(*terms, strict=True)]


def resolution(runs: int, columns: Sequence[int]) -> float:
    return next((at for at, count in enumerate(word_lengths(runs, columns), 1) if count), math.inf)


def _fingerprint(runs: int, columns: Columns) -> tuple[int, ...]:
    """The same for designs that differ only in labelling: each column's pattern of weights."""
    table = _parities(runs)[:, list(columns)]
    return tuple(sorted(((table.sum(1) + 3) ** 9 @ table).tolist()))


@functools.cache
def catalogue(runs: int, size: int) -> list[Columns]:
    """Designs of `size` factors, in order of aberration (Chen, Sun and Wu 1993).

    They are built up a column at a time, keeping one of each kind. Above 16 runs that covers
    resolution IV and more; with more factors than that allows, the best design is known to be the
    odd columns together with the best design of half the runs (Butler 2003).
    """
    basic = basic_columns(runs)
    if size <= len(basic):
        return [basic[:size]]
    if runs > 16 and size > runs // 2:
        odd = [column for column in range(runs) if column.bit_count() % 2 and column not in basic]
        halves = catalogue(runs // 2, size - runs // 2)
        return [
            (*basic, *sorted(odd + [c << 1 | c.bit_count() % 2 for c in half])) for half in halves
        ]
    found: dict[tuple[int, ...], Columns] = {}
    for smaller in sorted(catalogue(runs, size - 1)):
        taken = {a ^ b for a, b in itertools.combinations(smaller, 2)} if runs > 16 else set()
        for column in sorted(set(range(1, runs)) - taken - set(smaller)):
            design = (*basic, *sorted((*smaller[len(basic) :], column)))
            key = _fingerprint(runs, design)
            found[key] = min(found.get(key, design), design)
    return sorted(found.values(), key=lambda design: (word_lengths(runs, design), design))


def span(generators: Sequence[int]) -> list[int]:
    """All products of the generators, the empty one first."""
    products = [0]
    for generator in generators:
        products += [product ^ generator for product in products]
    return products


def _subgroups(allowed: set[int], count: int, chosen: Columns = ()) -> Iterator[Columns]:
    if len(chosen) == count:
        yield chosen
        return
    products = span(chosen)
    for column in sorted(allowed):
        coset = [column ^ product for product in products]
        if column > max(chosen, default=0) and column == min(coset) and allowed.issuperset(coset):
            yield from _subgroups(allowed, count, (*chosen, column))


def block_generators(runs: int, columns: Columns, count: int, spare_pairs: bool) -> Columns | None:
    """Columns that split the runs into 2^count blocks, and confound the fewest short interactions.

    No main effect is confounded, and with `spare_pairs` no two-factor interaction.
    """
    pairs, triples = (
        Counter(functools.reduce(int.__xor__, word) for word in itertools.combinations(columns, n))
        for n in (2, 3)
    )
    allowed = set(range(1, runs)) - set(columns) - (set(pairs) if spare_pairs else set())

    def damage(generators: Columns) -> tuple[int, ...]:
        lost = span(generators)[1:]
        return (
            sum(pairs[c] for c in lost),
            sum(triples[c] for c in lost),
            -sum(map(int.bit_count, lost)),
        )

    return min(_subgroups(allowed, count), key=damage, default=None)
