"""Checks of a regression's assumptions: collinearity, equal variances, independence, outliers."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    alias,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.car.hypotheses import refuse_aliased, with_design
from rlite.library.stats.models.anova import f_tests
from rlite.library.stats.models.design import design_of, design_of_fit
from rlite.library.stats.models.formulas import (
    factor_codes,
    has_intercept,
    term_labels,
)
from rlite.library.stats.models.frames import columns_for_fit, frame_of_fit, make_frame
from rlite.library.stats.models.linear_methods import residual_df
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.variables import data_class
from rlite.library.stats.models.wald import Estimates
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.syntax import deparse, parse_one
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    inherits,
    integer,
    is_factor,
    is_numeric,
    length,
    matrix,
    names_attr,
    record,
    shaped,
    warn,
)
from rlite.values.grouping import group_codes


def _by_predictor(terms: Value) -> tuple[dict[str, list[str]], list[list[int]]]:
    """For each predictor, the variables that share a term with it; and the terms made of those."""
    variables = [label.split(":") for label in term_labels(terms)]
    used = [as_strings(invoke("all.vars", parse_one(label))) for label in term_labels(terms)]
    related = {
        name: list(
            dict.fromkeys(
                each
                for term, own in zip(variables, used, strict=True)
                if name in own
                for each in term
            )
        )
        for name in dict.fromkeys(name for own in used for name in own)
    }
    if any("(" in each for term in variables for each in term):
        warn("as in car, type = 'predictor' overlooks the terms of transformed predictors")
    return related, [
        [at for at, own in enumerate(used, 1) if set(own) <= {each.strip("`") for each in names}]
        for names in related.values()
    ]


def _predictor_table(partners: dict[str, list[str]], factors: Array, df: Array) -> Value:
    current().message(f"{'G' * (df > 1).any().item()}VIFs computed for predictors")
    if (df == 1).all():
        return double(factors)
    rest = [[other for other in partners if other not in own] for own in partners.values()]
    columns = {
        "GVIF": factors,
        "Df": df.astype(float),
        "GVIF^(1/(2*Df))": factors ** (1 / (2 * df)),
    }
    texts = {"Interacts With": [own[1:] for own in partners.values()], "Other Predictors": rest}
    listed = {
        title: character(", ".join(each) or "--  " for each in lists)
        for title, lists in texts.items()
    }
    return data_frame({**columns, **listed}, list(partners))


@builtin(
    'vif(mod, type = c("terms", "predictor"), ...)',
    needs="!is.null(getCall(mod)), !is.null(mod$terms)",
)
def vif(model: Any, kind: Choice, _dots: Ignored) -> Value:
    """Compute variance inflation factors; generalised ones where a term has several columns.

    > round(car::vif(lm(mpg ~ wt + hp, mtcars)), 2)
      wt   hp
    1.77 1.77
    """
    if not (isinstance(model, List) or inherits(model, "lmerMod", "glmerMod")):
        raise RError("'mod' must be a fitted model")
    fit = with_design(model)
    terms, labels = fit.get("terms"), term_labels(fit.get("terms"))
    by_predictor = kind == "predictor" and not inherits(fit, "glm") and fit.get("weights") is None
    if kind == "predictor" and not by_predictor:
        warn(
            "type = 'predictor' is available only for unweighted linear models;\n"
            "  type = 'terms' will be used"
        )
    if (attr(terms, "order").data > 1).any() and not by_predictor:
        current().message(
            "there are higher-order terms (interactions) in this model\n"
            "consider setting type = 'predictor'; see ?vif"
        )
    estimates = Estimates.of(model)
    refuse_aliased(estimates)
    if not has_intercept(terms) or inherits(fit, "coxph"):
        warn("No intercept: vifs may not be sensible.")
    if len(labels) < 2:
        raise RError("model contains fewer than 2 terms")
    owners, spread = (
        as_integers(attr(invoke("model.matrix", fit), "assign"))
        if inherits(fit, "coxph")
        else design_of_fit(fit).assign.data,
        np.sqrt(np.diagonal(estimates.covariance)),
    )
    owners = owners[-len(spread) :]  # cut points stand for the intercept
    correlations = estimates.covariance / np.outer(spread, spread)

    def volume(chosen: Array) -> float:
        return float(np.linalg.slogdet(correlations[np.ix_(chosen, chosen)])[1])

    owned = [owners == number for number in range(1, len(labels) + 1)]
    if by_predictor:
        partners, groups = _by_predictor(terms)
        owned = [np.isin(owners, group) for group in groups]
        slopes = np.ix_(owners > 0, owners > 0)  # those of the regressors, as car has them here
        correlations[slopes] = shaped(invoke("cov2cor", np.linalg.inv(correlations[slopes])))
    factors = np.exp(
        [
            volume(own) + volume(~own & (owners > 0) & own.any()) - volume(owners > 0)
            for own in owned
        ]
    )
    df = np.sum(owned, axis=1)
    if by_predictor:
        return _predictor_table(partners, factors, df)
    if (df == 1).all():
        return double(factors, names=labels)
    cells = np.array([factors, df, factors ** (1 / (2 * df))]).T
    return matrix(cells, labels, ["GVIF", "Df", "GVIF^(1/(2*Df))"])


generic(
    "leveneTest(y, ...)",
    """Test whether groups have equal variances, from each value's distance to its group's centre.

    > car::leveneTest(weight ~ group, PlantGrowth)$Df
    [1]  2 27
    """,
)


@builtin("leveneTest.default(y, group, center = median, ...)", needs="length(y) == length(group)")
def levene_default(
    context: Context, y: Value, group: Value, centre: Function, dots: LazyDots
) -> Value:
    """Compare the spread of `y` between the levels of `group`."""
    if not is_numeric(y):
        raise RError(f"{context.label('y')} is not a numeric variable")
    if not is_factor(group):
        warn(f"{context.label('group')} coerced to factor.")
    codes = as_integers(invoke("as.factor", group))
    complete = (codes > 0) & ~np.isnan(as_doubles(y))
    values, codes = as_doubles(y)[complete], group_codes(integer(codes[complete]))[0]
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        raise RError("contrasts can be applied only to factors with 2 or more levels")
    centres = np.array(
        [as_number(invoke(centre, values[codes == at], dots)) for at in range(len(sizes))]
    )
    distances = np.abs(values - centres[codes])
    means = (np.bincount(codes, distances) / sizes)[codes]
    squares = [((means - distances.mean()) ** 2).sum(), ((distances - means) ** 2).sum()]
    table = f_tests(np.array([len(sizes) - 1, len(values) - len(sizes)]), np.array(squares))
    label = context.label("center") if context.supplied("center") else "median"
    label += "".join(f": {deparse(expr)}" for expr in dots.exprs)
    heading = [f"Levene's Test for Homogeneity of Variance (center = {label})"]
    return anova_table(
        {name: table[name] for name in ("Df", "F value", "Pr(>F)")}, ["group", " "], heading
    )


def _levene_of_frame(frame: List, dots: LazyDots) -> Value:
    y, *groups = frame.data
    if any(data_class(group) == "numeric" for group in groups):
        raise RError("Levene's test is not appropriate with quantitative explanatory variables.")
    if not (factor_codes(attr(frame, "terms"))[1:] > 0).all(axis=0).any():
        raise RError("Model must be completely crossed formula only.")
    return invoke("car::leveneTest.default", y, invoke("interaction", *groups), dots)


@builtin("leveneTest.formula(y, data, ...)")
def levene_formula(formula: Call, data: Value = None, dots: LazyDots | None = None) -> Value:
    """Compare the spread of a response between the cells of `a * b`."""
    return _levene_of_frame(make_frame(formula, data), dots or LazyDots())


@builtin("leveneTest.lm(y, ...)")
def levene_lm(fit: List, dots: LazyDots) -> Value:
    """Compare the spread of a fit's response between the cells of its factors."""
    return _levene_of_frame(frame_of_fit(fit), dots)


