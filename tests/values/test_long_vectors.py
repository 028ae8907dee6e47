"""The vectorised paths for long vectors agree with the plain definitions."""

import math

import numpy as np
import pytest

from rlite.numerics import summation
from rlite.numerics.rounding import round_decimal, rounded
from rlite.numerics.sorting import stable_order
from rlite.values import NA_INT, NA_REAL, character, double, integer
from rlite.values.grouping import distinct_positions, group_codes, match_positions

SIZE = 40_000
RANDOM = np.random.default_rng(1)
KEYS = {
    "normal": RANDOM.normal(size=SIZE),
    "ties": RANDOM.normal(size=SIZE).round(1),
    "one bit apart": np.append(1 + RANDOM.integers(0, 99, SIZE) * 2.0**-52, [-np.inf, np.inf]),
    "signed zeros": RANDOM.choice([0.0, -0.0, 1.0], SIZE),
    "narrow": RANDOM.integers(-5, 5, SIZE).astype(np.int32),
    "wide": RANDOM.integers(-(2**31) + 1, 2**31, SIZE).astype(np.int32),
}


@pytest.mark.parametrize("name", KEYS)
def test_order_is_stable(name):
    assert np.array_equal(stable_order(KEYS[name]), KEYS[name].argsort(kind="stable"))


def vectors():
    for name, keys in KEYS.items():
        yield pytest.param(double(keys) if keys.dtype.kind == "f" else integer(keys), id=name)
    yield pytest.param(integer(RANDOM.choice([NA_INT, 1, 7], SIZE)), id="integer NA")
    texts = character(["ab", "".join(["a", "b"]), None, "c"])
    yield pytest.param(texts.take(RANDOM.integers(0, 4, 3 * SIZE)), id="equal texts, two objects")


@pytest.mark.parametrize("x", list(vectors()))
def test_groups_are_numbered_by_first_appearance(x):
    items, first = x.data.tolist(), {}
    earliest = [first.setdefault(item, at) for at, item in enumerate(items)]
    codes, firsts = group_codes(x)
    assert firsts.tolist() == distinct_positions(x).tolist() == list(first.values())
    assert firsts[codes].tolist() == earliest
    half = x.take(np.arange(len(x) // 2))
    assert match_positions(x, half).tolist() == [at if at < len(half) else -1 for at in earliest]


def test_na_and_nan_are_two_groups():
    codes, _ = group_codes(double([NA_REAL, math.nan, -math.nan, 0.0] * SIZE))
    assert codes[:8].tolist() == [0, 1, 1, 2] * 2


@pytest.mark.parametrize("size", [1, 100, 5000, 300_000])
def test_sums_that_cancel_are_accumulated_in_order(size):
    numbers = np.random.default_rng(size).normal(size=size)
    numbers -= numbers.mean()
    assert summation.total(numbers) == float(np.cumsum(numbers, dtype=np.longdouble)[-1])


def test_group_means_equal_the_mean_of_each_group():
    numbers, sizes = KEYS["normal"][:1000], np.array([1, 2, 497, 500])
    expected = [summation.mean(part) for part in np.split(numbers, np.cumsum(sizes)[:-1])]
    assert summation.run_means(numbers, sizes).tolist() == expected


@pytest.mark.parametrize("digits", [1, 3, 12])
def test_compiled_rounding_agrees_near_ties(digits):
    numbers = np.concatenate([np.arange(-2000, 2000) / 2000, KEYS["normal"][:2000] * 1e3])
    careful = rounded(numbers, np.array([float(digits)])).tolist()
    assert [round_decimal(number, digits) for number in numbers.tolist()] == careful
