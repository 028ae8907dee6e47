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
