"""Each file holds a glmnet fit, its rounded and exponentiated coefficients, and an `mle` fit."""

from pathlib import Path

import pytest

CHECKS = """
cat(sapply(saved[-1], class), sapply(saved[-1], typeof), validObject(saved$fit$beta), "")
library(glmnet)
cat(saved$b@x, coef(saved$fit, s = 2)["wt", 1], saved$m@coef[["mu"]])
"""


@pytest.mark.parametrize("name", ["from-gnu-r.rds", "from-rlite-0.1.0.rds"])
def test_saved_fits_open_as_s4_objects(run, name):
    run(f"saved <- readRDS('{Path(__file__).with_name(name).as_posix()}')")
    assert run(CHECKS) == "dgCMatrix dgeMatrix mle S4 S4 S4 TRUE 15 -4 1 1 -2.758517 0.1905237"
