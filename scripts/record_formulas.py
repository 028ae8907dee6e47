#!/usr/bin/env python3
"""Record GNU R's column names, coefficients and standard errors for seeded random formulas."""

import argparse
import gzip
import random
from pathlib import Path

from record import ROOT, printed_by_gnu_r

PROGRAM = ROOT / "tests" / "library" / "random_formulas.R"
ANSWERS = PROGRAM.with_suffix(".tsv.gz")
VARIABLES = (
    *("x", "z", "k", "twice", "a", "b", "o", "s", "l") * 3,
    *("log(z)", "I(z^2)", "poly(z, 2)", "factor(k > 2)", "scale(z)", "cbind(z, w)", "C(a, sum)"),
)
OPERATORS = ("+", "+", "+", "+", "*", "*", ":", ":", "/", "-", "%in%")
ENDINGS = (*[""] * 6, " - 1", " + 0", " + offset(w)", " - 1 + offset(log(z))")


def right_side(rng: random.Random, variables: int) -> str:
    if variables == 1:
        return rng.choice(VARIABLES)
    left = rng.randrange(1, variables)
    sides = [right_side(rng, left), right_side(rng, variables - left)]
    sides = [f"({side})" if " " in side and rng.random() < 0.5 else side for side in sides]
    text = f" {rng.choice(OPERATORS)} ".join(sides)
    return f"({text})^{rng.choice((2, 2, 3))}" if rng.random() < 0.1 else text


def random_formula(rng: random.Random) -> str:
    side = right_side(rng, rng.choice((1, 2, 3, 3, 4, 4, 5)))
    if rng.random() < 0.04:
        side = rng.choice((f". - {side}", f"{side} + .", f". + {side}"))
    return f"{rng.choice(('y', 'y', 'log(y + 9)'))} ~ {side}{rng.choice(ENDINGS)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=ANSWERS)
    parser.add_argument("--rscript", default=str(ROOT / "scripts" / "gnu-r"))
    options = parser.parse_args()
    rng, formulas = random.Random(options.seed), {}
    while len(formulas) < options.count:
        formulas[random_formula(rng)] = None
    calls = "".join(f'report("{formula}")\n' for formula in formulas)
    answers = printed_by_gnu_r(PROGRAM.read_text(encoding="utf-8") + calls, options.rscript)
    options.output.write_bytes(gzip.compress(answers.encode(), mtime=0))


if __name__ == "__main__":
    main()
