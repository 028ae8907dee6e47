"""Power transformations, and the estimation of their powers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    invoke,
    python_function,
)
from rlite.library.base.display.cells import joined_numbers
from rlite.library.base.display.printer import print_value
from rlite.library.MASS.linear_models import draw_profile
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.frames import frame_of_call, frame_of_fit, make_frame, model_weights
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.shapes import frame_as_matrix
from rlite.toolkit.wording import formatted, numbered, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    attrs_of,
    character,
    data_frame,
    double,
    inherits,
    integer,
    is_data_frame,
    is_matrix,
    is_numeric,
    length,
    make_call,
    matrix,
    names_attr,
    record,
    shaped,
)

_ROUND_POWERS = (1, 0, -1, 0.5, 0.33, -0.5, -0.33, 2, -2)


def _powered(y: Array, powers: Array, family: str, adjusted: bool) -> Array:
    """Each column under its power; `adjusted` makes the Jacobian one."""
    if family == "bcPower" and (y <= 0).any():
        raise RError("First argument must be strictly positive.")
    signs, logs = (1.0, np.log(y)) if family == "bcPower" else (np.sign(y), np.log1p(np.abs(y)))
    own = np.where(y < 0, 2 - powers, powers)
    values = signs * np.where(np.abs(own) <= 1e-6, logs, np.expm1(logs * own) / own)
    centre = np.nansum(signs * logs, 0) / (~np.isnan(logs)).sum(0)
    return values * np.exp(centre * (1 - powers)) if adjusted else values


def _transformed(x: Value, powers: Value, family: str, adjusted: bool) -> Value:
    cells, rows, names = labelled_matrix(x)
    return labelled_powers(
        x, _powered(cells, as_doubles(powers), family, adjusted), powers, rows, names
    )


def labelled_powers(x: Value, values: Array, powers: Value, rows: Any, names: Any) -> Value:
    """The values in the shape of `x`, with each column's power in its name."""
    if not (is_matrix(x) or is_data_frame(x)):
        return double(values, attrs_of(x))
    names = names or character(numbered(values.shape[1], "Z"))
    labels = invoke("paste", names, invoke("round", powers, 2), sep="^")
    return invoke("as.data.frame" if is_data_frame(x) else "identity", matrix(values, rows, labels))


@builtin("bcPower(U, lambda, jacobian.adjusted = FALSE, gamma = NULL)", needs="length(lambda) > 0")
def box_cox_power(x: Value, powers: Value, adjusted: bool, shift: Value) -> Value:
    """Box and Cox's transformation, `(U^lambda - 1) / lambda`, which is the log at zero."""
    return _transformed(shifted(x, shift), powers, "bcPower", adjusted)


def shifted(x: Value, shift: Value) -> Value:
    return x if shift is None else invoke("sweep", invoke("as.matrix", x), 2, shift, "+")


@builtin("bcnPower(U, lambda, jacobian.adjusted = FALSE, gamma)", needs="length(lambda) > 0")
def negative_box_cox_power(x: Value, powers: Value, adjusted: bool, shift: Value) -> Value:
    """Hawkins and Weisberg's version of `bcPower`, which `gamma` above zero opens to negative numbers."""
    u = labelled_matrix(x)[0]
    root = np.hypot(u, as_doubles(shift))
    values = _powered((u + root) / 2, as_doubles(powers), "bcPower", adjusted)
    if adjusted:
        values /= np.exp(np.nanmean(np.log((1 + u / root) / 2), 0))
    return double(values, attrs_of(frame_as_matrix(x)))


@builtin("bcnPowerInverse(z, lambda, gamma)")
def negative_box_cox_inverse(z: Value, power: float, shift: float) -> Value:
    """The numbers that `bcnPower` turns into `z`."""
    values = as_doubles(z)
    half = np.exp(values) if abs(power) < 1e-10 else (power * values + 1) ** (1 / power)
    return double(half - shift**2 / (4 * half), attrs_of(z))


@builtin("yjPower(U, lambda, jacobian.adjusted = FALSE)", needs="length(lambda) > 0")
def yeo_johnson_power(x: Value, powers: Value, adjusted: bool) -> Value:
    """Yeo and Johnson's transformation, which also takes zeros and negative numbers."""
    return _transformed(x, powers, "yjPower", adjusted)


