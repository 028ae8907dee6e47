"""Awkward inputs, crossed with operators, indexing and common functions, give GNU R's answers.

scripts/record_crossed.py writes the expressions and records the answers. An answer is a value with
its type and attributes, and the words of any warning or error.
"""

import lzma
from pathlib import Path

from rlite.engine import invoke

FOLDER = Path(__file__).parent / "crossed"


def test_only_the_listed_expressions_differ_from_gnu_r(run):
    recorded = lzma.decompress((FOLDER / "answers.tsv.xz").read_bytes()).decode().splitlines()
    answers = dict(line.split("\t") for line in recorded)
    known = set((FOLDER / "differences.txt").read_text(encoding="utf-8").splitlines())
    run((FOLDER / "setup.R").read_text(encoding="utf-8"))
    with run.session.running():
        outcome = run.session.global_env.get("outcome")
        found = {code: invoke(outcome, code) for code in answers if code not in known}
    assert {code: (got, answers[code]) for code, got in found.items() if got != answers[code]} == {}
    assert len(found) >= 0.99 * len(answers) >= 5000
