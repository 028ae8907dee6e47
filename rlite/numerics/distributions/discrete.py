"""The families of counts. A density is zero at a fraction; callers give the warning."""

from __future__ import annotations

import math

from rlite.numerics.distributions.closed_form import qexp
from rlite.numerics.distributions.elementary import (
    INF,
    NAN,
    binomial_term,
    is_fractional,
    ln,
    ln1p,
    log_tail,
    nearest,
    poisson_term,
    round_down,
    scaled,
    tail,
)
from rlite.numerics.distributions.incomplete import beta_tail, gamma_tail
from rlite.numerics.distributions.inversion import count_quantile
from rlite.numerics.distributions.normal import qnorm
from rlite.numerics.kernels import kernel

_FUZZ = 1e-7  # a count that falls this little short of a whole number is that number


@kernel
def _is_count(x: float) -> int:
    return 0.0 <= x < INF and not is_fractional(x)


@kernel
def dbinom(x: float, size: float, prob: float, log: int) -> float:
    if not 0.0 <= prob <= 1.0 or size < 0.0 or is_fractional(size):
        return NAN
    if not _is_count(x):
        return scaled(0.0, log)
    return binomial_term(nearest(x), nearest(size) - nearest(x), prob, 1.0 - prob, log)


@kernel
def pbinom(x: float, size: float, prob: float, lower: int, log: int) -> float:
    if not (0.0 <= prob <= 1.0 and _is_count(size)):
        return NAN
    k, n = round_down(x + _FUZZ), nearest(size)
    if x < 0.0 or k >= n:
        return tail(0.0 if x < 0.0 else 1.0, lower, log)
    return beta_tail(prob, 1.0 - prob, k + 1.0, n - k, 1 - lower, log)


_binomial_quantile = count_quantile(pbinom)


@kernel
def qbinom(p: float, size: float, prob: float, lower: int, log: int) -> float:
    if not (0.0 <= prob <= 1.0 and _is_count(size)):
        return NAN
    guess = qnorm(p, size * prob, math.sqrt(size * prob * (1.0 - prob)), lower, log)
    count = _binomial_quantile(min(guess, size), p, size, prob, 0.0, lower, log)
    return nearest(size) if count == INF else count


@kernel
def dpois(x: float, mean: float, log: int) -> float:
    if mean < 0.0:
        return NAN
    return poisson_term(nearest(x), mean, log) if _is_count(x) else scaled(0.0, log)


@kernel
def ppois(x: float, mean: float, lower: int, log: int) -> float:
    if mean < 0.0:
        return NAN
    if x < 0.0 or x == INF:
        return tail(0.0 if x < 0.0 else 1.0, lower, log)
    return gamma_tail(mean, round_down(x + _FUZZ) + 1.0, 1 - lower, log)


_poisson_quantile = count_quantile(ppois)


@kernel
def qpois(p: float, mean: float, lower: int, log: int) -> float:
    if not 0.0 <= mean < INF:
        return NAN
    guess = qnorm(p, mean, math.sqrt(mean), lower, log)
    count = _poisson_quantile(guess, p, mean, 0.0, 0.0, lower, log)
    return 0.0 if mean == 0.0 and count == INF else count


@kernel
def dgeom(x: float, prob: float, log: int) -> float:
    if not 0.0 < prob <= 1.0:
        return NAN
    if not _is_count(x):
        return scaled(0.0, log)
    failures = binomial_term(0.0, nearest(x), prob, 1.0 - prob, log)
    return math.log(prob) + failures if log else prob * failures


@kernel
def pgeom(x: float, prob: float, lower: int, log: int) -> float:
    if not 0.0 < prob <= 1.0:
        return NAN
    if x < 0.0:
        return tail(0.0, lower, log)
    return log_tail(ln1p(-prob) * (round_down(x + _FUZZ) + 1.0), 1 - lower, log)


@kernel
def qgeom(p: float, prob: float, lower: int, log: int) -> float:
    hazard = qexp(p, 1.0, lower, log)
    if not 0.0 < prob <= 1.0 or hazard != hazard:
        return NAN
    return 0.0 if prob == 1.0 else max(0.0, -round_down(hazard / math.log1p(-prob) + 1.0 + 1e-12))


@kernel
def _failures_density(x: float, size: float, p: float, q: float, log: int) -> float:
    if not _is_count(x):
        return scaled(0.0, log)
    x = nearest(x)
    share = size / (size + x) if x else 1.0
    term = binomial_term(size, x, p, q, log)
    return ln(share) + term if log else share * term


@kernel
def _failures_tail(x: float, size: float, p: float, q: float, lower: int, log: int) -> float:
    if x < 0.0 or x == INF or size == 0.0:
        return tail(0.0 if x < 0.0 else 1.0, lower, log)
    return beta_tail(p, q, size, round_down(x + _FUZZ) + 1.0, lower, log)


