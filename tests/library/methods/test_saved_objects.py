"""Each file holds a glmnet fit, its rounded and exponentiated coefficients, and an `mle` fit."""

from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["from-gnu-r.rds", "from-rlite-0.1.0.rds"])
def test_saved_fits_open_as_s4_objects(r, name):
    r["path"] = str(Path(__file__).with_name(name))
    r.eval("saved <- readRDS(path)")
    assert list(r.eval("unname(sapply(saved[-1], class))")) == ["dgCMatrix", "dgeMatrix", "mle"]
    assert r.eval("all(sapply(saved[-1], typeof) == 'S4') && validObject(saved$fit$beta)")
    assert list(r.eval("saved$b@x")) == [15, -4, 1, 1]
    assert r.eval("glmnet::coef.glmnet(saved$fit, s = 2)['wt', 1]") == pytest.approx(-2.7585169)
    assert r.eval("saved$m@coef[['mu']]") == pytest.approx(0.1905237)