def _lack_of_fit(
    y: Array, x: Array, weights: Array, family: str, centred: bool = True
) -> Callable[[Value], float]:
    """Minus the profile log-likelihood of the powers. car's estimates centre the weighted residuals."""

    def at(powers: Value) -> float:
        values = _powered(y, as_doubles(powers), family, True)
        left = (
            least_squares(Design.of_matrix(x), values, weights).residuals()
            * np.sqrt(weights)[:, None]
        )
        left -= left.mean(0) * centred
        return len(y) / 2 * float(np.linalg.slogdet(left.T @ left / len(y))[1])

    return at


def _regression(model: Any, data: Value, frame: List | None = None) -> tuple[Value, Array, Array]:
    """The response, design and weights of a fit or a formula, or of data about their means."""
    if not inherits(model, "lm", "formula"):
        y = invoke("na.omit", invoke("as.matrix", model))
        if not is_numeric(y) or length(y) < 2:
            raise RError("at least two numbers are needed")
        return y, np.ones((len(shaped(y)), 1)), np.ones(len(shaped(y)))
    frame = frame or (make_frame(model, data) if isinstance(model, Call) else frame_of_fit(model))
    x, weights = design_of(frame).columns.matrix(), model_weights(frame)
    return frame.data[0], x, np.ones(len(x)) if weights is None else as_doubles(weights)


@builtin(
    'powerTransform(object, data = NULL, family = c("bcPower", "yjPower"), '
    "subset, weights, na.action)",
)
def power_transform(
    context: Context,
    model: Value,
    data: Value = None,
    family: Choice = "bcPower",
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
) -> Value:
    """Estimate the powers that make data, or the errors of a fit, most nearly normal.

    > round(coef(car::powerTransform(lm(dist ~ speed, cars))), 3)
       Y1
    0.431
    """
    frame = (
        frame_of_call(context, model, data, na_action, ["weights"])
        if isinstance(model, Call)
        else None
    )
    response, x, weights = _regression(model, data, frame)
    y, rows, names = labelled_matrix(response)
    if names is None and not (inherits(model, "lm", "formula") or is_matrix(model)):
        names = [context.label("object")]
    names = names or numbered(y.shape[1], "Y")

    def objective(columns: Array) -> Value:
        lack = _lack_of_fit(columns, x, weights, family)

        def at(powers: Value) -> float:
            return lack(powers)

        return python_function("f(lambda)", at)

    searches = [invoke("optimize", objective(each[:, None]), np.r_[-3.0, 3]) for each in y.T]
    start = np.array([as_number(search.get("minimum")) for search in searches])
    found = invoke("optim", start, objective(y), method="L-BFGS-B", hessian=True)
    powers, covariance = as_doubles(found.get("par")), np.linalg.inv(shaped(found.get("hessian")))
    rounded = [
        next((each for each in _ROUND_POWERS if abs(each - power) <= 1.96 * error), round(power, 2))
        for power, error in zip(powers, np.sqrt(covariance.diagonal()), strict=True)
    ]
    fields = dict(found.items()[1:]) | {
        "start": start,
        "lambda": double(powers, names=names),
        "roundlam": double(rounded, names=names),
        "invHess": covariance,
        "llik": found.get("value"),
        "family": family,
        "y": matrix(y, rows, names),
        "x": x,
        "weights": weights,
    }
    return record(fields, "powerTransform")


@builtin("coef.powerTransform(object, round = FALSE, ...)")
def powers_of(x: List, rounded: bool, _dots: Ignored) -> Value:
    """The estimated powers, or simple ones that lie within their confidence intervals."""
    return x.get("roundlam" if rounded else "lambda")


@builtin("vcov.powerTransform(object, ...)")
def power_covariance(x: List, _dots: Ignored) -> Value:
    """The covariance of the estimated powers."""
    return matrix(shaped(x.get("invHess")), *[names_attr(x.get("lambda"))] * 2)


@builtin("print.powerTransform(x, ...)")
def print_powers(x: List, _dots: Ignored) -> Invisible:
    """Print the estimated powers."""
    write(f"Estimated transformation parameter{'s' * (length(x.get('lambda')) > 1)} \n")
    print_value(x.get("lambda"))
    return Invisible(x)