_failures_search = count_quantile(_failures_tail)


@kernel
def _failures_quantile(u: float, size: float, p: float, q: float, lower: int, log: int) -> float:
    guess = qnorm(u, size * q / p, math.sqrt(size * q) / p, lower, log)
    count = _failures_search(guess, u, size, p, q, lower, log)
    return 0.0 if size * q == 0.0 and count == INF else count


@kernel
def dnbinom(x: float, size: float, prob: float, log: int) -> float:
    if not 0.0 < prob <= 1.0 or size < 0.0:
        return NAN
    return _failures_density(x, min(size, 1e300), prob, 1.0 - prob, log)


@kernel
def pnbinom(x: float, size: float, prob: float, lower: int, log: int) -> float:
    if not (0.0 < prob <= 1.0 and 0.0 <= size < INF):
        return NAN
    return _failures_tail(x, size, prob, 1.0 - prob, lower, log)


@kernel
def qnbinom(p: float, size: float, prob: float, lower: int, log: int) -> float:
    if not (0.0 < prob <= 1.0 and 0.0 <= size < INF):
        return NAN
    return _failures_quantile(p, size, prob, 1.0 - prob, lower, log)


@kernel
def dnbinom_mu(x: float, size: float, mu: float, log: int) -> float:
    if mu < 0.0 or size < 0.0:
        return NAN
    if size == INF or size == 0.0 or mu == INF:
        return dpois(x, mu if size else 0.0, log)
    return _failures_density(x, size, size / (size + mu), mu / (size + mu), log)


@kernel
def pnbinom_mu(x: float, size: float, mu: float, lower: int, log: int) -> float:
    if not 0.0 <= mu < INF or size < 0.0:
        return NAN
    if size == INF or size == 0.0:
        return ppois(x, mu if size else 0.0, lower, log)
    return _failures_tail(x, size, size / (size + mu), mu / (size + mu), lower, log)


@kernel
def qnbinom_mu(p: float, size: float, mu: float, lower: int, log: int) -> float:
    if not 0.0 <= mu < INF or size < 0.0:
        return NAN
    if size == INF or size == 0.0:
        return qpois(p, mu if size else 0.0, lower, log)
    return _failures_quantile(p, size, size / (size + mu), mu / (size + mu), lower, log)


@kernel
def dhyper(x: float, white: float, black: float, drawn: float, log: int) -> float:
    if not (_is_count(white) and _is_count(black) and _is_count(drawn)) or drawn > white + black:
        return NAN
    if not _is_count(x):
        return scaled(0.0, log)
    x, white, black, drawn = nearest(x), nearest(white), nearest(black), nearest(drawn)
    total = white + black
    if drawn == 0.0:
        return scaled(1.0 if x == 0.0 else 0.0, log)
    p, q = drawn / total, (total - drawn) / total
    whites = binomial_term(x, white - x, p, q, log)
    blacks = binomial_term(drawn - x, black - drawn + x, p, q, log)
    either = binomial_term(drawn, total - drawn, p, q, log)
    return whites + blacks - either if log else whites * blacks / either


@kernel
def phyper(x: float, white: float, black: float, drawn: float, lower: int, log: int) -> float:
    x, white, black, drawn = round_down(x + _FUZZ), nearest(white), nearest(black), nearest(drawn)
    if not (white >= 0.0 and black >= 0.0 and 0.0 <= drawn <= white + black < INF):
        return NAN
    if x * (white + black) > drawn * white:  # sum the shorter tail
        x, white, black, lower = drawn - x - 1.0, black, white, 1 - lower
    if x < max(0.0, drawn - black) or x >= min(white, drawn):
        return tail(0.0 if x < max(0.0, drawn - black) else 1.0, lower, log)
    term, total, k = 1.0, 1.0, x
    while term > 1e-17 * total:
        term *= k * (black - drawn + k) / (drawn + 1.0 - k) / (white + 1.0 - k)
        total += term
        k -= 1.0
    if log and lower:
        return dhyper(x, white, black, drawn, 1) + math.log(total)
    return tail(dhyper(x, white, black, drawn, 0) * total, lower, log)


_hypergeometric_quantile = count_quantile(phyper)


@kernel
def qhyper(p: float, white: float, black: float, drawn: float, lower: int, log: int) -> float:
    white, black, drawn = nearest(white), nearest(black), nearest(drawn)
    if not (white >= 0.0 and black >= 0.0 and 0.0 <= drawn <= white + black < INF):
        return NAN
    guess = drawn * white / max(white + black, 1.0)
    count = _hypergeometric_quantile(guess, p, white, black, drawn, lower, log)
    return count if count != count else min(max(count, drawn - black), white, drawn)
