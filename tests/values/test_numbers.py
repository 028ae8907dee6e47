"""The vectorised ways to write numbers agree with the one-at-a-time ways."""

import numpy as np
import pytest

from rlite.values import NA_REAL
from rlite.values.core.digits import number_text
from rlite.values.numbers import number_layout, number_texts, write_number

EDGES = [0.0, -0.0, 1e5, 99999.5, 9.9999996, 0.00099999, 0.15, 1e15, 1e-310, 1e308, np.inf, NA_REAL]


def samples(seed):
    random = np.random.default_rng(seed)
    for _ in range(25):
        numbers = random.normal(size=120) * 10.0 ** random.integers(-8, 17)
        yield np.array([float(f"{x:.{random.integers(1, 18)}g}") for x in numbers])
        yield np.array([float(f"{x:.{seed}g}") for x in numbers])
        yield np.append(np.round(random.normal(size=60), 1), random.choice(EDGES, 2))


@pytest.mark.parametrize("digits", [1, 3, 7, 15, 17])
def test_long_vectors_get_the_layout_of_their_elements(digits):
    for numbers in samples(digits):
        assert number_layout(numbers, digits) == number_layout(numbers.tolist(), digits)


@pytest.mark.parametrize("digits", [1, 3, 7, 15, 17])
def test_each_number_is_written_in_its_own_layout(digits):
    for numbers in samples(digits):
        expected = [write_number(x, number_layout([x], digits)) for x in numbers.tolist()]
        assert [number_text(x, digits) for x in numbers.tolist()] == expected
        assert number_texts(numbers, digits) == expected
