"""Each way of factoring a mixed model gives what the dense formulas give."""

import numpy as np
import pytest

from rlite.numerics.mixed_models import Factored, System, Term, triangles


@pytest.mark.parametrize(
    ("levels", "nested", "route"),
    [((12, 5), False, "small"), ((260, 120), False, "dense"), ((360, 120), True, "sparse")],
)
def test_factoring_agrees_with_dense_algebra(levels, nested, route):
    rng, rows = np.random.default_rng(1), 1500
    first = rng.integers(levels[0], size=rows)
    second = first // 3 if nested else rng.integers(levels[1], size=rows)
    slopes = np.column_stack([np.ones(rows), rng.normal(size=rows)])
    terms = [Term(first, levels[0], slopes), Term(second, levels[1], slopes)]
    columns, weights = rng.normal(size=(rows, 2)), rng.uniform(0.5, 2, rows)
    theta = np.array([0.9, 0.2, 0.5, 1.3, -0.4, 0.3])
    system = System(terms, columns, weights)
    assert route == ("small" if system.is_small else "dense" if system.is_dense else "sparse")

    factors = triangles(theta, [2, 2])
    pairs = zip(terms, factors, strict=True)
    z = np.hstack([term.matrix() @ np.kron(np.eye(term.levels), each) for term, each in pairs])
    precision = (z.T * weights) @ z + np.eye(z.shape[1])
    inverse, sums = np.linalg.inv(precision), (z.T * weights) @ columns
    found = Factored(system, theta)
    assert found.log_determinant == pytest.approx(np.linalg.slogdet(precision)[1])
    assert found.gram == pytest.approx((columns.T * weights) @ columns - sums.T @ inverse @ sums)
    assert np.concatenate(found.modes(np.array([0.0, 1]))).ravel() == pytest.approx(
        inverse @ sums[:, 1]
    )
    assert found.variances()[0][0] == pytest.approx(factors[0] @ inverse[:2, :2] @ factors[0].T)
    assert found.variances()[1][-1] == pytest.approx(factors[1] @ inverse[-2:, -2:] @ factors[1].T)
