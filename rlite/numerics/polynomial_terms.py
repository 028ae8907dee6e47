"""All products of some columns up to a degree, and least squares on them.

A term is a sorted tuple of column numbers, each repeated as often as its power.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from rlite.numerics.design import Array, Design
from rlite.numerics.householder import triangle_of

Term = tuple[int, ...]


class TooManyTerms(MemoryError):
    pass


def indicator_columns(x: Array) -> Array:
    return ((x == 0) | (x == 1)).all(0)


def _indicator_products(x: Array, columns: Sequence[int], degree: int) -> Iterator[Term]:
    """Sets of 0/1 columns that are all one in some row. The rows are held as the bits of an int."""
    bits = {j: int.from_bytes(np.packbits(x[:, j] != 0).tobytes()) for j in columns}
    pending: list[tuple[Term, int]] = [((), -1)]
    while pending:
        term, rows = pending.pop()
        yield term
        if len(term) < degree:
            later = (j for j in columns if not term or j > term[-1])
            pending += [((*term, j), shared) for j in later if (shared := rows & bits[j])]


def expansion(x: Array, degree: int, mixed_degree: int, most: int) -> list[Term]:
    """The terms that are not all zero, lowest degree first. Products of different columns go only
    up to `mixed_degree`. Raises TooManyTerms, before making them, if there are more than `most`.
    """
    is_indicator, mixed_degree = indicator_columns(x), max(min(mixed_degree, degree), 1)
    numbers, indicators = (np.flatnonzero(mask).tolist() for mask in (~is_indicator, is_indicator))
    products, count = [], len(numbers) * (degree - mixed_degree) - 1
    for product in _indicator_products(x, indicators, mixed_degree):
        count += math.comb(len(numbers) + mixed_degree - len(product), len(numbers))
        if count > most:
            raise TooManyTerms
        products.append(product)
    terms = [(j,) * power for j in numbers for power in range(mixed_degree + 1, degree + 1)]
    nonzero = x != 0
    for product in products:
        rows = nonzero[nonzero[:, product].all(1)][:, numbers]
        supported = {(): True} if rows.all(1).any() else {}
        for power in range(not product, (mixed_degree - len(product)) * bool(numbers) + 1):
            for chosen in itertools.combinations_with_replacement(range(len(numbers)), power):
                if supported or rows[:, sorted(set(chosen))].all(1).any():
                    terms.append(tuple(sorted((*product, *(numbers[at] for at in chosen)))))
    return sorted(terms, key=lambda term: (len(term), term))


def design_for(x: Array, terms: Sequence[Term]) -> Design:
    """The intercept and the terms."""
    powers: dict[tuple[int, int], Array] = {}

    def power(column: int, exponent: int) -> Array:
        if (column, exponent) not in powers:
            powers[column, exponent] = x[:, column] ** exponent
        return powers[column, exponent]

    parts = [[power(j, len(list(run))) for j, run in itertools.groupby(term)] for term in terms]
    return Design(len(x), [(), *parts], [1] * (len(terms) + 1))


def condensed(x: Array, y: Array, terms: Sequence[Term]) -> tuple[Design, Array]:
    """A least-squares problem with the same solution, in fewer rows if that is worth it.

    Among rows that agree in all the 0/1 columns, every term is zero or a product of the other
    columns alone. There are few of those, so such rows reduce to one small triangle.
    """
    is_indicator = indicator_columns(x)
    flags = is_indicator.tolist()
    plain = [tuple(j for j in term if not flags[j]) for term in ((), *terms)]
    distinct = {term: at for at, term in enumerate(dict.fromkeys(plain))}
    if 2 * len(distinct) > len(terms) or len(x) * len(terms) ** 2 < 1e9:
        return design_for(x, terms), y
    patterns, cell, sizes = np.unique(
        x[:, is_indicator] != 0, axis=0, return_inverse=True, return_counts=True
    )
    heights = np.minimum(sizes, len(distinct))
    if 2 * heights.sum() > len(x):
        return design_for(x, terms), y
    needs = np.zeros((len(plain), x.shape[1]), bool)
    for row, term in enumerate(terms, 1):
        needs[row, term] = True
    sources = np.array([distinct[term] for term in plain])
    reduced, right = np.zeros((len(plain), heights.sum())), np.empty(heights.sum())
    for at, (pattern, stop, height) in enumerate(
        zip(patterns, heights.cumsum(), heights, strict=True)
    ):
        rows, present = cell == at, ~needs[:, is_indicator][:, ~pattern].any(1)
        block = np.column_stack([design_for(x[rows], list(distinct)[1:]).matrix(), y[rows]])
        triangle = triangle_of(block)[:height]
        reduced[present, stop - height : stop] = triangle.T[sources[present]]
        right[stop - height : stop] = triangle[:, -1]
    return Design(len(right), [(reduced.T,)]), right