@builtin("testTransform(object, lambda = rep(1, dim(object$y)[2]))")
def test_powers(x: List, powers: Value) -> Any:
    """Test given powers against the estimated ones, by their likelihood ratio."""
    y, design = shaped(x.get("y")), shaped(x.get("x"))
    tested = np.broadcast_to(as_doubles(powers), y.shape[1])
    lack = _lack_of_fit(y, design, as_doubles(x.get("weights")), as_string(x.get("family")))
    ratio = 2 * (lack(double(tested)) - as_number(x.get("llik")))
    # car subtracts the lower tail from one, and its smallest p-values carry that rounding.
    p_value = invoke("format.pval", 1 - (1 - upper_tail("chisq", ratio, len(tested))[0]))
    columns = {"LRT": double([ratio]), "df": integer([len(tested)]), "pval": p_value}
    return data_frame(columns, [f"LR test, lambda = ({joined_numbers(tested.round(2))})"])


@builtin("summary.powerTransform(object, ...)")
def summarise_powers(x: List, _dots: Ignored) -> Value:
    """The powers with Wald intervals, and tests of the log and of no transformation."""
    powers, family = as_doubles(x.get("lambda")), as_string(x.get("family"))
    reach = 1.96 * np.sqrt(shaped(x.get("invHess")).diagonal())
    cells = np.c_[powers, as_doubles(x.get("roundlam")), powers - reach, powers + reach]
    headings = ["Est Power", "Rounded Pwr", "Wald Lwr Bnd", "Wald Upr Bnd"]
    aim = "s to Multinormality" if len(powers) > 1 else " to Normality"
    tests = [test_powers(x, power) for power in ((0.0, 1.0) if family == "bcPower" else (0.0,))]
    fields = {
        "label": f"{family} Transformation{aim} \n",
        "result": matrix(cells, names_attr(x.get("lambda")), headings),
        "tests": invoke("rbind", *tests),
        "family": family,
    }
    return record(fields, "summary.powerTransform")


