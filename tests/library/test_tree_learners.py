"""What only Python can see of the tree packages: progress, interruption, threads and embedding."""

import io
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rlite
from rlite.engine import Session
from rlite.engine.toplevel import run_script
from rlite.toolkit import progress
from rlite.toolkit.catalog import CATALOG

FITS = {
    "randomForest": "randomForest::randomForest(y ~ ., d, ntree = 60)",
    "gbm": 'gbm::gbm(y ~ ., "gaussian", d, n.trees = 30, cv.folds = 2)',
    "rpart": "rpart::rpart(y ~ ., d)",
    "cv.tree": "tree::cv.tree(tree::tree(y ~ ., d))",
}
DATA = "set.seed(1); d <- data.frame(matrix(runif(36000), 4000)); d$y <- 3 * d$X1 + rnorm(4000); "


@pytest.mark.parametrize("label", FITS)
def test_long_fits_draw_a_bar(monkeypatch, label):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _self: True})()
    with Session(CATALOG, stdout=io.StringIO(), stderr=terminal).running():
        run_script(f"{DATA}d <- d[1:200, ]; fit <- {FITS[label]}", "case.R")
    assert f"\r{label} [" in terminal.getvalue()


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    code = f"{DATA}c({FITS['rpart']}$cptable, predict({FITS['randomForest']}, d))"
    results = []
    for cores in (1, 5):
        monkeypatch.setattr(os, "cpu_count", lambda cores=cores: cores)
        with rlite.Interpreter() as r:
            results.append(np.asarray(r.eval(code)))
    np.testing.assert_array_equal(*results)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize(
    "fit",
    [
        "randomForest::randomForest(y ~ ., d, ntree = n, keep.forest = FALSE)",
        'gbm::gbm(y ~ ., "gaussian", d, n.trees = n)',
    ],
)
def test_an_interrupt_stops_a_long_fit(fit):
    code = f'{DATA}f <- function(n) {fit}; x <- f(1); message("ready"); x <- f(1e6)'
    with subprocess.Popen(
        [sys.executable, "-m", "rlite", "-e", code], stderr=subprocess.PIPE
    ) as child:
        try:
            assert child.stderr.readline() == b"ready\n"
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.3)
            child.send_signal(signal.SIGINT)
            assert child.wait(20) == 130
        finally:
            child.kill()


@pytest.mark.parametrize(
    "function", ["tree::tree", "rpart::rpart", "randomForest::randomForest", "gbm::gbm"]
)
def test_a_fit_goes_through_python_and_back(function):
    table = pd.DataFrame(
        {"x": np.arange(100.0), "y": np.arange(100) // 50 * 10 + np.arange(100) % 7 / 10}
    )
    with rlite.Interpreter() as r:
        r["table"] = table
        r["fit"] = r.eval(f"set.seed(1); {function}(y ~ x, data = table)")
        predicted = r.call("predict", r["fit"], pd.DataFrame({"x": [10.0, 90.0]}))
    np.testing.assert_allclose(predicted, [0.3, 10.3], atol=0.4)


@pytest.mark.parametrize(("use", "warns"), [(0, True), (2, False)])
def test_rpart_warns_of_rows_that_stop_in_cross_validation(use, warns):
    messages = io.StringIO()
    with Session(CATALOG, stdout=io.StringIO(), stderr=messages).running():
        run_script(f"rpart::rpart(Temp ~ Ozone + Solar.R, airquality, usesurrogate = {use})", "a.R")
    assert ("'xerror'" in messages.getvalue()) == warns
