import subprocess
import sys

import pytest

from rlite.values import RError

TOO_LONG = [
    "numeric(1e10)",
    "rep(1:1e5, 1e5)",
    "seq(0, 1, length.out = 1e10)",
    "(1:1e10) * 2",
    "matrix(0, 1e5, 1e5)",
    "outer(1:1e5, 1:1e5)",
    "sample(2, 1e10, TRUE)",
    "rnorm(1e10)",
    "expand.grid(1:1e4, 1:1e4, 1:1e4)",
    'strrep("ab", 2e9)',
    'strrep(rep("a", 1000), 1e9)',
    "combn(40, 10)",
    "x <- 1; x[1e10] <- 1",
    "merge(data.frame(a = 1:1e5), data.frame(b = 1:1e5))",
]
TOO_LARGE_FOR_MEMORY = [
    "numeric(2e9)",
    'rep("a", 2e9)',
    "(1:2e9) * 2",
    "matrix(0, 4e4, 4e4)",
    "sample(2e9)",
    "rnorm(2e9)",
]


@pytest.mark.parametrize("code", TOO_LONG)
def test_a_vector_past_the_limit_is_refused(run, code):
    with pytest.raises(RError, match="rlite's limit is 2147483647"):
        run(code)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on the address space")
def test_a_lack_of_memory_is_an_error_that_scripts_can_catch():
    script = "\n".join(
        f"writeLines(tryCatch({code}, error = conditionMessage))" for code in TOO_LARGE_FOR_MEMORY
    )
    capped = ["sh", "-c", 'ulimit -v 6000000 && exec "$@"', "sh"]
    command = [*capped, sys.executable, "-m", "rlite", "-e", script]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    assert shown == "cannot allocate memory for the result\n" * len(TOO_LARGE_FOR_MEMORY)
