import numpy as np
import pytest

from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Coded, Design
from rlite.numerics.householder import decompose, triangle_of, without_aliased
from rlite.numerics.least_squares import NotFinite, least_squares


def mixed_design(rows, rng):
    def factor(levels):
        return Coded(rng.integers(1, levels + 1, rows, np.int32), np.eye(levels, levels - 1, -1))

    x, first, second = rng.normal(50, 1, rows), factor(7), factor(5)
    return Design(rows, [(), (x,), (first,), (second,), (first, second), (second, x)])


@pytest.mark.parametrize("rows", [500, 80_000])
@pytest.mark.parametrize("weighted", [False, True])
def test_codes_and_blocks_give_the_fit_of_the_whole_matrix(rows, weighted):
    rng = np.random.default_rng(1)
    design, y = mixed_design(rows, rng), rng.normal(size=(rows, 2))
    weights = rng.uniform(0, 2, rows) if weighted else None
    roots = np.sqrt(weights)[:, None] if weighted else 1
    x = design.matrix()
    expected = np.linalg.lstsq(x * roots, y * roots)[0]
    solution = least_squares(design, y, weights)
    np.testing.assert_allclose(solution.coefficients, expected, rtol=1e-6, atol=1e-9)
    np.testing.assert_allclose(solution.residuals(), y - x @ expected, atol=1e-8)
    gram = solution.triangle.T @ solution.triangle
    np.testing.assert_allclose(gram, (x * roots).T @ (x * roots), rtol=1e-9, atol=1e-6)


def test_large_factors_are_never_written_out():
    blocks = Blocks(mixed_design(80_000, np.random.default_rng(2)))
    assert (len(blocks.coded), blocks.dense.width) == (3, 6)


def test_merged_triangles_drop_the_columns_that_one_decomposition_drops():
    x = np.random.default_rng(3).normal(size=(600, 130))
    x[:, 3], x[:, 60] = 0, x[:, 1] - x[:, 59]
    x[:, 129] = x[:, 60] + x[:, 128]
    merged = triangle_of(np.vstack([triangle_of(x[:250]), triangle_of(x[250:])]))
    factor, kept = without_aliased(merged, np.maximum(1e-7 * np.linalg.norm(x, axis=0), 1e-7))
    assert sorted(set(range(130)) - set(kept)) == [3, 60, 129]
    np.testing.assert_allclose(
        np.abs(factor[:, kept]), np.abs(decompose(x[:, kept], 0).triangle), atol=1e-10
    )


@pytest.mark.parametrize("rows", [5, 500, 80_000])
def test_infinite_values_are_refused_by_where_they_are(rows):
    good = np.arange(rows, dtype=float)
    bad = np.append(good[1:], np.inf)
    for x, y, culprit in ((bad, good, "x"), (good, bad, "y")):
        with np.errstate(all="ignore"), pytest.raises(NotFinite, match=culprit):
            least_squares(Design(rows, [(), (x,)]), y)
