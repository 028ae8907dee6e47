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


def test_each_expression_is_timed(run):
    timing = ".Call(do_microtiming, list(quote(Sys.sleep(0.01)), 1), globalenv(), 2L, NULL)"
    assert (
        run(f".packageName <- 'microbenchmark'; t <- {timing}; c(length(t), t[1] > 9e6)")
        == "[1] 2 1\n"
    )
