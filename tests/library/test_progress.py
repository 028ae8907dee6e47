import io

import pytest

from rlite.engine import Session
from rlite.engine.toplevel import run_script
from rlite.toolkit import progress
from rlite.toolkit.catalog import CATALOG


class Terminal(io.StringIO):
    def isatty(self):
        return True


def messages(code, stream):
    session = Session(CATALOG, stdout=io.StringIO(), stderr=stream)
    with session.running():
        run_script(code, "case.R")
    return stream.getvalue()


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("do", "mosaic::do(3) * runif(1)"),
        ("boot", "boot::boot(1:5, function(x, i) sum(x[i]), 3)"),
        ("cv.glmnet", "glmnet::cv.glmnet(as.matrix(swiss[-1]), swiss[[1]])"),
        ("lmer", "lme4::lmer(Yield ~ 1 | Batch, lme4::Dyestuff)"),
        ("gam", "mgcv::gam(carb ~ s(wt, k = 4), mgcv::nb(), mtcars)"),
        ("polyFit", "polyreg::polyFit(cars, 2)"),
    ],
)
def test_long_work_draws_a_bar_on_a_terminal_only(slow, label, code):
    drawn = messages(code, Terminal())
    assert drawn.startswith(f"\r{label} [")
    assert drawn.endswith(" \r") and "\n" not in drawn
    assert messages(code, io.StringIO()) == ""


def test_quick_work_draws_nothing(monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 3600)
    assert messages("mosaic::do(3) * runif(1)", Terminal()) == ""


def test_only_the_outermost_work_draws(slow):
    code = "boot::boot(1:5, function(x, i) if (all(i == 1:5)) 0 else nrow(mosaic::do(2) * 1), 3)"
    drawn = messages(f"set.seed(1); {code}", Terminal())
    assert "boot [" in drawn and "do [" not in drawn


def test_an_error_wipes_the_bar(slow):
    drawn = messages(
        "k <- 0; try(mosaic::do(5) * stopifnot((k <- k + 1) < 3), silent = TRUE)", Terminal()
    )
    assert drawn.endswith(" \r")
