import os
import signal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

from rlite import Interpreter, RError, RWarning
from rlite.library.arrow import partitions

# Level "a" of g, which sorts first, and the value 33 of k occur only in the last partition.
DATA = """
set.seed(1); n <- 900
d <- data.frame(x = rnorm(n), z = runif(n, 1, 2), far = 1e4 + rnorm(n), w = rpois(n, 3),
    k = sample(c(2L, 10L), n, TRUE), g = sample(c("b", "B", "c"), n, TRUE), flag = runif(n) > 0.5,
    f = factor(sample(c("lo", "mid", "hi"), n, TRUE), c("lo", "mid", "hi", "never")))
d$g[881:900] <- "a"; d$k[871:885] <- 33L
d <- within(d, { y <- x + z^2 + far + (g == "c") + rnorm(n); hit <- rbinom(n, 1, plogis(x))
    count <- rpois(n, z * exp(x / 3)); size <- rgamma(n, 2, 1 / z); gaps <- replace(x^2, c(3, 700), NA) })
parts <- split(d, rep(1:3, each = 300))
dir.create("parts")
for (i in 1:3) write_parquet(parts[[i]], sprintf("parts/%d.parquet", i))
stored <- open_dataset("parts"); NULL
"""
REPORT = """
report <- function(fit) list(
    numbers = c(coef(fit), sqrt(diag(vcov(fit))), deviance(fit), logLik(fit), BIC(fit), sigma(fit),
        unlist(predict(fit, d[c(1:10, 900), ], se.fit = TRUE))),
    text = capture.output(fit, summary(fit), nobs(fit), if (tables) anova(fit)))
"""


@pytest.fixture
def data(r):
    r.eval(DATA + REPORT + "NULL")
    return r


def assert_agree(r, call, *, tables=True):
    r["tables"] = tables
    expected, found = (r.eval(f"D <- {name}; report({call})") for name in ("d", "stored"))
    np.testing.assert_allclose(found["numbers"], expected["numbers"], rtol=1e-8)
    assert list(found["text"]) == list(expected["text"])


@pytest.mark.parametrize(
    "call",
    [
        "lm(y ~ x * g + f + factor(k) + flag + far + gaps, D, weights = w, subset = z > 1.1)",
        "lm(y ~ poly(z, 3) + scale(far) + I(x - mean(x)) + relevel(factor(g), 'c'), D)",
        "lm(y ~ 0 + cut(x, c(-Inf, 0, Inf)) + x + I(2 * x) + splines::ns(far, knots = 1e4), D)",
        "lm(y ~ poly(z, 4, raw = TRUE) + g + offset(far), D, contrasts = list(g = 'contr.sum'))",
        "glm(factor(hit) ~ gaps + g, binomial, D)",
    ],
)
def test_fits_agree_with_those_in_memory(data, call):
    assert_agree(data, call)


@pytest.mark.parametrize(
    "call",
    [
        "glm(cbind(count, w) ~ x, binomial, D)",
        "glm(count ~ x + offset(log(z)), poisson, D)",
        "glm(size ~ z, Gamma('log'), D, weights = w + 1, start = c(0, 1))",
        "glm(y ~ z + I(2 * z), data = D)",
    ],
)
def test_families_agree_with_those_in_memory(data, call):
    assert_agree(data, call, tables=False)


def test_csv_files_in_pieces_and_named_folders(data, monkeypatch):
    monkeypatch.setattr(partitions, "PIECE_BYTES", 60_000)
    data.eval("""
        for (key in unique(d$k)) {
            dir.create(folder <- paste0("text/k=", key), recursive = TRUE)
            write.csv(subset(d, k == key, -k), file.path(folder, "part.csv"), row.names = FALSE)
        }
        stored <- open_dataset("text"); NULL""")
    assert data.eval("dim(stored)").tolist() == [900, 13]
    assert_agree(data, "lm(y ~ x + g + gaps + factor(k), D)")


def test_quartiles_are_exact_for_large_partitions(r):
    x = np.random.default_rng(1).exponential(size=(30_002, 2)).round(2)
    frame = pd.DataFrame(x, columns=["x", "y"]).sort_values("y", ignore_index=True)
    r["d"], r["stored"] = frame, dd.from_pandas(frame, npartitions=10)
    found = r.eval("summary(lm(y ~ x, stored))$quartiles")
    np.testing.assert_allclose(found, r.eval("quantile(resid(lm(y ~ x, d)))"), rtol=1e-10)


