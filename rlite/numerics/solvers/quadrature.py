"""Adaptive Gauss-Kronrod quadrature with extrapolation: QAGS and QAGI of Piessens and others,
"QUADPACK" (1983). Unlike scipy's, it hands the integrand all the nodes of a rule at once."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.numerics.solvers.brent import EPSILON
from rlite.numerics.solvers.descent import Array

_TINY, _LARGE = sys.float_info.min, sys.float_info.max
OK, TOO_MANY, ROUNDOFF, BAD_INTEGRAND, ROUNDOFF_IN_TABLE, DIVERGENT = range(6)


class _Piece(NamedTuple):
    error: float
    lower: float
    upper: float
    area: float
    absolute: float  # the integral of |f|
    spread: float  # the integral of |f - its mean|


class _Rule:
    def __init__(self, nodes: list[float], kronrod: list[float], gauss: list[float]) -> None:
        """From the outermost node to the centre; Gauss's nodes are every second one."""
        sparse = np.zeros(len(nodes))
        sparse[1::2] = gauss
        self.nodes = np.r_[-np.array(nodes), nodes[-2::-1]]
        self.kronrod = np.r_[kronrod, kronrod[-2::-1]]
        self.weights = np.array([self.kronrod, np.r_[sparse, sparse[-2::-1]]])

    def __call__(self, f: Callable[[Array], Array], lower: float, upper: float) -> _Piece:
        half = (upper - lower) / 2
        values = f((lower + upper) / 2 + half * self.nodes)
        total, rough = self.weights.dot(values).tolist()
        absolute = float(self.kronrod.dot(abs(values))) * abs(half)
        spread = float(self.kronrod.dot(abs(values - total / 2))) * abs(half)
        error = abs((total - rough) * half)
        if spread and error:
            error = spread * min(1.0, 200 * error / spread) ** 1.5
        if absolute > _TINY / (50 * EPSILON):
            error = max(50 * EPSILON * absolute, error)
        return _Piece(error, lower, upper, total * half, absolute, spread)


# fmt: off
_RULE_21 = _Rule(
    [0.995657163025808080735527, 0.973906528517171720077964, 0.930157491355708226001207,
     0.865063366688984510732097, 0.780817726586416897063718, 0.679409568299024406234327,
     0.562757134668604683339000, 0.433395394129247190799266, 0.294392862701460198131127,
     0.148874338981631210884826, 0.0],
    [0.011694638867371874278064, 0.032558162307964727478819, 0.054755896574351996031381,
     0.075039674810919952767043, 0.093125454583697605535065, 0.109387158802297641899211,
     0.123491976262065851077958, 0.134709217311473325928054, 0.142775938577060080797094,
     0.147739104901338491374842, 0.149445554002916905664936],
    [0.066671344308688137593569, 0.149451349150580593145776, 0.219086362515982043995535,
     0.269266719309996355091227, 0.295524224714752870173893],
)
_RULE_15 = _Rule(
    [0.991455371120812639206855, 0.949107912342758524526190, 0.864864423359769072789713,
     0.741531185599394439863865, 0.586087235467691130294145, 0.405845151377397166906606,
     0.207784955007898467600689, 0.0],
    [0.022935322010529224963732, 0.063092092629978553290701, 0.104790010322250183839876,
     0.140653259715525918745190, 0.169004726639267902826583, 0.190350578064785409913256,
     0.204432940075298892414162, 0.209482141084727828012999],
    [0.129484966168869693270611, 0.279705391489276667901468, 0.381830050505118944950370,
     0.417959183673469387755102],
)
# fmt: on


class _EpsilonTable:
    """Wynn's epsilon algorithm, keeping the last diagonal of its table."""

    def __init__(self, first: float, second: float) -> None:
        self.entries = [first, second]
        self.recent: list[float] = []

    def extrapolate(self, term: float) -> tuple[float, float]:
        """The estimated limit once `term` is added, and its error."""
        table = [*self.entries, term, 0.0, term]
        count = kept = len(self.entries) + 1
        columns, at = (count - 1) // 2, count - 1
        limit, least = term, _LARGE
        table[at] = _LARGE
        for column in range(columns):
            e0, e1, e2, e3 = table[at - 2], table[at - 1], table[at + 2], table[at]
            close = [abs(e1 - e) <= max(abs(e1), abs(e)) * EPSILON for e in (e0, e2, e3)]
            if close[0] and close[1]:
                self.entries = table[:count]
                return e2, max(abs(e2 - e1) + abs(e1 - e0), 5 * EPSILON * abs(e2))
            table[at] = e1
            total = 0.0 if any(close) else 1 / (e1 - e3) + 1 / (e2 - e1) - 1 / (e1 - e0)
            if abs(total * e1) <= 1e-4:
                kept = 2 * column + 1
                break
            table[at] = new = e1 + 1 / total
            at -= 2
            error = abs(e2 - e1) + abs(new - e2) + abs(e1 - e0)
            if error <= least:
                limit, least = new, error
        for at in range(1 - count % 2, 2 * columns + 2, 2):
            table[at] = table[at + 2]
        self.entries = table[count - min(kept, 49) : count]
        error = sum(abs(limit - old) for old in self.recent) if len(self.recent) == 3 else _LARGE
        self.recent = [*self.recent[-2:], limit]
        return limit, max(error, 5 * EPSILON * abs(limit))


