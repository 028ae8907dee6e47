"""Tests of a linear regression's errors and functional form. Each takes a fit or a formula."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Ignored, Unsupported, alias, builtin, invoke
from rlite.library.stats.inference.htest import data_name, htest, named, sided
from rlite.library.stats.models.anova import numbered_models
from rlite.library.stats.models.design import design_of, design_of_fit
from rlite.library.stats.models.frames import make_frame, model_response
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    double,
    is_character,
    is_data_frame,
    is_matrix,
    length,
    match_choice,
    matrix,
    shaped,
    warn,
    with_class,
)


class Regression(NamedTuple):
    x: Array
    y: Array

    @classmethod
    def of(cls, model: Value, data: Value, order: Value = None) -> Regression:
        data = data if length(data) else None
        if isinstance(model, List):
            frame, x = invoke("model.frame", model), design_of_fit(model).columns.matrix()
        else:
            frame = make_frame(invoke("as.formula", model), data)
            x = design_of(frame).columns.matrix()
        y = as_doubles(model_response(frame))
        if order is None:
            return cls(x, y)
        keys = _columns(order, data)[:, -1] if isinstance(order, Call) else order
        rows = as_doubles(invoke("order", keys)).astype(np.intp) - 1
        return cls(x[rows], y[rows])

    def fit(self, weights: Array | None = None) -> tuple[Array, int]:
        """The residuals and the rank."""
        solution = least_squares(Design.of_matrix(self.x), self.y, weights)
        return solution.residuals()[:, 0], solution.rank

    def squares(self) -> float:
        return float((self.fit()[0] ** 2).sum())


def _columns(formula: Call, data: Value) -> Array:
    return design_of(make_frame(formula, data if length(data) else None)).columns.matrix()


def _chisq(name: str, statistic: float, df: float) -> dict[str, Any]:
    p_value = upper_tail("chisq", statistic, df)
    return {
        "statistic": named(name, statistic),
        "parameter": named("df", df),
        "p_value": double(p_value, names=[name]),
    }


def _f(name: str, statistic: float, first: float, second: float) -> dict[str, Any]:
    return {
        "statistic": named(name, statistic),
        "parameter": double([first, second], names=["df1", "df2"]),
        "p_value": float(upper_tail("f", statistic, first, second)[0]),
    }


@builtin("bptest(formula, varformula = NULL, studentize = TRUE, data = list(), weights = NULL)")
def bptest(
    context: Context,
    model: Value,
    variance: Call | None,
    studentise: bool,
    data: Value,
    weights: Value,
) -> Value:
    """The Breusch-Pagan test of whether the error variance depends on the regressors.

    > round(lmtest::bptest(lm(dist ~ speed, cars))$statistic[[1]], 4)
    [1] 3.2149
    """
    regression = Regression.of(model, data)
    weights = model.get("weights") if isinstance(model, List) else weights
    w = np.ones(len(regression.y)) if weights is None else as_doubles(weights)
    z, count = regression.x if variance is None else _columns(variance, data), np.count_nonzero(w)
    if z.shape[1] < 2:
        raise RError(
            "the auxiliary variance regression requires at least an intercept and a regressor"
        )
    squares = regression.fit(w)[0] ** 2
    mean = w @ squares / count
    excess = squares - mean
    left, rank = Regression(z, excess).fit(w)
    explained = w @ (excess - left) ** 2
    statistic = count * explained / (excess @ excess) if studentise else explained / (2 * mean**2)
    method = "studentized " * studentise + "Breusch-Pagan test"
    return htest(
        **_chisq("BP", float(statistic), rank - 1.0),
        method=method,
        data_name=data_name(context, "formula"),
    )


def _chance_positive(weights: Array, nodes: int) -> float:
    """P(sum of weights times squared normals > 0): Smirnov's integrals, by Pan's quadrature."""
    if (weights > 0).sum() > (weights < 0).sum():
        return 1 - _chance_positive(-weights, nodes)
    positive = np.sort(weights[weights > 0])[::-1]
    roots = np.concatenate([positive, np.zeros(len(positive) % 2), weights[weights < 0]])
    cosines, total = np.cos((np.arange(nodes) + 0.5) * math.pi / nodes), 0.0
    for at in range(0, len(positive), 2):
        high, low = roots[at : at + 2]
        y = ((high + low) + (high - low) * cosines[:, None]) / 2
        others = np.delete(roots, [at, at + 1])
        total += (-1) ** (at // 2) * np.sqrt(np.abs(y / (y - others))).prod(axis=1).mean()
    return float(total)


def _exact_tails(
    basis: Array, statistic: float, nodes: int, tolerance: float
) -> tuple[float, float]:
    changes = np.diff(np.eye(len(basis)) - basis @ basis.T, axis=0)
    roots = np.linalg.eigvalsh(changes @ changes.T)
    below = _chance_positive(statistic - roots[roots > tolerance], nodes)
    return below, 1 - below


def _normal_tails(basis: Array, statistic: float) -> tuple[float, float]:
    (rows, width), changes = basis.shape, np.diff(basis, axis=0)
    inner, second = changes.T @ changes, np.diff(changes, axis=0, prepend=0, append=0)
    first_trace = 2 * (rows - 1) - np.trace(inner)
    second_trace = 2 * (3 * rows - 4) - 2 * (second**2).sum() + (inner**2).sum()
    mean = first_trace / (rows - width)
    variance = 2 * (second_trace - first_trace * mean) / ((rows - width) * (rows - width + 2))
    z = (statistic - mean) / math.sqrt(variance)
    return float(upper_tail("norm", -z)[0]), float(upper_tail("norm", z)[0])


@builtin(
    """dwtest(formula, order.by = NULL, alternative = c("greater", "two.sided", "less"),
    iterations = 15, exact = NULL, tol = 1e-10, data = list())"""
)
def dwtest(
    context: Context,
    model: Value,
    order: Value,
    alternative: Choice,
    nodes: int,
    exact: bool | None,
    tolerance: float,
    data: Value,
) -> Value:
    """The Durbin-Watson test for autocorrelated errors; exact for fewer than 100 observations."""
    if isinstance(model, List) and (w := numbers(model, "weights")) is not None and (w != 1).any():
        raise RError("weighted regressions are not supported")
    regression = Regression.of(model, data, order)
    residuals, basis = regression.fit()[0], np.linalg.qr(regression.x)[0]
    statistic = float((np.diff(residuals) ** 2).sum() / (residuals @ residuals))
    if len(residuals) < 3:
        warn("not enough observations for computing a p value, set to 1")
        below = above = 1.0
    elif len(residuals) < 100 if exact is None else exact:
        below, above = _exact_tails(basis, statistic, nodes, tolerance)
        if not 0 <= below <= 1:
            warn(
                "exact p value cannot be computed (not in [0,1]), approximate p value will be used"
            )
            below, above = _normal_tails(basis, statistic)
    else:
        below, above = _normal_tails(basis, statistic)
    relation = {"greater": "greater than", "two.sided": "not", "less": "less than"}[alternative]
    return htest(
        statistic=named("DW", statistic),
        method="Durbin-Watson test",
        alternative=f"true autocorrelation is {relation} 0",
        p_value=sided(above, below, alternative),
        data_name=data_name(context, "formula"),
    )


@builtin(
    'bgtest(formula, order = 1, order.by = NULL, type = c("Chisq", "F"), data = list(), fill = 0)'
)
def bgtest(
    context: Context, model: Value, lags: int, order: Value, kind: Choice, data: Value, fill: float
) -> Value:
    """The Breusch-Godfrey test for errors that are correlated up to some lag."""
    regression = Regression.of(model, data, order)
    residuals = regression.fit()[0]
    earlier = [np.concatenate([np.full(lag, fill), residuals[:-lag]]) for lag in range(1, lags + 1)]
    start = lags if math.isnan(fill) else 0
    x, residuals = np.column_stack([regression.x, *earlier])[start:], residuals[start:]
    total, left = residuals @ residuals, Regression(x, residuals).squares()
    df = len(x) - x.shape[1]
    if kind == "F":
        fields = _f("LM test", (total - left) / lags / (left / df), lags, df)
    else:
        fields = _chisq("LM test", len(x) * (1 - left / total), float(lags))
    method = f"Breusch-Godfrey test for serial correlation of order up to {lags}"
    own = (
        invoke("model.matrix", model)
        if isinstance(model, List)
        else design_of(
            make_frame(invoke("as.formula", model), data if length(data) else None)
        ).as_matrix()
    )
    names = as_strings(invoke("colnames", own)) + numbered(lags, "lag(resid)_")
    solution = least_squares(Design.of_matrix(x), residuals)
    test = htest(
        **fields,
        method=method,
        data_name=data_name(context, "formula"),
        coefficients=double(solution.coefficients[:, 0], names=names),
        vcov=matrix(np.linalg.pinv(x) @ np.linalg.pinv(x).T * left / df, names, names),
    )
    return with_class(test, "bgtest", "htest")


@builtin("vcov.bgtest(object, ...)")
def auxiliary_covariance(test: List, _dots: Ignored) -> Value:
    """The covariance of the coefficients in the regression of the residuals, for `coeftest`."""
    return test.get("vcov")


@builtin("df.residual.bgtest(object, ...)")
def auxiliary_df(test: List, _dots: Ignored) -> Value:
    """The second degrees of freedom of an F test, and NULL for a chi-squared one."""
    return float(numbers(test, "parameter")[1]) if length(test.get("parameter")) > 1 else None


@builtin(
    """resettest(formula, power = 2:3, type = c("fitted", "regressor", "princomp"), data = list(),
    vcov = NULL)""",
    needs="length(power) > 0",
)
def resettest(
    context: Context,
    model: Value,
    powers: Value,
    kind: Choice,
    data: Value,
    _covariance: Unsupported,
) -> Value:
    """Ramsey's test of whether powers of the fitted values or of the regressors improve a fit."""
    regression = Regression.of(model, data)
    residuals, x = regression.fit()[0], regression.x
    bases = (
        (regression.y - residuals)[:, None]
        if kind == "fitted"
        else x[:, ~np.isin(x, (0, 1)).all(axis=0)]
    )
    if kind == "princomp":
        bases = bases @ np.linalg.eigh(np.atleast_2d(np.cov(bases.T)))[1][:, -1:]
    extra = np.hstack([bases**power for power in as_doubles(powers)])
    left = Regression(np.hstack([x, extra]), regression.y).squares()
    first, second = extra.shape[1], len(x) - x.shape[1] - extra.shape[1]
    fields = _f("RESET", (residuals @ residuals - left) / first / (left / second), first, second)
    return htest(**fields, method="RESET test", data_name=data_name(context, "formula"))


