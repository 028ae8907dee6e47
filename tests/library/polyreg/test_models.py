import numpy as np
import pytest

from rlite.numerics.least_squares import least_squares
from rlite.numerics.polynomial_terms import condensed, design_for, expansion
from rlite.values import RError


@pytest.fixture
def r(run):
    run("library(polyreg)")
    return run


def test_terms_leave_out_powers_of_indicators_and_empty_products(r):
    r("d <- data.frame(x = 1:6, g = factor(rep(c('a', 'b', 'c'), 2)), y = c(2, 3, 5, 7, 11, 13))")
    assert r("cat(names(polyFit(d, 2)$poly.xy))") == "x g.b g.c x^2 x:g.b x:g.c y"
    assert r("cat(names(getPoly(d[1:2], 3, 1)$xdata))") == "x g.b g.c x^2 x^3"
    assert r("cat(names(getPoly(cbind(u = c(2, 0), v = c(0, 3)), 2)$xdata))") == "u v u^2 v^2"


def test_predictions_are_those_of_the_same_linear_model(r):
    r("""fit <- polyFit(mtcars[c("wt", "hp", "am", "mpg")], 2)
    same <- lm(mpg ~ (wt + hp + am)^2 + I(wt^2) + I(hp^2), mtcars)
    new <- data.frame(am = 0:1, hp = c(100, 200), wt = 3)""")
    assert r("cat(all.equal(predict(fit, new), unname(predict(same, new))))") == "TRUE"
    assert r("cat(all.equal(sigma(fit$fit), sigma(same)))") == "TRUE"
    assert (
        r("cat(identical(predict(fit, cbind(3, c(100, 200), 0:1)), predict(fit, new)))") == "TRUE"
    )


def test_two_classes_are_a_logistic_regression(r):
    r("""d <- MASS::Pima.tr[c("glu", "type")]
    same <- glm(type ~ glu + I(glu^2), binomial, d)""")
    assert (
        r("cat(all((predict(polyFit(d, 2, use = 'glm'), d) == 'Yes') == (fitted(same) > 0.5)))")
        == "TRUE"
    )


@pytest.mark.parametrize(("method", "fits"), [("one", 4), ("all", 6)])
def test_several_classes(r, method, fits):
    r(f"""set.seed(1); d <- data.frame(u = rnorm(400), v = rnorm(400))
    d$class <- paste(d$u + rnorm(400, sd = 0.3) > 0, d$v + rnorm(400, sd = 0.3) > 0)
    fit <- suppressWarnings(polyFit(d, 2, use = "glm", glmMethod = "{method}"))""")
    assert r("cat(length(fit$fit))") == str(fits)
    assert (
        r("cat(predict(fit, cbind(c(1, 1, -1, -1), c(1, -1, 1, -1))), sep = ',')")
        == "TRUE TRUE,TRUE FALSE,FALSE TRUE,FALSE FALSE"
    )


def test_condensing_rows_keeps_the_solution():
    random = np.random.default_rng(1)
    x = np.column_stack([random.normal(size=(28_000, 2)), random.integers(0, 2, (28_000, 4))])
    y, terms = random.normal(size=28_000), expansion(x, 6, 6, 10_000)
    design, right = condensed(x, y, terms)
    assert design.rows < 1000
    expected = least_squares(design_for(x, terms), y).coefficients
    np.testing.assert_allclose(least_squares(design, right).coefficients, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            "polyFit(as.data.frame(matrix(runif(4000), 100)), 12)",
            "too many for this computer's memory",
        ),
        ("polyFit(airquality, 2)", "missing or infinite values"),
        ("polyFit(iris, 2)", "not numeric"),
        ("polyFit(cars, 0)", "at least 1"),
        (
            "predict(polyFit(trees, 2), data.frame(Girth = 9))",
            "must have the columns Girth, Height",
        ),
    ],
)
def test_bad_input_is_refused(r, call, message):
    with pytest.raises(RError, match=message):
        r(call)