def _durbin_watson(residuals: Array, lags: range) -> Array:
    squares = (residuals**2).sum(axis=0)
    return np.array(
        [((residuals[lag:] - residuals[:-lag]) ** 2).sum(axis=0) / squares for lag in lags]
    )


@builtin(
    """durbinWatsonTest(model, max.lag = 1, simulate = TRUE, reps = 1000,
    method = c("resample", "normal"), alternative = c("two.sided", "positive", "negative"), ...)""",
    needs="is.numeric(model) || inherits(model, 'lm')",
)
def durbin_watson_test(
    fit: Value,
    most: int,
    simulate: bool,
    repeats: int,
    method: Choice,
    alternative: Choice,
    _dots: Ignored,
) -> Value:
    """Test a linear fit's residuals for autocorrelation, with p-values from the bootstrap.

    Tests of several lags are always two-sided.
    """
    residuals = as_doubles(invoke("residuals", fit) if isinstance(fit, List) else fit)
    if np.isnan(residuals).any():
        raise RError("residuals include missing values")
    alternative = alternative if most == 1 else "two.sided"
    lags, rows = range(1, most + 1), len(residuals)
    statistics = _durbin_watson(residuals, lags)
    if not isinstance(fit, List):
        return double(statistics)
    correlations = [residuals[lag:] @ residuals[:-lag] / (residuals @ residuals) for lag in lags]
    fields: dict[str, Any] = {"r": double(correlations), "dw": statistics}
    if simulate:
        if method == "resample":
            errors = invoke("sample", residuals, rows * repeats, replace=True)
        else:
            errors = invoke("rnorm", rows * repeats, 0.0, invoke("sigma", fit))
        drawn = least_squares(
            design_of_fit(fit).columns, as_doubles(errors).reshape(repeats, rows).T
        )
        above = (_durbin_watson(drawn.residuals(), lags) > statistics[:, None]).sum(axis=1)
        counts = {"positive": repeats - above, "negative": above}
        fields["p"] = counts.get(alternative, 2 * np.minimum(above, repeats - above)) / repeats
        fields["alternative"] = alternative
    return record(fields, "durbinWatsonTest")