class Integral(NamedTuple):
    value: float
    error: float
    subdivisions: int
    status: int


def _adapt(
    measure: Callable[[float, float], _Piece],
    whole: _Piece,
    absolute: float,
    relative: float,
    limit: int,
) -> Integral:
    area, error_sum, bound = whole.area, whole.error, max(absolute, relative * abs(whole.area))
    status = (
        TOO_MANY
        if limit == 1
        else ROUNDOFF
        if bound < error_sum <= 100 * EPSILON * whole.absolute
        else OK
    )
    if status or not error_sum or (error_sum <= bound and error_sum != whole.spread):
        return Integral(area, error_sum, 1, status)
    pieces, rank = [whole], 0  # by falling error; the one at `rank` is halved next
    best, best_error, correction = area, _LARGE, 0.0
    stagnant, growing, failures = [0, 0], 0, 0
    extrapolating = given_up = False
    while True:
        old = pieces.pop(rank)
        middle = (old.lower + old.upper) / 2
        left, right = measure(old.lower, middle), measure(middle, old.upper)
        new_area, new_error = left.area + right.area, left.error + right.error
        error_sum, area = error_sum + new_error - old.error, area + new_area - old.area
        pieces = sorted([left, right, *pieces], key=lambda piece: -piece.error)
        rank = min(rank, pieces.index(left), pieces.index(right))
        if left.spread != left.error and right.spread != right.error:
            stagnant[extrapolating] += (
                abs(old.area - new_area) <= 1e-5 * abs(new_area) and new_error >= 0.99 * old.error
            )
            growing += len(pieces) > 10 and new_error > old.error
        bound, is_noisy = max(absolute, relative * abs(area)), stagnant[True] >= 5
        if max(abs(old.lower), abs(old.upper)) <= (1 + 100 * EPSILON) * (abs(middle) + 1e3 * _TINY):
            status = BAD_INTEGRAND
        elif len(pieces) == limit:
            status = TOO_MANY
        elif sum(stagnant) >= 10 or growing >= 20:
            status = ROUNDOFF
        plain = Integral(sum(piece.area for piece in pieces), error_sum, len(pieces), status)
        if error_sum <= bound:
            return plain
        if status:
            break
        if len(pieces) == 2:
            small, large_error, target = abs(whole.upper - whole.lower) * 0.375, error_sum, bound
            table = _EpsilonTable(whole.area, area)
            continue
        if given_up:
            continue
        large_error += new_error * (abs(middle - old.lower) > small) - old.error
        is_large = [abs(piece.upper - piece.lower) > small for piece in pieces]
        if not extrapolating:
            if is_large[rank]:
                continue
            extrapolating, rank = True, 1
        reach = limit + 3 - len(pieces) if len(pieces) > 2 + limit // 2 else len(pieces)
        if not is_noisy and large_error > target and True in is_large[rank:reach]:
            rank = is_large.index(True, rank)
            continue
        estimate, estimate_error = table.extrapolate(area)
        failures += 1
        if failures > 5 and best_error < 1e-3 * error_sum:
            status = ROUNDOFF_IN_TABLE
        if estimate_error < best_error:
            best, best_error, correction, failures = estimate, estimate_error, large_error, 0
            target = max(absolute, relative * abs(best))
            if best_error <= target:
                break
        if status:
            break
        given_up = len(table.entries) == 1
        rank, extrapolating, small, large_error = 0, False, small / 2, error_sum
    if best_error == _LARGE:
        return plain
    if status or is_noisy:
        best_error, status = best_error + correction * is_noisy, status or ROUNDOFF
        if (
            best_error / abs(best) > error_sum / abs(area)
            if best and area
            else best_error > error_sum
        ):
            return plain._replace(status=status)
    changes_sign = abs(whole.area) < (1 - 50 * EPSILON) * whole.absolute
    is_negligible = changes_sign and max(abs(best), abs(area)) <= 0.01 * whole.absolute
    if area and not is_negligible and (not 0.01 <= best / area <= 100 or error_sum > abs(area)):
        status = DIVERGENT
    return Integral(best, best_error, len(pieces), status)


def integrate(
    f: Callable[[Array], Array],
    lower: float,
    upper: float,
    absolute: float,
    relative: float,
    limit: int,
) -> Integral:
    """The integral of a vectorised function. An infinite range is mapped onto (0, 1]."""
    rule, integrand = _RULE_21, f
    if math.isinf(lower) or math.isinf(upper):
        low, high = lower, upper  # as in R, an infinite limit has the sign that its place implies

        def mapped(t: Array) -> Array:
            x = (1 - t) / t
            if math.isinf(low) and math.isinf(high):
                return (f(x) + f(-x)) / t / t
            return f(high - x if math.isinf(low) else low + x) / t / t

        rule, integrand, lower, upper = _RULE_15, mapped, 0.0, 1.0
    whole = rule(integrand, lower, upper)
    return _adapt(lambda a, b: rule(integrand, a, b), whole, absolute, relative, limit)
