from rlite.frontends.cli import run


def test_python_from_r(capsys):
    code = """library(reticulate)
    np <- import("numpy")
    frame <- data.frame(n = 1:2, s = c("a", NA))
    k <- 4
    py$y <- 1:3
    py_run_string("x = sum(y) + r.k")
    stopifnot(
      identical(np$eye(2L), diag(2)), identical(py$x, 10),
      identical(py_to_r(r_to_py(frame)), frame), identical(dim(r_to_py(frame)), c(2L, 2L)),
      identical(py_to_r(np_array(1:3) * 2L), c(2L, 4L, 6L)),
      identical(import("functools")$reduce(function(a, b) a * b, 1:4), 24L),
      identical(capture.output(py_run_string("print('hi')")), "hi"),
      inherits(import("numpy", convert = FALSE)$eye(2L), "numpy.ndarray"))
    py_eval("1 / 0")"""
    assert run(["-e", code]) == 1
    assert "ZeroDivisionError: division by zero" in capsys.readouterr().err


def test_py_require_names_what_is_not_installed(capsys):
    assert run(["-e", "reticulate::py_require(c('scikit-learn', 'not-there'))"]) == 1
    assert "pip install not-there" in capsys.readouterr().err


def test_scikit_learn_needs_no_set_up(capsys):
    code = """forest <- reticulate::import("sklearn.ensemble")$RandomForestRegressor(random_state = 1L)
    x <- as.matrix(mtcars[-1])
    cat(cor(forest$fit(x, mtcars$mpg)$predict(x), mtcars$mpg) > 0.9)"""
    assert run(["-e", code]) == 0
    assert capsys.readouterr().out == "TRUE"