alias("dwt", "durbinWatsonTest")


@builtin("print.durbinWatsonTest(x, ...)")
def print_durbin_watson(x: List, _dots: Ignored) -> Invisible:
    """Print a Durbin-Watson test."""
    lags = length(x.get("dw"))
    columns = {
        "lag": np.arange(1.0, lags + 1),
        "Autocorrelation": numbers(x, "r"),
        "D-W Statistic": numbers(x, "dw"),
    }
    if x.get("p") is not None:
        columns["p-value"] = numbers(x, "p")
    print_value(matrix(np.array(list(columns.values())).T, [""] * lags, list(columns)))
    signs = {"two.sided": " != ", "positive": " > ", "negative": " < "}
    sign = signs.get(as_string(x.get("alternative", "")), "")
    write(f" Alternative hypothesis: rho{'[lag]' * (lags > 1)}{sign}0\n")
    return Invisible(x)


@builtin("ncvTest(model, var.formula, data = NULL)")
def ncv_test(fit: List, formula: Call | None = None, data: Value = None) -> Value:
    """Test whether a linear fit's error variance changes with the fitted values, or other variables."""
    if not inherits(fit, "lm") or inherits(fit, "glm"):
        raise RError("requires lm object")
    weights = numbers(fit, "weights")
    squares = numbers(fit, "residuals") ** 2 * (1.0 if weights is None else weights)
    design = Design(len(squares), [(), (numbers(fit, "fitted.values"),)])
    if formula is not None:
        frame = columns_for_fit(fit, formula, data)
        design = design_of(frame).columns
    effects = least_squares(design, squares / squares.mean()).effects[1:, 0]
    fields = {
        "formula": formula or parse_one("~fitted.values"),
        "formula.name": "Variance",
        "ChiSquare": effects @ effects / 2,
        "Df": float(len(effects)),
        "p": upper_tail("chisq", effects @ effects / 2, len(effects)),
        "test": "Non-constant Variance Score Test",
    }
    return record(fields, "chisqTest")


@builtin('print.chisqTest(x, digits = getOption("digits"), ...)')
def print_chisq_test(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print a score test."""
    p_value = as_string(invoke("format.pval", x.get("p"), digits=max(1, digits - 2)))
    write(
        f"{as_string(x.get('test'))} \n"
        f"{as_string(x.get('formula.name'))} formula: ~ {deparse(x.get('formula').args[-1])} \n"
        f"Chisquare = {formatted(x.get('ChiSquare'), digits)}, "
        f"Df = {formatted(x.get('Df'))}, p = {p_value}\n"
    )
    return Invisible(x)


@builtin(
    "outlierTest(model, cutoff = 0.05, n.max = 10, order = TRUE, labels = names(rstudent), ...)"
)
def outlier_test(
    fit: List,
    cutoff: float,
    most: float,
    ordered: bool,
    labels: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Test the largest studentised residuals, with Bonferroni's correction."""
    studentised = invoke("rstudent", fit)
    present = np.flatnonzero(~np.isnan(as_doubles(studentised)))
    values = studentised.data[present]
    is_scaled = inherits(fit, "glm") and as_string(fit.get("family").get("family")) != "gaussian"
    p_values = two_sided(values, None if is_scaled else residual_df(fit) - 1)
    adjusted = len(values) * p_values
    order = np.argsort(adjusted, kind="stable") if ordered else np.arange(len(values))
    order = order[adjusted[order] <= cutoff][: int(min(most, len(values)))]
    chosen = order if len(order) else np.abs(values).argmax(keepdims=True)
    names = character(as_strings(labels or names_attr(studentised))).take(present[chosen])
    columns = {
        "rstudent": values,
        "p": p_values,
        "bonf.p": np.where(adjusted > 1, NA_REAL, adjusted),
    }
    fields = {name: double(column[chosen], names=names) for name, column in columns.items()}
    return record({**fields, "signif": bool(len(order)), "cutoff": cutoff}, "outlierTest")


@builtin("print.outlierTest(x, digits = 5, ...)")
def print_outlier_test(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print an outlier test."""
    if not as_flag(x.get("signif")):
        write(f"No Studentized residuals with Bonferroni p < {formatted(x.get('cutoff'))}\n")
        write("Largest |rstudent|:\n")
    columns = {
        "rstudent": numbers(x, "rstudent"),
        "unadjusted p-value": invoke("signif", numbers(x, "p"), digits),
        "Bonferroni p": invoke("signif", numbers(x, "bonf.p"), digits),
    }
    print_value(data_frame(columns, names_attr(x.get("rstudent"))))
    return Invisible(x)
