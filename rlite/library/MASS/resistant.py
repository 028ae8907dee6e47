"""Fits that half the data cannot spoil (Rousseeuw and Leroy, 1987), and Huber's location."""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
)
from rlite.library.stats.models.design import design_for_prediction, design_of
from rlite.library.stats.models.frames import frame_of_call, predictor_levels
from rlite.library.stats.models.reports import print_estimates
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered, write, write_call
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_strings,
    attr,
    checked_length,
    double,
    is_character,
    match_choice,
    matrix,
    names_of,
    record,
    row_labels,
    unsupported,
)

_BISQUARE_LIMIT = 1.548  # gives a breakdown point of one half


class Resistant(NamedTuple):
    coefficients: Array
    criterion: float
    start: Resistant | None = None  # the plane through a few rows that was refined


def _random_subsets(rows: int, size: int, count: int) -> Array:
    """Drawn as `sample` drew before R 3.6, whatever the session's sampler."""
    subsets = []
    for draws in as_doubles(invoke("runif", size * count)).reshape(count, size).tolist():
        moved: dict[int, int] = {}
        for left, draw in zip(range(rows, 0, -1), draws, strict=False):
            subsets.append(moved.get(at := int(left * draw), at))
            moved[at] = moved.get(left - 1, left - 1)
    return np.array(subsets).reshape(count, size)


def trial_subsets(rows: int, width: int, samples: Value) -> Array:
    """All, or random, subsets of `width` rows."""
    total = math.comb(rows, width)
    kind = match_choice(samples, ("best", "exact", "sample")) if is_character(samples) else ""
    count = min(500 * width, 3000) if kind else as_int(samples)
    is_exhaustive = kind == "exact" or total < (5000 if kind == "best" else 0 if kind else count)
    checked_length(4 * rows * (total if is_exhaustive else count))  # residuals from every plane
    if is_exhaustive:
        return np.array(list(itertools.combinations(range(rows), width)))
    return _random_subsets(rows, width, count)


def _exact_fits(x: Array, y: Array, samples: Value) -> Array:
    """The planes through subsets of as many rows as there are columns."""
    subsets, width = trial_subsets(len(x), x.shape[1], samples), x.shape[1]
    subsets = subsets[np.linalg.matrix_rank((x / np.abs(x).max(0))[subsets], 1e-9) == width]
    if not len(subsets):
        raise RError("'lqs' failed: all the samples were singular")
    return np.linalg.solve(x[subsets], y[subsets, None])[..., 0]


def _squeezed(residuals: Array, scale: Array | float) -> Array:
    return 1 - np.minimum((residuals / (_BISQUARE_LIMIT * scale)) ** 2, 1)


def s_estimate(x: Array, y: Array, samples: Value = "best") -> Resistant:
    """The fit with the least bisquare M-estimate of scale, which is its criterion."""
    planes, target = _exact_fits(x, y, samples), (len(x) - x.shape[1]) / 2
    residuals = y - planes @ x.T
    scales = np.median(np.abs(residuals), 1, keepdims=True) / 0.6745
    for _ in range(30):
        scales *= np.sqrt((1 - _squeezed(residuals, scales) ** 3).sum(1, keepdims=True) / target)
    left, scale = residuals[np.nanargmin(scales)], float(np.nanmin(scales))
    start = Resistant(planes[np.nanargmin(scales)], scale)
    for _ in range(30):
        solution = least_squares(Design.of_matrix(x), y, _squeezed(left, scale) ** 2)
        left = y - x @ solution.coefficients[:, 0]
        factor = math.sqrt((1 - _squeezed(left, scale) ** 3).sum() / target)
        if abs(factor - 1) < 1e-5:
            break
        scale *= factor
    return Resistant(solution.coefficients[:, 0], scale, start)