@builtin(
    """gqtest(formula, point = 0.5, fraction = 0, alternative = c("greater", "two.sided", "less"),
    order.by = NULL, data = list())"""
)
def gqtest(
    context: Context,
    model: Value,
    point: float,
    fraction: float,
    alternative: Choice,
    order: Value,
    data: Value,
) -> Value:
    """The Goldfeld-Quandt test: it compares the error variance before and after a break."""
    x, y = Regression.of(model, data, order)
    rows, width = x.shape
    if point > 1:
        half = (fraction if fraction >= 1 else math.floor(fraction * rows)) / 2
        end, start = int(point) - math.ceil(half), int(point) + math.floor(half)
    else:
        share = (fraction / rows if fraction >= 1 else fraction) / 2
        end, start = (
            math.floor((point - share) * rows),
            math.ceil((point + share) * rows + 0.01) - 1,
        )
    if min(end, rows - start) < width:
        raise RError("inadmissable breakpoint/too many central observations omitted")
    first, second = rows - start - width, end - width
    late, early = (
        Regression(x[start:], y[start:]).squares(),
        Regression(x[:end], y[:end]).squares(),
    )
    fields = _f("GQ", late / first / (early / second), first, second)
    below = as_number(invoke("pf", fields["statistic"], first, second))
    fields["p_value"] = sided(below, fields["p_value"], alternative)
    change = {"greater": "increases", "two.sided": "changes", "less": "decreases"}[alternative]
    return htest(
        **fields,
        method="Goldfeld-Quandt test",
        alternative=f"variance {change} from segment 1 to 2",
        data_name=data_name(context, "formula"),
    )


