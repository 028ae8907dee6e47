"""The `rlite` command."""

from __future__ import annotations

import sys

from rlite.engine import Session
from rlite.engine.frames import Quit
from rlite.engine.toplevel import report_error, run_script
from rlite.library.catalog import CATALOG
from rlite.values import RError


def main() -> int:
    args = sys.argv[1:]
    version = (4, 5)
    if args[0] == "--r-version":
        major, minor = args[1].split(".")[:2]
        version, args = (int(major), int(minor)), args[2:]
    session = Session(CATALOG, r_version=version, arguments=args)
    try:
        with session.running():
            try:
                if args[0] == "-e":
                    run_script(args[1], "-e")
                else:
                    with open(args[0], encoding="utf-8-sig", errors="surrogateescape") as file:
                        run_script(file.read(), args[0])
            except RError as error:
                report_error(error)
                return 1
    except Quit as leaving:
        return leaving.status
    finally:
        session.close()
    return 0
