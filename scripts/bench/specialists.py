"""The million-row fits, warm and with standard errors, in the libraries that specialise in them."""

import statistics
import time
from collections.abc import Callable, Iterator

import glum
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from runners import RLITE, gnu_r, run

import rlite

_DATA = """set.seed(3); n <- 1e6
d <- as.data.frame(matrix(rnorm(n * 10), n)); d$g <- factor(sample(%d, n, replace = TRUE)); d$y <- %s
"""
_NUMBERS = " + ".join(f"V{k}" for k in range(1, 11))
_LINEAR = _DATA % (50, "d$V1 - 2 * d$V2 + as.integer(d$g) / 50 + rnorm(n)")
_LOGISTIC = _DATA % (20, "as.integer(runif(n) < plogis(d$V1 - d$V2 / 2))")
_CSV = """set.seed(1); n <- 1e6
write.csv(data.frame(id = 1:n, x = round(rnorm(n), 5), k = sample(1000, n, TRUE),
                     s = sample(state.name, n, TRUE)), "d.csv", row.names = FALSE)
"""
FIT_HEADER = (
    "Seconds, warm",
    "rlite",
    "glum",
    "fixest",
    "statsmodels",
    "GNU R",
    "rlite's peak MB",
    "GNU R's",
)


def _warm(fit: Callable[[], object], times: int) -> float:
    spent = []
    for _ in range(times + 1):
        started = time.perf_counter()
        fit()
        spent.append(time.perf_counter() - started)
    return statistics.median(spent[1:])


def _warm_in_r(command: list[str], setup: str, call: str, times: int = 5) -> float:
    return statistics.median(run(command, f"{setup}\nfor (i in 0:{times}) timed({call})").times[1:])


def _glum(frame: pd.DataFrame, family: str) -> None:
    model = glum.GeneralizedLinearRegressor(family=family, alpha=0, drop_first=True)
    x = frame.drop(columns="y")
    model.fit(x, frame["y"]).std_errors(x, frame["y"], robust=False)


def _row(name: str, data: str, family: str, fit: str, fixest: str) -> tuple[object, ...]:
    r = rlite.Interpreter()
    r.eval(data + "NULL")
    frame, formula = r["d"], f"y ~ {_NUMBERS} + g"
    linear = family == "gaussian"
    model = smf.ols if linear else lambda *args: smf.glm(*args, family=sm.families.Binomial())
    once = run(gnu_r(), f"{data}timed({fit})", weighed=True)
    return (
        name,
        _warm_in_r(RLITE, data, fit),
        _warm(lambda: _glum(frame, family), 5),
        _warm_in_r(gnu_r(), f"{data}library(fixest); setFixest_nthreads(2)", fixest, 3),
        _warm(lambda: model(formula, frame).fit().bse, 1),
        once.times[0],
        round(run(RLITE, f"{data}timed({fit})", weighed=True).megabytes),
        round(once.megabytes),
    )


def fits() -> Iterator[tuple[object, ...]]:
    absorbed = f"y ~ {_NUMBERS} | g, d, vcov = 'iid'"
    yield _row(
        "Linear", _LINEAR, "gaussian", "summary(lm(y ~ ., d))", f"summary(feols({absorbed}))"
    )
    logit = f"summary(feglm({absorbed}, family = 'binomial'))"
    yield _row("Logistic", _LOGISTIC, "binomial", "summary(glm(y ~ ., binomial, d))", logit)


def reading() -> Iterator[tuple[object, ...]]:
    yield (
        "A million rows by four columns",
        _warm_in_r(RLITE, _CSV, 'read.csv("d.csv")'),
        _warm_in_r(gnu_r(), _CSV, 'data.table::fread("d.csv", nThread = 2)'),
        _warm_in_r(gnu_r(), _CSV, 'read.csv("d.csv")', 1),
    )
