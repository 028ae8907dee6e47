import pytest

from rlite import RError

DATA = """
library(dplyr); set.seed(1); n <- 900; limit <- 1.5
d <- tibble(x = rnorm(n), z = runif(n, 1, 2), k = sample(c(2L, 10L, NA), n, TRUE),
    g = sample(c("b", "B", NA), n, TRUE), f = factor(sample(c("lo", "hi"), n, TRUE), c("lo", "hi")),
    gaps = replace(1e6 + x^2, 1:300, NA), day = as.Date("2024-01-01") + 1:n)
d$g[881:900] <- "a"
dir.create("parts")
for (i in 0:2) write_parquet(d[300 * i + 1:300, ], sprintf("parts/%d.parquet", i))
stored <- open_dataset("parts")
above <- function(data, column, cut) filter(data, {{ column }} > cut)
NULL
"""


@pytest.fixture
def data(r):
    r.eval(DATA)
    return r


def test_verbs_agree_with_those_in_memory(data):
    for verbs in (
        "filter(z > limit, x > mean(x)) |> mutate(y = x * z, y = y + 1, one = 1) |> select(w = y, f, one)",
        "above(z, 1.9) |> transmute(size = case_when(x > 0 ~ 'big', .default = g), h = factor(k))",
        "group_by(g, up = x > 0) |> summarise(n = n(), m = mean(gaps, na.rm = TRUE), twice = 2 * m,"
        " s = sd(gaps, na.rm = TRUE), v = var(gaps), low = min(gaps, na.rm = TRUE), last = max(day),"
        " share = sum(k, na.rm = TRUE) / n, odd = any(k > 5), .groups = 'drop_last')",
        "rename(key = f) |> group_by(key) |> summarise(across(c(x, z), list(m = mean, t = ~ sum(.x^2))))",
        "summarise(n = n(), .by = c(k, f))",
        "count(f, k, wt = z, sort = TRUE)",
        "filter(z > 5) |> count(g)",
        "filter(z > 5) |> summarise(n = n(), total = sum(x))",
    ):
        agree = f"all.equal(collect(stored |> {verbs}), d |> {verbs}, tolerance = 1e-9)"
        assert data.eval(agree) is True, verbs


def test_a_query_goes_into_a_fit(data):
    data.eval("chosen <- function(t) t |> filter(z > 1.2) |> mutate(y = x + z^2, up = x > 0); NULL")
    for fit in ("lm(y ~ poly(z, 2) + f + g, chosen(%s))", "glm(up ~ z + f, binomial, chosen(%s))"):
        assert data.eval(f"all.equal(coef({fit % 'stored'}), coef({fit % 'd'}))") is True
    assert data.eval("identical(dim(chosen(stored)), dim(chosen(d)))") is True
    assert data.eval("identical(head(chosen(stored), 3), head(chosen(d), 3))") is True


def test_what_needs_whole_columns_is_refused_by_name(data):
    for verbs, message in (
        ("arrange(x)", r"arrange\(\) cannot be done on partitioned data"),
        ("mutate(y = lag(x))", r"lag\(\) may need a whole column"),
        ("mutate(y = row_number())", r"row_number\(\)"),
        ("mutate(y = runif(1) + n())", r"n\(\)"),
        ("mutate(y = 1:900)", "from outside the data set"),
        ("group_by(g) |> filter(x > mean(x))", "needs whole groups"),
        ("group_by(g) |> summarise(m = median(x))", r"cannot compute 'median\(x\)'"),
        ("group_by(g) |> summarise(m = length(g))", r"cannot compute 'length\(g\)'"),
    ):
        with pytest.raises(RError, match=message):
            data.eval(f"stored |> {verbs}")
