#!/usr/bin/env python3
"""Write GNU R's output under the examples in help files (`rlite/library/PACKAGE/help*.txt`)."""

import argparse
import re
import sys
from pathlib import Path

from record import ROOT, printed_by_gnu_r

STEP = re.compile(r"^(> .*\n(?:\+ .*\n)*)(?:(?!> |== ).*\n)*?(?=> |\n?== |\Z)", re.MULTILINE)
END = "<end of step>\n"


def record(path: Path, rscript: str) -> None:
    text = path.read_text(encoding="utf-8")
    steps = [re.sub(r"(?m)^[>+] ", "", code) for code in STEP.findall(text)]
    program = f"library({path.parent.name})\n" + "".join(f"{x}cat({END!r})\n" for x in steps)
    outputs = iter(printed_by_gnu_r(program, rscript).split(END))
    text = STEP.sub(lambda step: step[1] + re.sub(r"(?m) +$", "", next(outputs)), text)
    path.write_text(text.rstrip("\n") + "\n", encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rscript", default=str(ROOT / "scripts" / "gnu-r"))
    options = parser.parse_args()
    failures = 0
    for path in options.files:
        try:
            record(path, options.rscript)
        except RuntimeError as error:
            failures += 1
            print(f"{path} fails in GNU R:\n{error}", file=sys.stderr)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
