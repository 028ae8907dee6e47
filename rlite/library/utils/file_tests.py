"""The shell's tests of files."""

from __future__ import annotations

import os

from rlite.engine import builtin, current
from rlite.library.base.io.paths import file_names, recycled_rows
from rlite.values import RError, Value, logical

_TESTS = {
    "-f": lambda path: os.path.exists(path) and not os.path.isdir(path),
    "-d": os.path.isdir,
    "-h": os.path.islink,
    "-L": os.path.islink,
    "-x": lambda path: os.access(path, os.X_OK),
    "-r": lambda path: os.access(path, os.R_OK),
    "-w": lambda path: os.access(path, os.W_OK),
}


def _is_newer(path: str, other: str) -> bool:
    exist = os.path.exists(path) and os.path.exists(other)
    return exist and os.path.getmtime(path) > os.path.getmtime(other)


@builtin("file_test(op, x, y)")
def file_test(test: str, names: Value, others: Value = None) -> Value:
    """Test files: "-f" for a file, "-d" a folder, "-h" a link, "-x", "-r" and "-w" for rights.

    "-nt" and "-ot" ask whether `x` is newer, or older, than `y`.
    """
    paths = [current().path(name or "\0") for name in file_names(names)]
    if test in ("-nt", "-ot"):
        rows = recycled_rows(paths, [current().path(name or "") for name in file_names(others)])
        return logical([_is_newer(*row[:: 1 if test == "-nt" else -1]) for row in rows])
    if test not in _TESTS:
        raise RError(f"test '{test}' is not available")
    return logical([os.path.lexists(path) and _TESTS[test](path) for path in paths])