alias("reset", "resettest")


@builtin("raintest(formula, fraction = 0.5, order.by = NULL, center = 0.5, data = list())")
def rainbow_test(
    context: Context, model: Value, fraction: float, order: Value, centre: float, data: Value
) -> Value:
    """Utts's test of linearity: whether the middle observations alone are fitted much better."""
    if is_character(order) and length(order) == 1:
        match_choice(order, ("mahalanobis",))
        x = Regression.of(model, data).x
        centred = x - x.mean(0)
        order = double(np.einsum("ij,ji->i", centred @ np.linalg.inv(x.T @ x), centred.T))
        centre = fraction / 2
    x, y = whole = Regression.of(model, data, order)
    rows, centre = len(y), centre / len(y) if centre > 1 else centre
    start, count = math.ceil(1 + (rows - 1) * (centre - fraction / 2)) - 1, int(fraction * rows)
    if start < 0 or start + count > rows or count <= x.shape[1]:
        raise RError("not enough observations in subset")
    middle = Regression(x[start : start + count], y[start : start + count]).squares()
    first, second = rows - count, count - x.shape[1]
    fields = _f("Rain", (whole.squares() - middle) / first / (middle / second), first, second)
    return htest(**fields, method="Rainbow test", data_name=data_name(context, "formula"))


