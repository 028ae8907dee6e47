"""Stand-ins for compiled routines. The expected values are those of the originals in GNU R."""

import pytest


@pytest.mark.parametrize(
    ("package", "call", "expected"),
    [
        ("plyr", "`_plyr_split_indices`, c(2L, 1L, 2L), 3", "list(2L, c(1L, 3L), integer())"),
        ("plyr", "loop_apply_, 2L, function(i) if (i > 1) -i, globalenv()", "list(NULL, -2L)"),
        (
            "pROC",
            "'_pROC_delongPlacementsCpp', "
            "list(cases = c(2, 3, 5), controls = c(1, 2, 2, 4), direction = '>')",
            "list(theta = 0.25, X = c(0.5, 0.25, 0), Y = c(0, 1, 1, 4) / 6)",
        ),
    ],
)
def test_a_stand_in_answers_as_the_routine_does(run, package, call, expected):
    assert run(f".packageName <- '{package}'; all.equal(.Call({call}), {expected})") == "[1] TRUE\n"


def test_the_shortest_beta_interval_is_found(run):
    found = ".C('binom_bayes', 18L, 60L, 18.5, 42.5, 0.025)"
    assert (
        run(f".packageName <- 'binom'; with({found}, c(lcl, ucl))") == "[1] 0.1914955 0.4186470\n"
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "AR1_recalc, x, sizes, 3L, 0.5, 0",
            "c(1, 0.7788008, 0.7788008, 1, 1.810214, 3.620428, 2, 2.589015, 6.462055, 0.06185961)",
        ),
        (
            "ARMA_factList, c(0.5, 0.3), 1L, 1L, 1:3, 2L, sizes, double(9), 0",
            "c(1, -0.4016615, 0.05970568, 0, 1.077651, -0.424531, 0, 0, 1.079304, 0.1511)",
        ),
        ("compSymm_matList, 0.2, -0.5, sizes, double(9)", "ifelse(c(diag(3)), 1, 0.324751)"),
        (
            "ARMA_unconstCoef, 2L, 2L, c(3, 2, 4, 1) / 10",
            "c(0.7884574, 0.4054651, 0.7621401, 0.2006707)",
        ),
        ("gls_loglik, x, c(3L, 2L, 1L), 0, 0, 0, NAOK = TRUE", "c(-0.6931472, -0.6263815)"),
    ],
)
def test_generalised_least_squares_has_its_routines(run, call, expected):
    given = "sizes <- c(3L, 1L, 3L, 9L, 3L, 0L); x <- c(1, 1, 1, 1, 2, 4, 2, 3, 7)"
    check = f"all.equal(unname(unlist(.C({call}))), {expected}, tolerance = 1e-6)"
    assert run(f".packageName <- 'nlme'; {given}; {check}") == "[1] TRUE\n"


def test_each_expression_is_timed(run):
    timing = ".Call(do_microtiming, list(quote(Sys.sleep(0.01)), 1), globalenv(), 2L, NULL)"
    assert (
        run(f".packageName <- 'microbenchmark'; t <- {timing}; c(length(t), t[1] > 9e6)")
        == "[1] 2 1\n"
    )


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            "unlist(.C(mixed_loglik, x, sizes, c(0.5, 2), c(1L, 1L, 0L, 4L, 4L), 0, 0, 0)[c('logLik', 'lRSS')])",
            "c(-10.568911410065, 0.777394487661892)",
        ),
        (
            "abs(.C(mixed_EM, x, sizes, c(0.5, 2), 3L, c(4L, 4L), 1L, 0, double(2), 0, 0)$precvec)",
            "c(0.644432901684006, 1.93737049111859)",
        ),
        (
            ".C(mixed_estimate, x, sizes, c(0.5, 2), 1L, 0, double(45), FALSE, 0)$estimates[c(37, 39, 43, 44)]",
            "c(0.419159806349418, 0.109564286192356, -0.463690516029715, 1.58838096512951)",
        ),
        (
            ".C(symm_fullCorr, c(0.3, -1, 2), 3L, double(3))$corr",
            "c(-0.231742012517754, 0.663802790262242, -0.830956165072221)",
        ),
        (
            ".C(spatial_matList, c(1, -1), 1L, 1:3, c(3L, 1L, 2L, 9L, 3L, 0L), 1, double(9))$mat[2:3]",
            "c(0.506039206907409, 0.350280656588918)",
        ),
    ],
)
def test_nested_effects_and_general_correlations_have_their_routines(run, call, expected):
    given = """x <- c(rep(1, 24), 1, 2, 3, 5, 1, 4, 2, 7, 2, 3, 7, 8, 1, 6, 0, 9)
    sizes <- c(8, 8, 5, 2, 9, 1, 1, 0, 0, 4, 2, 1, 1, 0, 1, 2, 6, 1, 1, 2, 1, 4, 3, 1, 0,
        0, 2, 4, 6, 8, 12, 16, 32, 2, 2, 2, 2, 4, 4, 8, 8, 0, 1, 3, 4, 11, 14, 24, 44,
        0, 1, 3, 4, 9, 12, 18, 36, 1, 2, 1, 5, 3, 6, 9, 9)"""
    check = f"all.equal(unname({call}), {expected})"
    assert run(f".packageName <- 'nlme'; {given}; {check}") == "[1] TRUE\n"


def test_a_bivariate_probability_has_its_routine(run):
    found = ".Fortran('smvbvt', 0, 4L, c(0, -1), c(1, 2), c(0L, 2L), 0.4)[[1]]"
    assert run(f".packageName <- 'mnormt'; print({found}, 12)") == "[1] 0.616309263396\n"
