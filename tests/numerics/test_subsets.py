import itertools

import numpy as np
import pytest

from rlite.numerics import subsets


def problem(seed):
    random = np.random.default_rng(seed)
    columns = random.normal(size=(30, 9)) + random.normal(size=(30, 1))
    sums = {
        subset: np.linalg.lstsq(columns[:, subset], columns[:, -1])[1][0]
        for size in range(1, 9)
        for subset in itertools.combinations(range(8), size)
    }
    return np.linalg.qr(columns, mode="r"), sums


@pytest.mark.parametrize(("seed", "largest", "keep"), [(1, 8, 1), (2, 3, 4), (3, 8, 10)])
def test_branch_and_bound_agrees_with_trying_everything(seed, largest, keep):
    triangle, sums = problem(seed)
    ranked = (
        sorted((s for s in sums if len(s) == size), key=sums.get) for size in range(1, largest + 1)
    )
    expected = {subset: sums[subset] for each in ranked for subset in each[:keep]}
    assert subsets.exhaustive(triangle, largest, keep) == pytest.approx(expected)


# As in leaps, a size is passed over if the search starts at a subset that no swap improves.
@pytest.mark.parametrize(("seed", "sizes"), [(3, 6), (4, 5), (5, 6), (7, 6)])
def test_no_single_swap_improves_on_sequential_replacement(seed, sizes):
    triangle, sums = problem(seed)
    found = subsets.sequential_replacement(triangle, 6)
    assert set(map(len, found)) == set(range(1, sizes + 1))
    for size in range(1, sizes + 1):
        best = min((s for s in found if len(s) == size), key=found.get)
        near = [sums[s] for s in sums if len(s) == size and len(set(s) - set(best)) <= 1]
        assert found[best] == pytest.approx(min(near))
