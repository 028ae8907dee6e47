"""Machine code must do exactly what the general tier does, also where it hands back."""

import io
import random

import pytest

import rlite
from rlite.engine.native import lowering

SCALARS = ["a", "b", "k", "n", "flag"]
SUMMARIES = ["sum", "mean", "max", "min", "which.max", "length", "var", "sd"]
PRELUDE = """
set.seed(%d)
a <- 1.5; b <- -2; k <- 3L; n <- 2147480000L; flag <- TRUE
x <- c(0.5, 2, -1, 7, NA, 3, 1e308, 4); counts <- c(1L, 5L, NA, 2L, 9L, 0L, 3L, 3L)
seen <- rep(FALSE, 8); m <- matrix(1:12 / 2, 3); grown <- numeric(0); alias <- x
p <- list(rate = 2, sizes = c(3, 1, 2))
half <- function(v, by = 2) if (v > 100) stop("too big") else v / by
fact <- function(v) if (v <= 1) 1L else as.integer(v) * fact(v - 1)
total <- function(v) { s <- 0L; for (e in v) { if (is.na(e)) next; s <- s + e }; s }
v <- c(0.25, 2, 3); square <- matrix(rnorm(9), 3)
spread <- function(u) { d <- u - mean(u); d[1] <- 0; u <- d^2; sum(u) }
noisy <- function(v) v + rnorm(1)
"""
EPILOGUE = (
    "dput(list(a, b, k, n, flag, x, counts, seen, m, grown, v, alias, runif(1)), control = 'all')"
)


def expression(rng, depth=0):
    def inner():
        return expression(rng, depth + 1)

    if depth > 2 or rng.random() < 0.25:
        return rng.choice(
            [*SCALARS, "i", "i", "1", "2L", "0", "0.25", "-3L", "TRUE", "7", "p$rate"]
        )
    forms = [
        lambda: f"({inner()} {rng.choice(['+', '-', '*', '/', '%%', '%/%'])} {inner()})",
        lambda: f"({inner()} {rng.choice(['+', '-', '*'])} {inner()})",
        lambda: f"({inner()} {rng.choice(['<', '==', '>=', '&', '|', '&&', '||'])} {inner()})",
        lambda: (
            f"{rng.choice(['sqrt', 'abs', 'floor', 'round', '-', '!', 'is.na', 'as.integer'])}({inner()})"
        ),
        lambda: f"{rng.choice(['max', 'min'])}({inner()}, {inner()})",
        lambda: f"{rng.choice(['x', 'counts', 'seen'])}[i %% {rng.choice([8, 9])} + 1]",
        lambda: rng.choice(
            ["m[i %% 3 + 1, 2]", "p$sizes[[i %% 3 + 1]]", "length(grown)", "nrow(m)"]
        ),
        lambda: rng.choice(
            [f"half({inner()})", "fact(i %% 15)", "total(counts)", f"noisy({inner()})"]
        ),
        lambda: rng.choice(["runif(1)", "rnorm(1, a)", "sample(6, 1)", "sample(c(-1, 1), 1)"]),
        lambda: f"(if (i %% 2 == 0) {inner()} else {inner()})",
        lambda: f"({inner()})^2",
        lambda: rng.choice(
            [f"dnorm({inner()}, sd = a, log = TRUE)", f"plogis({inner()})", "pexp(b, lower = flag)"]
        ),
        lambda: f"{rng.choice(SUMMARIES)}({vector(rng, depth + 1)})",
        lambda: f"{rng.choice(SUMMARIES)}({vector(rng, depth + 1)})",
        lambda: f"spread({vector(rng, depth + 1)})",
    ]
    return f"({rng.choice(forms)()})"


def vector(rng, depth=0):
    def inner():
        return vector(rng, depth + 1)

    def scalar():
        return expression(rng, depth + 1)

    if depth > 2 or rng.random() < 0.3:
        return rng.choice(
            ["v", "v", "p$sizes", "(1:3)", "m[, 2]", "rnorm(3, v)", "sample(v)", "rpois(3, 2)"]
        )
    forms = [
        lambda: (
            f"({inner()} {rng.choice(['+', '-', '*', '/', '>', '%%'])} {rng.choice([inner, scalar])()})"
        ),
        lambda: f"{rng.choice(['abs', 'cumsum', 'sqrt', 'round'])}({inner()})",
        lambda: f"c({scalar()}, {scalar()}, 1L)",
        lambda: f"ifelse(v > 1, {inner()}, 0)",
        lambda: rng.choice(
            ["v[v > 0.5]", "counts[c(1, 2, 4)]", "sample(9, 3, replace = TRUE)", "sample(2:7, 3)"]
        ),
        lambda: f"rep({scalar()}, 3)",
        lambda: f"pnorm({inner()}, {scalar()})",
        lambda: rng.choice(
            [f"c({inner()}, {scalar()})[-(i %% 5)]", "c(m[2:3, c(1, i %% 5)], 1)[1:3]"]
        ),
        lambda: rng.choice(
            [f"(square %*% {inner()})", f"t({inner()} %*% square)", f"(t(m) %*% {inner()})"]
        ),
        lambda: rng.choice(
            [f"(t({inner()}) %*% {inner()})", "(square %*% m)[, 2]", "(t(square) - square * a)"]
        ),
    ]
    return rng.choice(forms)()