def _trimmed(
    x: Array, y: Array, samples: Value, count: int, summed: bool, shift: bool
) -> Resistant:
    """The least sum, or the least largest, of the `count` smallest squared residuals."""
    planes = _exact_fits(x, y, samples)
    residuals = y - planes @ x.T
    if not shift:
        squares = np.sort(residuals**2)[:, :count]
        scores = squares.sum(1) if summed else squares[:, -1]
        return Resistant(planes[scores.argmin()], scores.min())
    residuals.sort()  # the best intercept centres some run of `count` ordered residuals
    if summed:
        totals = (np.pad((residuals**power).cumsum(1), ((0, 0), (1, 0))) for power in (1, 2))
        sums, squares = (total[:, count:] - total[:, :-count] for total in totals)
        centres, scores = sums / count, squares - sums**2 / count
    else:
        low, high = residuals[:, : len(y) - count + 1], residuals[:, count - 1 :]
        centres, scores = (low + high) / 2, ((high - low) / 2) ** 2
    best = np.unravel_index(scores.argmin(), scores.shape)
    return Resistant(planes[best[0]] + centres[best] * (np.arange(x.shape[1]) == 0), scores[best])


def _scales(residuals: Array, criterion: float, count: int, width: int, summed: bool) -> Array:
    """The error's spread from the criterion, and then from the residuals that this does not reject."""
    rows = len(residuals)
    z = as_number(invoke("qnorm", (rows + count) / (2 * rows)))
    kept_variance = 1 - 2 * rows * z * as_number(invoke("dnorm", z)) / count
    first = math.sqrt(criterion / count / kept_variance) if summed else math.sqrt(criterion) / z
    kept = residuals[np.abs(residuals) <= 2.5 * first]
    return np.r_[first, np.sqrt(kept @ kept / (len(kept) - width))]


generic(
    "lqs(x, ...)",
    "Fit a regression to the better half of the data, by least trimmed squares or their median.",
)


