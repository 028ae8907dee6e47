"""Arguments that change GNU R's answer, and that rlite cannot honour."""

import pytest

from rlite.values import RError

TIED = "cbind(c(1, 1, 3, 3)), cbind(2), c('a', 'b', 'a', 'b')"
TABLE = "data.table::data.table(a = 1:2)"


@pytest.mark.parametrize(
    ("code", "named"),
    [
        (f"FNN::knn({TIED}, algorithm = 'brute')", "brute"),
        ("FNN::knn.index(cbind(1:4), 1, algorithm = 'CR')", "CR"),
        (f"class::knn({TIED}, use.all = FALSE)", "use.all"),
        ("data.table::fread('a\\n1', verbose = TRUE)", "verbose"),
        (f"merge({TABLE}, {TABLE}, incomparables = 1)", "incomparables"),
        ("forecast::forecast(ar(lh), lambda = 0.5)", "lambda"),
        ("caTools::runmean(c(1, NA, 3), 2, alg = 'fast')", "fast"),
        ("splines::interpSpline(1:4, 1:4, na.action = na.omit)", "na.action"),
        ("tail(diag(2), addrownums = FALSE)", "addrownums"),
        ("quantile(1:5, fuzz = 0.1)", "fuzz"),
        ("svd(diag(2), LINPACK = TRUE)", "LINPACK"),
        ("contrib.url('a', 'win.binary')", "win.binary"),
        ("(function(...) rlang::enquos(..., .ignore_null = 'all'))(NULL)", "ignore_null"),
    ],
)
def test_the_refusal_names_the_argument(run, code, named):
    with pytest.raises(RError, match=f"does not support.*{named}"):
        run(code)


def test_a_factor_response_has_no_analysis_of_variance(run):
    with pytest.raises(RError, match="response is a factor"):
        run("summary(suppressWarnings(aov(Species ~ Sepal.Length, iris)))")
