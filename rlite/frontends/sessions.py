"""Starting a session, for every front end."""

from __future__ import annotations

import os
import re
from typing import Any

from rlite.compiled import IS_COMPILED
from rlite.engine import Session
from rlite.engine.session import DEFAULT_R_VERSION
from rlite.toolkit.catalog import CATALOG

_SLOW = (
    "rlite is running uncompiled, and so is slow. Install Python's C headers (such as the package\n"
    "python3-dev), and then install rlite again.\n"
)


def parse_r_version(text: str | None) -> tuple[int, int]:
    if text is None:
        return DEFAULT_R_VERSION
    found = re.fullmatch(r"(\d+)\.(\d+)(\.\d+)?", text)
    if not found or not (3, 0) <= (int(found[1]), int(found[2])) <= DEFAULT_R_VERSION:
        newest = ".".join(map(str, DEFAULT_R_VERSION))
        raise ValueError(f"the R version must be from 3.0 to {newest}, not '{text}'")
    return int(found[1]), int(found[2])


def new_session(r_version: str | None = None, **options: Any) -> Session:
    session = Session(CATALOG, r_version=parse_r_version(r_version), **options)
    if not IS_COMPILED and not os.environ.get("RLITE_UNCOMPILED"):
        session.stderr.write(_SLOW)
    return session


def read_source(path: str) -> str:
    # A stray byte that is not UTF-8, typically in a comment, must not stop a script.
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        return file.read()
