"""Replays what `scripts/record_formulas.py` recorded from GNU R."""

import gzip
from pathlib import Path

import numpy as np

PROGRAM = Path(__file__).with_name("random_formulas.R")


def numbers(field):
    return np.array([np.nan if text == "NA" else float(text) for text in field.split(";") if text])


def agrees(ours, theirs):
    """The same names and aliased columns, and the same numbers to seven digits."""
    (_, names, *found), (_, expected_names, *expected) = ours.split("\t"), theirs.split("\t")
    return names == expected_names and all(
        np.allclose(numbers(mine), numbers(other), rtol=1e-7, atol=1e-9, equal_nan=True)
        for mine, other in zip(found, expected, strict=True)
    )


def test_a_thousand_random_formulas_give_the_fits_of_gnu_r(run):
    recorded = gzip.decompress(PROGRAM.with_suffix(".tsv.gz").read_bytes()).decode().splitlines()
    assert len(recorded) == 1000
    run(PROGRAM.read_text(encoding="utf-8"))
    formulas = [line.partition("\t")[0] for line in recorded]
    wrong = [
        formula
        for formula, line in zip(formulas, recorded, strict=True)
        if not agrees(run(f'report("{formula}")').removesuffix("\n"), line)
    ]
    assert wrong == []
