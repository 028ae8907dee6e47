"""Power transformations that make a variable more nearly normal."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, invoke, python_function
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    double,
    inherits,
    is_numeric,
    record,
    warn,
)


def _powered(x: Array, power: float) -> Array:
    return np.log(x) if abs(power) < 1e-3 else (x**power - 1) / power


@builtin("BoxCoxTrans(y, x = rep(1, length(y)), fudge = 0.2, numUnique = 3, na.rm = FALSE, ...)")
def box_cox(
    y: Atomic, x: Value, fudge: float, fewest: int, drop: bool, _dots: Unsupported = None
) -> List:
    """Find the power, to a tenth, that makes a positive `y` most nearly normal given `x`."""
    if not is_numeric(y):
        raise RError("y must be numeric")
    values, given = as_doubles(y), np.resize(as_doubles(x), len(y))
    if not (is_known := ~np.isnan(values + given)).all() and not drop:
        raise RError("missing value where TRUE/FALSE needed")
    values, given, power = values[is_known], given[is_known], NA_REAL
    if not len(values):
        raise RError("y has no values")
    if values.min() > 0 and len(np.unique(values)) >= fewest:
        powers, design = (
            as_doubles(invoke("seq", -2.0, 2.0, by=0.1)),
            np.c_[np.ones(len(given)), given],
        )
        tried = np.column_stack(
            [_powered(values / np.exp(np.log(values).mean()), each) for each in powers]
        )
        power = powers[((tried - design @ np.linalg.lstsq(design, tried)[0]) ** 2).sum(0).argmin()]
    return record({"lambda": power, "fudge": fudge} | _described(values), "BoxCoxTrans")


def _described(values: Array) -> dict[str, Value]:
    return {
        "n": int((~np.isnan(values)).sum()),
        "summary": invoke("summary", values),
        "ratio": np.nanmax(values) / np.nanmin(values),
        "skewness": invoke("e1071::skewness", values, na_rm=True),
    }


@builtin("predict.BoxCoxTrans(object, newdata, ...)")
def predict_box_cox(learnt: List, x: Atomic, _dots: Ignored = None) -> Value:
    """Transform numbers. A power within `fudge` of 0 takes logs, and within it of 1 does nothing."""
    power, fudge = numbers(learnt, "lambda")[0], numbers(learnt, "fudge")[0]
    if not is_numeric(x):
        raise RError("newdata should be a numeric vector")
    if np.isnan(power) or 1 - fudge < power < 1 + fudge:
        return x
    if (as_doubles(x) <= 0).any():
        warn("newdata should have values > 0")
    return double(_powered(as_doubles(x), 0 if abs(power) < fudge else power), x.attrs)


def _exponential(x: Array, rate: float) -> Array:
    return np.expm1(rate * x) / rate if rate else x


@builtin(
    "expoTrans(y, na.rm = TRUE, init = 0, lim = c(-4, 4), method = 'Brent', numUnique = 3, ...)",
    needs="length(y) > 0",
)
def manly(
    y: Atomic, drop: bool, start: float, limits: Value, method: str, fewest: int, dots: Dots
) -> Value:
    """Find the rate of Manly's (1976) exponential transformation, which also suits negative numbers."""
    values, rate = as_doubles(y), NA_REAL
    if len(x := values[~np.isnan(values)]) < len(values) and not drop:
        raise RError("missing data found")
    if not len(x):
        raise RError("y has no numbers")

    def misfit(at: Value) -> float:
        return float(
            len(x) / 2 * np.log(_exponential(x, as_number(at)).var()) - as_number(at) * x.sum()
        )

    if len(np.unique(x)) >= fewest:
        low, high = as_doubles(limits)
        found = invoke(
            "optim",
            start,
            python_function("f(rate)", misfit),
            dots,
            method=method,
            lower=low,
            upper=high,
        )
        rate = numbers(found, "par")[0]
    return record({"lambda": rate} | _described(values), "expoTrans")


@builtin("predict.expoTrans(object, newdata, ...)")
def predict_manly(learnt: List, x: Atomic, _dots: Ignored) -> Value:
    """Transform numbers."""
    rate = numbers(learnt, "lambda")[0]
    return x if np.isnan(rate) else double(_exponential(as_doubles(x), rate), x.attrs)


@builtin("print.BoxCoxTrans(x, digits = 3, ...)")
@builtin("print.expoTrans(x, digits = max(3, getOption('digits') - 3), ...)")
def print_transformation(learnt: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the data's summary, and the estimate."""
    power, fudge = numbers(learnt, "lambda")[0], as_number(learnt.get("fudge") or 0.0)
    write(
        f"{'Exponential' if inherits(learnt, 'expoTrans') else 'Box-Cox'} Transformation\n\n"
        f"{formatted(learnt.get('n'))} data points used to estimate Lambda\n\nInput data summary:\n"
    )
    invoke("print", learnt.get("summary"))
    if np.isnan(power):
        write("\nLambda could not be estimated; no transformation is applied\n\n")
        return Invisible(learnt)
    ratio, skewness, shown = (
        formatted(invoke("signif", learnt.get(name), digits))
        for name in ("ratio", "skewness", "lambda")
    )
    write(
        f"\nLargest/Smallest: {ratio} \nSample Skewness: {skewness} \n\nEstimated Lambda: {shown} \n"
    )
    if abs(power) < fudge:
        write("With fudge factor, Lambda = 0 will be used for transformations\n")
    if 1 - fudge < power < 1 + fudge:
        write("With fudge factor, no transformation is applied\n")
    write("\n")
    return Invisible(learnt)


def yeo_johnson(x: Array, power: float) -> Array:
    size = np.abs(x) + 1
    return np.where(x >= 0, _powered(size, power), -_powered(size, 2 - power))


def yeo_johnson_power(x: Array, fewest: int) -> float:
    """The likeliest power (Yeo and Johnson 2000), or NaN if there is none within the limits."""
    x, limit = x[~np.isnan(x)], 3.0
    if len(np.unique(x)) < fewest:
        return np.nan
    slope = (np.sign(x) * np.log1p(np.abs(x))).sum()

    def likelihood(power: Value) -> float:
        at = as_number(power)
        return float(-len(x) / 2 * np.log(yeo_johnson(x, at).var()) + (at - 1) * slope)

    found = invoke(
        "optimize",
        python_function("f(power)", likelihood),
        np.array([-limit, limit]),
        maximum=True,
        tol=1e-4,
    )
    power = numbers(found, "maximum")[0]
    return power if abs(power) < limit - 1e-3 else np.nan