def statement(rng, depth=0):
    def block():
        return (
            "{\n" + "\n".join(statement(rng, depth + 1) for _ in range(rng.randint(1, 3))) + "\n}"
        )

    forms = [
        lambda: f"a <- {rng.choice(['b', 'k', 'x[i]'])} <- {expression(rng)}",
        lambda: f"{rng.choice(SCALARS)} <- {expression(rng)}",
        lambda: f"{rng.choice(SCALARS)} <- {expression(rng)}",
        lambda: f"{rng.choice(['x', 'counts', 'seen'])}[i %% 8 + 1] <- {expression(rng)}",
        lambda: f"m[i %% 3 + 1, i %% 4 + 1] <- {expression(rng)}",
        lambda: f"grown[length(grown) + 1] <- {expression(rng)}",
        lambda: "n <- n + 150L",
        lambda: f"v <- {vector(rng)}",
        lambda: f"m[, i %% 5] <- {vector(rng)}",
        lambda: (
            f"if (i %% {rng.randint(2, 9)} == 0) {rng.choice(['next', 'cat(i, a, k, fill = TRUE)'])}"
        ),
        lambda: f"if (i == {rng.randint(10, 50)}) break",
    ]
    if depth < 2:
        forms += [
            lambda: f"if (i %% 3 == 1) {block()} else {block()}",
            lambda: f"if ({expression(rng)} > 0) {block()}",
            lambda: (
                f"for (j{depth} in {rng.choice(['1:3', '2:1', 'seq_len(2)', 'alias', 'c(a, 2)'])}) {block()}"
            ),
            lambda: (
                f"{{ w{depth} <- 0; while (w{depth} < 3) {{ w{depth} <- w{depth} + 1; {block()} }} }}"
            ),
        ]
    return rng.choice(forms)()


def program(seed):
    rng = random.Random(seed)
    body = "\n".join(statement(rng) for _ in range(rng.randint(2, 5)))
    loop = rng.choice(["for (i in 1:40) {%s}", "i <- 0; while (i < 40) { i <- i + 1\n%s}"]) % body
    report = "function(c) { cat(class(c)[1], conditionMessage(c), '\\n'); tryInvokeRestart('muffleWarning') }"
    guarded = f"try(withCallingHandlers({{ {loop} }}, condition = {report}), silent = TRUE)"
    return "\n".join([PRELUDE % seed, guarded, EPILOGUE])


def output(code, native):
    r = rlite.Interpreter(stderr=io.StringIO())
    return r.capture(f"options(rlite.native = {native})\n{code}")


@pytest.fixture
def entries(monkeypatch):
    """What each entry into machine code left for the general tier."""
    left, run = [], lowering.Unit.run
    monkeypatch.setattr(lowering.Unit, "run", lambda *args: left.append(run(*args)) or left[-1])
    return left


@pytest.mark.parametrize("first", range(0, 200, 25))
def test_random_programs_agree_with_the_general_tier(first, entries):
    for seed in range(first, first + 25):
        assert output(program(seed), "TRUE") == output(program(seed), "FALSE"), program(seed)
    assert None in entries
    assert any(entries), "no program was handed back"


@pytest.mark.parametrize("seed", range(30))
def test_random_functions_under_sapply_agree(seed, entries):
    body = expression(random.Random(seed))
    code = f"dput(try(suppressWarnings(lapply(1:60, function(i) {body})), silent = TRUE), control = 'all')"
    code = "\n".join([PRELUDE % seed, code, EPILOGUE])
    assert output(code, "TRUE") == output(code, "FALSE"), code


@pytest.mark.parametrize(
    "call",
    [
        "dgamma(i, 2, rate = 3)",
        "pgamma(i, 2, scale = 3)",
        "dpois(i / 2, 3)",
        "qt(i / 50, 4)",
        "dchisq(i, 2, 1)",
    ],
)
def test_distribution_functions_agree(call):
    code = f"s <- 0; suppressWarnings(for (i in 1:40) s <- s + {call}); print(s, digits = 12)"
    assert output(code, "TRUE") == output(code, "FALSE")


def test_recursion_that_overflows_warns_once_and_gives_na(entries):
    code = """fact <- function(n) if (n <= 1L) 1L else n * fact(n - 1L)
    for (k in 1:30) v <- fact(5L)
    fact(12L); tryCatch(fact(14L), warning = conditionMessage)"""
    assert output(code, "TRUE") == '[1] 479001600\n[1] "NAs produced by integer overflow"\n'
    assert entries


def test_a_redefined_function_is_noticed():
    code = """f <- function() { s <- 0; for (i in 1:50) s <- s + sqrt(4); s }
    f(); sqrt <- function(x) 10; f(); `+` <- function(a, b) 7; f()"""
    assert output(code, "TRUE") == "[1] 100\n[1] 500\n[1] 7\n"


@pytest.mark.parametrize(
    "code", ["repeat s <- s + 1", "f <- function(n) if (n < 2) 1 else f(n - 1) + f(n - 1); f(90)"]
)
def test_a_timeout_stops_machine_code(code, entries):
    r = rlite.Interpreter()
    r.eval("options(rlite.native = TRUE); s <- 0")
    with pytest.raises(TimeoutError):
        r.eval(code, timeout=0.5)
    assert r.eval("s >= 0") is True


def test_recursion_on_vectors_stays_in_the_general_tier(entries):
    code = """qs <- function(v) if (length(v) <= 1) v else { r <- v[-1]; c(qs(r[r < v[1]]), v[1], qs(r[r >= v[1]])) }
    is.unsorted(qs(sin(1:300)))"""
    assert output(code, "TRUE") == "[1] FALSE\n"
    assert not entries
