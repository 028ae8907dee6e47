"""The reference R has no FrF2, so designs are tested by their properties."""

import pytest


@pytest.mark.parametrize("runs", [8, 12, 20, 24, 36])
def test_screening_designs_are_balanced_and_orthogonal(run, runs):
    run(f"x <- cbind(1, FrF2::desnum(FrF2::pb({runs}, seed = 1)))")
    assert run(f"cat(all(crossprod(x) == {runs} * diag({runs})))") == "TRUE"


def test_folding_clears_main_effects_of_interactions(run):
    run("x <- FrF2::desnum(FrF2::fold.design(FrF2::FrF2(8, 7)))[, 1:7]")
    assert run("cat(nrow(x) == 16 && all(crossprod(x, x[, 1] * x) == 0))") == "TRUE"


def test_a_cube_shows_the_means_of_a_saturated_fit(run):
    run("cube <- FrF2::cubePlot(lm(yield ~ N * P * K, npk), 'N', 'P', 'K')")
    assert (
        run(
            "cat(isTRUE(all.equal(cube, with(npk, tapply(yield, list(N = N, P = P, K = K), mean)))))"
        )
        == "TRUE"
    )
