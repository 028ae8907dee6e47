"""Power calculations: any one of a design's quantities from the others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, builtin, invoke, python_function
from rlite.library.stats.inference.htest import htest
from rlite.numerics.distributions.continuous import qf, qt
from rlite.numerics.distributions.mapping import values
from rlite.numerics.distributions.noncentral import pnf, pnt
from rlite.numerics.distributions.normal import pnorm, qnorm
from rlite.values import Array, List, RError, Value, as_doubles, as_number, double, is_numeric, warn

_LEVELS = 1e-10, 1 - 1e-10
_EACH_GROUP = "n is number in *each* group"


def _check(design: dict[str, Value]) -> None:
    if sum(value is None for value in design.values()) != 1:
        *most, last = (f"'{name.replace('_', '.')}'" for name in design)
        raise RError(f"exactly one of {', '.join(most)}, and {last} must be NULL")
    for name in ("sig_level", "power"):
        value = design[name]
        if value is not None and not (
            is_numeric(value) and (abs(as_doubles(value) - 0.5) <= 0.5).all()
        ):
            raise RError(f"'{name.replace('_', '.')}' must be numeric in [0, 1]")


def _solved(
    power: Callable[..., Array],
    design: dict[str, Value],
    searches: dict[str, Callable[[], tuple[float, float, str]]],
    tolerance: float,
) -> dict[str, Value]:
    """The design with its NULL filled in. A search gives `uniroot` its interval and extendInt."""
    unknown = next(name for name, value in design.items() if value is None)
    known = {k: as_doubles(v) for k, v in design.items() if k not in (unknown, "power")}
    if unknown == "power":
        return design | {"power": double(power(**known))}

    def gap(x: float) -> Value:
        return double(power(**known, **{unknown: np.array([x])}) - as_doubles(design["power"]))

    low, high, extend = searches[unknown]()
    function = python_function("gap(x)", gap)
    found = invoke("uniroot", function, double([low, high]), tol=tolerance, extendInt=extend)
    return design | {unknown: found.get("root")}


def _ordered(design: dict[str, Value]) -> dict[str, Any]:
    """In the order of a result, where the level comes before the power."""
    return {k: v for k, v in design.items() if k != "power"} | {"power": design["power"]}


@builtin(
    "power.t.test(n = NULL, delta = NULL, sd = 1, sig.level = 0.05, power = NULL, "
    'type = c("two.sample", "one.sample", "paired"), alternative = c("two.sided", "one.sided"), '
    "strict = FALSE, tol = .Machine$double.eps^0.25)"
)
def power_t_test(
    n: Value,
    delta: Value,
    sd: Value,
    sig_level: Value,
    power: Value,
    kind: Choice,
    alternative: Choice,
    strict: bool,
    tolerance: float,
) -> List:
    """The power of a t test, or whichever other quantity is NULL.

    > round(power.t.test(delta = 1, power = 0.9)$n, 2)
    [1] 22.02
    """
    samples, sides = 2 if kind == "two.sample" else 1, 2 if alternative == "two.sided" else 1
    if sides == 2 and delta is not None:
        delta = invoke("abs", delta)
    design = {"n": n, "delta": delta, "sd": sd, "power": power, "sig_level": sig_level}
    _check(design)

    def compute(n: Array, delta: Array, sd: Array, sig_level: Array) -> Array:
        df, shift = np.maximum(1e-7, n - 1) * samples, np.sqrt(n / samples) * delta / sd
        critical = values(qt, sig_level / sides, df, False, False)
        chance = values(pnt, critical, df, shift, False, False)
        return (
            chance + values(pnt, -critical, df, shift, True, False)
            if strict and sides == 2
            else chance
        )

    searches = {
        "n": lambda: (2.0, 1e7, "upX"),
        "sd": lambda: (as_number(delta) * 1e-7, as_number(delta) * 1e7, "downX"),
        "delta": lambda: (as_number(sd) * 1e-7, as_number(sd) * 1e7, "upX"),
        "sig_level": lambda: (*_LEVELS, "yes"),
    }
    pairs = "n is number of *pairs*, sd is std.dev. of *differences* within pairs"
    return htest(
        "power.htest",
        **_ordered(_solved(compute, design, searches, tolerance)),
        alternative=alternative,
        note={"paired": pairs, "two.sample": _EACH_GROUP}.get(kind),
        method=f"{kind.replace('.', '-').capitalize()} t test power calculation",
    )


@builtin(
    "power.prop.test(n = NULL, p1 = NULL, p2 = NULL, sig.level = 0.05, power = NULL, "
    'alternative = c("two.sided", "one.sided"), strict = FALSE, tol = .Machine$double.eps^0.25)'
)
def power_prop_test(
    n: Value,
    p1: Value,
    p2: Value,
    sig_level: Value,
    power: Value,
    alternative: Choice,
    strict: bool,
    tolerance: float,
) -> List:
    """The power of a comparison of two proportions, or whichever other quantity is NULL."""
    design = {"n": n, "p1": p1, "p2": p2, "power": power, "sig_level": sig_level}
    _check(design)
    sides = 2 if alternative == "two.sided" else 1

    def compute(n: Array, p1: Array, p2: Array, sig_level: Array) -> Array:
        critical = values(qnorm, sig_level / sides, 0, 1, False, False)
        critical = critical * np.sqrt((p1 + p2) * (1 - (p1 + p2) / 2))
        shift, sd = np.sqrt(n) * abs(p1 - p2), np.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
        chance = values(pnorm, (shift - critical) / sd, 0, 1, True, False)
        if strict and sides == 2:
            chance = chance + values(pnorm, (shift + critical) / sd, 0, 1, False, False)
        return chance

    searches = {
        "n": lambda: (1.0, 1e7, "upX"),
        "p1": lambda: (0.0, as_number(p2), "yes"),
        "p2": lambda: (as_number(p1), 1.0, "yes"),
        "sig_level": lambda: (*_LEVELS, "upX"),
    }
    solved = _solved(compute, design, searches, tolerance)
    if p1 is None and as_number(solved["p1"]) < 0:
        warn("No p1 in [0, p2] can be found to achieve the desired power")
    if p2 is None and as_number(solved["p2"]) > 1:
        warn("No p2 in [p1, 1] can be found to achieve the desired power")
    return htest(
        "power.htest",
        **_ordered(solved),
        alternative=alternative,
        note=_EACH_GROUP,
        method="Two-sample comparison of proportions power calculation",
    )


@builtin(
    "power.anova.test(groups = NULL, n = NULL, between.var = NULL, within.var = NULL, "
    "sig.level = 0.05, power = NULL)"
)
def power_anova_test(
    groups: Value, n: Value, between: Value, within: Value, sig_level: Value, power: Value
) -> List:
    """The power of a balanced one-way analysis of variance, or whichever quantity is NULL."""
    design = {"groups": groups, "n": n, "between_var": between, "within_var": within}
    design |= {"power": power, "sig_level": sig_level}
    _check(design)
    if groups is not None and (as_doubles(groups) < 2).any():
        raise RError("number of groups must be at least 2")
    if n is not None and (as_doubles(n) < 2).any():
        raise RError("number of observations in each group must be at least 2")

    def compute(
        groups: Array, n: Array, between_var: Array, within_var: Array, sig_level: Array
    ) -> Array:
        dfs, shift = (groups - 1, (n - 1) * groups), (groups - 1) * n * between_var / within_var
        return values(pnf, values(qf, sig_level, *dfs, False, False), *dfs, shift, False, False)

    searches = {
        "groups": lambda: (2.0, 100.0, "no"),
        "n": lambda: (2.0, 1e5, "no"),
        "within_var": lambda: (as_number(between) * 1e-7, as_number(between) * 1e7, "no"),
        "between_var": lambda: (as_number(within) * 1e-7, as_number(within) * 1e7, "no"),
        "sig_level": lambda: (*_LEVELS, "no"),
    }
    return htest(
        "power.htest",
        **_ordered(_solved(compute, design, searches, 2.0**-13)),
        note="n is number in each group",
        method="Balanced one-way analysis of variance power calculation",
    )