def test_nested_fits_compare_and_a_saved_fit_works_elsewhere(data, tmp_path):
    code = "big <- lm(y ~ x + g, D); anova(update(big, . ~ . - g), big); confint(big)"
    assert data.capture(f"D <- d; {code}") == data.capture(f"D <- stored; {code}")
    data.eval("saveRDS(big, 'fit.rds')")
    with Interpreter() as other:
        shown = other.capture(f"anova(readRDS('{tmp_path}/fit.rds'))")
    assert shown == data.capture("anova(big)")


def test_what_needs_whole_columns_or_rows_is_refused_by_name(data):
    refusals = {
        "lm(y ~ I(x - median(x)), stored)": r"'median\(x\)'",
        "lm(y ~ rank(x), stored)": r"'rank\(x\)'",
        "lm(y ~ cut(x, 3), stored)": r"'cut\(x, 3\)'",
        "lm(y ~ splines::bs(x, df = 5), stored)": "'df' needs quantiles",
        "lm(y ~ I(x * 1:2), stored)": "a vector from outside",
        "local({ log <- cumsum; lm(y ~ log(z), stored) })": r"'log\(z\)'",
        "lm(y ~ x, stored, subset = 1:10)": "'1:10'",
        "lm(y ~ x, stored, subset = k)": "'subset' must be logical",
        "lm(y ~ x, stored, x = TRUE)": "argument 'x'",
        "residuals(lm(y ~ x, stored))": "keeps nothing for each row",
    }
    for code, message in refusals.items():
        with pytest.raises(RError, match=message):
            data.eval(code)


def test_errors_and_warnings_come_back_from_the_workers(data):
    with pytest.raises(RError, match="y values must be 0 <= y <= 1"):
        data.eval("glm(y ~ x, binomial, stored)")
    with pytest.warns(RWarning, match="NaNs produced") as seen:
        data.eval("lm(y ~ log(x), stored)")
    assert len(seen) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("x <- as.character(x)", "has column 'x' as character, not numeric"),
        ("{ rm(z); more <- 1 }", "lacks the column 'z' and has the extra column 'more'"),
    ],
)
def test_a_file_with_other_columns_is_named(data, change, message):
    data.eval(f"write_parquet(within(parts[[2]], {change}), 'parts/2.parquet'); NULL")
    with pytest.raises(RError, match=rf"parts/2\.parquet' differs from the first: it {message}"):
        data.eval("lm(y ~ x, stored)")


def test_a_dask_partition_with_other_types_is_named(r):
    def make(at):
        return pd.DataFrame({"x": ["a", "b"] if at == 2 else [1.0, at], "y": [1.0, 2.0]})

    r["stored"] = dd.from_map(make, range(3), meta=make(0))
    with pytest.raises(RError, match=r"partition 2 differs .* 'x' as character"):
        r.eval("lm(y ~ x, stored)")


def test_a_worker_killed_during_a_fit_changes_nothing(r, tmp_path):
    trigger = tmp_path / "kill"

    def make(at):
        if at == 7 and trigger.exists():
            trigger.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return pd.DataFrame(np.random.default_rng(at).normal(size=(200, 2)), columns=["x", "y"])

    r["stored"] = dd.from_map(make, range(12), meta=make(0))
    undisturbed = r.eval("coef(lm(y ~ x, stored))")
    trigger.touch()
    assert r.eval("coef(lm(y ~ x, stored))").tolist() == undisturbed.tolist()
    assert not trigger.exists()


def test_a_frame_persisted_on_pythons_client_is_fitted_there(scheduler):
    frame = pd.DataFrame({"x": np.arange(20.0), "y": 3 * np.arange(20.0) + 1})
    scheduler.wait_for_workers(2, timeout=60)
    with scheduler.as_current(), Interpreter() as r:
        r["stored"] = scheduler.persist(dd.from_pandas(frame, npartitions=3))
        np.testing.assert_allclose(r.eval("coef(lm(y ~ x, stored))"), [1, 3])
    assert scheduler.status == "running"
