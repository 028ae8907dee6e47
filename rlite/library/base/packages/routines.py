"""Stand-ins for the compiled routines of packages that are otherwise written in R."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import evaluate, invoke
from rlite.library.base.packages.correlated_errors import GLS_ROUTINES
from rlite.library.base.packages.nested_effects import LME_ROUTINES
from rlite.numerics.box_probabilities import rectangle_probability
from rlite.numerics.solvers.brent import find_root
from rlite.values import (
    Array,
    List,
    RError,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    box,
    integer,
    make_list,
    record,
)


def _results_by_position(count: Any, function: Any, _env: Any) -> Any:
    return make_list([box(invoke(function, at + 1)) for at in range(as_int(count))])


def _positions_by_group(groups: Any, least: Any) -> Any:
    if as_int(least) < 0:
        raise RError("n must be a positive integer")
    codes = as_integers(groups)
    sizes = np.bincount(codes, minlength=as_int(least) + 1)[1:]
    pieces = np.split(np.argsort(codes, kind="stable") + 1, np.cumsum(sizes))[:-1]
    return make_list([integer(piece) for piece in pieces])


def _share_below(values: Array, points: Array, side: Any) -> Array:
    return np.searchsorted(np.sort(values), points, side) / len(values)


def _oriented(direction: Any, *scores: Any) -> list[Array]:
    """The scores, signed so that cases have the higher ones."""
    return [as_doubles(each) * (-1 if as_string(direction) == ">" else 1) for each in scores]


def _placements(curve: List) -> Any:
    """The components of the area under a ROC curve, after DeLong and others (1988)."""
    cases, controls = _oriented(*map(curve.get, ("direction", "cases", "controls")))
    sides = ("left", "right")  # a tie counts half
    of_cases = sum(_share_below(controls, cases, side) for side in sides) / 2
    of_controls = 1 - sum(_share_below(cases, controls, side) for side in sides) / 2
    return record({"theta": float(np.mean(of_cases)), "X": of_cases, "Y": of_controls})


def _rates(thresholds: Any, controls: Any, cases: Any, direction: Any) -> Any:
    cuts, controls, cases = _oriented(direction, thresholds, controls, cases)
    found = len(cases) - np.searchsorted(np.sort(cases), cuts)
    return record({"se": found / len(cases), "sp": _share_below(controls, cuts, "left")})


def _timings(exprs: List, env: Any, _warm_up: Any, setup: Any) -> Any:
    def timed(expr: Any) -> int:
        if setup is not None:
            evaluate(setup, env)
        start = time.perf_counter_ns()
        evaluate(expr, env)
        return time.perf_counter_ns() - start

    return np.array([timed(expr) for expr in exprs.data], float)


def _shortest_intervals(_x: Any, _n: Any, first: Any, second: Any, tails: Any, *_rest: Any) -> Any:
    """For each beta distribution, the interval with the highest density."""

    def shortest(a: float, b: float, outside: float) -> Array:
        def ends(below: float) -> Array:
            return as_doubles(invoke("qbeta", np.r_[below, below + 1 - outside].clip(0, 1), a, b))

        def tilt(below: float) -> float:
            return float(np.diff(as_doubles(invoke("dbeta", ends(below), a, b)))[0])

        return ends(find_root(tilt, 0.0, outside, 1e-14).root)

    cases = zip(*(as_doubles(each).tolist() for each in (first, second, tails)), strict=True)
    lower, upper = np.array([shortest(a, b, 2 * tail) for a, b, tail in cases]).T.copy()
    return record({"lcl": lower, "ucl": upper, "error": np.zeros(len(lower), bool)})


def _bivariate(_room: Any, df: Any, lower: Any, upper: Any, kinds: Any, correlation: Any) -> Any:
    """A kind of 0 has no lower limit, one of 1 no upper limit. A `df` of 0 means normal."""
    low = np.where(as_integers(kinds) == 0, -np.inf, as_doubles(lower))
    high = np.where(as_integers(kinds) == 1, np.inf, as_doubles(upper))
    rho = min(max(as_number(correlation), -1 + 1e-16), 1 - 1e-16)
    return record({"prob": rectangle_probability(low, high, rho, as_number(df) or np.inf)})


ROUTINES: dict[str, dict[str, Callable[..., Any]]] = {
    "binom": {"binom_bayes": _shortest_intervals},
    "mnormt": {"smvbvt": _bivariate},
    "nlme": GLS_ROUTINES | LME_ROUTINES,
    "plyr": {"loop_apply_": _results_by_position, "_plyr_split_indices": _positions_by_group},
    "pROC": {
        "_pROC_RcppVersion": lambda: invoke("as.character", invoke("packageVersion", "Rcpp")),
        "_pROC_delongPlacementsCpp": _placements,
        "_pROC_rocUtilsPerfsAllC": _rates,
    },
    "microbenchmark": {
        "do_microtiming": _timings,
        "do_get_nanotime": lambda: float(time.perf_counter_ns()),
    },
}
