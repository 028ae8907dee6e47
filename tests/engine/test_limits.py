"""Past the limits on depth there is an R error, never a crash. Each runs in a process of its own."""

import subprocess
import sys

import pytest

DEEP_LIST = "l <- list(); for (i in 1:50000) l <- list(l); "
TOO_DEEP = [
    "f <- function(n) do.call(f, list(n + 1)); f(1)",
    "e <- quote(eval(e)); eval(e)",
    "print.z <- function(x) print(x); structure(1, class = 'z')",
    "eval(parse(text = paste(rep('1', 50000), collapse = '+')))",
    "e <- 1; for (i in 1:50000) e <- call('tryCatch', e, error = stop); eval(e)",
    *(DEEP_LIST + call for call in ("unlist(l)", "l", "serialize(l, NULL)", "deparse(l)")),
]


@pytest.mark.parametrize("code", TOO_DEEP)
def test_too_deep_is_an_r_error(code):
    command = [sys.executable, "-m", "rlite", "-e", code]
    done = subprocess.run(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == 1
    assert "nested too deeply" in done.stderr


def test_long_chains_of_promises_and_terms_work(run):
    code = """f <- function(n, total) if (n == 0) total else f(n - 1, total + 1)
    options(rlite.native = FALSE); f(4900, 0)
    nchar(deparse1(str2lang(paste(rep("x", 5000), collapse = "+")), "")) > 15000"""
    assert run(code) == "[1] 4900\n[1] TRUE\n"


@pytest.mark.parametrize(
    "code",
    [
        "lm(V1 ~ .^12, as.data.frame(matrix(1, 2, 40)))",
        "lm(y ~ g, data.frame(y = 1, g = factor(1:2e5)))",
        "lm(y ~ a:b, data.frame(y = 1, a = factor(1:500), b = factor(1:500)))",
    ],
)
def test_a_model_with_too_many_columns_is_refused(run, code):
    assert "more than 20000 columns" in run(f"tryCatch({code}, error = conditionMessage)")