@builtin("harvtest(formula, order.by = NULL, data = list())")
def harvey_collier_test(context: Context, model: Value, order: Value, data: Value) -> Value:
    """Harvey and Collier's test of linearity: a t test of the recursive residuals."""
    x, y = Regression.of(model, data, order)
    width, errors = x.shape[1], []
    inverse = np.linalg.inv(x[:width].T @ x[:width])
    coefficients = inverse @ x[:width].T @ y[:width]
    for row, value in zip(x[width:], y[width:], strict=True):
        gain, error = inverse @ row, value - row @ coefficients
        errors.append(error / math.sqrt(spread := 1 + row @ gain))
        inverse, coefficients = (
            inverse - np.outer(gain, gain) / spread,
            coefficients + gain * error / spread,
        )
    test = invoke("t.test", double(errors))
    return htest(
        statistic=named("HC", abs(as_number(test.get("statistic")))),
        parameter=test.get("parameter"),
        method="Harvey-Collier test",
        p_value=test.get("p.value"),
        data_name=data_name(context, "formula"),
    )


@builtin("grangertest(x, y = NULL, order = 1, data = NULL)", needs="length(x) == length(y)")
def granger_test(context: Context, cause: Value, effect: Value, lags: int, data: Value) -> Value:
    """Test whether the past of `x` helps to predict `y`, beyond its own. A formula is `y ~ x`."""
    names = context.label("y"), context.label("x")
    if effect is None and (is_matrix(cause) or is_data_frame(cause)):
        (names, (effect, cause)) = zip(*invoke("as.data.frame", cause).items()[1::-1], strict=True)
    elif isinstance(cause, Call):
        names, (effect, cause) = zip(*make_frame(cause, data or effect).items(), strict=True)
    own, other = (shaped(invoke("embed", as_doubles(each), lags + 1)) for each in (effect, cause))
    narrow = np.c_[np.ones(len(own)), own[:, 1:]]
    wide, rest = (Regression(x, own[:, 0]).squares() for x in (np.c_[narrow, other[:, 1:]], narrow))
    df, terms = len(own) - 2 * lags - 1, [f"Lags({name}, 1:{lags})" for name in names]
    ratios = np.r_[np.nan, (rest - wide) / lags / (wide / df)]
    columns = {"Res.Df": [df, df + lags], "Df": [np.nan, -lags], "F": ratios}
    models = numbered_models([f"{names[0]} ~ {' + '.join(terms[:count])}" for count in (2, 1)])
    columns["Pr(>F)"] = upper_tail("f", ratios, lags, df)
    return anova_table(columns, ["1", "2"], ["Granger causality test\n", models])


@builtin(
    "hmctest(formula, point = 0.5, order.by = NULL, simulate.p = TRUE, nsim = 1000, data = list())"
)
def harrison_mccabe_test(
    context: Context,
    model: Value,
    point: float,
    order: Value,
    simulate: bool,
    repeats: int,
    data: Value,
) -> Value:
    """The Harrison-McCabe test: is the share of the squared residuals before `point` too small?"""
    squares = Regression.of(model, data, order).fit()[0] ** 2
    rows, p_value = len(squares), NA_REAL
    early = int(point * rows if point < 1 else point)
    if not 0 < early < rows:
        raise RError("inadmissable breakpoint")
    share = squares[:early].sum() / squares.sum()
    if simulate:
        draws = as_doubles(invoke("rnorm", rows * repeats)).reshape(repeats, rows)
        drawn = (draws - draws.mean(1, keepdims=True)) ** 2
        p_value = float(np.mean(drawn[:, :early].sum(1) / drawn.sum(1) <= share))
    return htest(
        statistic=named("HMC", share),
        p_value=p_value,
        method="Harrison-McCabe test",
        data_name=data_name(context, "formula"),
    )
