#!/usr/bin/env python3
"""Record GNU R's output for case files: the cases without an answer, or with --all every one."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from casefiles import read_sections  # noqa: E402


def printed_by_gnu_r(code: str, rscript: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.R").write_text(code, encoding="utf-8")
        done = subprocess.run(
            [rscript, "case.R"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout.removesuffix("\n") + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="TOPIC.R")
    parser.add_argument("--all", action="store_true", help="record every case again")
    parser.add_argument("--only", help="record again the cases whose name contains this")
    parser.add_argument("--rscript", default=str(ROOT / "scripts" / "gnu-r"))
    options = parser.parse_args()
    failures = 0
    for path in options.files:
        cases, answers = read_sections(path), read_sections(path.with_suffix(".out"))
        for name, code in cases.items():
            if options.all or name not in answers or (options.only and options.only in name):
                try:
                    answers[name] = printed_by_gnu_r(code, options.rscript)
                except RuntimeError as error:
                    failures += 1
                    print(f"{path}: {name} fails in GNU R:\n{error}", file=sys.stderr)
        text = "".join(f"#: {name}\n{answers[name]}" for name in cases if name in answers)
        path.with_suffix(".out").write_text(text, encoding="utf-8")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