@builtin(
    """lqs.default(x, y, intercept = TRUE, method = c("lts", "lqs", "lms", "S"), quantile = NULL,
    nsamp = "best", adjust = TRUE, control = list())""",
    needs="NROW(x) == length(y), length(y) > NCOL(x)",
)
def fit_matrix(
    given: Value,
    response: Value,
    intercept: bool,
    method: Choice,
    count: int | None,
    samples: Value,
    adjust: bool,
    control: List,
) -> List:
    """Fit to the columns of `x`, from `nsamp` planes through as many rows as there are coefficients."""
    (x, labels, names), y = labelled_matrix(given), as_doubles(response)
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise RError("missing values are not allowed")
    if unknown := set(names_of(control) or ()) - {"nsamp", "adjust"}:
        unsupported(f"control = list({min(unknown)} = ) in lqs")
    samples, adjust = control.get("nsamp", samples), as_flag(control.get("adjust", adjust))
    names = ["(Intercept)"] * intercept + (
        as_strings(names) or (numbered(x.shape[1], "X") if x.shape[1] > 1 else ["X"] * x.shape[1])
    )
    rows, width = (x := np.c_[np.ones((len(x), int(intercept))), x]).shape
    usual = {"lts": rows // 2 + (width + 1) // 2, "lqs": (rows + width + 1) // 2}
    count, summed = count or usual.get(method, (rows + 1) // 2), method == "lts"
    if count >= rows:
        raise RError(f"'quantile' must be at most {rows - 1}")
    found = (
        s_estimate(x, y, samples)
        if method == "S"
        else _trimmed(x, y, samples, count, summed, adjust and intercept)
    )
    # As in MASS, an S-estimate reports the plane that it started from, but the refined fit.
    fitted, shown = x @ found.coefficients, found.start or found
    fields = {
        "crit": shown.criterion,
        "coefficients": double(shown.coefficients, names=names),
        "fitted.values": double(fitted, names=labels),
        "residuals": double(y - fitted, names=labels),
        "scale": found.criterion
        if found.start
        else _scales(y - fitted, found.criterion, count, width, summed),
    }
    return record(fields, "lqs")


@builtin("lqs.formula(formula, data, ..., method = 'lts', subset, na.action, contrasts = NULL)")
def fit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    method: Value = "lts",
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    contrasts: Value = None,
) -> Value:
    """`method` is "lts", "lqs", "lms" or "S"; the default method has the other settings."""
    frame = frame_of_call(context, formula, data, na_action)
    design, terms, call = design_of(frame, contrasts), attr(frame, "terms"), context.matched_call()
    first = int(0 in design.assign.data)
    x = matrix(design.columns.matrix()[:, first:], row_labels(frame), design.names.data[first:])
    fit = invoke("MASS::lqs.default", x, frame.data[0], dots, intercept=bool(first), method=method)
    more = {
        "terms": terms,
        "call": Call(Symbol("lqs.formula"), call.args, call.names),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
        "model": frame,
    }
    return record(dict(fit.items()) | more, "lqs")


@builtin("ltsreg(...)")
def trimmed_squares(dots: LazyDots) -> Value:
    """Fit by least trimmed squares; see `lqs`."""
    return invoke("MASS::lqs", dots, method="lts")


@builtin("lmsreg(...)")
def median_squares(dots: LazyDots) -> Value:
    """Fit by the least median of squares; see `lqs`."""
    return invoke("MASS::lqs", dots, method="lms")


@builtin('print.lqs(x, digits = max(3, getOption("digits") - 3), ...)')
def print_lqs(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the coefficients and the estimates of scale."""
    if x.get("call") is not None:
        write_call(x, after="\n\n")
    write("Coefficients:\n")
    print_estimates(x.get("coefficients"), digits)
    write(
        f"\nScale estimates {' '.join(as_strings(invoke('format', x.get('scale'), digits=digits)))} \n\n"
    )
    return Invisible(x)


@builtin("predict.lqs(object, newdata, na.action, ...)")
def predict_lqs(
    fit: List, newdata: Value = None, _action: Unsupported = None, _dots: Ignored = None
) -> Value:
    """The fitted plane at new data."""
    if newdata is None:
        return fit.get("fitted.values")
    frame, design = design_for_prediction(fit, newdata)
    return double(design.columns.matrix() @ numbers(fit, "coefficients"), names=row_labels(frame))


def clipped_variance(k: float) -> float:
    """That of a standard normal variable whose tails are pulled in to `k`."""
    inside = math.erf(k / math.sqrt(2))
    return inside + k * k * (1 - inside) - 2 * k * math.exp(-k * k / 2) / math.sqrt(math.tau)


@builtin("huber(y, k = 1.5, tol = 1e-06)")
def huber_location(sample: Value, k: float, tolerance: float) -> Value:
    """Huber's M-estimate of location, with the MAD for scale."""
    y = as_doubles(sample)[~np.isnan(as_doubles(sample))]
    centre, scale = (as_number(invoke(name, y)) for name in ("median", "mad"))
    if not scale > 0:
        raise RError("cannot estimate scale: MAD is zero for this sample")
    while (
        abs((moved := y.clip(centre - k * scale, centre + k * scale).mean()) - centre)
        >= tolerance * scale
    ):
        centre = moved
    return record({"mu": centre, "s": scale})


@builtin(
    "hubers(y, k = 1.5, mu = NULL, s = NULL, initmu = median(y, na.rm = TRUE), tol = 1e-06)",
    needs="is.numeric(y), sum(!is.na(y)) > 1",
)
def huber_location_and_scale(
    sample: Value,
    k: float,
    centre: float | None,
    spread: float | None,
    start: float,
    tolerance: float,
) -> Value:
    """Huber's "proposal 2": the location `mu` and scale `s` together, or one of them given the other."""
    y = as_doubles(invoke("na.omit", sample))
    if len(y) < 2:
        raise RError("at least two numbers are needed")
    mu, s = (
        start if centre is None else centre,
        as_number(invoke("mad", y)) if spread is None else spread,
    )
    expected = clipped_variance(k)
    for _ in range(30 if s else 0):
        pulled = y.clip(mu - k * s, mu + k * s)
        next_mu = pulled.mean() if centre is None else mu
        next_s = (
            np.sqrt(((pulled - next_mu) ** 2).sum() / (len(y) - (centre is None)) / expected)
            if spread is None
            else s
        )
        if max(abs(mu - next_mu), abs(s - next_s)) < tolerance * s:
            break
        mu, s = float(next_mu), float(next_s)
    return record({"mu": mu, "s": s})
