"""Simulated data for trying out additive models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import builtin, invoke
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_integers,
    data_frame,
    record,
    unsupported,
)

_TITLES = {
    1: "Gu & Wahba 4 term additive model",
    2: "Bivariate smoothing example",
    3: "Continuous `by' variable example",
    4: "Factor `by' variable example",
    5: "Additive model + factor",
    6: "4 term additive + random effectGu & Wahba 4 term additive model",
}


def _bumps(x: Array) -> Array:
    return 0.2 * x**11 * (10 * (1 - x)) ** 6 + 10 * (10 * x) ** 3 * (1 - x) ** 10


def _hills(x: Array, z: Array) -> Array:
    def hill(across: float, up: float) -> Array:
        return np.exp(-((x - across) ** 2) / 0.3**2 - (z - up) ** 2 / 0.4**2)

    return np.pi**0.3 * 0.4 * (1.2 * hill(0.2, 0.3) + 0.8 * hill(0.7, 0.8))


def _responses(f: Array, distribution: str, scale: float) -> dict[str, Any]:
    if distribution == "normal":
        return {"y": f + as_doubles(invoke("rnorm", len(f), 0, scale)), "f": f}
    f = (f - 5 * (distribution == "binary")) * scale
    if distribution == "poisson":
        return {"y": invoke("rpois", len(f), np.exp(f)), "f": f}
    return {"y": invoke("rbinom", len(f), 1, 1 / (1 + np.exp(-f))), "f": f}


@builtin('gamSim(eg = 1, n = 400, dist = "normal", scale = 2, verbose = TRUE)')
def simulate_example(
    example: int, size: int, distribution: str, scale: float, verbose: bool
) -> Value:
    """Draw data: from Gu and Wahba's four terms (1, and 6 with a random effect), a surface (2),
    a smooth times a number (3) or by a factor (4), or smooths and a factor (5).
    """
    if distribution not in ("normal", "poisson", "binary"):
        raise RError("dist not recognised")
    if example not in _TITLES or (example > 1 and distribution != "normal"):
        unsupported(f'example {example} with dist = "{distribution}"')
    if verbose:
        write(_TITLES[example] + "\n")
    x = [as_doubles(invoke("runif", size)) for _ in range({2: 2, 3: 2, 4: 3, 5: 3}.get(example, 4))]
    named: dict[str, Any] = {f"x{at + (example in (3, 5))}": each for at, each in enumerate(x)}

    def noisy(f: Array) -> dict[str, Any]:
        return {"y": _responses(f, "normal", scale)["y"]}

    if example == 2:
        f, axis = _hills(*x), np.linspace(0, 1, 40)
        return record({
            "data": data_frame(noisy(f) | {"x": x[0], "z": x[1], "f": f}),
            "truth": record({"x": axis, "z": axis, "f": _hills(axis[:, None], axis)}),
            "pr": data_frame({"x": np.tile(axis, 40), "z": np.repeat(axis, 40)}),
        })  # fmt: skip
    if example == 3:
        f = _bumps(np.sort(x[1]))
        return data_frame(noisy(f * x[0]) | named | {"x2": np.sort(x[1]), "f": f})
    if example == 4:
        parts, errors = (
            [2 * np.sin(np.pi * x[2]), np.exp(2 * x[2]) - 3.75887, _bumps(x[2])],
            noisy(0 * x[0])["y"],
        )
        groups = invoke("sample", 3, size, True)
        y = np.choose(as_integers(groups) - 1, parts) + errors
        truth = {f"f{at}": each for at, each in enumerate(parts, 1)}
        return data_frame({"y": y} | named | {"fac": invoke("factor", groups)} | truth)
    groups = np.resize(np.arange(1, 5), size)
    if example == 5:
        return data_frame(
            noisy(2 * groups + np.exp(2 * x[0]) + _bumps(x[1]))
            | {"x0": invoke("factor", groups)}
            | named
        )
    parts = [2 * np.sin(np.pi * x[0]), np.exp(2 * x[1]), _bumps(x[2]), 0 * x[3]]
    drawn = _responses(
        parts[0] + parts[1] + parts[2] + 3 * groups * (example == 6), distribution, scale
    )
    truth = {f"f{at}": each for at, each in enumerate(parts)} | (
        {"fac": invoke("factor", groups)} if example == 6 else {}
    )
    return data_frame({"y": drawn["y"]} | named | {"f": drawn["f"]} | truth)