@builtin("print.summary.powerTransform(x, digits = 4, ...)")
def print_power_summary(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the powers and their tests."""
    write(as_string(x.get("label")))
    print_value(invoke("round", x.get("result"), digits))
    claims = [
        "transformation parameter is equal to 0\n (log transformation)",
        "no transformation is needed",
    ]
    if len(shaped(x.get("result"))) > 1:
        claims = [
            "transformation parameters are equal to 0\n (all log transformations)",
            "no transformations are needed",
        ]
    if as_string(x.get("family")) != "bcPower":
        claims = [
            claims[0]
            .split("\n")[0]
            .replace("transformation parameters", "all transformation parameters")
        ]
    for at, claim in enumerate(claims, 1):
        write(f"\n{' ' * (len(claims) == 1)}Likelihood ratio test that {claim}\n")
        print_value(invoke("[", x.get("tests"), at, True))
    return Invisible(x)


@builtin(
    """boxCox(object, lambda = seq(-2, 2, 1/10), plotit = TRUE, interp = plotit, data = NULL,
    family = c("bcPower", "yjPower"), xlab = expression(lambda), ylab = "log-likelihood")""",
)
def box_cox(
    model: Value,
    powers: Value,
    plot: bool,
    smooth: bool,
    data: Value,
    family: Choice,
    xlab: Value,
    ylab: Value,
) -> Value | Invisible:
    """The profile log-likelihood `y` of each power `x` of a linear model's response."""
    response, x, weights = _regression(model, data)
    if length(response) != len(x):
        raise RError("boxCox() takes one response; powerTransform() takes several")
    lack = _lack_of_fit(as_doubles(response)[:, None], x, weights, family, centred=False)
    y = -np.array([lack(each) for each in as_doubles(powers).tolist()]) - len(x) / 2 * np.log(
        len(x)
    )
    profile = invoke("spline", powers, y, n=100) if smooth else record({"x": powers, "y": y})
    if not plot:
        return profile
    draw_profile(profile.get("x").data, profile.get("y").data, {"xlab": xlab, "ylab": ylab})
    return Invisible(profile)


def _as_formulas(y: Value, powered: Value, plain: Value) -> tuple[Value, Value, Value]:
    frame = invoke("data.frame", powered)
    formula = invoke("reformulate", names_attr(frame), ".y")
    others = plain and invoke("reformulate", ".plain")
    return formula, others, record({**dict(frame.items()), ".y": y, ".plain": plain})


@builtin("""boxTidwell(formula = y, other.x = x1, data = x2, tol = 0.001, max.iter = 25, subset,
    verbose = FALSE, y = NULL, x1 = NULL, x2 = NULL)""")
def box_tidwell(
    formula: Any,
    others: Any,
    data: Value,
    tolerance: float = 0.001,
    most: int = 25,
    subset: Promise | None = None,
    verbose: bool = False,
    _y: Value = None,
    _x1: Value = None,
    _x2: Value = None,
) -> Value:
    """Estimate a power for each predictor in `formula`. Those in `other.x` stay as they are.

    It also takes the response, a matrix of those predictors and a matrix of the others.
    """
    if not isinstance(formula, Call):
        formula, others, data = _as_formulas(formula, others, data)
    elif is_data_frame(others):
        others, data = None, others
    right = make_call("+", formula.args[-1], others.args[-1] if others else 1.0)
    frame = make_frame(
        Call(formula.fn, [formula.args[0], right], attrs=formula.attrs),
        data,
        subset=subset and subset.expr,
    )
    design, names = design_of(frame), as_strings(invoke("labels", invoke("terms", formula)))
    whole, y, count = design.columns.matrix(), as_doubles(frame.data[0]), len(names)
    is_powered = np.isin(design.names.data, names)
    x, rest = whole[:, is_powered], whole[:, ~is_powered]
    if x.shape[1] != count or (x <= 0).any():
        raise RError("the variables to be transformed must have only positive values")

    def improved(powers: Array) -> tuple[Array, Any]:
        logs = powers * np.log(x)
        plain = np.c_[rest, (z := np.exp(logs - logs.max(0)))]  # scaled, as a power may run away
        narrow, wide = (
            least_squares(Design.of_matrix(m), y) for m in (plain, np.c_[plain, z * logs])
        )
        return powers * (1 + wide.coefficients[-count:, 0] / narrow.coefficients[-count:, 0]), wide

    (powers, first), iterations, change = improved(np.ones(count)), 0, np.inf
    while iterations <= most and change > tolerance:
        last, powers, iterations = powers, improved(powers)[0], iterations + 1
        if verbose:
            write(f" iter = {iterations}     powers = {joined_numbers(powers)} \n")
        change = np.abs((powers - last) / (powers + tolerance)).max()
    if np.isnan(powers).any():
        raise RError("the powers do not converge: one of them grows without limit")
    df = len(y) - first.rank
    variance = (first.residuals() ** 2).sum() / df
    scores = first.coefficients[-count:, 0] / np.sqrt(variance * (first.inverse**2).sum(1)[-count:])
    table = matrix(
        np.c_[powers, scores, two_sided(scores, df)],
        names if count > 1 else [""],
        ["MLE of lambda", "Score Statistic (t)", "Pr(>|t|)"],
    )
    ratio = (first.effects[first.rank - count : first.rank] ** 2).sum() / count / variance
    fields = {"result": table, "iterations": iterations, "F": double([ratio, count, df])}
    return record(fields, "boxTidwell")


@builtin('print.boxTidwell(x, digits = getOption("digits") - 2, ...)')
def print_box_tidwell(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the powers, with score tests that they are one."""
    invoke("printCoefmat", x.get("result"), dots, digits=digits, has_Pvalue=True)
    write(f"\niterations =  {formatted(x.get('iterations'))} \n")
    ratio, count, df = as_doubles(x.get("F"))
    if count > 1:
        p_value = as_string(invoke("format.pval", upper_tail("f", ratio, count, df), digits - 1))
        write(
            "\nScore test for null hypothesis that all lambdas = 1:\n"
            f"F = {formatted(ratio, digits)}, df = {count:.0f} and {df:.0f}, Pr(>F) = {p_value}\n\n"
        )
    return Invisible(x)
