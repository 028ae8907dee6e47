"""Every R program in tests/cases prints what GNU R printed, whichever way it is evaluated."""

import os
import re
import subprocess
import sys

import pytest
from casefiles import FOLDER, read_sections, trimmed

from rlite.syntax import parse

ITERATES = re.compile(r"\b(for|while|function) ?\(|\brepeat\b")
OTHER_LAST_BITS = "a long search magnifies the last bits of Windows' own exp and log"
NO_CALAMINE = "python-calamine needs bcryptprimitives.dll, which Wine lacks"
NOT_ON_WINDOWS = {
    "forecast/options/networks": OTHER_LAST_BITS,
    "gbm/boosting/predictors-that-mirror-each-other": OTHER_LAST_BITS,
    "lme4/mixed/generalised": OTHER_LAST_BITS,
    "nnet/networks/long-search-without-decay": OTHER_LAST_BITS,
    "readxl/ranges/open-and-closed-ranges": NO_CALAMINE,
    "readxl/ranges/sample-workbooks": NO_CALAMINE,
    "base/files/folders": "it prints the system's own words for a missing file",
    "base/shell/shell-and-locale": "it runs a POSIX shell's commands",
    "parallel/clusters/a-seeded-cluster": "Dask's workers do not start under Wine",
    "parallel/clusters/mclapply-as-after-a-fork": "Dask's workers do not start under Wine",
    "MASS/distributions/fitted-distributions": "it prints the rounding noise of a Hessian",
}


def cases(*patterns, iterating=False):
    for path in sorted(path for pattern in patterns for path in FOLDER.glob(f"{pattern}.R")):
        answers = read_sections(path.with_suffix(".out"))
        topic = path.relative_to(FOLDER).with_suffix("").as_posix()
        for name, code in read_sections(path).items():
            if not iterating or ITERATES.search(code):
                reason = sys.platform == "win32" and NOT_ON_WINDOWS.get(f"{topic}/{name}")
                marks = pytest.mark.skipif(bool(reason), reason=reason or "")
                yield pytest.param(code, answers.get(name), id=f"{topic}/{name}", marks=marks)


@pytest.mark.parametrize(("code", "expected"), list(cases("**/*")))
def test_case(run, code, expected):
    assert expected is not None, "no recorded answer: run scripts/record.py"
    assert trimmed(run(code)) == trimmed(expected)


@pytest.mark.parametrize(
    ("code", "expected"), list(cases("acceptance/*", "base/*", "evaluator/*", iterating=True))
)
def test_case_in_machine_code(run, code, expected):
    run("options(rlite.native = TRUE)")
    assert trimmed(run(code)) == trimmed(expected)


@pytest.mark.parametrize(
    ("code", "expected"),
    list(cases("acceptance/*", "evaluator/random*", "base/applying", "base/short_paths")),
)
def test_case_when_hot(run, code, expected):
    """The same trees run again, with every call site linked and every lookup remembered."""
    trees = parse(code)
    for _ in range(3):
        run("rm(list = ls(all.names = TRUE)); options(digits = 7, scipen = 0)")
        printed = run(trees)
    assert trimmed(printed) == trimmed(expected)


def test_cases_without_the_compiled_core():
    chosen = "test_case and not hot and not machine and not core and (evaluator/ or short_paths)"
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-x", __file__, "-k", chosen],
        env=os.environ | {"RLITE_UNCOMPILED": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-3000:]
